-- Registers snowid @version@, in plain SQL, with pg_tle. Run this file as a member of pgtle_admin.
-- Then run CREATE EXTENSION snowid, or ALTER EXTENSION snowid UPDATE.
DO $register$
DECLARE
  script CONSTANT text := $script$
\i install/tle_script.sql
$script$;
  known text[];
  earlier text;
BEGIN
  IF to_regnamespace('pgtle') IS NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'this database lacks the extension pg_tle',
      HINT = 'Run CREATE EXTENSION pg_tle, or install snowid-portable.sql, which needs none.';
  END IF;
  known := ARRAY(
    SELECT DISTINCT version FROM pgtle.available_extension_versions() WHERE name = 'snowid');

  IF known = '{}' THEN
    PERFORM pgtle.install_extension(
      'snowid', '@version@', 'time-ordered IDs, in plain SQL', script);
  ELSIF NOT EXISTS (
    SELECT FROM unnest(known) AS version
     WHERE string_to_array(version, '.')::integer[] >= string_to_array('@version@', '.')::integer[]
  ) THEN
    PERFORM pgtle.install_extension_version_sql('snowid', '@version@', script);
    FOREACH earlier IN ARRAY known LOOP
      PERFORM pgtle.install_update_path('snowid', earlier, '@version@', script);
    END LOOP;
    PERFORM pgtle.set_default_version('snowid', '@version@');
  END IF;
END
$register$;
