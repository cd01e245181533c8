-- Settled IDs, for polling. Only the leader of a parallel query can give its one answer, and that
-- of a ULID or a UUIDv7 may have to be stored.

\since 0.3.0
CREATE FUNCTION snowflake_settled() RETURNS bigint
  STABLE STRICT PARALLEL RESTRICTED SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_settled';
COMMENT ON FUNCTION snowflake_settled() IS 'a Snowflake at or below which no row is yet to appear';

CREATE FUNCTION snowflake_settled(layout snowflake_layout) RETURNS bigint
  STABLE STRICT PARALLEL RESTRICTED SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_settled';
COMMENT ON FUNCTION snowflake_settled(snowflake_layout) IS
  'a Snowflake at or below which no row is yet to appear, in a layout';

CREATE FUNCTION ulid_settled() RETURNS ulid
  STABLE STRICT PARALLEL UNSAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_settled';
COMMENT ON FUNCTION ulid_settled() IS 'a ULID at or below which no row is yet to appear';

CREATE FUNCTION uuidv7_settled() RETURNS uuid
  STABLE STRICT PARALLEL UNSAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_settled';
COMMENT ON FUNCTION uuidv7_settled() IS 'a UUIDv7 at or below which no row is yet to appear';

CREATE FUNCTION _snowid_has_planned_partitions(tables oidvector, fingerprint oid) RETURNS boolean
  STABLE STRICT PARALLEL RESTRICTED
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_has_planned_partitions';

-- These two are what cursors need of an edition.
CREATE FUNCTION _snowid_bounds(
  relation regclass, key name, format text, layout snowflake_layout,
  OUT settled text, OUT reached text, OUT counters regclass[])
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bounds';

CREATE FUNCTION _snowid_last_drawn(sequence regclass) RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_last_drawn';

CREATE FUNCTION _snowid_read_unsettled(OUT pid integer, OUT transaction xid, OUT since timestamptz)
  RETURNS SETOF record ROWS 10
  VOLATILE STRICT PARALLEL RESTRICTED LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_unsettled';

CREATE VIEW snowid_unsettled AS
SELECT holder.pid,
       prepared.gid,
       GREATEST(holder.since, activity.xact_start) AS since,
       COALESCE(activity.usename, prepared.owner) AS usename,
       activity.application_name,
       activity.state
  FROM _snowid_read_unsettled() AS holder
       LEFT JOIN pg_catalog.pg_stat_activity AS activity ON activity.pid = holder.pid
       LEFT JOIN pg_catalog.pg_prepared_xacts AS prepared
         ON prepared.transaction = holder.transaction;
COMMENT ON VIEW snowid_unsettled IS 'the transactions that hold the settled IDs back';
GRANT SELECT ON snowid_unsettled TO PUBLIC;
