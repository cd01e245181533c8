-- snowid in plain SQL, for PostgreSQL 14 to 18. As the database's owner:
--
--   psql -f snowid-portable.sql
--
-- It installs into the first schema of the search path. Run it again to update it.
\set ON_ERROR_STOP on
BEGIN;
DO $load$
DECLARE
  home pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  IF current_setting('server_version_num')::integer < 140000 THEN
    RAISE feature_not_supported USING MESSAGE = 'snowid needs PostgreSQL 14 or later';
  ELSIF home IS NULL OR home ~ '[''\\$%]' THEN
    RAISE invalid_schema_name USING MESSAGE = 'the search path must start with a schema whose name has none of '' \ $ %';
  ELSIF EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
    RAISE duplicate_object USING MESSAGE = 'this database has the extension snowid already';
  ELSIF EXISTS (SELECT FROM pg_type WHERE typnamespace = home::regnamespace AND typname IN ('snowflake', 'ulid', 'ksuid')
                   AND (obj_description(oid, 'pg_type') ^@ 'snowid: ') IS NOT TRUE) THEN
    RAISE duplicate_object USING MESSAGE = format('schema %s has a snowflake, ulid or ksuid of its own', home);
  ELSIF EXISTS (SELECT FROM pg_proc WHERE pronamespace = home::regnamespace AND proname ~ '^(snowid|snowflake|shortid)_'
                   AND NOT pg_has_role(proowner, 'USAGE')) THEN
    RAISE duplicate_function USING MESSAGE = format('another role has functions with our names in schema %s', home);
  END IF;

  SET LOCAL client_min_messages = warning;
  EXECUTE replace($routines$
\i common/leaves.sql
\i portable/text.sql
\i portable/layout.sql
\i portable/snowflake.sql
\i portable/generator.sql
\i portable/operations.sql
\i portable/wide_ids.sql
\i portable/typeid.sql
-- A dump of the extension names these operators. They also give a literal the domain's check, so that
-- an ID in another spelling fails, and does not just match nothing.
\i each_comparison templates/domain_operator.sql.in ulid
\i each_comparison templates/domain_operator.sql.in ulid ulid uuid
\i each_comparison templates/domain_operator.sql.in ulid uuid ulid
\i each_comparison templates/domain_operator.sql.in ksuid
\i portable/dumps.sql
\i portable/key_info.sql
\i common/routines.sql
$routines$, '@' || 'home@', home);
END
$load$;
COMMIT;
