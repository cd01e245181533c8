-- Moves existing keys onto snowid.

CREATE FUNCTION @home@.snowid_carry_out(subject text, allow_rewrite boolean, path text, steps @home@.snowid_step[]) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_fail('55000', 'cannot adopt ' || subject, string_agg(note, E'\n'))
    FROM unnest(steps) WHERE statement IS NULL HAVING count(*) > 0;
  SELECT @home@.snowid_fail('55000', format('adopting %s would rewrite tables', subject), string_agg(statement, E'\n'),
                            'Pass allow_rewrite => true, and reads and writes of those tables wait until it is done. '
                            'Or widen them first, with the application running: see snowid_widen_plan.')
    FROM unnest(steps) WHERE rewrites_table AND allow_rewrite IS NOT TRUE HAVING count(*) > 0;
  SELECT @home@.snowid_run(statement, CASE WHEN rewrites_table THEN path END) FROM unnest(steps);
  SELECT @home@.snowid_say(format('%s %s uses snowid', subject, CASE count(*) WHEN 0 THEN 'already' ELSE 'now' END),
                           E'To undo:\n' || string_agg(undo, E';\n' ORDER BY ordinality DESC) || ';')
    FROM unnest(steps) WITH ORDINALITY;
END;
COMMENT ON FUNCTION @home@.snowid_carry_out IS 'internal: runs the plan of an adoption';

CREATE FUNCTION @home@.snowid_adopt_columns(subject text, columns @home@.snowid_column[], allow_rewrite boolean,
                                            layout @home@.snowflake_layout, keep_lastval boolean, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42501', format('must be owner of table %s', c.rel)) FROM unnest(columns) AS c
   WHERE NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = c.rel), 'USAGE');
  SELECT @home@.snowid_fail('25000', 'snowid_adopt needs the isolation level READ COMMITTED',
                            'An older snapshot would hide rows that were committed while it waited for the table.')
   WHERE current_setting('transaction_isolation') IN ('repeatable read', 'serializable');

  -- The plan is made under the locks, so no row can come between its checks and its steps.
  WITH surveyed AS MATERIALIZED (
    SELECT keys, ARRAY(SELECT col FROM @home@.snowid_holders(keys) WHERE is_narrow AND allow_rewrite) AS narrow
      FROM @home@.snowid_survey(columns, layout, keep_lastval) AS keys
  )
  SELECT @home@.snowid_run_patiently(
           @home@.snowid_locks(narrow || ARRAY(SELECT (k.rel, k.name)::@home@.snowid_column FROM unnest(keys) AS k
                                                WHERE NOT k.is_ours OR k.keeps_lastval),
                               ARRAY(SELECT d FROM @home@.snowid_dependents(narrow) AS d)),
           '1 day', @home@.snowid_lock_timeout())
    FROM surveyed;

  -- A real ID tests the worker id and the clock, and moves the horizon above the old rows for good.
  SELECT (SELECT @home@.snowflake_generate(k.layout)
            FROM (SELECT * FROM unnest(keys) WHERE format = 'snowflake' AND NOT is_ours ORDER BY next_id DESC LIMIT 1) AS k,
                 pg_sleep_until(least(@home@.snowflake_timestamp(k.next_id, k.layout), clock_timestamp() + interval '1 s'))),
         @home@.snowid_carry_out(subject, allow_rewrite, path, ARRAY(
           SELECT (p.statement, p.lock, p.rewrites_table, p.undo, p.note)::@home@.snowid_step FROM @home@.snowid_adoption(keys) AS p)),
         -- A change of type has cost these columns their statistics.
         (SELECT count(@home@.snowid_run(format('ANALYZE %s', rel), path))
            FROM (SELECT DISTINCT coalesce(pg_partition_root(c.rel), c.rel) FROM unnest(narrow) AS c) AS widened (rel))
    FROM @home@.snowid_survey(columns, layout, keep_lastval) AS keys,
         LATERAL (SELECT array_agg(col) FROM @home@.snowid_holders(keys) WHERE is_narrow) AS found (narrow);
END;
COMMENT ON FUNCTION @home@.snowid_adopt_columns IS 'internal: adopts some columns';

-- For one column, a layout that cannot apply is a mistake. A schema may have keys of every kind.
CREATE FUNCTION @home@.snowid_adoptable(relation regclass, column_name text, layout @home@.snowflake_layout)
RETURNS @home@.snowid_column[] SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT ARRAY[col] FROM @home@.snowid_key_column(relation, column_name) AS col, unnest(@home@.snowid_survey(ARRAY[col], layout, false)) AS k
   WHERE CASE
     WHEN snowid_adoptable.layout IS NULL THEN true
     WHEN k.format <> 'snowflake' THEN
       @home@.snowid_fail('22023', format('column %I of %s holds no Snowflakes, and takes no layout', col.name, relation))
     WHEN k.layout::text <> snowid_adoptable.layout::text THEN
       @home@.snowid_fail('22023', format('column %I of %s already makes IDs in the layout ''%s''', col.name, relation, k.layout),
                          'IDs of two layouts can equal each other.')
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_adoptable IS 'internal: the one column to adopt';

CREATE FUNCTION @home@.snowid_adopt_plan(relation regclass, column_name text DEFAULT NULL,
                                         layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adoption(@home@.snowid_survey(@home@.snowid_adoptable(relation, column_name, layout), layout, keep_lastval));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan IS 'the steps that move a key onto snowid; changes nothing';

-- A view holds a function by its OID, so the update renames the plan of 0.1.0 to this, and keeps it.
CREATE FUNCTION @home@._snowid_adopt_plan_0_1(relation regclass, column_name text DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adopt_plan(relation, column_name);
END;
COMMENT ON FUNCTION @home@._snowid_adopt_plan_0_1 IS 'internal: snowid_adopt_plan, for views that were made with 0.1.0';

CREATE PROCEDURE @home@.snowid_adopt(relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false,
                                     layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@.snowid_adopt_columns(
           format('column %I of %s', columns[1].name, (pg_identify_object('pg_class'::regclass, relation, 0)).identity),
           columns, allow_rewrite, layout, keep_lastval, current_setting('search_path'))
    FROM @home@.snowid_adoptable(relation, column_name, layout) AS columns;
END;
COMMENT ON PROCEDURE @home@.snowid_adopt IS 'move a key onto snowid, all or nothing';

CREATE FUNCTION @home@.snowid_adopt_schema_plan(schema text, layout @home@.snowflake_layout DEFAULT NULL,
                                                keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adoption(@home@.snowid_survey(@home@.snowid_schema_keys(schema), layout, keep_lastval));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_plan IS 'the steps that move every generated key of a schema onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt_schema(schema text, allow_rewrite boolean DEFAULT false,
                                            layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@.snowid_adopt_columns('schema ' || schema, @home@.snowid_schema_keys(schema), allow_rewrite, layout, keep_lastval,
                                     current_setting('search_path'));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt_schema IS 'move every generated key of a schema onto snowid, all or nothing';
