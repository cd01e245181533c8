-- Snowflakes as base62 text of fixed length.

CREATE FUNCTION shortid_generate() RETURNS text
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_generate';
COMMENT ON FUNCTION shortid_generate() IS 'a new Snowflake as a short ID';

CREATE FUNCTION shortid_generate(layout snowflake_layout) RETURNS text
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_generate';
COMMENT ON FUNCTION shortid_generate(snowflake_layout) IS
  'a new Snowflake as a short ID, in a layout';

CREATE FUNCTION shortid_encode(id bigint) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_encode';
COMMENT ON FUNCTION shortid_encode(bigint) IS 'a Snowflake as a short ID';

CREATE FUNCTION shortid_encode(id bigint, layout snowflake_layout) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_encode';
COMMENT ON FUNCTION shortid_encode(bigint, snowflake_layout) IS
  'a Snowflake as a short ID, in a layout';

CREATE FUNCTION shortid_decode(id text) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_decode';
COMMENT ON FUNCTION shortid_decode(text) IS 'the Snowflake of a short ID';

CREATE FUNCTION shortid_decode(id text, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_decode';
COMMENT ON FUNCTION shortid_decode(text, snowflake_layout) IS
  'the Snowflake of a short ID, in a layout';

CREATE FUNCTION _snowid_shortid_key(id text) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_key';

CREATE FUNCTION _snowid_shortid_key(id text, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_key';
