-- What the generator stores, and who may set it.

CREATE SEQUENCE snowid_horizon AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_horizon IS 'a Unix time in ms that no ID of this database has reached';
SELECT pg_catalog.pg_extension_config_dump('snowid_horizon', '');
-- Without these, a database's owner could not dump and restore it.
GRANT SELECT ON SEQUENCE snowid_horizon TO PUBLIC;
GRANT UPDATE ON SEQUENCE snowid_horizon TO pg_database_owner;

\since 0.2.0
-- A restore sets snowid_horizon to the value in its dump, even if that is lower. No dump holds this
-- copy, so the higher of the two is the horizon.
CREATE SEQUENCE snowid_horizon_kept AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_horizon_kept IS 'internal: the horizon, out of the reach of a restore';
GRANT SELECT ON SEQUENCE snowid_horizon_kept TO PUBLIC;

CREATE SEQUENCE snowid_writer AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_writer IS
  'internal: where, and with which worker id, this database last made IDs';
SELECT pg_catalog.pg_extension_config_dump('snowid_writer', '');
GRANT SELECT ON SEQUENCE snowid_writer TO PUBLIC;
GRANT UPDATE ON SEQUENCE snowid_writer TO pg_database_owner;

\since 0.4.0
CREATE SEQUENCE snowid_answered AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_answered IS
  'internal: a Unix time in ms that no settled ULID or UUIDv7 has reached';
GRANT SELECT ON SEQUENCE snowid_answered TO PUBLIC;

DO $$
DECLARE
  extension CONSTANT pg_extension := (SELECT e FROM pg_extension AS e WHERE extname = 'snowid');
  command text;
BEGIN
  -- Default privileges give the right to set a sequence unasked.
  FOR command IN
    SELECT DISTINCT format('REVOKE UPDATE, USAGE ON SEQUENCE %s FROM %s CASCADE', oid::regclass,
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
      FROM pg_class, aclexplode(relacl)
     WHERE relkind = 'S' AND privilege_type <> 'SELECT' AND grantee <> relowner
       AND CASE relname
             WHEN 'snowid_horizon_kept' THEN
               relnamespace IN ('@home@'::regnamespace, extension.extnamespace)
             ELSE relnamespace = '@home@'::regnamespace AND grantee <> 'pg_database_owner'::regrole
           END
  LOOP
    EXECUTE command;
  END LOOP;

  -- Whoever restores a dump creates the extension, and then sets its sequences.
  FOR command IN
    SELECT format('GRANT UPDATE ON SEQUENCE %s TO %s', dumped, extension.extowner::regrole)
      FROM unnest(extension.extconfig::regclass[]) AS dumped
     WHERE NOT has_sequence_privilege(extension.extowner, dumped, 'UPDATE')
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
