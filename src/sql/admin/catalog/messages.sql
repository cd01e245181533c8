-- A body in BEGIN ATOMIC cannot raise anything by itself.

CREATE FUNCTION @home@._snowid_fail(
  state text, message text, detail text DEFAULT NULL, hint text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  CASE
    WHEN detail IS NULL AND hint IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message;
    WHEN hint IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail;
    WHEN detail IS NULL THEN RAISE USING ERRCODE = state, MESSAGE = message, HINT = hint;
    ELSE RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail, HINT = hint;
  END CASE;
END
$$;

-- Fails if there is any cause, and lists them all.
CREATE FUNCTION @home@._snowid_refuse_for(message text, causes text[]) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_fail('55000', message, string_agg(cause, E'\n' ORDER BY cause COLLATE "C"))
    FROM unnest(causes) AS cause
  HAVING count(*) > 0;
END;

CREATE FUNCTION @home@._snowid_notify(message text) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE NOTICE '%', message;
END
$$;

CREATE FUNCTION @home@._snowid_warn(message text, hint text) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE WARNING USING MESSAGE = message, HINT = hint;
END
$$;

CREATE FUNCTION @home@._snowid_require_read_committed(action text) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '25000', format('%s needs the isolation level READ COMMITTED', action),
           'An older snapshot would hide rows that were committed while it waited for the table.')
   WHERE current_setting('transaction_isolation') IN ('repeatable read', 'serializable');
END;
