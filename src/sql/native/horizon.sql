-- A restore sets snowid_horizon to the value in its dump, even if that is lower. No dump holds this
-- copy, so the higher of the two is the horizon.
CREATE SEQUENCE snowid_horizon_kept AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_horizon_kept IS 'internal: the horizon, out of the reach of a restore';
GRANT SELECT ON SEQUENCE snowid_horizon_kept TO PUBLIC;

-- Whoever restores a dump creates the extension, and then sets its sequences.
DO $$
DECLARE
  extension CONSTANT pg_extension := (SELECT e FROM pg_extension AS e WHERE extname = 'snowid');
BEGIN
  IF NOT pg_has_role(extension.extowner, 'pg_database_owner', 'USAGE') THEN
    EXECUTE format('GRANT UPDATE ON SEQUENCE %s TO %s',
                   array_to_string(extension.extconfig::regclass[], ', '),
                   extension.extowner::regrole);
  END IF;
END
$$;
