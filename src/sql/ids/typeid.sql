-- Prefixed IDs, by the TypeID 0.3 specification.

CREATE FUNCTION typeid_generate(prefix text) RETURNS text
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_generate';
COMMENT ON FUNCTION typeid_generate(text) IS 'a new TypeID';

CREATE FUNCTION typeid_format(prefix text, id uuid) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_format';
COMMENT ON FUNCTION typeid_format(text, uuid) IS 'a UUID as a TypeID';

CREATE FUNCTION typeid_prefix(id text) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_prefix';
COMMENT ON FUNCTION typeid_prefix(text) IS 'the prefix of a TypeID';

CREATE FUNCTION typeid_uuid(id text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_uuid';
COMMENT ON FUNCTION typeid_uuid(text) IS 'the UUID of a TypeID';

CREATE FUNCTION typeid_uuid(id text, expected_prefix text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_uuid';
COMMENT ON FUNCTION typeid_uuid(text, text) IS 'the UUID of a TypeID that must have this prefix';

CREATE FUNCTION _snowid_typeid_key(id text, prefix text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_key';
