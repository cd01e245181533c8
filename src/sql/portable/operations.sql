-- The operator's controls. They serve only the installer, who owns the sequences.

CREATE FUNCTION @home@._snowid_require_installer(action text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  installer CONSTANT regrole :=
    (SELECT relowner FROM pg_class WHERE oid = '@home@.snowid_horizon'::regclass);
BEGIN
  IF NOT pg_has_role(installer, 'USAGE') THEN
    RAISE insufficient_privilege USING
      MESSAGE = format('must be %s to call %s()', installer, action);
  END IF;
END
$$;

CREATE FUNCTION @home@.snowid_set_worker_id(worker_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@._snowid_require_installer('snowid_set_worker_id'::text);
  IF (worker_id >> 48 = 0) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'a worker id is a whole number from 0 to 281474976710655';
  END IF;
  EXECUTE format('CREATE OR REPLACE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint '
                 'STABLE RETURN %L::bigint', worker_id);
  ALTER SEQUENCE @home@.snowid_worker_id RESTART;  -- so that a rollback undoes the setval
  PERFORM setval('@home@.snowid_worker_id', worker_id);
END
$$;
COMMENT ON FUNCTION @home@.snowid_set_worker_id IS 'set the worker id of this database';

-- Ends the tick of each counter. With `rewind`, one that is ahead of `floor_ms` comes back to it.
CREATE FUNCTION @home@._snowid_set_floor(floor_ms bigint, rewind boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  horizon_ms bigint;
  kept_ms bigint;
  tick_ms integer;
  counter regclass;
BEGIN
  PERFORM @home@._snowid_require_installer('_snowid_set_floor'::text);
  PERFORM @home@._snowid_lock_counters();
  IF NOT rewind THEN
    horizon_ms := pg_sequence_last_value('@home@.snowid_horizon');
    kept_ms := pg_sequence_last_value('@home@.snowid_horizon_kept');
    floor_ms := greatest(
      floor_ms, pg_sequence_last_value('@home@.snowid_floor'), nullif(horizon_ms, kept_ms));
  END IF;
  PERFORM setval('@home@.snowid_floor', floor_ms);
  PERFORM setval('@home@.snowid_horizon',
                 setval('@home@.snowid_horizon_kept', greatest(floor_ms, horizon_ms, kept_ms)));
  FOREACH tick_ms IN ARRAY ARRAY[1, 10, 100, 1000] LOOP
    counter := @home@._snowid_counter(tick_ms);
    PERFORM setval(counter, least(nextval(counter) >> 21,
                                  CASE WHEN rewind THEN floor_ms / tick_ms END) << 21 | 1048576);
  END LOOP;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
END
$$;

CREATE FUNCTION @home@.snowflake_advance(id bigint, layout @home@.snowflake_layout) RETURNS void
STRICT
BEGIN ATOMIC
  SELECT @home@._snowid_require_installer('snowflake_advance');
  SELECT @home@._snowid_set_floor(@home@._snowid_unix_ms(made_at) + bits.tick_ms, false)
    FROM @home@._snowid_parse_layout(layout) AS bits,
         @home@._snowid_time_of(@home@._snowid_within(id, bits), bits) AS made_at;
END;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint, @home@.snowflake_layout) IS
  'put later IDs of this database after this one, in a layout';

CREATE FUNCTION @home@.snowflake_advance(id bigint) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF @home@._snowid_needs_no_layout(id, 'snowflake_advance'::text)
     AND @home@.snowflake_timestamp(id) > clock_timestamp() + @home@._snowid_max_drift()
                                         + interval '24 hours' THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('ID %s is far in the future in the default layout', id),
      HINT = 'Name its layout, as in snowflake_advance(id, ''twitter'').';
  END IF;
  PERFORM @home@.snowflake_advance(id, 'default'::@home@.snowflake_layout);
END
$$;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint) IS
  'put later IDs of this database after this one';

CREATE FUNCTION @home@.snowid_reset() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@._snowid_require_installer('snowid_reset'::text);
  PERFORM @home@._snowid_set_floor(@home@._snowid_clock_ms() + 1, true);
  RAISE NOTICE 'snowid now follows the clock, and gives up its promises for IDs ahead of it';
END
$$;
COMMENT ON FUNCTION @home@.snowid_reset IS 'go back to the clock after it had jumped far forward';

CREATE FUNCTION @home@._snowid_read_status(
  OUT worker_id bigint, OUT worker_id_source text, OUT last_issued_at timestamptz,
  OUT horizon timestamptz, OUT drift interval)
SECURITY DEFINER
BEGIN ATOMIC
  SELECT @home@._snowid_worker_id(),
         CASE WHEN @home@._snowid_stored_worker_id() IS NULL THEN 'automatic' ELSE 'database' END,
         @home@._snowid_time(nullif(last_ms, 0)), @home@._snowid_time(greatest(horizon, kept)),
         greatest(greatest(last_ms, floor, nullif(horizon, kept)) - @home@._snowid_clock_ms(), 0)
         * interval '1 ms'
    FROM (SELECT max((pg_sequence_last_value(@home@._snowid_counter(tick_ms)) >> 21) * tick_ms)
            FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms) AS counters (last_ms),
         pg_sequence_last_value('@home@.snowid_horizon') AS horizon,
         pg_sequence_last_value('@home@.snowid_horizon_kept') AS kept,
         pg_sequence_last_value('@home@.snowid_floor') AS floor;
END;

CREATE VIEW @home@.snowid_status AS SELECT * FROM @home@._snowid_read_status();
COMMENT ON VIEW @home@.snowid_status IS 'the state of the Snowflake generator';

-- This edition cannot tell one server from another, and so notices no copy.
CREATE FUNCTION @home@._snowid_read_writer(
  OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
BEGIN ATOMIC
  SELECT NULL::boolean, 'snowid.worker_id is set, and the portable edition does not use it.',
         'Reset it, and call snowid_set_worker_id().'
   WHERE current_setting('snowid.worker_id', true) NOT IN ('', @home@._snowid_worker_id()::text);
END;
