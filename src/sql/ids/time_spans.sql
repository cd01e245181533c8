-- The bounds of time filters on date_bin and on ranges: see spans.cpp.

CREATE FUNCTION _snowid_bin_first(
  value timestamptz, stride interval, origin timestamptz, strategy integer
) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bin_first';

CREATE FUNCTION _snowid_bin_last(
  value timestamptz, stride interval, origin timestamptz, strategy integer
) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bin_last';

CREATE FUNCTION _snowid_range_first(low timestamptz, high timestamptz, includes_high boolean)
  RETURNS timestamptz
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_range_first';

CREATE FUNCTION _snowid_range_last(low timestamptz, high timestamptz, includes_high boolean)
  RETURNS timestamptz
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_range_last';
