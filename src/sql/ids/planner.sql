-- What the planner needs to turn a time filter into a condition on the key.

CREATE FUNCTION _snowid_planner_support(internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_planner_support';

CREATE FUNCTION _snowid_instant(t timestamptz, just_before boolean) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamptz_instant';

CREATE FUNCTION _snowid_instant(t timestamp, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamp_instant';

CREATE FUNCTION _snowid_instant(t date, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_date_instant';

CREATE FUNCTION _snowid_generator_support(internal) RETURNS internal
  STRICT LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_generator_support';

CREATE FUNCTION _snowid_call_generator(generator internal, unused bigint) RETURNS internal
  STABLE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_call_generator';
