-- Moves existing keys onto snowid.

-- The plan is made under the locks, so no row can come between its checks and its steps.
CREATE FUNCTION @home@._snowid_lock_and_adopt(adoption @home@._snowid_adoption, doubts bigint)
RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_run('adoption_lock', adoption, '1 day');
  SELECT @home@._snowid_run('adoption', adoption);
  SELECT @home@._snowid_warn(
           format('%s may not work with the new IDs of %s',
                  CASE doubts WHEN 1 THEN '1 object' ELSE doubts::text || ' objects' END,
                  (adoption).subject),
           'snowid_adopt_check and snowid_adopt_schema_check name them, and how to mend each.')
   WHERE doubts > 0;
END;

CREATE FUNCTION @home@._snowid_adopt(adoption @home@._snowid_adoption) RETURNS void SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(rel) FROM unnest((adoption).columns);
  SELECT @home@._snowid_require_read_committed('snowid_adopt');

  -- A real ID tests the worker id and the clock.
  SELECT @home@.snowflake_generate(layout)
    FROM unnest(@home@._snowid_keys((adoption).columns, (adoption).layout, false))
   WHERE format = 'snowflake' AND NOT is_ours
   ORDER BY next_id DESC
   LIMIT 1;

  -- Counted first, so that no one waits for it. A database that could not be read is a doubt too.
  SELECT @home@._snowid_lock_and_adopt(adoption, count(DISTINCT object))
    FROM unnest(@home@._snowid_doubts(
           @home@._snowid_keys((adoption).columns, (adoption).layout, false)))
   WHERE severity <> 'info' OR object = 'database';
END;

CREATE FUNCTION @home@.snowid_adopt_check(
  relation regclass, column_name text DEFAULT NULL, layout @home@.snowflake_layout DEFAULT NULL)
RETURNS TABLE (severity text, object text, problem text, hint text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_report(
           @home@._snowid_column_adoption(relation, column_name, layout, false, false));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_check IS
  'what would break if a key moved onto snowid; changes nothing';

CREATE FUNCTION @home@.snowid_adopt_plan(
  relation regclass, column_name text DEFAULT NULL, layout @home@.snowflake_layout DEFAULT NULL,
  keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_plan(
           @home@._snowid_column_adoption(relation, column_name, layout, keep_lastval, false));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan IS
  'the steps that move a key onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt(
  relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false,
  layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@._snowid_adopt(
    @home@._snowid_column_adoption(relation, column_name, layout, keep_lastval, allow_rewrite));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt IS 'move a key onto snowid, all or nothing';

CREATE FUNCTION @home@.snowid_adopt_schema_check(
  schema text, layout @home@.snowflake_layout DEFAULT NULL, exclude regclass[] DEFAULT NULL)
RETURNS TABLE (severity text, object text, problem text, hint text)
BEGIN ATOMIC
  SELECT report.*
    FROM unnest(ARRAY[@home@._snowid_schema_adoption(schema, layout, false, false, exclude)])
           AS adoption,
         @home@._snowid_adoption_report(
           adoption, @home@._snowid_keys_left_alone(schema, adoption)) AS report;
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_check IS
  'what would break if the keys of a schema moved onto snowid; changes nothing';

CREATE FUNCTION @home@.snowid_adopt_schema_plan(
  schema text, layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false,
  exclude regclass[] DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_plan(
           @home@._snowid_schema_adoption(schema, layout, keep_lastval, false, exclude));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_plan IS
  'the steps that move every generated key of a schema onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt_schema(
  schema text, allow_rewrite boolean DEFAULT false, layout @home@.snowflake_layout DEFAULT NULL,
  keep_lastval boolean DEFAULT false, exclude regclass[] DEFAULT NULL)
BEGIN ATOMIC
  SELECT @home@._snowid_adopt(
    @home@._snowid_schema_adoption(schema, layout, keep_lastval, allow_rewrite, exclude));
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
