-- Reading and building Snowflakes and short IDs. The arguments are those of the extension.

COMMENT ON DOMAIN @home@.snowflake IS 'a bigint ID';

CREATE FUNCTION @home@._snowid_time_of(id bigint, bits @home@._snowid_bits) RETURNS timestamptz
IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id >= 0 AND id <= @home@._snowid_highest_id(bits) THEN
  @home@._snowid_time((bits).epoch_ms + (id >> (bits).time_shift) * (bits).tick_ms)
END;

-- In a preset of 53 bits or more, the IDs below 2^40 were counted, and so have no time.
CREATE FUNCTION @home@._snowid_dates_all_ids(bits @home@._snowid_bits) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RETURN NOT EXISTS (
    SELECT FROM @home@._snowid_presets() AS p
     WHERE p.time_bits + p.worker_bits + p.sequence_bits >= 53
       AND (p.epoch, p.tick, p.worker_bits + p.sequence_bits)
           = (@home@._snowid_time(bits.epoch_ms), bits.tick_ms * interval '1 ms', bits.time_shift));
END
$$;

-- What a table stores must survive a restore, which turns this setting off.
CREATE FUNCTION @home@._snowid_ask_for_layout(id bigint, caller text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF current_setting('check_function_bodies')::boolean THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('ID %s needs its layout named', id),
      DETAIL = 'It may be of a 53-bit layout, which the default layout would read as January 2025.',
      HINT = format('Write %s(id, ''js53''), or %1$s(id, ''default'') if it is that old.', caller);
  END IF;
  RETURN true;
END
$$;

-- True, or an error from 2^40 to 2^53.
CREATE FUNCTION @home@._snowid_needs_no_layout(id bigint, caller text) RETURNS boolean
IMMUTABLE PARALLEL SAFE
RETURN CASE
  WHEN id >= 9007199254740992 OR id < 1099511627776 THEN true
  ELSE @home@._snowid_ask_for_layout(id, caller)
END;

CREATE FUNCTION @home@._snowid_parts_of(
  id bigint, bits @home@._snowid_bits,
  OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
  SELECT @home@._snowid_time_of(id, bits),
         (id >> (bits).worker_shift) & ~(-1::bigint << (bits).worker_bits),
         (id >> (bits).sequence_shift) & ~(-1::bigint << (bits).sequence_bits)
   WHERE id BETWEEN 0 AND @home@._snowid_highest_id(bits);
END;

-- Outside the range, both bounds of a time become the layout's first or last ID.
CREATE FUNCTION @home@._snowid_bound(time_ms bigint, bits @home@._snowid_bits, is_highest boolean)
RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN time_ms < (bits).epoch_ms THEN 0
  WHEN time_ms > (bits).last_ms THEN @home@._snowid_highest_id(bits)
  ELSE @home@._snowid_pack(bits, time_ms, 0, 0)
       | CASE WHEN is_highest THEN ~(-1::bigint << (bits).time_shift) ELSE 0 END
END;

CREATE FUNCTION @home@._snowid_field(what text, value bigint, width integer) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN CASE
  WHEN value >> width = 0 THEN value
  ELSE @home@._snowid_overflow(what, value::text)::bigint
END;

CREATE FUNCTION @home@._snowid_make(
  t timestamptz, worker_id bigint, sequence bigint, bits @home@._snowid_bits)
RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_pack(
  bits, @home@._snowid_ms_within('the layout', t, (bits).epoch_ms, (bits).last_ms),
  @home@._snowid_field('a worker id', worker_id, (bits).worker_bits),
  @home@._snowid_field('a sequence', sequence, (bits).sequence_bits));

CREATE FUNCTION @home@._snowid_within(id numeric, bits @home@._snowid_bits) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id BETWEEN 0 AND @home@._snowid_highest_id(bits) THEN id::bigint
  ELSE @home@._snowid_overflow('the layout', id::text)::bigint
END;

CREATE FUNCTION @home@._snowid_to_short(id bigint, bits @home@._snowid_bits) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_digits(
  @home@._snowid_within(id, bits), 62, @home@._snowid_shortid_length(bits));

CREATE FUNCTION @home@._snowid_from_short(id text, bits @home@._snowid_bits) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id ~ '^[0-9A-Za-z]*$' AND length(id) = @home@._snowid_shortid_length(bits)
    THEN @home@._snowid_within(@home@._snowid_number(id, 62), bits)
  ELSE @home@._snowid_bad_text(
    'a short ID', id, 'It is digits and letters, and its layout sets their number.')::bigint
END;

CREATE FUNCTION @home@.snowflake_timestamp(id bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id >= 1099511627776 AND @home@._snowid_needs_no_layout(id, 'snowflake_timestamp')
  THEN @home@._snowid_time_of(id, @home@._snowid_parse_layout('default'))
END;
COMMENT ON FUNCTION @home@.snowflake_timestamp(bigint) IS 'the time of a Snowflake';

CREATE FUNCTION @home@.snowflake_timestamp(id bigint, layout @home@.snowflake_layout)
RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN CASE
  WHEN id >= 1099511627776 OR @home@._snowid_dates_all_ids(@home@._snowid_parse_layout(layout))
  THEN @home@._snowid_time_of(id, @home@._snowid_parse_layout(layout))
END;
COMMENT ON FUNCTION @home@.snowflake_timestamp(bigint, @home@.snowflake_layout) IS
  'the time of a Snowflake';

CREATE FUNCTION @home@.snowflake_decode(
  id bigint, OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN @home@._snowid_needs_no_layout(id, 'snowflake_decode')
  THEN @home@._snowid_parts_of(id, @home@._snowid_parse_layout('default'))
END;
COMMENT ON FUNCTION @home@.snowflake_decode(bigint) IS 'the parts of a Snowflake';

CREATE FUNCTION @home@.snowflake_decode(
  id bigint, layout @home@.snowflake_layout,
  OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE PARALLEL SAFE
RETURN @home@._snowid_parts_of(id, @home@._snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_decode(bigint, @home@.snowflake_layout) IS
  'the parts of a Snowflake';

\i with_and_without_layout portable/with_layout.sql.in
