CREATE FUNCTION snowid_inspect(id text)
  RETURNS TABLE (format text, created_at timestamptz, worker_id bigint, sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE ROWS 4 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_inspect';
COMMENT ON FUNCTION snowid_inspect(text) IS 'each way in which a text reads as an ID';
