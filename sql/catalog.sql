-- What the extension declares.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TEMP VIEW members AS
SELECT classid, objid FROM pg_depend
 WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'snowid');
CREATE TEMP VIEW functions AS SELECT p.* FROM pg_proc p JOIN members ON (classid, objid) = (p.tableoid, p.oid);

-- Every public function is immutable, strict and parallel safe, but for these.
SELECT provolatile, proisstrict, proparallel, string_agg(DISTINCT proname::text, ' ' ORDER BY proname::text) AS names
  FROM functions WHERE (provolatile, proisstrict, proparallel) <> ('i', true, 's') AND NOT proname ^@ '_snowid_'
 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3;

SELECT string_agg(DISTINCT proname::text, ' ' ORDER BY proname::text) AS leakproof FROM functions WHERE proleakproof;
SELECT count(*) AS security_definers FROM functions WHERE prosecdef;
SELECT proname AS follows_the_search_path FROM functions JOIN pg_language l ON l.oid = prolang
 WHERE lanname IN ('sql', 'plpgsql') AND prosqlbody IS NULL
   AND NOT coalesce('search_path=pg_catalog, pg_temp' = ANY (proconfig), false);
SELECT DISTINCT proname AS also_in_pg_catalog FROM functions
 WHERE proname IN (SELECT proname FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace) ORDER BY 1;

SELECT pg_describe_object(classid, objid, 0) AS without_comment FROM members
 WHERE classid::regclass IN ('pg_proc', 'pg_operator', 'pg_opclass', 'pg_class', 'pg_type')
   AND strpos(pg_describe_object(classid, objid, 0), ' _snowid_') = 0
   AND NOT EXISTS (SELECT FROM pg_description WHERE (classoid, objoid) = (classid, objid))
   AND NOT EXISTS (SELECT FROM pg_type WHERE oid = objid AND (typelem <> 0 OR typrelid <> 0));

SELECT amname, opcname, amvalidate(c.oid)
  FROM pg_opclass c JOIN members ON (classid, objid) = (c.tableoid, c.oid) JOIN pg_am a ON a.oid = opcmethod
 ORDER BY 1, 2;
SELECT castcontext, string_agg(format('%s>%s', castsource::regtype, casttarget::regtype), ', ' ORDER BY c.oid)
  FROM pg_cast c JOIN members ON (classid, objid) = (c.tableoid, c.oid) GROUP BY 1 ORDER BY 1;
