-- Keeping a table's triggers, rules and forced row security out of our own writes.

CREATE FUNCTION @home@._snowid_firing(mode "char") RETURNS text IMMUTABLE
RETURN CASE mode
  WHEN 'D' THEN 'DISABLE'
  WHEN 'A' THEN 'ENABLE ALWAYS'
  WHEN 'R' THEN 'ENABLE REPLICA'
  ELSE 'ENABLE'
END;

-- The clauses of ALTER TABLE that pause each of them and resume it. Only a superuser can turn
-- triggers off for one session, so we do both inside one transaction, where no one else sees it.
CREATE FUNCTION @home@._snowid_side_effects(relation regclass)
RETURNS TABLE (pausing text, resuming text, lock text, trigger oid, on_update boolean)
STABLE ROWS 3
BEGIN ATOMIC
  SELECT format('DISABLE TRIGGER %I', tgname),
         format('%s TRIGGER %I', @home@._snowid_firing(tgenabled), tgname),
         'SHARE ROW EXCLUSIVE', oid, tgtype & 16 <> 0
    FROM pg_trigger
   WHERE tgrelid = relation AND tgenabled <> 'D'
     -- PostgreSQL 14 calls a partition's copy of a user's trigger internal.
     AND (NOT tgisinternal
          OR tgparentid <> 0
             AND NOT EXISTS (SELECT FROM pg_constraint WHERE oid = tgconstraint AND contype <> 't'))
  UNION ALL
  SELECT format('DISABLE RULE %I', rulename),
         format('%s RULE %I', @home@._snowid_firing(ev_enabled), rulename),
         'ACCESS EXCLUSIVE', NULL, ev_type = '2'
    FROM pg_rewrite
   WHERE ev_class = relation AND ev_enabled <> 'D'
  UNION ALL
  SELECT 'NO FORCE ROW LEVEL SECURITY', 'FORCE ROW LEVEL SECURITY',
         'ACCESS EXCLUSIVE', NULL, true
   WHERE row_security_active(relation);
END;
