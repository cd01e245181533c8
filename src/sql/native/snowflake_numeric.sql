-- Systems with no unsigned 64-bit type keep Snowflakes as numeric.

CREATE FUNCTION snowflake(numeric) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_from_numeric';
COMMENT ON FUNCTION snowflake(numeric) IS 'cast';

CREATE CAST (numeric AS snowflake) WITH FUNCTION snowflake(numeric) AS ASSIGNMENT;
