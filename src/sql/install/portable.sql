-- snowid @version@ in plain SQL, for PostgreSQL 14 to 18. Run this file as the database's owner,
-- with any tool. It installs into the first schema of the search path, or updates the snowid there.
--
-- As CREATE EXTENSION does, this block puts the schema's name into a script and runs it. That makes
-- the file one statement, which does all of its work or none, in a transaction or outside one.
DO $snowid$
DECLARE
  home CONSTANT pg_catalog.name := pg_catalog.current_schema();
  callers_path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
  callers_messages pg_catalog.text;
  callers_quoting pg_catalog.text;
  users_routines pg_catalog.oid[];
  replaced pg_catalog.regprocedure;
  detail pg_catalog.text;
  hint pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  callers_messages := current_setting('client_min_messages');
  callers_quoting := current_setting('quote_all_identifiers');
  SET LOCAL client_min_messages = warning;
  SET LOCAL quote_all_identifiers = off;

  IF current_setting('server_version_num')::integer < 140000 THEN
    RAISE feature_not_supported USING MESSAGE = 'snowid needs PostgreSQL 14 or later';
  ELSIF EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
    RAISE duplicate_object USING MESSAGE = 'this database has the extension snowid already';
  ELSIF home IS NULL OR home ~ E'[''\\\\$%\n]' THEN
    RAISE invalid_schema_name USING
      MESSAGE = E'the search path must start with a schema whose name has none of '' \\ $ %';
  END IF;
  users_routines := ARRAY(
    SELECT oid
      FROM pg_proc
     WHERE pronamespace = quote_ident(home)::regnamespace
       AND NOT concat(obj_description(oid, 'pg_proc')) ^@ '@mark@');

  EXECUTE replace($script$
\i install/portable_script.sql
$script$, '@home@', quote_ident(home));

  SELECT oid INTO replaced
    FROM unnest(users_routines) AS oid
   WHERE obj_description(oid, 'pg_proc') ^@ '@mark@';
  IF FOUND THEN
    RAISE duplicate_function USING
      MESSAGE = format('routine %s has a name that snowid needs', replaced),
      HINT = 'Rename it, or install snowid in another schema.';
  END IF;
  PERFORM set_config('client_min_messages', callers_messages, true),
          set_config('quote_all_identifiers', callers_quoting, true),
          set_config('search_path', callers_path, true);
EXCEPTION WHEN OTHERS THEN  -- or the error would quote the whole script
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
  RAISE USING ERRCODE = SQLSTATE, MESSAGE = SQLERRM,
    DETAIL = coalesce(nullif(detail, ''), 'Nothing has changed.'),
    HINT = coalesce(nullif(hint, ''), 'Mend that, and run the file again.');
END
$snowid$;
