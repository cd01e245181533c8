-- The portable edition as the script of an extension. It serves to install and to update.
DO $snowid$
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  IF EXISTS (SELECT FROM pg_class AS c
              WHERE c.oid = to_regclass('@extschema@.snowid_horizon')
                AND (c.tableoid, c.oid) NOT IN (
                      SELECT classid, objid FROM pg_depend WHERE deptype = 'e')) THEN
    RAISE duplicate_object USING MESSAGE = 'snowid-portable.sql has been run in this schema';
  END IF;
  SET LOCAL search_path = @extschema@;
\i load/current_schema.sql
  SET LOCAL search_path = pg_catalog, pg_temp;

  -- A dump has no function of an extension, so after a restore only the sequence has the worker id.
  IF @extschema@._snowid_stored_worker_id() IS NULL THEN
    CREATE OR REPLACE FUNCTION @extschema@._snowid_stored_worker_id() RETURNS bigint
    RETURN pg_sequence_last_value('@extschema@.snowid_worker_id');
  END IF;
  PERFORM pg_extension_config_dump('@extschema@.snowid_worker_id', '');
  PERFORM pg_extension_config_dump('@extschema@.snowid_horizon', '');
END
$snowid$;
