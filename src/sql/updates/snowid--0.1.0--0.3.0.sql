\echo Use "ALTER EXTENSION snowid UPDATE" to load this file. \quit

-- PostgreSQL takes the shortest way, and so skips the update to 0.2.0, which trusts membership.
\i load/move_in.sql

-- The reload makes these again, as implicit casts.
DROP CAST (integer AS snowflake);
DROP CAST (smallint AS snowflake);
DROP CAST (ulid AS uuid);

\i updates/before_reload.sql
\i load/reload_extension.sql

SELECT setval('_snowid_loading.snowid_horizon_kept', horizon)
  FROM pg_sequence_last_value((@home_name@ || '.snowid_horizon')::regclass) AS horizon;

-- No command replaces the support function of an operator class, and users' indexes hang on these.
WITH replaced AS (
  UPDATE pg_amproc a
     SET amproc = ours.oid
    FROM pg_opfamily f, pg_proc theirs, pg_proc ours
   WHERE f.oid = a.amprocfamily AND f.opfnamespace = '_snowid_loading'::regnamespace
     AND theirs.oid = a.amproc AND theirs.pronamespace = 'pg_catalog'::regnamespace
     AND (ours.pronamespace, ours.proname) = (f.opfnamespace, '_snowid_' || theirs.proname)
  RETURNING a.tableoid, a.oid, 0 AS objsubid, ours.tableoid AS refclassid, ours.oid AS refobjid
)
INSERT INTO pg_depend SELECT *, 0, 'n' FROM replaced;

\i updates/after_reload.sql
\i load/move_out.sql
