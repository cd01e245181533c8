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

-- The query's locks and changes go when it ends, and it waits for no lock for long.
CREATE FUNCTION @home@.snowid_try(query text, OUT value text, OUT state text, OUT error text)
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp
SET lock_timeout = '100ms' SET enable_seqscan = off SET row_security = off SET jit = off
AS $$
BEGIN
  EXECUTE query INTO value;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION
  WHEN SQLSTATE 'SNOWD' THEN NULL;
  WHEN OTHERS THEN
    state := SQLSTATE;
    error := SQLERRM;
END
$$;
COMMENT ON FUNCTION @home@.snowid_try IS 'internal: the result of a query, or its error';
