-- A dump of 0.2.0 has this name in each view that was made on the snowid_adopt_plan of 0.1.0.
CREATE FUNCTION @home@.snowid_adopt_plan_0_1(relation regclass, column_name text DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adopt_plan(relation, column_name);
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan_0_1 IS 'snowid_adopt_plan, for the views of 0.1.0';
