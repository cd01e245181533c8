-- The domain snowflake_layout, and its presets.

-- A layout ends where bigint turns negative or timestamptz ends, if its time bits last longer.
CREATE FUNCTION @home@._snowid_bits_of(
  epoch_ms bigint, tick_ms integer, time_bits integer, worker_bits integer, sequence_bits integer,
  sequence_first boolean DEFAULT false)
RETURNS @home@._snowid_bits IMMUTABLE PARALLEL SAFE
RETURN (
  epoch_ms,
  least(epoch_ms + tick_ms * 2::numeric ^ least(time_bits, 63 - worker_bits - sequence_bits) - 1,
        9224318015999999),
  tick_ms, time_bits, worker_bits, sequence_bits,
  CASE WHEN sequence_first THEN 0 ELSE sequence_bits END,
  CASE WHEN sequence_first THEN worker_bits ELSE 0 END,
  worker_bits + sequence_bits
)::@home@._snowid_bits;

-- On its own, so that a connection's first ID need not plan all the presets.
CREATE FUNCTION @home@._snowid_default_bits() RETURNS @home@._snowid_bits IMMUTABLE PARALLEL SAFE
RETURN @home@._snowid_bits_of(1735689600000, 1, 41, 10, 12);

CREATE FUNCTION @home@._snowid_preset(name text) RETURNS @home@._snowid_bits IMMUTABLE PARALLEL SAFE
RETURN CASE name
  WHEN 'default' THEN @home@._snowid_default_bits()
  WHEN 'js53' THEN @home@._snowid_bits_of(1735689600000, 1, 41, 4, 8)
  WHEN 'twitter' THEN @home@._snowid_bits_of(1288834974657, 1, 41, 10, 12)
  WHEN 'discord' THEN @home@._snowid_bits_of(1420070400000, 1, 42, 10, 12)
  WHEN 'instagram' THEN @home@._snowid_bits_of(1314220021721, 1, 41, 13, 10)
  WHEN 'sonyflake' THEN @home@._snowid_bits_of(1409529600000, 10, 39, 16, 8, true)
  WHEN 'mastodon' THEN @home@._snowid_bits_of(0, 1, 48, 0, 16)
  WHEN 'pgedge' THEN @home@._snowid_bits_of(1672531200000, 1, 41, 10, 12)
  WHEN 'pg_snowid' THEN @home@._snowid_bits_of(1704067200000, 1, 42, 10, 12)
  WHEN 'tsid' THEN @home@._snowid_bits_of(1577836800000, 1, 42, 10, 12)
  WHEN 'sanic10' THEN @home@._snowid_bits_of(1451606400000, 1, 41, 6, 12)
  WHEN 'sanic9' THEN @home@._snowid_bits_of(1451606400000, 10, 38, 2, 13)
  WHEN 'sanic8' THEN @home@._snowid_bits_of(1451606400000, 100, 34, 0, 13)
  WHEN 'sanic7' THEN @home@._snowid_bits_of(1451606400000, 1000, 31, 0, 10)
  WHEN 'sonyflake2' THEN @home@._snowid_bits_of(1735689600000, 10, 39, 16, 8, true)
END;

CREATE FUNCTION @home@._snowid_parse_description(typed text) RETURNS @home@._snowid_bits
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  trimmed CONSTANT text := @home@._snowid_trim(typed);
  words CONSTANT text[] := regexp_split_to_array(lower(trimmed COLLATE "C"), $re$[ \t\r\n]+$re$);
  names text[];
  field jsonb;
  epoch_ms numeric;
  tick_ms integer;
  bits integer[];
BEGIN
  IF cardinality(words) = 1 AND (@home@._snowid_preset(words[1])).epoch_ms IS NOT NULL THEN
    RETURN @home@._snowid_preset(words[1]);
  END IF;
  SELECT array_agg(part[1] ORDER BY place), jsonb_object_agg(part[1], part[2]) INTO names, field
    FROM unnest(words) WITH ORDINALITY AS w (word, place), string_to_array(word, '=') AS part
   WHERE word ~ $re$(?x) ^( epoch = (\+?\d+ | \d{4}-\d\d-\d\d)
                       | tick = (1ms | 10ms | 100ms | 1s)
                       | (time | worker | sequence) = \+?0*\d?\d )$ $re$;
  IF cardinality(words) = 5 AND field ?& '{epoch, tick, time, worker, sequence}'
     AND length(trimmed) <= 200 THEN
    BEGIN
      epoch_ms := CASE
        WHEN field ->> 'epoch' !~ '-' THEN (field ->> 'epoch')::numeric
        ELSE (to_date(field ->> 'epoch', 'YYYY-MM-DD') - date '1970-01-01') * 86400000.0
      END;
    EXCEPTION WHEN data_exception THEN NULL;
    END;
    tick_ms := replace(replace(field ->> 'tick', 'ms', ''), 's', '000')::integer;
    bits := ARRAY[field ->> 'time', field ->> 'worker', field ->> 'sequence']::integer[];
    IF epoch_ms BETWEEN 0 AND 9224318015999999 AND epoch_ms % tick_ms = 0
       AND field ->> 'epoch' !~ '-00'
       AND bits[1] >= 1 AND bits[2] <= 48 AND bits[3] <= 20 AND bits[1] + bits[2] + bits[3] <= 64
       AND array_position(names, 'time')
           < least(array_position(names, 'worker'), array_position(names, 'sequence')) THEN
      RETURN @home@._snowid_bits_of(
        epoch_ms::bigint, tick_ms, bits[1], bits[2], bits[3],
        array_position(names, 'sequence') < array_position(names, 'worker'));
    END IF;
  END IF;
  PERFORM @home@._snowid_bad_text(
    'type snowflake_layout', typed,
    'A layout is a name from the view snowflake_layouts, or as in "epoch=2024-01-01 tick=1ms '
    'time=41 worker=10 sequence=12". The tick is 1ms, 10ms, 100ms or 1s, and divides the epoch. '
    'The time comes first; the worker has up to 48 bits, the sequence 20, and all three 64.');
  RETURN NULL;
END
$$;

CREATE FUNCTION @home@._snowid_parse_layout(typed text) RETURNS @home@._snowid_bits
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN coalesce(@home@._snowid_preset(typed), @home@._snowid_parse_description(typed));
END
$$;

COMMENT ON DOMAIN @home@.snowflake_layout IS
  'how a Snowflake divides its bits: a preset or a description';
ALTER DOMAIN @home@.snowflake_layout DROP CONSTRAINT IF EXISTS snowflake_layout_check;
ALTER DOMAIN @home@.snowflake_layout ADD CONSTRAINT snowflake_layout_check
  CHECK ((@home@._snowid_parse_layout(VALUE)).tick_ms > 0) NOT VALID;

-- The parts must fit.
CREATE FUNCTION @home@._snowid_pack(
  bits @home@._snowid_bits, time_ms bigint, worker_id bigint, sequence bigint)
RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN ((time_ms - (bits).epoch_ms) / (bits).tick_ms << (bits).time_shift)
       | (worker_id << (bits).worker_shift) | (sequence << (bits).sequence_shift);

CREATE FUNCTION @home@._snowid_highest_id(bits @home@._snowid_bits) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN @home@._snowid_pack(bits, (bits).last_ms, 0, 0) | ~(-1::bigint << (bits).time_shift);

CREATE FUNCTION @home@._snowid_shortid_length(bits @home@._snowid_bits) RETURNS integer
IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT min(length)
    FROM generate_series(1, 11) AS length
   WHERE 62::numeric ^ length > @home@._snowid_highest_id(bits)
);

CREATE FUNCTION @home@._snowid_describe(bits @home@._snowid_bits) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN 'epoch=' || (bits).epoch_ms::text
  || ' tick=' || replace((bits).tick_ms::text || 'ms', '000ms', 's')
  || ' time=' || (bits).time_bits::text
  || CASE (bits).sequence_shift
    WHEN 0 THEN ' worker=' || (bits).worker_bits::text || ' sequence=' || (bits).sequence_bits::text
    ELSE ' sequence=' || (bits).sequence_bits::text || ' worker=' || (bits).worker_bits::text
  END;

CREATE FUNCTION @home@._snowid_presets()
RETURNS TABLE (name text, epoch timestamptz, tick interval, time_bits integer, worker_bits integer,
               sequence_bits integer, last_date timestamptz, ids_per_second bigint,
               shortid_length integer, description text)
IMMUTABLE PARALLEL SAFE ROWS 15
BEGIN ATOMIC
  SELECT name, @home@._snowid_time(b.epoch_ms), b.tick_ms * interval '1 ms',
         b.time_bits, b.worker_bits, b.sequence_bits, @home@._snowid_time(b.last_ms),
         (1000 / b.tick_ms)::bigint << b.sequence_bits, @home@._snowid_shortid_length(b),
         @home@._snowid_describe(b)
    FROM unnest('{default, js53, twitter, discord, instagram, sonyflake, mastodon, pgedge,
                  pg_snowid, tsid, sanic10, sanic9, sanic8, sanic7, sonyflake2}'::text[]) AS name,
         @home@._snowid_preset(name) AS b;
END;

CREATE VIEW @home@.snowflake_layouts AS SELECT * FROM @home@._snowid_presets();
COMMENT ON VIEW @home@.snowflake_layouts IS 'the preset layouts';
