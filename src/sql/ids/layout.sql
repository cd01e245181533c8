-- The type snowflake_layout, and its presets.

CREATE TYPE snowflake_layout;

CREATE FUNCTION _snowid_snowflake_layout_in(cstring) RETURNS snowflake_layout
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_in';

CREATE FUNCTION _snowid_snowflake_layout_out(snowflake_layout) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_out';

CREATE FUNCTION _snowid_snowflake_layout_recv(internal) RETURNS snowflake_layout
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_recv';

CREATE FUNCTION _snowid_snowflake_layout_send(snowflake_layout) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_send';

CREATE TYPE snowflake_layout (
  INPUT = _snowid_snowflake_layout_in, OUTPUT = _snowid_snowflake_layout_out,
  RECEIVE = _snowid_snowflake_layout_recv, SEND = _snowid_snowflake_layout_send,
  INTERNALLENGTH = 16, ALIGNMENT = double
);
COMMENT ON TYPE snowflake_layout IS 'how a Snowflake divides its bits: a preset or a description';

-- Drivers bind strings. The type has no operators, so these casts can change no comparison.
CREATE CAST (text AS snowflake_layout) WITH INOUT AS IMPLICIT;
CREATE CAST (varchar AS snowflake_layout) WITH INOUT AS IMPLICIT;

CREATE FUNCTION _snowid_presets()
  RETURNS TABLE (
    name text, epoch timestamptz, tick interval, time_bits integer, worker_bits integer,
    sequence_bits integer, last_date timestamptz, ids_per_second bigint, shortid_length integer,
    description text)
  IMMUTABLE STRICT PARALLEL SAFE ROWS 15 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_presets';

CREATE VIEW snowflake_layouts AS SELECT * FROM _snowid_presets();
COMMENT ON VIEW snowflake_layouts IS 'the preset layouts';
GRANT SELECT ON snowflake_layouts TO PUBLIC;
