-- The type snowflake: a bigint that JSON renders as a string.

CREATE TYPE snowflake;

CREATE FUNCTION _snowid_snowflake_in(cstring) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_in';

CREATE FUNCTION _snowid_snowflake_out(snowflake) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';

CREATE FUNCTION _snowid_snowflake_recv(internal) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_recv';

CREATE FUNCTION _snowid_snowflake_send(snowflake) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';

CREATE TYPE snowflake (
  INPUT = _snowid_snowflake_in, OUTPUT = _snowid_snowflake_out,
  RECEIVE = _snowid_snowflake_recv, SEND = _snowid_snowflake_send,
  LIKE = bigint, CATEGORY = 'N'
);
COMMENT ON TYPE snowflake IS 'a bigint ID that JSON renders as a string';

-- The implicit cast to bigint brings its operators and indexes.
CREATE CAST (snowflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (bigint AS snowflake) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (text AS snowflake) WITH INOUT AS ASSIGNMENT;
CREATE CAST (varchar AS snowflake) WITH INOUT AS ASSIGNMENT;
CREATE CAST (snowflake AS numeric) WITH INOUT AS ASSIGNMENT;

-- The rest is min() and max(). snowflake_extremes.cpp explains the stand-in operators and the
-- initial state.

CREATE FUNCTION _snowid_snowflake_lt(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8lt';
CREATE OPERATOR ~<~ (FUNCTION = _snowid_snowflake_lt, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~<~ (snowflake, snowflake) IS 'internal: stands in for <';

CREATE FUNCTION _snowid_snowflake_le(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8le';
CREATE OPERATOR ~<=~ (FUNCTION = _snowid_snowflake_le, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~<=~ (snowflake, snowflake) IS 'internal: stands in for <=';

CREATE FUNCTION _snowid_snowflake_eq(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8eq';
CREATE OPERATOR ~=~ (FUNCTION = _snowid_snowflake_eq, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~=~ (snowflake, snowflake) IS 'internal: stands in for =';

CREATE FUNCTION _snowid_snowflake_ge(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8ge';
CREATE OPERATOR ~>=~ (FUNCTION = _snowid_snowflake_ge, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~>=~ (snowflake, snowflake) IS 'internal: stands in for >=';

CREATE FUNCTION _snowid_snowflake_gt(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8gt';
CREATE OPERATOR ~>~ (FUNCTION = _snowid_snowflake_gt, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~>~ (snowflake, snowflake) IS 'internal: stands in for >';

CREATE FUNCTION _snowid_snowflake_cmp(snowflake, snowflake) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'btint8cmp';

CREATE OPERATOR CLASS snowflake_extremes_ops FOR TYPE snowflake USING btree AS
  OPERATOR 1 ~<~, OPERATOR 2 ~<=~, OPERATOR 3 ~=~, OPERATOR 4 ~>=~, OPERATOR 5 ~>~,
  FUNCTION 1 _snowid_snowflake_cmp(snowflake, snowflake);
COMMENT ON OPERATOR CLASS snowflake_extremes_ops USING btree IS 'internal: not for indexes';

CREATE FUNCTION _snowid_snowflake_extreme(snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_extreme';

CREATE FUNCTION _snowid_snowflake_min_step(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min_step';

CREATE FUNCTION _snowid_snowflake_min_combine(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min_combine';

CREATE AGGREGATE min(snowflake) (
  STYPE = snowflake, INITCOND = '-9223372036854775808', SFUNC = _snowid_snowflake_min_step,
  COMBINEFUNC = _snowid_snowflake_min_combine, FINALFUNC = _snowid_snowflake_extreme,
  SORTOP = ~<~, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(snowflake) IS 'the lowest snowflake';

CREATE FUNCTION _snowid_snowflake_max_step(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max_step';

CREATE FUNCTION _snowid_snowflake_max_combine(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max_combine';

CREATE AGGREGATE max(snowflake) (
  STYPE = snowflake, INITCOND = '-9223372036854775808', SFUNC = _snowid_snowflake_max_step,
  COMBINEFUNC = _snowid_snowflake_max_combine, FINALFUNC = _snowid_snowflake_extreme,
  SORTOP = ~>~, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(snowflake) IS 'the highest snowflake';
