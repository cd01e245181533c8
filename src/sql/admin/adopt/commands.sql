-- Moves existing keys onto snowid.

-- The plan as a user sees it, with the report's objections among its blockers.
CREATE FUNCTION @home@._snowid_whole_plan(adoption @home@._snowid_adoption)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT @home@._snowid_require_layout(adoption);

  WITH planned AS MATERIALIZED (SELECT * FROM @home@._snowid_adoption_plan(adoption))
  SELECT NULL::integer, NULL::text, NULL::text, NULL::boolean, NULL::text, 'Blocked: ' || objection
    FROM unnest(CASE WHEN EXISTS (SELECT FROM planned) THEN @home@._snowid_objections(adoption) END)
           AS objection
  UNION ALL
  SELECT * FROM planned;
END;

-- The report comes before the locks, so that no one waits for it. The plan is made under them, so
-- no row can come between its checks and its steps.
CREATE FUNCTION @home@._snowid_adopt(adoption @home@._snowid_adoption) RETURNS void SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(rel) FROM unnest((adoption).columns);
  SELECT @home@._snowid_require_layout(adoption);
  SELECT @home@._snowid_require_read_committed('snowid_adopt');

  -- A real ID tests the worker id and the clock.
  SELECT @home@.snowflake_generate(layout)
    FROM unnest(@home@._snowid_keys((adoption).columns, (adoption).layout, false))
   WHERE format = 'snowflake' AND NOT is_ours
   ORDER BY next_id DESC
   LIMIT 1;

  SELECT @home@._snowid_fail(
           '55000', format('adopting %s may break the application', (adoption).subject),
           array_to_string(objections, E'\n'),
           'snowid_adopt_check and snowid_adopt_schema_check say how to mend each. To dismiss one, '
           'put snowid-ignore into its comment; for all warnings, pass accept_warnings => true.')
    FROM @home@._snowid_objections(adoption) AS objections
   WHERE CASE WHEN objections <> '{}' THEN
           EXISTS (SELECT FROM @home@._snowid_adoption_plan(adoption))
         END;

  SELECT @home@._snowid_run('adoption_lock', adoption, '1 day');
  SELECT @home@._snowid_run('adoption', adoption);
END;

CREATE FUNCTION @home@.snowid_adopt_check(
  relation regclass, column_name text DEFAULT NULL, layout @home@.snowflake_layout DEFAULT NULL)
RETURNS TABLE (severity text, object text, problem text, hint text)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_report(
           @home@._snowid_column_adoption(relation, column_name, layout, false, false, false),
           format('snowid_widen_plan(%L::regclass, %L::text', relation, column_name));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_check IS
  'what would break if a key moved onto snowid; changes nothing';

CREATE FUNCTION @home@.snowid_adopt_plan(
  relation regclass, column_name text DEFAULT NULL, layout @home@.snowflake_layout DEFAULT NULL,
  keep_lastval boolean DEFAULT true, accept_warnings boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_whole_plan(@home@._snowid_column_adoption(
           relation, column_name, layout, keep_lastval, false, accept_warnings));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan IS
  'the steps that move a key onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt(
  relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false,
  layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT true,
  accept_warnings boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@._snowid_adopt(@home@._snowid_column_adoption(
    relation, column_name, layout, keep_lastval, allow_rewrite, accept_warnings));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt IS 'move a key onto snowid, all or nothing';

CREATE FUNCTION @home@.snowid_adopt_schema_check(
  schema text, layout @home@.snowflake_layout DEFAULT NULL, exclude regclass[] DEFAULT NULL)
RETURNS TABLE (severity text, object text, problem text, hint text)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_report(
           @home@._snowid_schema_adoption(schema, layout, false, false, false, exclude),
           format('snowid_widen_schema_plan(%L::text, %L::regclass[]', schema, exclude),
           @home@._snowid_random_keys(schema, exclude));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_check IS
  'what would break if the keys of a schema moved onto snowid; changes nothing';

CREATE FUNCTION @home@.snowid_adopt_schema_plan(
  schema text, layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT true,
  exclude regclass[] DEFAULT NULL, accept_warnings boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_whole_plan(@home@._snowid_schema_adoption(
           schema, layout, keep_lastval, false, accept_warnings, exclude));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_plan IS
  'the steps that move every generated key of a schema onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt_schema(
  schema text, allow_rewrite boolean DEFAULT false, layout @home@.snowflake_layout DEFAULT NULL,
  keep_lastval boolean DEFAULT true, exclude regclass[] DEFAULT NULL,
  accept_warnings boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@._snowid_adopt(@home@._snowid_schema_adoption(
    schema, layout, keep_lastval, allow_rewrite, accept_warnings, exclude));

  SELECT @home@._snowid_notify(
           'these keys stay random, in case they are secrets: '
           || string_agg(object, ', ' ORDER BY object COLLATE "C"))
    FROM unnest(@home@._snowid_random_keys(schema, exclude));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt_schema IS
  'move every generated key of a schema onto snowid, all or nothing';

CREATE FUNCTION @home@.snowid_name_partition_index(
  top_index regclass, partition regclass, index_name name)
RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_run(
    'index_naming', (top_index, partition, index_name)::@home@._snowid_index_naming);
END;
COMMENT ON FUNCTION @home@.snowid_name_partition_index IS
  'a step of snowid_adopt_plan: give a partition''s index its old name';
