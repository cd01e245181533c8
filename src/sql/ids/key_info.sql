CREATE FUNCTION snowid_key_info(relation regclass, column_name text,
    OUT type regtype, OUT format text, OUT layout snowflake_layout)
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_key_info';
COMMENT ON FUNCTION snowid_key_info IS 'a column''s base type, and the IDs that its default makes';
