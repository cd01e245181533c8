-- A routine that is made anew gets the grants of the one that it replaces, and a new internal one
-- those of another. Then the retired objects go, or an error names what holds one.
DO $$
DECLARE
  earlier CONSTANT oid[] := nullif(current_setting('snowid_update.routines'), '');
  command text;
BEGIN
  FOR command IN
    WITH routines AS MATERIALIZED (
      SELECT oid, proname, proowner, proacl, proname ^@ '_snowid_retired_' AS is_retired,
             coalesce(proacl, acldefault('f', proowner)) AS acl
        FROM pg_proc
       WHERE pronamespace = '@home@'::regnamespace
    )
    SELECT format(form, heir.oid::regprocedure,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
      FROM routines AS heir,
           LATERAL (SELECT * FROM routines
                     WHERE is_retired AND (proname = '_snowid_retired_' || heir.proname
                                           OR heir.proname ^@ '_snowid_'
                                              AND heir.oid <> ALL (earlier))
                     ORDER BY proname <> '_snowid_retired_' || heir.proname, proname
                     LIMIT 1) AS former,
           LATERAL (SELECT 1, 'REVOKE ALL ON ROUTINE %s FROM %s', grantee
                      FROM aclexplode(heir.acl)
                     WHERE grantee <> heir.proowner
                    UNION ALL
                    SELECT 2, concat('GRANT ALL ON ROUTINE %s TO %s',
                                     CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), grantee
                      FROM aclexplode(former.acl)
                     WHERE grantee <> former.proowner) AS changes (turn, form, grantee)
     WHERE NOT heir.is_retired AND heir.proacl IS DISTINCT FROM former.proacl
     ORDER BY turn
  LOOP
    EXECUTE command;
  END LOOP;

  FOR command IN
    SELECT 'DROP ROUTINE ' || string_agg(oid::regprocedure::text, ', ')
      FROM pg_proc
     WHERE pronamespace = '@home@'::regnamespace AND proname ^@ '_snowid_retired_'
    UNION ALL
    SELECT 'DROP TYPE ' || string_agg(oid::regtype::text, ', ')
      FROM pg_type
     WHERE typnamespace = '@home@'::regnamespace AND typname ^@ '_snowid_retired_'
  LOOP
    CONTINUE WHEN command IS NULL;
    EXECUTE command;
  END LOOP;
END
$$;
