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
