-- Flake IDs, stored as uuid.

CREATE FUNCTION flake_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_generate';
COMMENT ON FUNCTION flake_generate() IS 'a new Flake';

CREATE FUNCTION flake_decode(id uuid,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_decode';
COMMENT ON FUNCTION flake_decode(uuid) IS 'the parts of a Flake';

CREATE FUNCTION flake_to_text(id uuid) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_to_text';
COMMENT ON FUNCTION flake_to_text(uuid) IS 'a Flake in base62';

CREATE FUNCTION flake_from_text(id text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_from_text';
COMMENT ON FUNCTION flake_from_text(text) IS 'the Flake of a base62 text';
