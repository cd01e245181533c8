-- Brings the schema in snowid_load.home from whatever it holds of snowid, or nothing, to today's
-- objects. Both editions install and update by it.
DECLARE
  home CONSTANT text := current_setting('snowid_load.home');
  schema CONSTANT oid := home::regnamespace;
  is_native CONSTANT boolean := home = '_snowid_loading';
  source CONSTANT text := replace($source$
\i @objects@
$source$, '@' || 'home@', home);

  old_routines CONSTANT oid[] := ARRAY(
\i load/own_routines.sql
  );
  old_views CONSTANT oid[] := ARRAY(
    SELECT oid
      FROM pg_class, obj_description(oid, 'pg_class') AS comment
     WHERE relnamespace = schema AND relkind = 'v'
       AND (is_native OR relname ^@ '_snowid_' OR comment ^@ 'snowid: '));
  -- These have the user's routines too.
  old_rows CONSTANT pg_proc[] := ARRAY(SELECT p FROM pg_proc AS p WHERE pronamespace = schema);
  old_oids CONSTANT oid[] := ARRAY(SELECT oid FROM unnest(old_rows));
  emptied_rows tid[];
  outgrown oid[] := '{}';
  doomed oid[];
  unheld oid[];
  command text;
BEGIN
  SET LOCAL check_function_bodies = off;
\i load/refuse_strangers.sql
\i load/empty.sql

  -- An internal routine stays only if something lasting holds it, such as an operator class.
  doomed := ARRAY(SELECT oid FROM pg_proc WHERE oid = ANY (old_routines) AND proname ^@ '_snowid_');
\i load/drop.sql
  FOR command IN
    SELECT 'DROP VIEW ' || string_agg(oid::regclass::text, ', ')
      FROM pg_class
     WHERE oid = ANY (old_views) AND relname ^@ '_snowid_'
    HAVING count(*) > 0
    UNION ALL
    SELECT 'DROP TYPE ' || string_agg(typ.oid::regtype::text, ', ')
      FROM pg_type AS typ
      LEFT JOIN pg_class AS rel ON rel.oid = typ.typrelid
     WHERE typ.typnamespace = schema AND typ.typname ^@ '_snowid_'
       AND (typ.typtype IN ('d', 'e') OR rel.relkind = 'c')
    HAVING count(*) > 0
  LOOP
    EXECUTE command;
  END LOOP;

  emptied_rows := ARRAY(SELECT ctid FROM pg_proc WHERE oid = ANY (old_routines));
\i load/create.sql

  -- A routine that was loaded again has a new row. The rest are no part of this release.
  doomed := ARRAY(
    SELECT oid
      FROM pg_proc
     WHERE oid = ANY (outgrown) OR oid = ANY (old_routines) AND ctid = ANY (emptied_rows));
\i load/drop.sql
\i load/forward.sql
  IF doomed <> '{}' THEN  -- this fails, and names what holds them
    EXECUTE 'DROP ROUTINE ' || array_to_string(doomed::regprocedure[], ', ');
  END IF;

\i load/regrant.sql
\i load/refuse_strangers.sql
END;
