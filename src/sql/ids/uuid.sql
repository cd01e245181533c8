-- UUIDs of versions 7 and 6.

CREATE FUNCTION uuidv7_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE SUPPORT _snowid_generator_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_generate';
COMMENT ON FUNCTION uuidv7_generate() IS 'a new UUIDv7';

CREATE FUNCTION uuidv7_generate(t timestamptz) RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_generate_at';
COMMENT ON FUNCTION uuidv7_generate(timestamptz) IS 'a random UUIDv7 of a time';

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_timestamp';
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'the time of a UUIDv7, or NULL';

CREATE FUNCTION uuidv7_min(t timestamptz) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_min';
COMMENT ON FUNCTION uuidv7_min(timestamptz) IS 'the lowest UUIDv7 of a time';

CREATE FUNCTION uuidv7_max(t timestamptz) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_max';
COMMENT ON FUNCTION uuidv7_max(timestamptz) IS 'the highest UUIDv7 of a time';

CREATE FUNCTION uuidv6_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv6_generate';
COMMENT ON FUNCTION uuidv6_generate() IS 'a new UUIDv6';

CREATE FUNCTION uuid_timestamp(id uuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuid_timestamp';
COMMENT ON FUNCTION uuid_timestamp(uuid) IS 'the time of a UUID of version 1, 6 or 7, or NULL';
