-- Reading and building Snowflakes and short IDs. The arguments are those of the extension.

CREATE DOMAIN @home@.snowflake AS bigint;
COMMENT ON DOMAIN @home@.snowflake IS 'a bigint ID';

CREATE FUNCTION @home@.snowid_time_of(id bigint, bits @home@.snowid_bits) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id >= 0 AND id <= @home@.snowid_highest_id(bits)
            THEN @home@.snowid_time((bits).epoch_ms + (id >> (bits).time_shift) * (bits).tick_ms) END;
COMMENT ON FUNCTION @home@.snowid_time_of IS 'internal: the time of a Snowflake';

CREATE FUNCTION @home@.snowid_parts_of(id bigint, bits @home@.snowid_bits, OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
  SELECT @home@.snowid_time_of(id, bits), (id >> (bits).worker_shift) & ~(-1::bigint << (bits).worker_bits),
         (id >> (bits).sequence_shift) & ~(-1::bigint << (bits).sequence_bits)
   WHERE id BETWEEN 0 AND @home@.snowid_highest_id(bits);
END;
COMMENT ON FUNCTION @home@.snowid_parts_of IS 'internal: the parts of a Snowflake';

-- Outside the range, both bounds of a time become the layout's first or last ID.
CREATE FUNCTION @home@.snowid_bound(time_ms bigint, bits @home@.snowid_bits, is_highest boolean) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN time_ms < (bits).epoch_ms THEN 0 WHEN time_ms > (bits).last_ms THEN @home@.snowid_highest_id(bits)
            ELSE @home@.snowid_pack(bits, time_ms, 0, 0) | CASE WHEN is_highest THEN ~(-1::bigint << (bits).time_shift) ELSE 0 END END;
COMMENT ON FUNCTION @home@.snowid_bound IS 'internal: the lowest or highest Snowflake of a time';

CREATE FUNCTION @home@.snowid_make(t timestamptz, worker_id bigint, sequence bigint, bits @home@.snowid_bits) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_pack(bits, @home@.snowid_ms_within('the layout', t, (bits).epoch_ms, (bits).last_ms),
  CASE WHEN worker_id >> (bits).worker_bits = 0 THEN worker_id ELSE @home@.snowid_overflow('a worker id', worker_id::text)::bigint END,
  CASE WHEN sequence >> (bits).sequence_bits = 0 THEN sequence ELSE @home@.snowid_overflow('a sequence', sequence::text)::bigint END);
COMMENT ON FUNCTION @home@.snowid_make IS 'internal: a Snowflake from its parts';

CREATE FUNCTION @home@.snowid_within(id numeric, bits @home@.snowid_bits) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id BETWEEN 0 AND @home@.snowid_highest_id(bits) THEN id::bigint ELSE @home@.snowid_overflow('the layout', id::text)::bigint END;
COMMENT ON FUNCTION @home@.snowid_within IS 'internal: an ID that a layout must hold';

CREATE FUNCTION @home@.snowid_to_short(id bigint, bits @home@.snowid_bits) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_digits(@home@.snowid_within(id, bits), 62, @home@.snowid_shortid_length(bits));
COMMENT ON FUNCTION @home@.snowid_to_short IS 'internal: a Snowflake as a short ID';

CREATE FUNCTION @home@.snowid_from_short(id text, bits @home@.snowid_bits) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id ~ '^[0-9A-Za-z]*$' AND length(id) = @home@.snowid_shortid_length(bits)
            THEN @home@.snowid_within(@home@.snowid_number(id, 62), bits)
            ELSE @home@.snowid_bad_text('a short ID', id, 'It is digits and letters, and its layout sets their number.')::bigint END;
COMMENT ON FUNCTION @home@.snowid_from_short IS 'internal: the Snowflake of a short ID';

\i with_and_without_layout templates/with_layout.sql.in
