-- The portable edition can have no casts, so both editions have these.

CREATE FUNCTION ulid_from_text(id text) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_from_text';
COMMENT ON FUNCTION ulid_from_text(text) IS 'the ulid of any of its spellings';

CREATE FUNCTION ulid_to_uuid(id ulid) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_to_uuid';
COMMENT ON FUNCTION ulid_to_uuid(ulid) IS 'the same 16 bytes as a uuid';

CREATE FUNCTION _snowid_max_drift() RETURNS interval
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_max_drift';

-- SQL can fill a materialized view only by running its query.
CREATE FUNCTION _snowid_refill_view(view regclass, kept_rows regclass) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_refill_view';
