-- The key that a cursor goes by. A poll asks this each time, since any of it can change. Only
-- PL/pgSQL keeps its plans for that, and it cannot name our other functions.

-- A table with all that is above and below it. A writer locks one of these before its default runs.
CREATE FUNCTION @home@._snowid_kin_of(relation regclass) RETURNS oid[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
BEGIN
  RETURN ARRAY(
    WITH RECURSIVE kin (rel) AS (
      SELECT relation::oid
      UNION
      SELECT next.rel
        FROM kin, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = kin.rel
                           UNION ALL
                           SELECT inhparent FROM pg_inherits WHERE inhrelid = kin.rel) AS next (rel)
    )
    SELECT rel FROM kin);
END
$$;

-- `type` is what the key is compared as. `format` is NULL for a sequence.
CREATE FUNCTION @home@._snowid_polled_key(
  relation regclass, column_name name,
  OUT key name, OUT type text, OUT format text, OUT layout text, OUT sequence regclass)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET quote_all_identifiers = off SET standard_conforming_strings = on SET jit = off AS $$
DECLARE
  printed text;
  base regtype;
  kin oid[];
  is_distributed boolean;
  why text;
BEGIN
  SELECT min(attname::text), min(pg_get_expr(adbin, 0)),
         min(CASE WHEN attidentity <> '' THEN pg_get_serial_sequence(
               coalesce(pg_partition_root(relation), relation)::text, attname) END)
    INTO key, printed, sequence
    FROM pg_attribute
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    LEFT JOIN pg_constraint ON (conrelid, contype) = (relation, 'p')
   WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND coalesce(
           attname = column_name,
           attnum = ANY (conkey) AND (cardinality(conkey) = 1 OR attidentity <> ''
                                      OR pg_get_expr(adbin, 0) ~ '(nextval|_generate)[(]'))
  HAVING count(*) = 1;
  IF NOT FOUND THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('cannot tell which column of %s a cursor should go by', relation),
      HINT = 'Give it a primary key with one generated column, or name a column for the cursor.';
  END IF;

  EXECUTE format('SELECT type, format, layout::text, %1$s._snowid_kin_of($1) '
                 'FROM %1$s.snowid_key_info($1, $2)', @home_name@)
     INTO base, format, layout, kin USING relation, key::text;
  sequence := coalesce(sequence, replace(
    substring(printed FROM '^[(]*nextval[(]''(.*)''::regclass[)]+(?:::[a-z0-9_.]+)?$'),
    '''''', '''')::regclass);
  type := CASE WHEN format IN ('ulid', 'uuidv7') THEN base::text ELSE 'bigint' END;
  IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
    EXECUTE format('SELECT true FROM %s WHERE logicalrelid = $1', 'pg_dist_partition')
       INTO is_distributed USING relation;
  END IF;

  SELECT CASE
           WHEN is_distributed OR EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = ANY (kin))
             OR EXISTS (SELECT FROM pg_foreign_table WHERE ftrelid = ANY (kin)) THEN
             'Rows come from another server, in an order of their own.'
           WHEN sequence IS NOT NULL AND typcategory = 'N' THEN (
             SELECT 'Its sequence ' || CASE
                      WHEN seqcache > 1 THEN
                        'has a CACHE above 1, so a value can come at any later time.'
                      WHEN seqincrement < 0 THEN 'counts down.'
                      WHEN seqcycle THEN 'cycles.'
                    END
               FROM pg_sequence
              WHERE seqrelid = sequence)
           WHEN format = 'snowflake' AND layout IS NOT NULL AND typcategory = 'N' THEN NULL
           WHEN format IN ('ulid', 'uuidv7') AND typlen = 16
            AND concat(printed) !~ '_generate[(][^)]'
            AND EXISTS (SELECT FROM pg_proc
                         WHERE proname = 'ulid_settled'
                           AND pronamespace = @home_name@::regnamespace)
             THEN NULL
           ELSE 'Its default is no plain sequence, and no generator whose order snowid can follow.'
         END
    INTO why
    FROM pg_type
   WHERE oid = base;
  IF why IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('a cursor on column %I of %s could miss rows', key, relation), DETAIL = why;
  END IF;
END
$$;

-- The transactions that may still store a lower key: those that write to one of these tables, or
-- have drawn on one of these sequences. nextval keeps that lock to the end, even past a savepoint.
CREATE FUNCTION @home@._snowid_writers_of(watched oid[])
RETURNS TABLE (transaction text, process integer)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  RETURN QUERY
  SELECT DISTINCT virtualtransaction, pid
    FROM pg_locks
   WHERE relation = ANY (watched) AND (locktype, mode) = ('relation', 'RowExclusiveLock')
     AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
END
$$;
