-- Public IDs. A snowflake casts to bigint and a ulid to uuid, so these serve them too.

CREATE FUNCTION publicid_add_key() RETURNS integer
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_add_key';
COMMENT ON FUNCTION publicid_add_key() IS 'add a random secret for public IDs, and give its number';

CREATE FUNCTION publicid_add_key(secret bytea) RETURNS integer
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_add_key';
COMMENT ON FUNCTION publicid_add_key(bytea) IS
  'add this secret for public IDs, and give its number';

CREATE FUNCTION publicid_encode(id bigint, prefix text) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode';
COMMENT ON FUNCTION publicid_encode(bigint, text) IS
  'a bigint as a public ID, under the newest key';

CREATE FUNCTION publicid_encode(id uuid, prefix text) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode_uuid';
COMMENT ON FUNCTION publicid_encode(uuid, text) IS 'a uuid as a public ID, under the newest key';

CREATE FUNCTION publicid_decode(id text, prefix text) RETURNS bigint
  STABLE STRICT PARALLEL SAFE COST 5 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_decode';
COMMENT ON FUNCTION publicid_decode(text, text) IS
  'the bigint of a public ID; NULL unless it is genuine';

CREATE FUNCTION publicid_decode_uuid(id text, prefix text) RETURNS uuid
  STABLE STRICT PARALLEL SAFE COST 5 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_decode_uuid';
COMMENT ON FUNCTION publicid_decode_uuid(text, text) IS
  'the uuid of a public ID; NULL if it is malformed';

CREATE FUNCTION publicid_encode(id bigint, prefix text, key_number integer) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode';
COMMENT ON FUNCTION publicid_encode(bigint, text, integer) IS
  'a bigint as a public ID, under this key';

CREATE FUNCTION publicid_encode(id uuid, prefix text, key_number integer) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode_uuid';
COMMENT ON FUNCTION publicid_encode(uuid, text, integer) IS 'a uuid as a public ID, under this key';

CREATE FUNCTION publicid_aliases(id text) RETURNS text[]
  STABLE STRICT PARALLEL SAFE COST 20 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_aliases';
COMMENT ON FUNCTION publicid_aliases(text) IS 'the same public ID under each key';
