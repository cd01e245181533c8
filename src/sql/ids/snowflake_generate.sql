-- snowflake_nextval under a second name: Rails takes a default that says "nextval" for a sequence.

CREATE FUNCTION snowflake_generate() RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_generate() IS 'a new Snowflake';

CREATE FUNCTION snowflake_generate(layout snowflake_layout) RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_generate(snowflake_layout) IS 'a new Snowflake, in a layout';

CREATE FUNCTION snowflake_generate(layout snowflake_layout, sequence regclass) RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_generate_reported';
COMMENT ON FUNCTION snowflake_generate(snowflake_layout, regclass) IS
  'a new Snowflake, which lastval() and the currval() of a sequence then give';
