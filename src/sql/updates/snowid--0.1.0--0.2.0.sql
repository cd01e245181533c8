\echo Use "ALTER EXTENSION snowid UPDATE" to load this file. \quit

\i native/time_filters.sql
\i native/snowflake_generate.sql
\i native/snowflake_numeric.sql
\i native/writer.sql
\i native/horizon.sql
\i native/brin.sql
\i native/ksuid.sql
\i native/key_info.sql
\i native/publicid.sql
\i native/portability.sql

SELECT pg_catalog.setval('snowid_horizon_kept'::pg_catalog.regclass, last_value, is_called) FROM snowid_horizon;

ALTER FUNCTION snowflake_decode(bigint) SUPPORT snowid_planner_support;
ALTER FUNCTION snowflake_min(timestamptz) SUPPORT snowid_planner_support;
ALTER FUNCTION snowflake_max(timestamptz) SUPPORT snowid_planner_support;
ALTER FUNCTION snowid_presets() ROWS 15;

DROP CAST (integer AS snowflake);
DROP CAST (smallint AS snowflake);
DROP CAST (ulid AS uuid);
CREATE CAST (integer AS snowflake) WITH FUNCTION snowflake(integer) AS IMPLICIT;
CREATE CAST (smallint AS snowflake) WITH FUNCTION snowflake(smallint) AS IMPLICIT;
CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS IMPLICIT;
ALTER OPERATOR FAMILY ulid_bloom_ops USING brin ADD OPERATOR 1 = (ulid, uuid);

-- No command replaces the support function of an operator class, and users' indexes hang on these.
DO $$
DECLARE
  path pg_catalog.text := pg_catalog.current_setting('search_path'::pg_catalog.text);
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  WITH members AS (
    SELECT classid, objid FROM pg_depend JOIN pg_extension e ON (refclassid, refobjid) = (e.tableoid, e.oid)
     WHERE extname = 'snowid' AND deptype = 'e'
  ), replaced AS (
    UPDATE pg_amproc a SET amproc = ours.oid
      FROM pg_proc theirs, pg_proc ours
     WHERE theirs.oid = a.amproc AND ours.proname = 'snowid_' || theirs.proname
       AND ('pg_opfamily'::regclass::oid, a.amprocfamily) IN (TABLE members)
       AND (ours.tableoid, ours.oid) IN (TABLE members)
    RETURNING a.tableoid, a.oid, 0 AS objsubid, ours.tableoid AS refclassid, ours.oid AS refobjid
  )
  INSERT INTO pg_depend SELECT *, 0, 'n' FROM replaced;
  PERFORM set_config('search_path', path, true);
END
$$;

DROP PROCEDURE snowid_adopt(regclass, text, boolean);
DROP FUNCTION snowid_adopt_key(regclass, text), snowid_adopt_columns(regclass, name),
  snowid_adopt_widening_blockers(regclass, smallint), snowid_adopt_rejections(regclass, smallint, bigint),
  snowid_adopt_too_high(regclass, name, bigint);
ALTER FUNCTION snowid_adopt_plan(regclass, text) RENAME TO snowid_adopt_plan_0_1;

\i native/routines.sql
