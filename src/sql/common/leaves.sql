-- What a body in BEGIN ATOMIC cannot do by itself.

CREATE FUNCTION @home@.snowid_fail(state text, message text, detail text DEFAULT NULL, hint text DEFAULT NULL)
RETURNS boolean LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

CREATE FUNCTION @home@.snowid_say(message text, detail text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF detail IS NULL THEN RAISE NOTICE '%', message; ELSE RAISE NOTICE '%', message USING DETAIL = detail; END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_say IS 'internal: gives a notice';

-- The query's locks and changes go when it ends.
CREATE FUNCTION @home@.snowid_try(query text, OUT value text, OUT state text, OUT error text)
LANGUAGE plpgsql STRICT
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET row_security = off SET jit = off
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

-- Definitions are printed for a path of pg_catalog alone. Statements that compute rows get the
-- caller's path, since the functions in indexes and checks may rely on it.
CREATE FUNCTION @home@.snowid_run(statement text, path text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET check_function_bodies = off SET client_min_messages = warning
AS $$
BEGIN
  IF statement IS NULL THEN RETURN; END IF;
  IF path <> '' THEN PERFORM set_config('search_path', 'pg_catalog, ' || path, true); END IF;
  EXECUTE statement;
  SET LOCAL search_path = pg_catalog, pg_temp;
END
$$;
COMMENT ON FUNCTION @home@.snowid_run IS 'internal: runs statements';

-- Runs statements that need locks, all or none. An attempt waits for 100 ms in all, so that no one
-- queues behind it for long and it gives way before a deadlock costs anyone else a transaction. Each
-- retry comes later and waits longer, up to longest_wait.
CREATE FUNCTION @home@.snowid_run_patiently(statements text[], longest_wait interval, give_up_after interval DEFAULT NULL,
                                            path text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = notice AS $$
DECLARE
  own_timeout CONSTANT text := current_setting('lock_timeout');
  give_up_at CONSTANT timestamptz := clock_timestamp() + give_up_after;
  wait interval := '100 ms';
  pause interval := '50 ms';
  deadline timestamptz;
  statement text;
BEGIN
  FOR attempt IN 1 .. 2147483647 LOOP
    deadline := least(clock_timestamp() + wait, give_up_at);
    BEGIN
      FOREACH statement IN ARRAY array_remove(statements, NULL) LOOP
        PERFORM set_config('lock_timeout', greatest(1000 * extract(epoch FROM deadline - clock_timestamp()), 5)::integer::text, true),
                set_config('search_path', concat_ws(', ', 'pg_catalog', coalesce(nullif(path, ''), 'pg_temp')), true);
        EXECUTE statement;
        SET LOCAL search_path = pg_catalog, pg_temp;
      END LOOP;
      EXIT;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      IF clock_timestamp() >= give_up_at THEN RAISE; END IF;
      IF attempt % 10 = 0 THEN RAISE NOTICE 'still waiting for other transactions, to run: %', left(statement, 200); END IF;
    END;
    PERFORM pg_sleep_for(least(pause * (0.5 + random()), give_up_at - clock_timestamp()));
    wait := least(wait * 1.5, longest_wait);
    pause := least(pause * 2, '2 s');
  END LOOP;
  PERFORM set_config('lock_timeout', own_timeout, true);
END
$$;
COMMENT ON FUNCTION @home@.snowid_run_patiently IS 'internal: runs statements with short waits for their locks';

CREATE FUNCTION @home@.snowid_lock_timeout() RETURNS interval STABLE RETURN nullif(current_setting('lock_timeout'), '0')::interval;
COMMENT ON FUNCTION @home@.snowid_lock_timeout IS 'internal: when the caller wants us to give up';
