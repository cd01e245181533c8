CREATE FUNCTION _snowid_shift(t timestamptz, by interval, times float8, otherwise timestamptz)
  RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shift';
COMMENT ON FUNCTION _snowid_shift IS 'internal: t + by * times, where that cannot fail';

CREATE FUNCTION _snowid_bounded_support(internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bounded_support';
COMMENT ON FUNCTION _snowid_bounded_support(internal) IS 'planner support';

CREATE FUNCTION _snowid_bounded(condition boolean) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_bounded_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bounded';
COMMENT ON FUNCTION _snowid_bounded(boolean) IS
  'internal: carries a time filter into the branches of a UNION ALL';

\i for_type templates/calendar.sql.in date
\i for_type templates/calendar.sql.in timestamp
\i for_type templates/calendar.sql.in timestamptz
