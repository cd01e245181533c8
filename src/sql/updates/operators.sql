-- The comparisons of ulid and ksuid move to pg_catalog, so the extension can no longer move.
DO $$
DECLARE
  operator regoperator;
BEGIN
  FOR operator IN
    SELECT oid FROM pg_operator WHERE oprnamespace = '@home@'::regnamespace AND oprname !~ '~'
  LOOP
    EXECUTE format('ALTER OPERATOR %s SET SCHEMA pg_catalog', operator);
  END LOOP;
END
$$;
UPDATE pg_extension SET extrelocatable = false WHERE extname = 'snowid';

-- These stood in for the operators where the search path lacked them.
DROP CAST IF EXISTS (ksuid AS name);
DROP CAST IF EXISTS (name AS ksuid);
