-- Public IDs. A snowflake casts to bigint and a ulid to uuid, so these serve them too.

CREATE FUNCTION publicid_add_key() RETURNS integer
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_add_key';
COMMENT ON FUNCTION publicid_add_key() IS 'add a random secret for public IDs, and give its number';

CREATE FUNCTION publicid_add_key(secret bytea) RETURNS integer
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_add_key';
COMMENT ON FUNCTION publicid_add_key(bytea) IS
  'add this secret for public IDs, and give its number';

CREATE FUNCTION publicid_use_key(key_number integer) RETURNS void
  VOLATILE PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_use_key';
COMMENT ON FUNCTION publicid_use_key(integer) IS 'make public IDs under this key from now on';

CREATE FUNCTION publicid_encode(id bigint, prefix text) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode';
COMMENT ON FUNCTION publicid_encode(bigint, text) IS
  'a bigint as a public ID, under the key in use';

CREATE FUNCTION publicid_encode(id uuid, prefix text) RETURNS text
  STABLE STRICT PARALLEL SAFE COST 5 SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_encode_uuid';
COMMENT ON FUNCTION publicid_encode(uuid, text) IS 'a uuid as a public ID, under the key in use';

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

\since 0.4.0
-- A secret is a bytea that logical replication does not send. It has no operator, so ANALYZE keeps
-- no sample of it.
CREATE TYPE publicid_secret;

CREATE FUNCTION _snowid_secret_in(cstring) RETURNS publicid_secret
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'byteain';

CREATE FUNCTION _snowid_secret_out(publicid_secret) RETURNS cstring
  STABLE STRICT PARALLEL RESTRICTED LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_secret_out';

CREATE FUNCTION _snowid_secret_recv(internal) RETURNS publicid_secret
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'bytearecv';

CREATE FUNCTION _snowid_secret_send(publicid_secret) RETURNS bytea
  STABLE STRICT PARALLEL RESTRICTED LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_publicid_secret_send';

CREATE TYPE publicid_secret (
  INPUT = _snowid_secret_in, OUTPUT = _snowid_secret_out,
  RECEIVE = _snowid_secret_recv, SEND = _snowid_secret_send, LIKE = bytea
);
COMMENT ON TYPE publicid_secret IS 'the secret of a key for public IDs';

CREATE CAST (bytea AS publicid_secret) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (publicid_secret AS bytea) WITH FUNCTION _snowid_secret_send AS IMPLICIT;
