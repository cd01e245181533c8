-- What snowid_adopt_plan finds out about a key before it plans.

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_key(relation regclass, column_name text) RETURNS name
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  candidates name[];
  key record;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p')) THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is not a table', coalesce(relation::text, 'NULL'));
  END IF;

  IF column_name IS NULL THEN
    -- Of a key with several columns, the one that is generated.
    candidates := ARRAY(
      SELECT attname
        FROM pg_constraint
        JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
       WHERE conrelid = relation AND contype = 'p'
         AND (cardinality(conkey) = 1 OR attidentity <> ''
              OR pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid[a-z0-9_]*\(|_generate\('));
    IF cardinality(candidates) <> 1 THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('cannot tell which column of %s is its ID', relation),
        DETAIL = 'It has no primary key with exactly one generated column.',
        HINT = 'Give the column''s name as the second argument.';
    END IF;
    column_name := candidates[1];
  END IF;

  SELECT attname, attinhcount, attgenerated INTO key
    FROM pg_attribute
   WHERE attrelid = relation AND attname = column_name AND attnum > 0 AND NOT attisdropped;
  IF NOT FOUND THEN
    RAISE undefined_column USING
      MESSAGE = format('column %I of %s does not exist', left(column_name, 100), relation);
  ELSIF key.attinhcount > 0 THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is inherited', key.attname, relation),
      HINT = 'Adopt the parent table, which changes all its partitions and children.';
  ELSIF key.attgenerated <> '' THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is computed from other columns', key.attname, relation);
  END IF;
  RETURN key.attname;
END
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_key(regclass, text) IS 'internal: the column to adopt';

-- Follows foreign keys to any depth, and inheritance both ways, since a family shares one type.
CREATE OR REPLACE FUNCTION @home@.snowid_adopt_columns(relation regclass, key name)
RETURNS TABLE (rel regclass, column_number smallint, narrow boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, key
    UNION
    SELECT next.*
      FROM reached r
      JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name),
      LATERAL (
        SELECT c.conrelid, f.attname
          FROM pg_constraint c, unnest(c.confkey, c.conkey) AS k (referenced, referencing), pg_attribute f
         WHERE c.confrelid = r.rel AND k.referenced = a.attnum
           AND (f.attrelid, f.attnum) = (c.conrelid, k.referencing)
        UNION ALL
        SELECT inhrelid, r.name FROM pg_inherits WHERE inhparent = r.rel
        UNION ALL
        SELECT inhparent, r.name FROM pg_inherits WHERE inhrelid = r.rel AND a.attinhcount > 0
      ) AS next
  )
  SELECT a.attrelid::regclass, a.attnum, a.attlen IN (2, 4)
    FROM reached r JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name)
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_columns(regclass, name) IS
  'internal: the columns that will hold a key''s new values';

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_widening_blockers(rel regclass, column_number smallint) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT format('%s.%I cannot become bigint, because %s', rel, a.attname, cause)
    FROM pg_attribute a, LATERAL (
      -- A view depends on the column through its rule.
      SELECT format('%s depends on it. Drop that first, and make it again afterwards.',
                    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0),
                             pg_describe_object(d.classid, d.objid, d.objsubid)))
        FROM pg_depend d
        LEFT JOIN pg_rewrite r
          ON (d.classid, d.objid, r.rulename) = ('pg_rewrite'::regclass, r.oid, '_RETURN')
       WHERE (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, rel, a.attnum)
         AND (d.classid::regclass IN ('pg_rewrite', 'pg_trigger', 'pg_policy', 'pg_proc', 'pg_publication_rel')
              OR (d.classid, d.objid) = ('pg_class'::regclass, rel) AND d.objsubid > 0
              OR d.classid = 'pg_attrdef'::regclass
                 AND d.objid IN (SELECT oid FROM pg_attrdef WHERE adnum <> a.attnum))
      UNION ALL
      SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
        FROM pg_depend
       WHERE (classid, objid, objsubid, deptype) = ('pg_class'::regclass, rel, a.attnum, 'i')
      UNION ALL
      SELECT format('column %I of %s stores rows of that table.', s.attname, s.attrelid::regclass)
        FROM pg_type t
        JOIN pg_attribute s ON s.atttypid IN (t.oid, t.typarray)
        JOIN pg_class c ON c.oid = s.attrelid
       WHERE t.typrelid = rel AND c.relkind IN ('r', 'p', 'm')
      UNION ALL
      SELECT format('its type is %s, whose rules would be lost.', a.atttypid::regtype)
       WHERE a.atttypid::regtype NOT IN ('smallint', 'integer')
      UNION ALL
      SELECT format('%s owns that table.', relowner::regrole)
        FROM pg_class WHERE oid = rel AND NOT pg_has_role(relowner, 'USAGE')
    ) AS found (cause)
   WHERE (a.attrelid, a.attnum) = (rel, column_number)
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_widening_blockers(regclass, smallint) IS
  'internal: what keeps a column from widening';

-- Tries an ID on the column's type, partitions, checks, generated columns and indexes.
CREATE OR REPLACE FUNCTION @home@.snowid_adopt_rejections(rel regclass, column_number smallint, next_id bigint)
RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  key record;
  new_row text;
  trial record;
  rejected boolean;
BEGIN
  SELECT attname, atttypid::regtype AS type, attlen INTO key
    FROM pg_attribute WHERE (attrelid, attnum) = (rel, column_number);
  SELECT string_agg(CASE attnum WHEN column_number THEN format('$1 AS %I', attname)
                                ELSE format('(NULL::%s).%I', rel, attname) END, ', ')
    INTO new_row
    FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped;

  FOR trial IN
    WITH by_key AS (
      -- The partitions of rel and of its ancestors, where this column comes first in the key.
      SELECT inhparent, inhrelid,
             bounds = 'DEFAULT' OR coalesce(
               next_id >= replace(edge[1], 'MINVALUE', '-1e19')::numeric AND
               next_id < replace(edge[2], 'MAXVALUE', '1e19')::numeric, false) AS takes_it
        FROM pg_partition_ancestors(rel)
        JOIN pg_partitioned_table ON partrelid = relid AND partstrat <> 'h'
        JOIN pg_attribute ON (attrelid, attnum, attname) = (partrelid, partattrs[0], key.attname)
        JOIN pg_inherits ON inhparent = partrelid
        JOIN pg_class c ON c.oid = inhrelid,
        pg_get_expr(relpartbound, c.oid) AS bounds,
        regexp_match(bounds, '^FOR VALUES FROM \(''?([-\w]+).*\) TO \(''?([-\w]+)') AS edge
    )
    SELECT * FROM (
      SELECT 'every partition', (NOT bool_or(takes_it))::text FROM by_key WHERE inhparent = rel HAVING count(*) > 0
      UNION ALL
      SELECT format('type %s', key.type), format('$1::%s IS NULL', key.type) WHERE key.attlen = 8
      UNION ALL
      -- The other columns are NULL, so what may read them is only run: num_nulls is never below 0.
      SELECT format('constraint %I', conname),
             format(CASE cardinality(conkey) WHEN 1 THEN '(%s) IS FALSE' ELSE 'num_nulls(%s) < 0' END,
                    pg_get_expr(conbin, conrelid))
        FROM pg_constraint WHERE conrelid = rel AND contype = 'c' AND column_number = ANY (conkey) AND conislocal
      UNION ALL
      SELECT format('column %I', attname), format('num_nulls((%s)::%s) < 0', pg_get_expr(adbin, adrelid), atttypid::regtype)
        FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
       WHERE adrelid = rel AND attgenerated <> '' AND attinhcount = 0
      UNION ALL
      SELECT format('index %s', indexrelid::regclass),
             format('num_nulls(%s) < 0', concat_ws(', ', pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid)))
        FROM pg_index WHERE indrelid = rel AND num_nonnulls(indexprs, indpred) > 0
    ) AS trials (name, test)
    -- A partition that will get no new row may keep any rule.
    WHERE NOT EXISTS (SELECT FROM by_key JOIN pg_partition_ancestors(rel) ON relid = inhrelid WHERE NOT takes_it)
  LOOP
    BEGIN
      EXECUTE format('SELECT %s FROM (SELECT %s) AS new_row', trial.test, new_row)
         INTO rejected USING next_id;
    EXCEPTION WHEN data_exception OR check_violation OR undefined_function THEN
      rejected := true;
    END;
    IF rejected THEN
      RETURN NEXT format('%s of %s would reject a Snowflake such as %s.', trial.name, rel, next_id);
    END IF;
  END LOOP;
END
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_rejections(regclass, smallint, bigint) IS
  'internal: why a column cannot take a Snowflake';

-- Row security is off, since a hidden row could be the highest: a policy that applies is an error.
CREATE OR REPLACE FUNCTION @home@.snowid_adopt_too_high(relation regclass, key name, next_id bigint) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
  highest bigint;
BEGIN
  EXECUTE format('SELECT max(%I::bigint) FROM %s', key, relation) INTO highest;
  IF highest >= next_id THEN
    RETURN NEXT format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. '
                       'Set the default by hand, with a layout whose IDs are higher.',
                       relation, key, highest, next_id);
  END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_too_high(regclass, name, bigint) IS
  'internal: whether a stored value is in the way of new Snowflakes';
