-- The bounds of time filters on date_bin and on ranges: see spans.cpp.

CREATE FUNCTION _snowid_bin_first(
  value timestamptz, stride interval, origin timestamptz, strategy integer
) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bin_first';
COMMENT ON FUNCTION _snowid_bin_first IS 'internal: the bound of a time filter';

CREATE FUNCTION _snowid_bin_last(
  value timestamptz, stride interval, origin timestamptz, strategy integer
) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bin_last';
COMMENT ON FUNCTION _snowid_bin_last IS 'internal: the bound of a time filter';

CREATE FUNCTION _snowid_range_first(low timestamptz, high timestamptz, includes_high boolean)
  RETURNS timestamptz
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_range_first';
COMMENT ON FUNCTION _snowid_range_first IS 'internal: the bound of a time filter';

CREATE FUNCTION _snowid_range_last(low timestamptz, high timestamptz, includes_high boolean)
  RETURNS timestamptz
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_range_last';
COMMENT ON FUNCTION _snowid_range_last IS 'internal: the bound of a time filter';
