-- The generator, on sequences.
--
-- A counter holds | tick: 42 | count: 21 |, and there is one for each length of tick. The usual
-- call draws one number from it. That is a ticket if its tick is the clock's, and its count fits
-- the layout. Any other call takes a lock and may open a later tick, with setval.
--
-- Invariant: a counter never goes back among the tickets. Only the holder of the lock sets it, and
-- only to a later tick. The others move it only within its tick, whose upper half is no ticket.

-- The bits of a count that are 0 in a ticket. The top one is among them, whatever a caller passes.
CREATE FUNCTION @home@._snowid_spare_bits(bits @home@._snowid_bits) RETURNS bigint IMMUTABLE
RETURN (-1 << (bits).sequence_bits) & 2097151 | 1048576;

CREATE FUNCTION @home@._snowid_pack_ticket(bits @home@._snowid_bits, ticket bigint) RETURNS bigint
RETURN ((ticket >> 21) - (bits).epoch_ms / (bits).tick_ms << (bits).time_shift)
       | (@home@._snowid_worker_id_in(bits) << (bits).worker_shift)
       | CASE (bits).sequence_shift
           WHEN 0 THEN ticket & 2097151
           ELSE (ticket & 2097151) << (bits).sequence_shift
         END;

-- NULL if the number is no ticket. This reads the clock after the draw, and in the cheapest way.
CREATE FUNCTION @home@._snowid_id_of(bits @home@._snowid_bits, drawn bigint) RETURNS bigint
RETURN CASE
  -- One mask tests the count and the layout's range, whose number of ticks is a power of 2.
  WHEN (drawn - (least((bits).epoch_ms / (bits).tick_ms, 4398046511103) << 21))
       & ((~least(((bits).last_ms - (bits).epoch_ms) / (bits).tick_ms, 4398046511103)) << 21
          | @home@._snowid_spare_bits(bits)) = 0
   AND @home@._snowid_worker_id_in(bits) >> (bits).worker_bits = 0
   AND date_bin((bits).tick_ms * interval '1 ms', clock_timestamp(), '1970-01-01 00:00Z')
       = to_timestamp((drawn >> 21) / (1000::float8 / (bits).tick_ms))
  THEN @home@._snowid_pack_ticket(bits, drawn)
END;

-- A ticket, or else how long to wait for one. It holds its locks only while it runs.
--
-- Of the sessions that found the same `spent_tick`, one goes on. The others wait for it together,
-- and get only NULLs. In the lock's queue they would go one by one, and more would join meanwhile.
CREATE FUNCTION @home@._snowid_open_tick(
  bits @home@._snowid_bits, spent_tick bigint,
  OUT now_ms bigint, OUT ticket bigint, OUT wait_ms bigint)
LANGUAGE plpgsql AS $$
DECLARE
  counter CONSTANT regclass := @home@._snowid_counter(bits.tick_ms);
  horizon_ms bigint;
  kept_ms bigint;
  floor_ms bigint;
  drawn bigint;
  tick bigint;
  ahead_ms bigint;
BEGIN
  IF counter IS NULL OR NOT bits IS NOT NULL THEN
    RAISE invalid_parameter_value USING MESSAGE = 'these are the bits of no layout';
  ELSIF NOT pg_try_advisory_xact_lock(counter::integer, spent_tick::bit(32)::integer) THEN
    PERFORM pg_advisory_xact_lock_shared(counter::integer, spent_tick::bit(32)::integer);
    RAISE SQLSTATE 'SNOWD';
  END IF;
  PERFORM @home@._snowid_lock_counters();
  now_ms := @home@._snowid_clock_ms();
  IF now_ms < bits.epoch_ms THEN
    RAISE datetime_field_overflow USING MESSAGE = 'the clock is before the layout''s epoch';
  ELSIF EXISTS (SELECT FROM pg_subscription_rel WHERE srrelid = counter) THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = 'a subscription sets snowid''s sequences, so IDs could repeat',
      HINT = 'Subscribe without ALL SEQUENCES, and then give this database a new worker id.';
  END IF;
  horizon_ms := coalesce(pg_sequence_last_value('@home@.snowid_horizon'), 0);
  kept_ms := coalesce(pg_sequence_last_value('@home@.snowid_horizon_kept'), 0);
  floor_ms := coalesce(pg_sequence_last_value('@home@.snowid_floor'), 0);
  IF horizon_ms <> kept_ms THEN
    floor_ms := setval('@home@.snowid_floor', greatest(floor_ms, horizon_ms));
    horizon_ms := setval('@home@.snowid_horizon',
                         setval('@home@.snowid_horizon_kept', greatest(horizon_ms, kept_ms)));
  END IF;
  drawn := nextval(counter);
  -- Calls that keep failing must not count on into the next tick.
  IF drawn & 2097151 > 1572864 THEN
    PERFORM setval(counter, drawn >> 21 << 21 | 1048576);
  END IF;

  tick := greatest(now_ms / bits.tick_ms, (floor_ms + bits.tick_ms - 1) / bits.tick_ms,
                   (drawn >> 21) + (drawn & @home@._snowid_spare_bits(bits) <> 0)::integer);
  ahead_ms := tick * bits.tick_ms - now_ms;
  IF ahead_ms > 0 THEN
    wait_ms := CASE
      WHEN ahead_ms <= bits.tick_ms AND tick > drawn >> 21
        THEN ahead_ms  -- load alone never carries an ID into the future
      ELSE ahead_ms - @home@._snowid_setting_ms('snowid.max_drift', '10s')
    END;
  END IF;
  IF wait_ms > 0 THEN
    NULL;
  ELSIF tick * bits.tick_ms > least(bits.last_ms, 4398046511103) THEN
    RAISE sequence_generator_limit_exceeded USING
      MESSAGE = 'the clock is past the layout''s last date';
  ELSIF tick = drawn >> 21 THEN
    ticket := drawn;
  ELSE
    IF tick * bits.tick_ms >= horizon_ms THEN
      PERFORM setval('@home@.snowid_horizon', setval(
        '@home@.snowid_horizon_kept', greatest(tick * bits.tick_ms + 1, now_ms + 250)));
    END IF;
    ticket := setval(counter, tick << 21);
  END IF;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
END
$$;

CREATE FUNCTION @home@._snowid_issue_slowly(bits @home@._snowid_bits, drawn bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 AS $$
DECLARE
  step record;
  tried_tick bigint;
  id bigint;
  waited_ms bigint := 0;
BEGIN
  IF @home@._snowid_worker_id_in(bits) >> bits.worker_bits <> 0 THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('worker id %s does not fit the layout', @home@._snowid_worker_id());
  ELSIF current_setting('snowid.worker_id', true) -- a session with the library loaded shows 0
        NOT IN ('', '0', @home@._snowid_worker_id()::text) THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'the portable edition takes no worker id from snowid.worker_id',
      HINT = 'Reset it, and have the database''s owner call snowid_set_worker_id().';
  END IF;
  LOOP
    step := @home@._snowid_open_tick(bits, nullif(drawn >> 21, tried_tick));
    EXIT WHEN step.ticket IS NOT NULL;
    tried_tick := drawn >> 21;
    IF step.wait_ms IS NULL THEN
      drawn := nextval(@home@._snowid_counter(bits.tick_ms));
      id := @home@._snowid_id_of(bits, drawn);
      IF id IS NOT NULL THEN RETURN id; END IF;
      CONTINUE;
    END IF;

    IF waited_ms + step.wait_ms > greatest(
         @home@._snowid_setting_ms('snowid.max_wait', '5s'),
         CASE WHEN step.wait_ms <= bits.tick_ms THEN 100 + bits.tick_ms END) THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = format('the clock is %s s behind the next ID that it may give',
                         round(step.wait_ms / 1000.0, 3)),
        HINT = 'Correct the clock, or raise snowid.max_wait or snowid.max_drift. If the clock is '
               'right and was once far ahead, the database''s owner can call snowid_reset().';
    END IF;
    -- pg_sleep counts in whole milliseconds, and would sleep through the next of the 1 ms ticks.
    IF step.wait_ms = 1 AND waited_ms = 0 THEN
      FOR spin IN 1 .. 10000 LOOP EXIT WHEN @home@._snowid_clock_ms() <> step.now_ms; END LOOP;
    END IF;
    IF step.wait_ms > 1 OR @home@._snowid_clock_ms() = step.now_ms THEN
      PERFORM pg_sleep(least(step.wait_ms, 20) / 1000.0);
      waited_ms := waited_ms + least(step.wait_ms, 20);
    END IF;
  END LOOP;
  RETURN @home@._snowid_pack_ticket(bits, step.ticket);
END
$$;

-- What lastval() gives now, unless that is this counter or nothing.
CREATE FUNCTION @home@._snowid_users_lastval(counter regclass) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  last_value pg_catalog.int8;
BEGIN
  last_value := pg_catalog.lastval();
  RETURN CASE WHEN pg_catalog.int8ne(last_value, pg_catalog.currval(counter)) THEN last_value END;
EXCEPTION WHEN object_not_in_prerequisite_state OR insufficient_privilege THEN RETURN last_value;
END
$$;

-- Gives the ID, once lastval() has its value back. The second setval hides that from others.
CREATE FUNCTION @home@._snowid_with_lastval(id bigint, last_value bigint) RETURNS bigint
RETURN CASE
  WHEN last_value IS NULL THEN id
  WHEN num_nulls(nextval('@home@.snowid_lastval'), setval('@home@.snowid_lastval', last_value),
                 setval('@home@.snowid_lastval', 0, false)) = 0 THEN id
END;

-- It runs as its owner, so that no other role needs a right on the counters. A SET clause would
-- double its time, so each name in it is qualified and it has no operator.
CREATE FUNCTION @home@._snowid_issue(bits @home@._snowid_bits) RETURNS bigint
LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
  counter CONSTANT pg_catalog.regclass := @home@._snowid_counter(bits.tick_ms);
  last_value CONSTANT bigint := @home@._snowid_users_lastval(counter);
  drawn CONSTANT bigint := pg_catalog.nextval(counter);
  id CONSTANT bigint :=
    coalesce(@home@._snowid_id_of(bits, drawn), @home@._snowid_issue_slowly(bits, drawn));
BEGIN
  RETURN @home@._snowid_with_lastval(id, last_value);
END
$$;

-- The same for the default layout, whose numbers the planner then folds in.
CREATE FUNCTION @home@.snowflake_generate() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  last_value CONSTANT bigint :=
    @home@._snowid_users_lastval('@home@.snowid_counter_1'::pg_catalog.regclass);
  drawn CONSTANT bigint := pg_catalog.nextval('@home@.snowid_counter_1'::pg_catalog.regclass);
  id CONSTANT bigint := coalesce(@home@._snowid_id_of(@home@._snowid_default_bits(), drawn),
                                 @home@._snowid_issue_slowly(@home@._snowid_default_bits(), drawn));
BEGIN
  RETURN @home@._snowid_with_lastval(id, last_value);
END
$$;
COMMENT ON FUNCTION @home@.snowflake_generate() IS 'a new Snowflake';

CREATE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout) RETURNS bigint
RETURN @home@._snowid_issue(@home@._snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout) IS
  'a new Snowflake, in a layout';

CREATE FUNCTION @home@.snowflake_nextval() RETURNS bigint RETURN @home@.snowflake_generate();
COMMENT ON FUNCTION @home@.snowflake_nextval() IS 'a new Snowflake';

CREATE FUNCTION @home@.snowflake_nextval(layout @home@.snowflake_layout) RETURNS bigint
RETURN @home@.snowflake_generate(layout);
COMMENT ON FUNCTION @home@.snowflake_nextval(@home@.snowflake_layout) IS
  'a new Snowflake, in a layout';

CREATE FUNCTION @home@.shortid_generate() RETURNS text
RETURN @home@.shortid_encode(@home@.snowflake_generate());
COMMENT ON FUNCTION @home@.shortid_generate() IS 'a new Snowflake as a short ID';

CREATE FUNCTION @home@.shortid_generate(layout @home@.snowflake_layout) RETURNS text
RETURN @home@.shortid_encode(@home@.snowflake_generate(layout), layout);
COMMENT ON FUNCTION @home@.shortid_generate(@home@.snowflake_layout) IS
  'a new Snowflake as a short ID, in a layout';
