-- The generator, on sequences.
--
-- A counter holds | tick: 42 | count: 21 |, and there is one for each length of tick. The usual call
-- draws one number from it. That is a ticket if its tick is the clock's, and its count fits the layout.
-- Any other call takes a lock and may open a later tick, with setval.
--
-- Invariant: a counter never goes back among the tickets. Only the holder of the lock sets it, and only
-- to a later tick. The others can move it no more than within its tick, whose upper half is no ticket.

CREATE SEQUENCE @home@.snowid_counter_1 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_10 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_100 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_1000 MINVALUE 0;
-- A horizon other than the one that we kept comes from a restore, and becomes the floor.
CREATE SEQUENCE @home@.snowid_horizon MINVALUE 0;
CREATE SEQUENCE @home@.snowid_horizon_kept MINVALUE 0;
CREATE SEQUENCE @home@.snowid_floor MINVALUE 0;

CREATE FUNCTION @home@._snowid_counter(bits @home@._snowid_bits) RETURNS regclass IMMUTABLE
RETURN CASE (bits).tick_ms WHEN 1 THEN '@home@.snowid_counter_1'::regclass WHEN 10 THEN '@home@.snowid_counter_10'::regclass
                           WHEN 100 THEN '@home@.snowid_counter_100'::regclass WHEN 1000 THEN '@home@.snowid_counter_1000'::regclass END;
COMMENT ON FUNCTION @home@._snowid_counter IS 'internal: the counter of a layout';

CREATE FUNCTION @home@._snowid_clock_ms() RETURNS bigint RETURN floor(date_part('epoch', clock_timestamp()) * 1000)::bigint;
COMMENT ON FUNCTION @home@._snowid_clock_ms IS 'internal: the clock, in Unix milliseconds';

-- Any role may set these for itself, which can make its IDs late or early but never repeat one.
CREATE FUNCTION @home@._snowid_setting_ms(name text, otherwise text) RETURNS bigint STABLE
RETURN 1000 * extract(epoch FROM regexp_replace(coalesce(nullif(current_setting(name, true), ''), otherwise), '^\d+$', '\& ms')::interval);
COMMENT ON FUNCTION @home@._snowid_setting_ms IS 'internal: a setting that is a time';

CREATE FUNCTION @home@._snowid_max_drift() RETURNS interval STABLE RETURN @home@._snowid_setting_ms('snowid.max_drift', '10s') * interval '1 ms';
COMMENT ON FUNCTION @home@._snowid_max_drift IS 'internal: snowid.max_drift';

-- As a function, the worker id costs nothing to read. An update leaves it alone.
DO $$
BEGIN
  IF to_regprocedure('@home@._snowid_stored_worker_id()') IS NULL THEN
    CREATE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint STABLE RETURN NULL::bigint;
  END IF;
END
$$;
COMMENT ON FUNCTION @home@._snowid_stored_worker_id IS 'internal: what snowid_set_worker_id has stored';

CREATE FUNCTION @home@._snowid_worker_id() RETURNS bigint STABLE RETURN coalesce(@home@._snowid_stored_worker_id(), 0);
COMMENT ON FUNCTION @home@._snowid_worker_id IS 'internal: the worker id';

-- It reads the clock after the ticket was drawn, and in the cheapest way.
CREATE FUNCTION @home@._snowid_id_of(bits @home@._snowid_bits, ticket bigint) RETURNS bigint
RETURN CASE WHEN (ticket & 2097151) >> least((bits).sequence_bits, 20) = 0 AND @home@._snowid_worker_id() >> (bits).worker_bits = 0
             AND ticket >> 21 BETWEEN (bits).epoch_ms / (bits).tick_ms AND (bits).last_ms / (bits).tick_ms
             AND date_bin((bits).tick_ms * interval '1 ms', clock_timestamp(), timestamptz '1970-01-01 00:00+00')
                 = to_timestamp((ticket >> 21) * (bits).tick_ms / 1000::float8)
            THEN @home@._snowid_pack(bits, (ticket >> 21) * (bits).tick_ms, @home@._snowid_worker_id(), ticket & 2097151) END;
COMMENT ON FUNCTION @home@._snowid_id_of IS 'internal: the ID of a ticket, if it is one';

-- Callers hold it in a subtransaction that they roll back. That frees it at once, and so does a cancel.
CREATE FUNCTION @home@._snowid_lock_counters() RETURNS void
RETURN pg_advisory_xact_lock('pg_class'::regclass::oid::integer, '@home@.snowid_horizon'::regclass::oid::integer);
COMMENT ON FUNCTION @home@._snowid_lock_counters IS 'internal: the lock for setting a counter or the horizon';

CREATE FUNCTION @home@._snowid_store_horizon(time_ms bigint) RETURNS bigint
RETURN setval('@home@.snowid_horizon', setval('@home@.snowid_horizon_kept', time_ms));
COMMENT ON FUNCTION @home@._snowid_store_horizon IS 'internal: sets the horizon';

-- Under the lock: a ticket, or else how long to wait for one.
CREATE FUNCTION @home@._snowid_open_tick(bits @home@._snowid_bits, now_ms bigint, OUT ticket bigint, OUT wait_ms bigint)
LANGUAGE plpgsql AS $$
DECLARE
  counter CONSTANT pg_catalog.regclass := @home@._snowid_counter(bits);
  horizon_ms pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_horizon'), 0);
  kept_ms CONSTANT pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_horizon_kept'), 0);
  floor_ms pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_floor'), 0);
  drawn CONSTANT pg_catalog.int8 := nextval(counter);
  tick pg_catalog.int8;
  ahead_ms pg_catalog.int8;
BEGIN
  IF horizon_ms <> kept_ms THEN
    floor_ms := setval('@home@.snowid_floor', greatest(floor_ms, horizon_ms));
    horizon_ms := @home@._snowid_store_horizon(greatest(horizon_ms, kept_ms));
  END IF;
  -- Calls that keep failing must not count on into the next tick.
  IF drawn & 2097151 > 1572864 THEN
    PERFORM setval(counter, drawn >> 21 << 21 | 1048576);
  END IF;

  tick := greatest(now_ms / bits.tick_ms, (floor_ms + bits.tick_ms - 1) / bits.tick_ms,
                   (drawn >> 21) + ((drawn & 2097151) >> least(bits.sequence_bits, 20) <> 0)::integer);
  ahead_ms := tick * bits.tick_ms - now_ms;
  IF ahead_ms > 0 AND ahead_ms <= bits.tick_ms AND tick > drawn >> 21 THEN
    wait_ms := ahead_ms;  -- load alone never carries an ID into the future
  ELSIF ahead_ms > 0 AND ahead_ms > @home@._snowid_setting_ms('snowid.max_drift', '10s') THEN
    wait_ms := ahead_ms - @home@._snowid_setting_ms('snowid.max_drift', '10s');
  ELSIF tick * bits.tick_ms > least(bits.last_ms, 4398046511103) THEN
    RAISE sequence_generator_limit_exceeded USING MESSAGE = 'the clock is past the layout''s last date';
  ELSIF tick = drawn >> 21 THEN
    ticket := drawn;
  ELSE
    IF tick * bits.tick_ms >= horizon_ms THEN
      horizon_ms := @home@._snowid_store_horizon(greatest(tick * bits.tick_ms + 1, now_ms + 250));
    END IF;
    ticket := setval(counter, tick << 21);
  END IF;
END
$$;
COMMENT ON FUNCTION @home@._snowid_open_tick IS 'internal: the step of the generator that needs the lock';

CREATE FUNCTION @home@._snowid_issue_slowly(bits @home@._snowid_bits) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 AS $$
DECLARE
  now_ms bigint;
  step record;
  waited_ms bigint := 0;
BEGIN
  IF @home@._snowid_worker_id() >> bits.worker_bits <> 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = format('worker id %s does not fit the layout', @home@._snowid_worker_id());
  ELSIF current_setting('snowid.worker_id', true) NOT IN ('', @home@._snowid_worker_id()::text) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the portable edition takes no worker id from snowid.worker_id',
      HINT = 'Reset it, and have the database''s owner call snowid_set_worker_id().';
  END IF;
  LOOP
    BEGIN
      PERFORM @home@._snowid_lock_counters();
      now_ms := @home@._snowid_clock_ms();
      IF now_ms < bits.epoch_ms THEN
        RAISE datetime_field_overflow USING MESSAGE = 'the clock is before the layout''s epoch';
      END IF;
      step := @home@._snowid_open_tick(bits, now_ms);
      RAISE SQLSTATE 'SNOWD';
    EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
    END;
    EXIT WHEN step.ticket IS NOT NULL;

    IF waited_ms + step.wait_ms > greatest(@home@._snowid_setting_ms('snowid.max_wait', '5s'),
                                           CASE WHEN step.wait_ms <= bits.tick_ms THEN 100 + bits.tick_ms END) THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = format('the clock is %s s behind the next ID that it may give', round(step.wait_ms / 1000.0, 3)),
        HINT = 'Correct the clock, or raise snowid.max_wait or snowid.max_drift. If the clock is right and was once far ahead, '
               'the database''s owner can call snowid_reset().';
    END IF;
    -- pg_sleep counts in whole milliseconds, and would sleep through the next of the shortest ticks.
    IF step.wait_ms = 1 AND waited_ms = 0 THEN
      FOR spin IN 1 .. 10000 LOOP EXIT WHEN @home@._snowid_clock_ms() <> now_ms; END LOOP;
    END IF;
    IF step.wait_ms > 1 OR @home@._snowid_clock_ms() = now_ms THEN
      PERFORM pg_sleep(least(step.wait_ms, 20) / 1000.0);
      waited_ms := waited_ms + least(step.wait_ms, 20);
    END IF;
  END LOOP;
  RETURN @home@._snowid_pack(bits, (step.ticket >> 21) * bits.tick_ms, @home@._snowid_worker_id(), step.ticket & 2097151);
END
$$;
COMMENT ON FUNCTION @home@._snowid_issue_slowly IS 'internal: opens a tick, and waits when it must';

-- It runs as its owner, so that no other role needs a right on the counters. A SET clause would double
-- its time, so each name in it is qualified and it has no operator.
CREATE FUNCTION @home@._snowid_issue(bits @home@._snowid_bits) RETURNS bigint LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
  ticket CONSTANT pg_catalog.int8 := pg_catalog.nextval(@home@._snowid_counter(bits));
BEGIN
  RETURN coalesce(@home@._snowid_id_of(bits, ticket), @home@._snowid_issue_slowly(bits));
END
$$;
COMMENT ON FUNCTION @home@._snowid_issue IS 'internal: a new Snowflake';

-- The same for the default layout, whose numbers the planner then folds in.
CREATE FUNCTION @home@.snowflake_generate() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  ticket CONSTANT pg_catalog.int8 := pg_catalog.nextval('@home@.snowid_counter_1'::pg_catalog.regclass);
BEGIN
  RETURN coalesce(@home@._snowid_id_of(@home@._snowid_parse_layout('default'::pg_catalog.text), ticket),
                  @home@._snowid_issue_slowly(@home@._snowid_parse_layout('default'::pg_catalog.text)));
END
$$;
COMMENT ON FUNCTION @home@.snowflake_generate() IS 'a new Snowflake';

CREATE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout) RETURNS bigint
RETURN @home@._snowid_issue(@home@._snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout) IS 'a new Snowflake, in a layout';

CREATE FUNCTION @home@.snowflake_nextval() RETURNS bigint RETURN @home@.snowflake_generate();
COMMENT ON FUNCTION @home@.snowflake_nextval() IS 'a new Snowflake';

CREATE FUNCTION @home@.snowflake_nextval(layout @home@.snowflake_layout) RETURNS bigint RETURN @home@.snowflake_generate(layout);
COMMENT ON FUNCTION @home@.snowflake_nextval(@home@.snowflake_layout) IS 'a new Snowflake, in a layout';

CREATE FUNCTION @home@.shortid_generate() RETURNS text RETURN @home@.shortid_encode(@home@.snowflake_generate());
COMMENT ON FUNCTION @home@.shortid_generate() IS 'a new Snowflake as a short ID';

CREATE FUNCTION @home@.shortid_generate(layout @home@.snowflake_layout) RETURNS text
RETURN @home@.shortid_encode(@home@.snowflake_generate(layout), layout);
COMMENT ON FUNCTION @home@.shortid_generate(@home@.snowflake_layout) IS 'a new Snowflake as a short ID, in a layout';
