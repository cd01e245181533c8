-- The casts to snowflake from other numbers.

\since 0.2.0
CREATE FUNCTION snowflake(integer) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION snowflake(integer) IS 'cast';

CREATE FUNCTION snowflake(smallint) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int28';
COMMENT ON FUNCTION snowflake(smallint) IS 'cast';

-- These let a literal stand beside a snowflake, as in coalesce(max(id), 1).
CREATE CAST (integer AS snowflake) WITH FUNCTION snowflake(integer) AS IMPLICIT;
CREATE CAST (smallint AS snowflake) WITH FUNCTION snowflake(smallint) AS IMPLICIT;

-- Systems with no unsigned 64-bit type keep Snowflakes as numeric.
CREATE FUNCTION snowflake(numeric) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_from_numeric';
COMMENT ON FUNCTION snowflake(numeric) IS 'cast';

CREATE CAST (numeric AS snowflake) WITH FUNCTION snowflake(numeric) AS ASSIGNMENT;
