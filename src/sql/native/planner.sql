-- What the planner needs to turn a time filter into a condition on the key.

CREATE FUNCTION _snowid_planner_support(internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_planner_support';
COMMENT ON FUNCTION _snowid_planner_support(internal) IS 'planner support for the decoders';

CREATE FUNCTION _snowid_instant(t timestamptz, just_before boolean) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamptz_instant';
COMMENT ON FUNCTION _snowid_instant(timestamptz, boolean) IS 'internal: the bound of a time filter';

CREATE FUNCTION _snowid_instant(t timestamp, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamp_instant';
COMMENT ON FUNCTION _snowid_instant(timestamp, boolean) IS 'internal: the bound of a time filter';

CREATE FUNCTION _snowid_instant(t date, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_date_instant';
COMMENT ON FUNCTION _snowid_instant(date, boolean) IS 'internal: the bound of a time filter';
