-- For scripts/move: which lines of pg_restore --list stand for snowid's objects, in any edition.
-- Each row is a label, and a text that such a line contains.
SET search_path = '';
WITH homes (oid, is_portable) AS (
  SELECT pronamespace, bool_or(proname = '_snowid_stored_worker_id')
    FROM pg_proc
   WHERE proname IN ('_snowid_stored_worker_id', '_snowid_read_writer')
   GROUP BY pronamespace
),

objects (classid, objid, schema, name, tag, kinds, is_grantable) AS (
  SELECT tableoid, oid, pronamespace, proname,
         format('%I(%s)', proname, pg_get_function_identity_arguments(oid)),
         '{FUNCTION, PROCEDURE, AGGREGATE}'::text[], prokind <> 'a'
    FROM pg_proc
  UNION ALL
  SELECT tableoid, oid, typnamespace, typname, quote_ident(typname), '{TYPE, DOMAIN}', true
    FROM pg_type
  UNION ALL
  SELECT tableoid, oid, relnamespace, relname, quote_ident(relname), '{TABLE, VIEW, SEQUENCE}',
         relkind = 'v'
    FROM pg_class
  UNION ALL
  SELECT tableoid, oid, oprnamespace, oprname,
         format('%s (%s, %s)', oprname, oprleft::regtype, oprright::regtype), '{OPERATOR}', false
    FROM pg_operator
),

own AS (
  SELECT o.*, n.nspname,
         o.classid = 'pg_proc'::regclass AND NOT o.is_grantable AND EXISTS (
           SELECT FROM pg_depend WHERE (refclassid, refobjid) = (o.classid, o.objid)) AS is_in_use
    FROM objects AS o
    JOIN homes ON homes.oid = o.schema
    JOIN pg_namespace AS n ON n.oid = o.schema
    LEFT JOIN pg_description AS d ON (d.classoid, d.objoid, d.objsubid) = (o.classid, o.objid, 0)
   WHERE o.name ^@ '_snowid_' OR d.description ^@ 'snowid: '
      OR o.name ~ '^snowid_(counter_10*|floor|horizon|horizon_kept|lastval|worker_id|writer)$'
      OR (o.classid, o.objid) IN (
           SELECT classid, objid
             FROM pg_depend
             JOIN pg_extension AS e ON (refclassid, refobjid, deptype) = (e.tableoid, e.oid, 'e')
            WHERE e.extname = 'snowid')
),

entries (line, is_grantable, is_in_use) AS (
  SELECT format('; %s %s ', classid, objid), false, is_in_use FROM own  -- noqa: L068
  UNION ALL
  SELECT format('; 0 0 %s %s %s %s ', entry, nspname, kind, tag),
         entry = 'ACL' AND is_grantable AND NOT name ^@ '_snowid_', false
    FROM own, unnest('{ACL, COMMENT}'::text[]) AS entry, unnest(kinds) AS kind
  UNION ALL
  SELECT format('; %s %s ', con.tableoid, con.oid), false, false
    FROM own
    JOIN pg_constraint AS con
      ON (classid, objid) IN (('pg_type'::regclass, contypid), ('pg_class'::regclass, conrelid))
  UNION ALL
  -- The horizon comes along, and the worker id does not.
  SELECT format('; 0 0 SEQUENCE SET %s %s ', nspname, name), false, false
    FROM own
   WHERE classid = 'pg_class'::regclass AND name <> 'snowid_horizon'
  UNION ALL
  SELECT line, false, false
    FROM pg_extension,
         unnest(ARRAY[format('; %s %s ', tableoid, oid),
                      format('; 0 0 COMMENT - EXTENSION %s ', extname)]) AS line
   WHERE extname IN ('snowid', 'pg_tle')
  UNION ALL
  -- The target has the schema already. No dump creates "public".
  SELECT format('; %s %s ', 'pg_namespace'::regclass::oid, oid), false, false
    FROM homes
   WHERE oid::regnamespace::text <> 'public'
)

SELECT 'home', oid::regnamespace::text FROM homes
UNION ALL
SELECT 'portable', 'yes' FROM homes WHERE is_portable
UNION ALL
SELECT 'own', line FROM entries
UNION ALL
SELECT 'grantable', line FROM entries WHERE is_grantable
UNION ALL
SELECT 'aggregate_in_use', line FROM entries WHERE is_in_use;
