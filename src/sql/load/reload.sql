-- Brings the schema in snowid_load.home from whatever it holds of snowid, or nothing, to today's
-- objects. Both editions install and update by it.
DO $reload$
DECLARE
  home CONSTANT text := current_setting('snowid_load.home');
  schema CONSTANT oid := home::regnamespace;
  is_extension CONSTANT boolean := home = '_snowid_loading';
  source CONSTANT text := replace($source$
\i @objects@
$source$, '@' || 'home@', home);

  -- In the portable edition, a mark in the name or the comment tells ours from the user's. Its
  -- stored worker id is data.
  old_routines CONSTANT oid[] := ARRAY(
    SELECT oid FROM pg_proc
     WHERE pronamespace = schema AND proname <> '_snowid_stored_worker_id'
       AND (is_extension OR proname ^@ '_snowid_' OR obj_description(oid, 'pg_proc') ^@ 'snowid: '));
  old_views CONSTANT oid[] := ARRAY(
    SELECT oid FROM pg_class
     WHERE relnamespace = schema AND relkind = 'v'
       AND (is_extension OR relname ^@ '_snowid_' OR obj_description(oid, 'pg_class') ^@ 'snowid: '));
  -- A routine that is loaded again gets a new row.
  emptied_rows tid[];
  doomed text[];
  command text;
BEGIN
  SET LOCAL check_function_bodies = off;
\i load/empty.sql

  -- An internal object stays only if something lasting holds it, such as an operator class.
  doomed := ARRAY(
    SELECT format('DROP VIEW %s', oid::regclass) FROM pg_class
     WHERE oid = ANY (old_views) AND relname ^@ '_snowid_'
    UNION ALL
    SELECT format('DROP ROUTINE %s', oid::regprocedure) FROM pg_proc
     WHERE oid = ANY (old_routines) AND proname ^@ '_snowid_'
    UNION ALL
    SELECT format('DROP TYPE %s', t.oid::regtype)
      FROM pg_type t LEFT JOIN pg_class c ON c.oid = t.typrelid
     WHERE t.typnamespace = schema AND t.typname ^@ '_snowid_'
       AND (t.typtype IN ('d', 'e') OR c.relkind = 'c')
       AND t.typname <> '_snowid_bits');  -- the portable snowflake_layout's check holds it
\i load/drop.sql
  -- A type cannot be replaced in place, so these fail, and name what holds it.
  FOREACH command IN ARRAY doomed LOOP
    IF command ^@ 'DROP TYPE' THEN EXECUTE command; END IF;
  END LOOP;

  emptied_rows := ARRAY(SELECT ctid FROM pg_proc WHERE oid = ANY (old_routines));
\i load/create.sql

  doomed := ARRAY(
    SELECT format('DROP ROUTINE %s', oid::regprocedure) FROM pg_proc
     WHERE oid = ANY (old_routines) AND ctid = ANY (emptied_rows));
\i load/drop.sql
  FOREACH command IN ARRAY doomed LOOP
    EXECUTE command;
  END LOOP;
END
$reload$;
