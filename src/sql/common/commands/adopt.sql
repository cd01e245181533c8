-- Moves existing keys onto snowid.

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

  -- The plan is made under the locks, so no row can come between its checks and its steps.
  SELECT @home@._snowid_run('_snowid_lock_steps', @home@._snowid_adoption_locks(adoption), '1 day');
  SELECT @home@._snowid_run('_snowid_adoption_steps', adoption);
END;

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

CREATE FUNCTION @home@.snowid_adopt_schema_plan(
  schema text, layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_adoption_plan(
           @home@._snowid_schema_adoption(schema, layout, keep_lastval, false));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_plan IS
  'the steps that move every generated key of a schema onto snowid; changes nothing';

CREATE PROCEDURE @home@.snowid_adopt_schema(
  schema text, allow_rewrite boolean DEFAULT false, layout @home@.snowflake_layout DEFAULT NULL,
  keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@._snowid_adopt(
    @home@._snowid_schema_adoption(schema, layout, keep_lastval, allow_rewrite));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt_schema IS
  'move every generated key of a schema onto snowid, all or nothing';

CREATE FUNCTION @home@.snowid_name_partition_index(
  top_index regclass, partition regclass, index_name name)
RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_run(
    '_snowid_index_naming_steps', (top_index, partition, index_name)::@home@._snowid_index_naming);
END;
COMMENT ON FUNCTION @home@.snowid_name_partition_index IS
  'a step of snowid_adopt_plan: give a partition''s index its old name';
