-- snowid in plain SQL, for PostgreSQL 14 to 18. As the database's owner:
--
--   psql -f snowid-portable.sql
--
-- It installs into the first schema of the search path. Run it again to update it.
\set ON_ERROR_STOP on
BEGIN;
DO $$
DECLARE
  home CONSTANT pg_catalog.name := pg_catalog.current_schema();
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  SET LOCAL client_min_messages = warning;
  IF current_setting('server_version_num')::integer < 140000 THEN
    RAISE feature_not_supported USING MESSAGE = 'snowid needs PostgreSQL 14 or later';
  ELSIF home IS NULL OR home ~ '[''\\$%\n]' THEN
    RAISE invalid_schema_name USING
      MESSAGE = 'the search path must start with a schema whose name has none of '' \ $ %';
  ELSIF EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
    RAISE duplicate_object USING MESSAGE = 'this database has the extension snowid already';
  END IF;
  PERFORM set_config('snowid_load.home', quote_ident(home), true);
END
$$;

\i load/refuse_strangers.sql
\i updates/portable.sql
\i load/reload.sql
\i load/refuse_strangers.sql
COMMIT;
