CREATE FUNCTION _snowid_shift(t timestamptz, by interval, times float8, otherwise timestamptz)
  RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shift';

CREATE FUNCTION _snowid_bounded_support(internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bounded_support';

CREATE FUNCTION _snowid_bounded(condition boolean) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_bounded_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_bounded';

\i for_type ids/templates/calendar.sql.in date
\i for_type ids/templates/calendar.sql.in timestamp
\i for_type ids/templates/calendar.sql.in timestamptz
