-- The portable edition as the script of an extension. It serves to install and to update.
SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
BEGIN
  IF EXISTS (SELECT FROM pg_class AS c
              WHERE c.oid = to_regclass('@home@.snowid_horizon')
                AND (c.tableoid, c.oid) NOT IN (
                      SELECT classid, objid FROM pg_depend WHERE deptype = 'e')) THEN
    RAISE duplicate_object USING MESSAGE = 'snowid-portable.sql has been run in this schema';
  END IF;
END
$$;

\i install/portable_script.sql

-- A dump has no function of an extension, so after a restore only the sequence has the worker id.
DO $$
BEGIN
  IF @home@._snowid_stored_worker_id() IS NULL THEN
    CREATE OR REPLACE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint
    RETURN pg_sequence_last_value('@home@.snowid_worker_id');
  END IF;
END
$$;
SELECT pg_extension_config_dump('@home@.snowid_worker_id', '');
SELECT pg_extension_config_dump('@home@.snowid_horizon', '');
