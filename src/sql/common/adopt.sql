-- Moves an existing key onto snowid.

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_plan(relation regclass, column_name text DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'snowid');
  reached_columns text := format('%s.snowid_adopt_columns($1, $2)', home);
  key_name name;
  key record;
  counter record;
  alter_key text;
  generator text;
  next_id bigint;
  has_our_default boolean;
  must_widen boolean;
BEGIN
  EXECUTE format('SELECT %s.snowid_adopt_key($1, $2)', home) INTO key_name USING relation, column_name;
  alter_key := format('ALTER TABLE %s ALTER COLUMN %I', relation, key_name);
  SELECT a.attnum, a.attidentity, coalesce(nullif(t.typbasetype, 0), t.oid)::regtype::text AS type,
         d.oid AS default_oid, pg_get_expr(d.adbin, d.adrelid) AS old_default
    INTO key
    FROM pg_attribute a
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
   WHERE (a.attrelid, a.attname) = (relation, key_name);

  EXECUTE format('SELECT format IS NOT NULL FROM %s.snowid_key_info($1, $2)', home)
     INTO has_our_default USING relation, key_name::text;
  EXECUTE format('SELECT bool_or(narrow) FROM %s', reached_columns) INTO must_widen USING relation, key_name;
  IF has_our_default AND NOT must_widen THEN
    RETURN;
  END IF;

  generator := CASE
    WHEN key.type IN ('smallint', 'integer', 'bigint', home || '.snowflake') THEN 'snowflake_nextval'
    WHEN key.type = 'uuid' THEN 'uuidv7_generate'
    WHEN key.type = home || '.ulid' THEN 'ulid_generate'
    WHEN key.type = home || '.ksuid' THEN 'ksuid_generate'
  END;
  IF generator IS NULL THEN
    RAISE datatype_mismatch USING
      MESSAGE = format('cannot adopt column %I of %s, whose type is %s', key_name, relation, key.type),
      HINT = 'The column must be an integer type, snowflake, uuid, ulid or ksuid.';
  END IF;

  -- The sequence of a serial or an identity, and the other columns that draw on it.
  SELECT s.*, seqrelid::regclass AS name,
         (SELECT string_agg(format('%s.%I', attrelid::regclass, attname), ', ' ORDER BY attrelid, attnum)
            FROM pg_depend
            JOIN pg_attrdef d ON (d.tableoid, d.oid) = (classid, objid)
            JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
           WHERE (refclassid, refobjid) = ('pg_class'::regclass, seqrelid)
             AND d.oid IS DISTINCT FROM key.default_oid AND attinhcount = 0) AS other_users
    INTO counter
    FROM pg_sequence s
   WHERE seqrelid IN (SELECT refobjid FROM pg_depend
                       WHERE (classid, objid) = ('pg_attrdef'::regclass, key.default_oid)
                      UNION ALL
                      SELECT pg_get_serial_sequence(relation::text, key_name)::regclass
                       WHERE key.attidentity <> '');

  -- First what blocks the change, as rows with a note alone.
  FOR note IN
    SELECT format('%s.%I takes its values from %s, through constraint %I. Adopt that table instead.',
                  relation, key_name, confrelid::regclass, conname)
      FROM pg_constraint
     WHERE conrelid = relation AND contype = 'f' AND conkey = ARRAY[key.attnum] AND conparentid = 0
    UNION ALL
    SELECT format('the identity''s sequence %s is also used by %s.', counter.name,
                  pg_describe_object(classid, objid, objsubid))
      FROM pg_depend
     WHERE (refclassid, refobjid, deptype) = ('pg_class'::regclass, counter.seqrelid, 'n') AND key.attidentity <> ''
  LOOP
    note := 'Blocked: ' || note;
    RETURN NEXT;
  END LOOP;
  IF generator = 'snowflake_nextval' THEN
    EXECUTE format('SELECT %s.snowflake_max(clock_timestamp()) + 1', home) INTO next_id;
    FOR note IN EXECUTE format(
      $query$SELECT 'Blocked: ' || cause FROM (
               SELECT %1$s.snowid_adopt_too_high($1, $2, $3) WHERE $4
               UNION ALL
               SELECT %1$s.snowid_adopt_rejections(rel, column_number, $3) FROM %2$s
               UNION ALL
               SELECT %1$s.snowid_adopt_widening_blockers(rel, column_number) FROM %2$s WHERE narrow
             ) AS found (cause) ORDER BY 1$query$, home, reached_columns)
      USING relation, key_name, next_id, NOT has_our_default
    LOOP
      RETURN NEXT;
    END LOOP;
  END IF;

  step := 0;
  lock := 'ACCESS EXCLUSIVE';
  IF key.attidentity <> '' THEN
    step := step + 1;
    statement := alter_key || ' DROP IDENTITY';
    rewrites_table := false;
    EXECUTE format('SELECT format(''SELECT setval(%%L, %%s, %%L);'', $1, last_value, is_called) FROM %s',
                   counter.name) INTO undo USING counter.name;
    -- The last statement allows for rows that come between this plan and its run.
    undo := format('%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START %s INCREMENT %s '
                   'MINVALUE %s MAXVALUE %s CACHE %s %s); %s '
                   'SELECT setval(%3$L, max(%11$I)) FROM %12$s WHERE %5$s > 0 AND %11$I '
                   'BETWEEN (SELECT last_value FROM %3$s) AND %13$s',
                   alter_key, CASE key.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
                   counter.name, counter.seqstart, counter.seqincrement, counter.seqmin, counter.seqmax,
                   counter.seqcache, CASE WHEN counter.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END, undo,
                   key_name, relation, least(counter.seqmax, next_id / 2));
    note := concat_ws(' ', format('Drops the sequence %s.', counter.name),
      CASE key.attidentity WHEN 'a' THEN
        'GENERATED ALWAYS is lost: an INSERT or UPDATE that gives its own value is no longer refused.'
      END);
    RETURN NEXT;
  END IF;

  -- One statement for each table, so that it is rewritten once.
  FOR statement, undo IN EXECUTE format(
    $query$SELECT format('ALTER TABLE %%s %%s', rel, string_agg(change || 'bigint', ', ' ORDER BY attnum)),
                  format('ALTER TABLE %%s %%s', rel, string_agg(change || atttypid::regtype, ', ' ORDER BY attnum))
             FROM %s JOIN pg_attribute ON (attrelid, attnum) = (rel, column_number),
                  format('ALTER COLUMN %%I TYPE ', attname) AS change
            WHERE attinhcount = 0 AND narrow
            GROUP BY rel ORDER BY rel <> $1, rel::text$query$, reached_columns)
    USING relation, key_name
  LOOP
    step := step + 1;
    rewrites_table := true;
    note := 'Rewrites the table and its indexes, and checks its foreign keys again. Applications must '
            'read these columns as 64 bits. The undo fails once they hold a Snowflake.';
    RETURN NEXT;
  END LOOP;

  IF has_our_default THEN
    RETURN;
  END IF;
  step := step + 1;
  statement := format('%s SET DEFAULT %s.%s()', alter_key, home, generator);
  rewrites_table := false;
  -- The statement reaches every partition and child, and some may have had a default of their own.
  WITH RECURSIVE family (rel, depth) AS (
    SELECT relation::oid, 0
    UNION ALL
    SELECT inhrelid, depth + 1 FROM family JOIN pg_inherits ON inhparent = rel
  )
  SELECT string_agg(format('ALTER TABLE %s%s ALTER COLUMN %I %s', CASE WHEN depth > 0 THEN 'ONLY ' END,
                           rel::regclass, key_name, coalesce('SET DEFAULT ' || own_default, 'DROP DEFAULT')),
                    '; ' ORDER BY depth, rel)
    INTO undo
    FROM family
    JOIN pg_attribute ON (attrelid, attname) = (rel, key_name)
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum),
    pg_get_expr(adbin, adrelid) AS own_default
   WHERE depth = 0 OR own_default IS DISTINCT FROM key.old_default;
  note := concat_ws(' ',
    CASE WHEN generator = 'snowflake_nextval' THEN
      'lastval() and currval() no longer give this table''s IDs: use RETURNING or snowflake_currval(). '
      'New IDs exceed JavaScript''s 53 bits: send them as strings, or change the type to snowflake.'
    ELSE
      'Existing values stay as they are: random ones remain unordered, and have no time.'
    END,
    CASE WHEN counter.seqincrement > 1 THEN format(
      'Sequence %s has INCREMENT %s, so an application may take IDs from it in blocks, as Hibernate''s '
      'pooled allocation does. It must use the column''s default instead.', counter.name, counter.seqincrement)
    END,
    CASE WHEN key.attidentity = '' AND counter.other_users IS NOT NULL THEN format(
      'Sequence %s stays, and is still used by %s.', counter.name, counter.other_users)
    END);
  RETURN NEXT;
END
$$;
COMMENT ON FUNCTION @home@.snowid_adopt_plan(regclass, text) IS
  'the steps that move a key onto snowid; changes nothing';

CREATE OR REPLACE PROCEDURE @home@.snowid_adopt(
    relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'snowid');
  key_name name;
  plan record;
  next_id bigint;
  blockers text;
BEGIN
  EXECUTE format('SELECT %s.snowid_adopt_key($1, $2)', home) INTO key_name USING relation, column_name;
  IF NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = relation), 'USAGE') THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', relation);
  ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    RAISE invalid_transaction_state USING
      MESSAGE = 'snowid_adopt needs the isolation level READ COMMITTED',
      DETAIL = 'An older snapshot would hide rows that were committed while it waited for the table.';
  END IF;

  -- The plan is made under the lock, so no row can come between its checks and its steps.
  EXECUTE format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', relation);
  EXECUTE format(
    $query$SELECT string_agg(note, E'\n' ORDER BY note COLLATE "C") FILTER (WHERE step IS NULL) AS blockers,
                  string_agg(statement, E'\n' ORDER BY step) FILTER (WHERE rewrites_table) AS rewrites,
                  string_agg(statement, E';\n' ORDER BY step) AS statements,
                  string_agg(undo, E';\n' ORDER BY step DESC) AS undo,
                  bool_or(statement LIKE '%%.snowflake_nextval()') AS makes_snowflakes
             FROM %s.snowid_adopt_plan($1, $2)$query$, home) INTO plan USING relation, key_name::text;

  blockers := plan.blockers;
  IF plan.statements IS NULL AND blockers IS NULL THEN
    RAISE NOTICE 'column % of % already uses snowid', quote_ident(key_name), relation;
    RETURN;
  ELSIF blockers IS NULL AND plan.makes_snowflakes THEN
    -- A real ID, from a later tick than the plan's, tests the worker id and the clock, and moves the
    -- horizon above the old rows for good.
    PERFORM pg_sleep(0.001);
    EXECUTE format('SELECT %s.snowflake_nextval()', home) INTO next_id;
    EXECUTE format('SELECT %s.snowid_adopt_too_high($1, $2, $3)', home)
       INTO blockers USING relation, key_name, next_id;
  END IF;

  IF blockers IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('cannot adopt column %I of %s', key_name, relation), DETAIL = blockers;
  ELSIF plan.rewrites IS NOT NULL AND allow_rewrite IS NOT TRUE THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('adopting column %I of %s would rewrite tables', key_name, relation),
      DETAIL = plan.rewrites,
      HINT = 'Pass allow_rewrite => true. Reads and writes of those tables wait until it is done.';
  END IF;

  EXECUTE plan.statements;
  RAISE NOTICE 'column % of % now uses snowid', quote_ident(key_name), relation
    USING DETAIL = format(E'To undo:\n%s;', plan.undo);
END
$$;
COMMENT ON PROCEDURE @home@.snowid_adopt(regclass, text, boolean) IS 'move a key onto snowid, all or nothing';
