-- Only a superuser can turn triggers off for one session. So we turn them off and on again
-- inside one transaction, where no one else sees it. Rules and forced row security go the same way.
CREATE FUNCTION @home@.snowid_hushing(relation regclass, only_updates boolean, OUT before text, OUT after text, OUT lock text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ', relation) || string_agg(hush, ', '), format('ALTER TABLE %s ', relation) || string_agg(restore, ', '), min(lock)
    FROM (SELECT format('DISABLE TRIGGER %I', tgname), format('%s TRIGGER %I', @home@.snowid_firing(tgenabled), tgname), 'SHARE ROW EXCLUSIVE'
            FROM pg_trigger WHERE tgrelid = relation AND tgenabled <> 'D' AND (tgtype & 16 <> 0 OR NOT only_updates)
             AND tgname !~ '^~.*_snowid_'
             -- PostgreSQL 14 calls a partition's copy of a user's trigger internal.
             AND (NOT tgisinternal OR tgparentid <> 0 AND NOT EXISTS (SELECT FROM pg_constraint k WHERE k.oid = tgconstraint AND contype <> 't'))
          UNION ALL
          SELECT format('DISABLE RULE %I', rulename), format('%s RULE %I', @home@.snowid_firing(ev_enabled), rulename), 'ACCESS EXCLUSIVE'
            FROM pg_rewrite WHERE ev_class = relation AND (ev_type = '2' OR NOT only_updates) AND ev_enabled <> 'D'
          UNION ALL
          SELECT 'NO FORCE ROW LEVEL SECURITY', 'FORCE ROW LEVEL SECURITY', 'ACCESS EXCLUSIVE' WHERE row_security_active(relation)
         ) AS changes (hush, restore, lock);
END;
COMMENT ON FUNCTION @home@.snowid_hushing IS 'internal: keeps our own writes from having side effects';
