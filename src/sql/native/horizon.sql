-- A restore sets snowid_horizon to the value in its dump, even if that is lower. No dump holds this
-- copy, so the higher of the two is the horizon.
CREATE SEQUENCE snowid_horizon_kept AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_horizon_kept IS 'internal: the horizon, out of the reach of a restore';
GRANT SELECT ON SEQUENCE snowid_horizon_kept TO PUBLIC;

-- Whoever restores a dump creates the extension, and then sets its sequences.
DO $$
DECLARE
  creator pg_catalog.regrole;
BEGIN
  SELECT extowner INTO creator FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'snowid';
  IF NOT pg_catalog.pg_has_role(creator::pg_catalog.oid, 'pg_database_owner'::pg_catalog.name, 'USAGE'::pg_catalog.text) THEN
    EXECUTE 'GRANT UPDATE ON SEQUENCE snowid_horizon, snowid_writer TO ' OPERATOR(pg_catalog.||) creator::pg_catalog.text;
  END IF;
END
$$;
