-- Snowflakes. A layout is a second function, not a default argument, so that a column's default
-- prints as it was typed.

CREATE FUNCTION snowflake_nextval() RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_nextval() IS 'a new Snowflake';

CREATE FUNCTION snowflake_nextval(layout snowflake_layout) RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_nextval(snowflake_layout) IS 'a new Snowflake, in a layout';

CREATE FUNCTION snowflake_currval() RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_currval';
COMMENT ON FUNCTION snowflake_currval() IS 'the last Snowflake of this session';

CREATE FUNCTION snowflake_decode(id bigint,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_decode';
COMMENT ON FUNCTION snowflake_decode(bigint) IS 'the parts of a Snowflake';

CREATE FUNCTION snowflake_decode(id bigint, layout snowflake_layout,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_decode';
COMMENT ON FUNCTION snowflake_decode(bigint, snowflake_layout) IS
  'the parts of a Snowflake, in a layout';

CREATE FUNCTION snowflake_timestamp(id bigint) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_timestamp';
COMMENT ON FUNCTION snowflake_timestamp(bigint) IS 'the time of a Snowflake';

CREATE FUNCTION snowflake_timestamp(id bigint, layout snowflake_layout) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_timestamp';
COMMENT ON FUNCTION snowflake_timestamp(bigint, snowflake_layout) IS
  'the time of a Snowflake, in a layout';

CREATE FUNCTION snowflake_min(t timestamptz) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min';
COMMENT ON FUNCTION snowflake_min(timestamptz) IS 'the lowest Snowflake of a time';

CREATE FUNCTION snowflake_min(t timestamptz, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min';
COMMENT ON FUNCTION snowflake_min(timestamptz, snowflake_layout) IS
  'the lowest Snowflake of a time, in a layout';

CREATE FUNCTION snowflake_max(t timestamptz) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max';
COMMENT ON FUNCTION snowflake_max(timestamptz) IS 'the highest Snowflake of a time';

CREATE FUNCTION snowflake_max(t timestamptz, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max';
COMMENT ON FUNCTION snowflake_max(timestamptz, snowflake_layout) IS
  'the highest Snowflake of a time, in a layout';

CREATE FUNCTION snowflake_make(t timestamptz, worker_id bigint, sequence bigint) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_make';
COMMENT ON FUNCTION snowflake_make(timestamptz, bigint, bigint) IS
  'the Snowflake with these parts';

CREATE FUNCTION snowflake_make(t timestamptz, worker_id bigint, sequence bigint,
    layout snowflake_layout)
  RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_make';
COMMENT ON FUNCTION snowflake_make(timestamptz, bigint, bigint, snowflake_layout) IS
  'the Snowflake with these parts, in a layout';
