-- The update to 0.2.0 could be led to put a stranger's function into one of our operator classes.
DO $$
DECLARE
  stranger regprocedure;
BEGIN
  SELECT p.oid INTO stranger
    FROM pg_opfamily f
    JOIN pg_amproc a ON a.amprocfamily = f.oid
    JOIN pg_proc p ON p.oid = a.amproc
    JOIN pg_language l ON l.oid = p.prolang
   WHERE f.opfnamespace = '@home@'::regnamespace AND l.lanname NOT IN ('c', 'internal');
  IF FOUND THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('an operator class of snowid calls %s, which is not ours', stranger),
      HINT = 'Its owner can run code as anyone who uses such an index. Restore a dump of this '
             'database into a new one.';
  END IF;
END
$$;

-- These have other arguments now. No command changes those, and users' views and grants hang on the
-- routines, so this changes the catalog, as contrib's updates do. CREATE OR REPLACE does the rest.
UPDATE pg_proc
   SET proargtypes = array_to_string(types::oid[], ' ')::oidvector, pronargs = cardinality(types),
       proargnames = CASE prokind WHEN 'f' THEN proargnames END,
       pronargdefaults = 0, proargdefaults = NULL
  FROM (VALUES ('snowid_adopt', '{regclass, text, boolean, snowflake_layout, boolean}'::regtype[]),
               ('snowid_adopt_plan', '{regclass, text, snowflake_layout, boolean}'),
               ('snowid_adopt_schema', '{text, boolean, snowflake_layout, boolean, regclass[]}'),
               ('snowid_adopt_schema_plan', '{text, snowflake_layout, boolean, regclass[]}'),
               ('snowid_widen_plan', '{regclass, text, integer, interval, text[]}'),
               ('snowid_widen_prepare', '{regclass, name[], regtype}'),
               ('snowid_widen_backfill', '{regclass, integer, interval}'),
               ('snowid_widen_swap', '{regclass, text, regtype, text[]}'),
               ('snowid_widen_abandon', '{regclass, text, text[]}')) AS today (name, types)
 WHERE (pronamespace, proname) = ('@home@'::regnamespace, name);
