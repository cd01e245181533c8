\i updates/move_in.sql

-- These come back as implicit casts.
DROP CAST (integer AS snowflake);
DROP CAST (smallint AS snowflake);
DROP CAST (ulid AS uuid);

\i updates/before_0.3.0.sql
\i updates/replace.sql

SELECT setval('snowid_horizon_kept', horizon)
  FROM pg_sequence_last_value((@home_name@ || '.snowid_horizon')::regclass) AS horizon;

-- No command replaces the support function of an operator class, and users' indexes hang on these.
WITH replaced AS (
  UPDATE pg_amproc a
     SET amproc = ours.oid
    FROM pg_opfamily f, pg_proc theirs, pg_proc ours
   WHERE f.oid = a.amprocfamily AND f.opfnamespace = '@home@'::regnamespace
     AND theirs.oid = a.amproc AND theirs.pronamespace = 'pg_catalog'::regnamespace
     AND (ours.pronamespace, ours.proname) = (f.opfnamespace, '_snowid_' || theirs.proname)
  RETURNING a.tableoid, a.oid, 0 AS objsubid, ours.tableoid AS refclassid, ours.oid AS refobjid
)
INSERT INTO pg_depend SELECT *, 0, 'n' FROM replaced;

\i install/end.sql
