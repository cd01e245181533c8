CREATE FUNCTION snowid_shift(t timestamptz, by interval, times float8, otherwise timestamptz)
  RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shift';
COMMENT ON FUNCTION snowid_shift IS 'internal: t + by * times, where that cannot fail';

