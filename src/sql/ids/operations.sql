-- The operator's controls.

CREATE FUNCTION _snowid_read_status(
    OUT worker_id bigint, OUT worker_id_source text, OUT last_issued_at timestamptz,
    OUT horizon timestamptz, OUT drift interval, OUT overflow_waits bigint, OUT clock_waits bigint,
    OUT refusals bigint)
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_status';

CREATE VIEW snowid_status AS SELECT * FROM _snowid_read_status();
COMMENT ON VIEW snowid_status IS 'the state of the Snowflake and Flake generator';
GRANT SELECT ON snowid_status TO PUBLIC;

CREATE FUNCTION snowflake_advance(id bigint) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_advance';
COMMENT ON FUNCTION snowflake_advance(bigint) IS 'put later IDs of this database after this one';

CREATE FUNCTION snowflake_advance(id bigint, layout snowflake_layout) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_advance';
COMMENT ON FUNCTION snowflake_advance(bigint, snowflake_layout) IS
  'put later IDs of this database after this one, in a layout';

CREATE FUNCTION snowid_reset() RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_reset';
COMMENT ON FUNCTION snowid_reset() IS 'go back to the clock after it had jumped far forward';
