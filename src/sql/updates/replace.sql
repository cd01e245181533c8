\i updates/half_done.sql
\i updates/arguments.sql
\i updates/operators.sql
\i updates/retire.sql
\i ids/all.sql
\i admin/all.sql
\i updates/sweep.sql
\i updates/stored_times.sql

-- PostgreSQL has taken the grants that were handed on for our own, which no dump would carry.
DELETE FROM pg_init_privs
 WHERE (classoid, objoid) IN (
         SELECT tableoid, oid FROM pg_proc WHERE pronamespace = '@home@'::regnamespace);

-- The secrets of public IDs get their type, whose bytes are the same. ALTER TABLE would run the
-- checks of the table's owner.
WITH converted AS (
  UPDATE pg_attribute
     SET atttypid = 'publicid_secret'::regtype
   WHERE (attrelid, attname, atttypid)
         = (to_regclass('snowid_secrets.keys')::oid, 'secret', 'bytea'::regtype::oid)
     AND (SELECT relkind = 'r' AND NOT relhassubclass FROM pg_class WHERE oid = attrelid)
     AND NOT EXISTS (SELECT FROM pg_depend
                      WHERE (refobjid, refobjsubid) = (attrelid, attnum)
                        AND objid NOT IN (SELECT oid FROM pg_constraint WHERE contype = 'n'))
  RETURNING attrelid, attnum, atttypid
), forgotten AS (  -- noqa: L045
  DELETE FROM pg_statistic USING converted WHERE (starelid, staattnum) = (attrelid, attnum)
)
INSERT INTO pg_depend
SELECT 'pg_class'::regclass, attrelid, attnum, 'pg_type'::regclass, atttypid, 0, 'n' FROM converted;
