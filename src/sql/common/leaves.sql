-- What a body in BEGIN ATOMIC cannot do by itself.

CREATE FUNCTION @home@.snowid_fail(state text, message text, detail text DEFAULT NULL, hint text DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE
    WHEN detail IS NULL AND hint IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message;
    WHEN hint IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail;
    WHEN detail IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message, HINT = hint;
    ELSE RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail, HINT = hint;
  END CASE;
END
$$;
COMMENT ON FUNCTION @home@.snowid_fail IS 'internal: raises an error';
