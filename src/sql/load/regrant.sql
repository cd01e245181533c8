  -- A routine that had to be made anew gets the grants that its namesake had.
  DECLARE
    heir record;
  BEGIN
    FOR heir IN
      SELECT p.oid, p.proowner, former.proowner AS former_owner,
             coalesce(p.proacl, acldefault('f', p.proowner)) AS acl,
             coalesce(former.proacl, acldefault('f', former.proowner)) AS former_acl
        FROM pg_proc p,
             LATERAL (SELECT old.proacl, old.proowner
                        FROM unnest(old_rows) AS old
                       WHERE old.proname = p.proname AND old.oid NOT IN (
                               SELECT oid FROM pg_proc WHERE proname = p.proname)
                       ORDER BY old.proargtypes = p.proargtypes DESC
                       LIMIT 1) AS former
       WHERE p.proacl IS DISTINCT FROM former.proacl AND p.oid <> ALL (old_routines) AND p.oid IN (
\i load/own_routines.sql
       )
    LOOP
      FOR command IN
        SELECT format(pattern, heir.oid::regprocedure,
                      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
          FROM (SELECT 1, 'REVOKE EXECUTE ON ROUTINE %s FROM %s', grantee
                  FROM aclexplode(heir.acl)
                 WHERE grantee <> heir.proowner
                UNION ALL
                SELECT 2, 'GRANT EXECUTE ON ROUTINE %s TO %s'
                          || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END, grantee
                  FROM aclexplode(heir.former_acl)
                 WHERE grantee <> heir.former_owner) AS changes (turn, pattern, grantee)
         ORDER BY turn
      LOOP
        EXECUTE command;
      END LOOP;
      -- PostgreSQL has taken these grants for the extension's own, which no dump would carry.
      IF is_native THEN
        DELETE FROM pg_init_privs WHERE (classoid, objoid) = ('pg_proc'::regclass, heir.oid);
      END IF;
    END LOOP;
  END;
