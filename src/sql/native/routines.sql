-- Loads the routines that are written in SQL. This comes last in a script.
--
-- A body in BEGIN ATOMIC binds its names once, by OID, so it survives SET SCHEMA and any search path.
-- PL/pgSQL binds when it runs, so it serves only for leaves, which call nothing of ours. While the
-- bodies are read the path is pg_catalog alone, and @home@ is the extension's schema.
DO $load$
DECLARE
  home pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
  stranger pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  EXECUTE replace($routines$
\i common/leaves.sql
\i common/routines.sql
$routines$, '@' || 'home@', home);

  -- Someone may have put a function in our schema that fits one of our calls better than ours does.
  SELECT pg_describe_object(used.refclassid, used.refobjid, 0) INTO stranger
    FROM pg_extension e
    JOIN pg_depend member ON (member.refclassid, member.refobjid, member.deptype) = (e.tableoid, e.oid, 'e')
    JOIN pg_depend used ON (used.classid, used.objid) = (member.classid, member.objid)
   WHERE e.extname = 'snowid' AND used.refclassid = 'pg_proc'::regclass AND NOT EXISTS (
           SELECT FROM pg_depend
            WHERE (classid, objid, refobjid, deptype) = (used.refclassid, used.refobjid, e.oid, 'e'));
  IF FOUND THEN
    RAISE duplicate_function USING MESSAGE = format('%s takes the place of a function of snowid', stranger),
      HINT = 'Rename it, or install snowid in another schema.';
  END IF;
END
$load$;
