-- A dump from before 0.4.0 brings the secrets of public IDs as plain bytes.

CREATE FUNCTION @home@._snowid_check_secrets() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT 'warning', 'snowid_secrets.keys',
         'It holds its secrets as bytea, so statistics and publications can show them.',
         format('ALTER TABLE snowid_secrets.keys ALTER COLUMN secret TYPE %s.publicid_secret;',
                @home@._snowid_home())
    FROM pg_namespace AS nsp
    JOIN pg_class AS rel ON (relnamespace, relname) = (nsp.oid, 'keys')
    JOIN pg_attribute ON (attrelid, attname) = (rel.oid, 'secret')
   WHERE nspname = 'snowid_secrets' AND atttypid = 'bytea'::regtype
     AND NOT @home@._snowid_is_portable();
END;
