-- The operator's controls. They run with the caller's rights, which only the owner of the sequences has.

CREATE FUNCTION @home@._snowid_require_owner(action text) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_raise('42501', format('must be %s to call %s()', relowner::regrole, action))
    FROM pg_class WHERE oid = '@home@.snowid_horizon'::regclass AND NOT pg_has_role(relowner, 'USAGE');
END;
COMMENT ON FUNCTION @home@._snowid_require_owner IS 'internal: fails for any role but the one that installed snowid';

CREATE FUNCTION @home@.snowid_set_worker_id(worker_id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@._snowid_require_owner('snowid_set_worker_id'::text);
  IF (worker_id >> 48 = 0) IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'a worker id is a whole number from 0 to 281474976710655';
  END IF;
  EXECUTE format('CREATE OR REPLACE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint '
                 'STABLE RETURN %s::bigint', worker_id);
END
$$;
COMMENT ON FUNCTION @home@.snowid_set_worker_id IS 'set the worker id of this database';

-- Ends the tick of each counter. With `rewind`, one that is ahead of `floor_ms` comes back to it.
CREATE FUNCTION @home@._snowid_set_floor(floor_ms bigint, rewind boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@._snowid_lock_counters();
  PERFORM setval('@home@.snowid_floor', CASE WHEN rewind THEN floor_ms ELSE greatest(floor_ms, old_floor, nullif(horizon, kept)) END),
          @home@._snowid_store_horizon(CASE WHEN rewind THEN floor_ms ELSE greatest(floor_ms, horizon, kept) END)
     FROM pg_sequence_last_value('@home@.snowid_floor') AS old_floor, pg_sequence_last_value('@home@.snowid_horizon') AS horizon,
          pg_sequence_last_value('@home@.snowid_horizon_kept') AS kept;
  PERFORM setval(counter, least(nextval(counter) >> 21, CASE WHEN rewind THEN floor_ms / tick_ms END) << 21 | 1048576)
     FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms,
          @home@._snowid_counter(@home@._snowid_bits_of(0::bigint, tick_ms, 1, 0, 0, false)) AS counter;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
END
$$;
COMMENT ON FUNCTION @home@._snowid_set_floor IS 'internal: moves the floor and the horizon';

CREATE FUNCTION @home@.snowflake_advance(id bigint, layout @home@.snowflake_layout) RETURNS void STRICT
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner('snowflake_advance');
  SELECT @home@._snowid_set_floor(@home@._snowid_unix_ms(@home@._snowid_time_of(@home@._snowid_within(id, bits), bits)) + bits.tick_ms, false)
    FROM @home@._snowid_parse_layout(layout) AS bits;
END;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint, @home@.snowflake_layout) IS 'put later IDs of this database after this one, in a layout';

CREATE FUNCTION @home@.snowflake_advance(id bigint) RETURNS void
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF @home@.snowflake_timestamp(id)
     > clock_timestamp() + @home@._snowid_max_drift() + interval '24 hours' THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('ID %s is far in the future in the default layout', id),
      HINT = 'Name its layout, as in snowflake_advance(id, ''twitter'').';
  END IF;
  PERFORM @home@.snowflake_advance(id, 'default'::@home@.snowflake_layout);
END
$$;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint) IS 'put later IDs of this database after this one';

CREATE FUNCTION @home@.snowid_reset() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@._snowid_require_owner('snowid_reset'::text);
  PERFORM @home@._snowid_set_floor(@home@._snowid_clock_ms() + 1, true);
  RAISE NOTICE 'snowid now follows the clock, and gives up its promises for IDs ahead of it';
END
$$;
COMMENT ON FUNCTION @home@.snowid_reset IS 'go back to the clock after it had jumped far forward';

CREATE FUNCTION @home@._snowid_read_status(OUT worker_id bigint, OUT worker_id_source text, OUT last_issued_at timestamptz,
                                          OUT horizon timestamptz, OUT drift interval) SECURITY DEFINER
BEGIN ATOMIC
  SELECT @home@._snowid_worker_id(), CASE WHEN @home@._snowid_stored_worker_id() IS NULL THEN 'default' ELSE 'database' END,
         @home@._snowid_time(nullif(last_ms, 0)), @home@._snowid_time(greatest(horizon, kept)),
         greatest(greatest(last_ms, floor, nullif(horizon, kept)) - @home@._snowid_clock_ms(), 0) * interval '1 ms'
    FROM (SELECT max((pg_sequence_last_value(@home@._snowid_counter(@home@._snowid_bits_of(0, tick_ms, 1, 0, 0))) >> 21) * tick_ms)
            FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms) AS counters (last_ms),
         pg_sequence_last_value('@home@.snowid_horizon') AS horizon, pg_sequence_last_value('@home@.snowid_horizon_kept') AS kept,
         pg_sequence_last_value('@home@.snowid_floor') AS floor;
END;
COMMENT ON FUNCTION @home@._snowid_read_status IS 'internal: the row of snowid_status';

CREATE VIEW @home@.snowid_status AS SELECT * FROM @home@._snowid_read_status();
COMMENT ON VIEW @home@.snowid_status IS 'the state of the Snowflake generator';
GRANT SELECT ON @home@.snowid_status, @home@.snowid_horizon TO PUBLIC;

-- This edition cannot tell one server from another, and so notices no copy.
CREATE FUNCTION @home@._snowid_read_writer(OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
BEGIN ATOMIC
  SELECT NULL::boolean, 'snowid.worker_id is set, and the portable edition does not use it.', 'Reset it, and call snowid_set_worker_id().'
   WHERE current_setting('snowid.worker_id', true) NOT IN ('', @home@._snowid_worker_id()::text);
END;
COMMENT ON FUNCTION @home@._snowid_read_writer IS 'internal: what is wrong with the worker id';
