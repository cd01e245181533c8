-- snowid in plain SQL, for PostgreSQL 14 to 18. As the database's owner:
--
--   psql -f snowid-portable.sql
--
-- It installs into the first schema of the search path. Run it again to update it.
\set ON_ERROR_STOP on
BEGIN;
DO $load$
DECLARE
  home pg_catalog.text := pg_catalog.quote_ident(pg_catalog.current_schema());
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  IF current_setting('server_version_num')::integer < 140000 THEN
    RAISE feature_not_supported USING MESSAGE = 'snowid needs PostgreSQL 14 or later';
  ELSIF home IS NULL OR home ~ '[''\\$%]' THEN
    RAISE invalid_schema_name USING MESSAGE = 'the search path must start with a schema whose name has none of '' \ $ %';
  ELSIF EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
    RAISE duplicate_object USING MESSAGE = 'this database has the extension snowid already';
  ELSIF EXISTS (SELECT FROM pg_type WHERE typnamespace = home::regnamespace AND typname IN ('snowflake', 'ulid', 'ksuid')
                   AND (obj_description(oid, 'pg_type') ^@ 'snowid: ') IS NOT TRUE) THEN
    RAISE duplicate_object USING MESSAGE = format('schema %s has a snowflake, ulid or ksuid of its own', home);
  ELSIF EXISTS (SELECT FROM pg_proc WHERE pronamespace = home::regnamespace AND proname ~ '^(snowid|snowflake|shortid)_'
                   AND NOT pg_has_role(proowner, 'USAGE')) THEN
    RAISE duplicate_function USING MESSAGE = format('another role has functions with our names in schema %s', home);
  END IF;

  SET LOCAL client_min_messages = warning;
  EXECUTE replace($routines$
-- What a body in BEGIN ATOMIC cannot do by itself.

CREATE OR REPLACE FUNCTION @home@.snowid_fail(state text, message text, detail text DEFAULT NULL, hint text DEFAULT NULL)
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
COMMENT ON FUNCTION @home@.snowid_fail IS 'snowid: internal: raises an error';

CREATE OR REPLACE FUNCTION @home@.snowid_say(message text, detail text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF detail IS NULL THEN RAISE NOTICE '%', message; ELSE RAISE NOTICE '%', message USING DETAIL = detail; END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_say IS 'snowid: internal: gives a notice';

-- The query's locks and changes go when it ends.
CREATE OR REPLACE FUNCTION @home@.snowid_try(query text, OUT value text, OUT state text, OUT error text)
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
COMMENT ON FUNCTION @home@.snowid_try IS 'snowid: internal: the result of a query, or its error';

-- Definitions are printed for a path of pg_catalog alone. Statements that compute rows get the
-- caller's path, since the functions in indexes and checks may rely on it.
CREATE OR REPLACE FUNCTION @home@.snowid_run(statement text, path text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET check_function_bodies = off SET client_min_messages = warning
AS $$
BEGIN
  IF statement IS NULL THEN RETURN; END IF;
  IF path <> '' THEN PERFORM set_config('search_path', 'pg_catalog, ' || path, true); END IF;
  EXECUTE statement;
  SET LOCAL search_path = pg_catalog, pg_temp;
END
$$;
COMMENT ON FUNCTION @home@.snowid_run IS 'snowid: internal: runs statements';

-- Runs statements that need locks, all or none. An attempt waits for 100 ms in all, so that no one
-- queues behind it for long and it gives way before a deadlock costs anyone else a transaction. Each
-- retry comes later and waits longer, up to longest_wait.
CREATE OR REPLACE FUNCTION @home@.snowid_run_patiently(statements text[], longest_wait interval, give_up_after interval DEFAULT NULL,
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
COMMENT ON FUNCTION @home@.snowid_run_patiently IS 'snowid: internal: runs statements with short waits for their locks';

CREATE OR REPLACE FUNCTION @home@.snowid_lock_timeout() RETURNS interval STABLE RETURN nullif(current_setting('lock_timeout'), '0')::interval;
COMMENT ON FUNCTION @home@.snowid_lock_timeout IS 'snowid: internal: when the caller wants us to give up';
-- Text and times, for all formats. The small functions are not STRICT, so that the planner can inline them.

-- Cuts oversized text short, and so leaves it wrong.
CREATE OR REPLACE FUNCTION @home@.snowid_trim(typed text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(left(btrim(typed, E' \t\r\n'), 1000) COLLATE "C",
                      replace('^@+|@+$', '@', '[ \t\r\n\f\v\u00A0\u061C\u200B\u200E\u200F\u202A-\u202F\u2060\u2066-\u2069\uFEFF]'), '', 'g');
COMMENT ON FUNCTION @home@.snowid_trim IS 'snowid: internal: drops what is pasted around an ID';

-- It fails for every argument, and so is immutable.
CREATE OR REPLACE FUNCTION @home@.snowid_refuse(state text, message text, detail text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail;
END
$$;
COMMENT ON FUNCTION @home@.snowid_refuse IS 'snowid: internal: raises an error about a value';

CREATE OR REPLACE FUNCTION @home@.snowid_bad_text(what text, typed text, rule text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_refuse('22P02', 'invalid input syntax for ' || what || ': "' || left(typed, 100) || '"', rule);
COMMENT ON FUNCTION @home@.snowid_bad_text IS 'snowid: internal: refuses a text';

CREATE OR REPLACE FUNCTION @home@.snowid_overflow(what text, typed text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_refuse('22003', 'value "' || typed || '" is out of range for ' || what, 'It overflows the bits that it has.');
COMMENT ON FUNCTION @home@.snowid_overflow IS 'snowid: internal: refuses a value';

-- Rounds down. The infinities land outside every format's range.
CREATE OR REPLACE FUNCTION @home@.snowid_unix_ms(t timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN isfinite(t) THEN ((t AT TIME ZONE 'UTC')::date - date '1970-01-01') * 86400000::bigint
                                  + floor(extract(epoch FROM (t AT TIME ZONE 'UTC')::time) * 1000)::bigint
            WHEN t > 'epoch' THEN 9224318016000000 WHEN t < 'epoch' THEN -1 END;
COMMENT ON FUNCTION @home@.snowid_unix_ms IS 'snowid: internal: a time in Unix milliseconds';

CREATE OR REPLACE FUNCTION @home@.snowid_time(unix_ms bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN (date '1970-01-01' + (unix_ms / 86400000)::integer + unix_ms % 86400000 * interval '1 ms') AT TIME ZONE 'UTC';
COMMENT ON FUNCTION @home@.snowid_time IS 'snowid: internal: the time of Unix milliseconds';

CREATE OR REPLACE FUNCTION @home@.snowid_ms_within(what text, t timestamptz, first_ms bigint, last_ms bigint) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @home@.snowid_unix_ms(t) BETWEEN first_ms AND last_ms THEN @home@.snowid_unix_ms(t)
            ELSE @home@.snowid_refuse('22008', 'the time is out of range for ' || what,
                                      'It holds the Unix milliseconds ' || first_ms::text || ' to ' || last_ms::text || '.')::bigint END;
COMMENT ON FUNCTION @home@.snowid_ms_within IS 'snowid: internal: a time that a format must hold';

CREATE OR REPLACE FUNCTION @home@.snowid_alphabet(base integer) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN CASE base WHEN 16 THEN '0123456789abcdef' WHEN 32 THEN '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
                 ELSE '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz' END;
COMMENT ON FUNCTION @home@.snowid_alphabet IS 'snowid: internal: the digits of a base';

CREATE OR REPLACE FUNCTION @home@.snowid_digits(number numeric, base integer, length integer) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT string_agg(substr(@home@.snowid_alphabet(base), mod(div(number, base::numeric ^ place), base)::integer + 1, 1), '' ORDER BY place DESC)
          FROM generate_series(0, length - 1) AS place);
COMMENT ON FUNCTION @home@.snowid_digits IS 'snowid: internal: a number as text';

CREATE OR REPLACE FUNCTION @home@.snowid_number(digits text, base integer) RETURNS numeric IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT trunc(sum((strpos(@home@.snowid_alphabet(base), substr(digits, place, 1)) - 1) * base::numeric ^ (length(digits) - place)))
          FROM generate_series(1, length(digits)) AS place);
COMMENT ON FUNCTION @home@.snowid_number IS 'snowid: internal: the number of valid digits';
-- The domain snowflake_layout, and its presets.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_bits AS (
  epoch_ms bigint, last_ms bigint, tick_ms integer, time_bits integer, worker_bits integer, sequence_bits integer,
  worker_shift integer, sequence_shift integer, time_shift integer
);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_bits IS 'snowid: internal: a layout, taken apart';

-- A layout ends where bigint turns negative or timestamptz ends, if its time bits last longer.
CREATE OR REPLACE FUNCTION @home@.snowid_bits_of(epoch_ms bigint, tick_ms integer, time_bits integer, worker_bits integer, sequence_bits integer,
                                      sequence_first boolean DEFAULT false) RETURNS @home@.snowid_bits IMMUTABLE PARALLEL SAFE
RETURN (epoch_ms, least(epoch_ms + tick_ms * 2::numeric ^ least(time_bits, 63 - worker_bits - sequence_bits) - 1, 9224318015999999),
        tick_ms, time_bits, worker_bits, sequence_bits, CASE WHEN sequence_first THEN 0 ELSE sequence_bits END,
        CASE WHEN sequence_first THEN worker_bits ELSE 0 END, worker_bits + sequence_bits)::@home@.snowid_bits;
COMMENT ON FUNCTION @home@.snowid_bits_of IS 'snowid: internal: works out the shifts of a layout';

CREATE OR REPLACE FUNCTION @home@.snowid_preset(name text) RETURNS @home@.snowid_bits IMMUTABLE PARALLEL SAFE
RETURN CASE name
  WHEN 'default' THEN @home@.snowid_bits_of(1735689600000, 1, 41, 10, 12)
  WHEN 'js53' THEN @home@.snowid_bits_of(1735689600000, 1, 41, 4, 8)
  WHEN 'twitter' THEN @home@.snowid_bits_of(1288834974657, 1, 41, 10, 12)
  WHEN 'discord' THEN @home@.snowid_bits_of(1420070400000, 1, 42, 10, 12)
  WHEN 'instagram' THEN @home@.snowid_bits_of(1314220021721, 1, 41, 13, 10)
  WHEN 'sonyflake' THEN @home@.snowid_bits_of(1409529600000, 10, 39, 16, 8, true)
  WHEN 'mastodon' THEN @home@.snowid_bits_of(0, 1, 48, 0, 16)
  WHEN 'pgedge' THEN @home@.snowid_bits_of(1672531200000, 1, 41, 10, 12)
  WHEN 'pg_snowid' THEN @home@.snowid_bits_of(1704067200000, 1, 42, 10, 12)
  WHEN 'tsid' THEN @home@.snowid_bits_of(1577836800000, 1, 42, 10, 12)
  WHEN 'sanic10' THEN @home@.snowid_bits_of(1451606400000, 1, 41, 6, 12)
  WHEN 'sanic9' THEN @home@.snowid_bits_of(1451606400000, 10, 38, 2, 13)
  WHEN 'sanic8' THEN @home@.snowid_bits_of(1451606400000, 100, 34, 0, 13)
  WHEN 'sanic7' THEN @home@.snowid_bits_of(1451606400000, 1000, 31, 0, 10)
  WHEN 'sonyflake2' THEN @home@.snowid_bits_of(1735689600000, 10, 39, 16, 8, true)
END;
COMMENT ON FUNCTION @home@.snowid_preset IS 'snowid: internal: the layout of a name';

CREATE OR REPLACE FUNCTION @home@.snowid_parse_description(typed text) RETURNS @home@.snowid_bits
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  words CONSTANT text[] := regexp_split_to_array(lower(@home@.snowid_trim(typed) COLLATE "C"), '[ \t\r\n]+');
  names text[];
  field jsonb;
  epoch_ms numeric;
  tick_ms integer;
  bits integer[];
BEGIN
  IF cardinality(words) = 1 AND (@home@.snowid_preset(words[1])).epoch_ms IS NOT NULL THEN
    RETURN @home@.snowid_preset(words[1]);
  END IF;
  SELECT array_agg(part[1] ORDER BY place), jsonb_object_agg(part[1], part[2]) INTO names, field
    FROM unnest(words) WITH ORDINALITY AS w (word, place),
         regexp_match(word, '^(epoch(?==(?:\+?\d+|\d{4}-\d\d-\d\d)$)|tick(?==(?:1ms|10ms|100ms|1s)$)|(?:time|worker|sequence)(?==\+?0*\d?\d$))=(.*)') AS part
   WHERE part IS NOT NULL;
  IF cardinality(words) = 5 AND field ?& '{epoch, tick, time, worker, sequence}' AND length(@home@.snowid_trim(typed)) <= 200 THEN
    BEGIN
      epoch_ms := CASE WHEN field ->> 'epoch' ~ '-' THEN (to_date(field ->> 'epoch', 'YYYY-MM-DD') - date '1970-01-01') * 86400000.0
                       ELSE (field ->> 'epoch')::numeric END;
    EXCEPTION WHEN data_exception THEN NULL;
    END;
    tick_ms := replace(replace(field ->> 'tick', 'ms', ''), 's', '000');
    bits := ARRAY[field ->> 'time', field ->> 'worker', field ->> 'sequence'];
    IF epoch_ms BETWEEN 0 AND 9224318015999999 AND epoch_ms % tick_ms = 0 AND field ->> 'epoch' !~ '-00'
       AND bits[1] >= 1 AND bits[2] <= 48 AND bits[3] <= 20 AND bits[1] + bits[2] + bits[3] <= 64
       AND array_position(names, 'time') < least(array_position(names, 'worker'), array_position(names, 'sequence')) THEN
      RETURN @home@.snowid_bits_of(epoch_ms::bigint, tick_ms, bits[1], bits[2], bits[3],
                                   array_position(names, 'sequence') < array_position(names, 'worker'));
    END IF;
  END IF;
  PERFORM @home@.snowid_bad_text('type snowflake_layout', typed, 'A layout is a name from the view snowflake_layouts, or as in '
    '"epoch=2024-01-01 tick=1ms time=41 worker=10 sequence=12". The tick is 1ms, 10ms, 100ms or 1s, and divides the epoch. '
    'The time comes first; the worker has up to 48 bits, the sequence 20, and all three 64.');
END
$$;
COMMENT ON FUNCTION @home@.snowid_parse_description IS 'snowid: internal: reads a layout that is no plain name';

CREATE OR REPLACE FUNCTION @home@.snowid_parse_layout(typed text) RETURNS @home@.snowid_bits LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
BEGIN
  RETURN coalesce(@home@.snowid_preset(typed), @home@.snowid_parse_description(typed));
END
$$;
COMMENT ON FUNCTION @home@.snowid_parse_layout IS 'snowid: internal: reads a layout';

DO $once$ BEGIN
CREATE DOMAIN @home@.snowflake_layout AS text CHECK ((@home@.snowid_parse_layout(VALUE)).tick_ms > 0);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON DOMAIN @home@.snowflake_layout IS 'snowid: how a Snowflake divides its bits: a preset or a description';

CREATE OR REPLACE FUNCTION @home@.snowid_pack(bits @home@.snowid_bits, time_ms bigint, worker_id bigint, sequence bigint) RETURNS bigint
IMMUTABLE PARALLEL SAFE
RETURN ((time_ms - (bits).epoch_ms) / (bits).tick_ms << (bits).time_shift) | (worker_id << (bits).worker_shift) | (sequence << (bits).sequence_shift);
COMMENT ON FUNCTION @home@.snowid_pack IS 'snowid: internal: a Snowflake from parts that fit';

CREATE OR REPLACE FUNCTION @home@.snowid_highest_id(bits @home@.snowid_bits) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_pack(bits, (bits).last_ms, 0, 0) | ~(-1::bigint << (bits).time_shift);
COMMENT ON FUNCTION @home@.snowid_highest_id IS 'snowid: internal: the last Snowflake of a layout';

CREATE OR REPLACE FUNCTION @home@.snowid_shortid_length(bits @home@.snowid_bits) RETURNS integer IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT min(length) FROM generate_series(1, 11) AS length WHERE 62::numeric ^ length > @home@.snowid_highest_id(bits));
COMMENT ON FUNCTION @home@.snowid_shortid_length IS 'snowid: internal: the length of a layout''s short IDs';

CREATE OR REPLACE FUNCTION @home@.snowid_presets()
RETURNS TABLE (name text, epoch timestamptz, tick interval, time_bits integer, worker_bits integer, sequence_bits integer,
               last_date timestamptz, ids_per_second bigint, shortid_length integer, description text)
IMMUTABLE PARALLEL SAFE ROWS 15
BEGIN ATOMIC
  SELECT name, @home@.snowid_time(b.epoch_ms), b.tick_ms * interval '1 ms', b.time_bits, b.worker_bits, b.sequence_bits,
         @home@.snowid_time(b.last_ms), (1000 / b.tick_ms)::bigint << b.sequence_bits, @home@.snowid_shortid_length(b),
         'epoch=' || b.epoch_ms::text || ' tick=' || replace(b.tick_ms::text || 'ms', '000ms', 's') || ' time=' || b.time_bits::text ||
         CASE b.sequence_shift WHEN 0 THEN ' worker=' || b.worker_bits::text || ' sequence=' || b.sequence_bits::text
                               ELSE ' sequence=' || b.sequence_bits::text || ' worker=' || b.worker_bits::text END
    FROM unnest('{default, js53, twitter, discord, instagram, sonyflake, mastodon, pgedge, pg_snowid, tsid,
                  sanic10, sanic9, sanic8, sanic7, sonyflake2}'::text[]) AS name, @home@.snowid_preset(name) AS b;
END;
COMMENT ON FUNCTION @home@.snowid_presets IS 'snowid: internal: the rows of snowflake_layouts';

CREATE OR REPLACE VIEW @home@.snowflake_layouts AS SELECT * FROM @home@.snowid_presets();
COMMENT ON VIEW @home@.snowflake_layouts IS 'snowid: the preset layouts';
GRANT SELECT ON @home@.snowflake_layouts TO PUBLIC;
-- Reading and building Snowflakes and short IDs. The arguments are those of the extension.

DO $once$ BEGIN
CREATE DOMAIN @home@.snowflake AS bigint;
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON DOMAIN @home@.snowflake IS 'snowid: a bigint ID';

CREATE OR REPLACE FUNCTION @home@.snowid_time_of(id bigint, bits @home@.snowid_bits) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN id >= 0 AND id <= @home@.snowid_highest_id(bits)
            THEN @home@.snowid_time((bits).epoch_ms + (id >> (bits).time_shift) * (bits).tick_ms) END;
COMMENT ON FUNCTION @home@.snowid_time_of IS 'snowid: internal: the time of a Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowid_parts_of(id bigint, bits @home@.snowid_bits, OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE STRICT PARALLEL SAFE
BEGIN ATOMIC
  SELECT @home@.snowid_time_of(id, bits), (id >> (bits).worker_shift) & ~(-1::bigint << (bits).worker_bits),
         (id >> (bits).sequence_shift) & ~(-1::bigint << (bits).sequence_bits)
   WHERE id BETWEEN 0 AND @home@.snowid_highest_id(bits);
END;
COMMENT ON FUNCTION @home@.snowid_parts_of IS 'snowid: internal: the parts of a Snowflake';

-- Outside the range, both bounds of a time become the layout's first or last ID.
CREATE OR REPLACE FUNCTION @home@.snowid_bound(time_ms bigint, bits @home@.snowid_bits, is_highest boolean) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN time_ms < (bits).epoch_ms THEN 0 WHEN time_ms > (bits).last_ms THEN @home@.snowid_highest_id(bits)
            ELSE @home@.snowid_pack(bits, time_ms, 0, 0) | CASE WHEN is_highest THEN ~(-1::bigint << (bits).time_shift) ELSE 0 END END;
COMMENT ON FUNCTION @home@.snowid_bound IS 'snowid: internal: the lowest or highest Snowflake of a time';

CREATE OR REPLACE FUNCTION @home@.snowid_make(t timestamptz, worker_id bigint, sequence bigint, bits @home@.snowid_bits) RETURNS bigint
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_pack(bits, @home@.snowid_ms_within('the layout', t, (bits).epoch_ms, (bits).last_ms),
  CASE WHEN worker_id >> (bits).worker_bits = 0 THEN worker_id ELSE @home@.snowid_overflow('a worker id', worker_id::text)::bigint END,
  CASE WHEN sequence >> (bits).sequence_bits = 0 THEN sequence ELSE @home@.snowid_overflow('a sequence', sequence::text)::bigint END);
COMMENT ON FUNCTION @home@.snowid_make IS 'snowid: internal: a Snowflake from its parts';

CREATE OR REPLACE FUNCTION @home@.snowid_within(id numeric, bits @home@.snowid_bits) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id BETWEEN 0 AND @home@.snowid_highest_id(bits) THEN id::bigint ELSE @home@.snowid_overflow('the layout', id::text)::bigint END;
COMMENT ON FUNCTION @home@.snowid_within IS 'snowid: internal: an ID that a layout must hold';

CREATE OR REPLACE FUNCTION @home@.snowid_to_short(id bigint, bits @home@.snowid_bits) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_digits(@home@.snowid_within(id, bits), 62, @home@.snowid_shortid_length(bits));
COMMENT ON FUNCTION @home@.snowid_to_short IS 'snowid: internal: a Snowflake as a short ID';

CREATE OR REPLACE FUNCTION @home@.snowid_from_short(id text, bits @home@.snowid_bits) RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id ~ '^[0-9A-Za-z]*$' AND length(id) = @home@.snowid_shortid_length(bits)
            THEN @home@.snowid_within(@home@.snowid_number(id, 62), bits)
            ELSE @home@.snowid_bad_text('a short ID', id, 'It is digits and letters, and its layout sets their number.')::bigint END;
COMMENT ON FUNCTION @home@.snowid_from_short IS 'snowid: internal: the Snowflake of a short ID';

-- Each of these comes twice, with a layout and without.

CREATE OR REPLACE FUNCTION @home@.snowflake_timestamp(id bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_time_of(id, @home@.snowid_parse_layout('default'));
COMMENT ON FUNCTION @home@.snowflake_timestamp(bigint) IS 'snowid: the time of a Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_decode(id bigint, OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE PARALLEL SAFE RETURN @home@.snowid_parts_of(id, @home@.snowid_parse_layout('default'));
COMMENT ON FUNCTION @home@.snowflake_decode(bigint) IS 'snowid: the parts of a Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_min(t timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_bound(@home@.snowid_unix_ms(t), @home@.snowid_parse_layout('default'), false);
COMMENT ON FUNCTION @home@.snowflake_min(timestamptz) IS 'snowid: the lowest Snowflake of a time';

CREATE OR REPLACE FUNCTION @home@.snowflake_max(t timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_bound(@home@.snowid_unix_ms(t), @home@.snowid_parse_layout('default'), true);
COMMENT ON FUNCTION @home@.snowflake_max(timestamptz) IS 'snowid: the highest Snowflake of a time';

CREATE OR REPLACE FUNCTION @home@.snowflake_make(t timestamptz, worker_id bigint, sequence bigint) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_make(t, worker_id, sequence, @home@.snowid_parse_layout('default'));
COMMENT ON FUNCTION @home@.snowflake_make(timestamptz, bigint, bigint) IS 'snowid: the Snowflake with these parts';

CREATE OR REPLACE FUNCTION @home@.shortid_encode(id bigint) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_to_short(id, @home@.snowid_parse_layout('default'));
COMMENT ON FUNCTION @home@.shortid_encode(bigint) IS 'snowid: a Snowflake as a short ID';

CREATE OR REPLACE FUNCTION @home@.shortid_decode(id text) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_from_short(@home@.snowid_trim(id), @home@.snowid_parse_layout('default'));
COMMENT ON FUNCTION @home@.shortid_decode(text) IS 'snowid: the Snowflake of a short ID';

-- Each of these comes twice, with a layout and without.

CREATE OR REPLACE FUNCTION @home@.snowflake_timestamp(id bigint, layout @home@.snowflake_layout) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_time_of(id, @home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_timestamp(bigint, layout @home@.snowflake_layout) IS 'snowid: the time of a Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_decode(id bigint, layout @home@.snowflake_layout, OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
IMMUTABLE PARALLEL SAFE RETURN @home@.snowid_parts_of(id, @home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_decode(bigint, layout @home@.snowflake_layout) IS 'snowid: the parts of a Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_min(t timestamptz, layout @home@.snowflake_layout) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_bound(@home@.snowid_unix_ms(t), @home@.snowid_parse_layout(layout), false);
COMMENT ON FUNCTION @home@.snowflake_min(timestamptz, layout @home@.snowflake_layout) IS 'snowid: the lowest Snowflake of a time';

CREATE OR REPLACE FUNCTION @home@.snowflake_max(t timestamptz, layout @home@.snowflake_layout) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_bound(@home@.snowid_unix_ms(t), @home@.snowid_parse_layout(layout), true);
COMMENT ON FUNCTION @home@.snowflake_max(timestamptz, layout @home@.snowflake_layout) IS 'snowid: the highest Snowflake of a time';

CREATE OR REPLACE FUNCTION @home@.snowflake_make(t timestamptz, worker_id bigint, sequence bigint, layout @home@.snowflake_layout) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_make(t, worker_id, sequence, @home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_make(timestamptz, bigint, bigint, layout @home@.snowflake_layout) IS 'snowid: the Snowflake with these parts';

CREATE OR REPLACE FUNCTION @home@.shortid_encode(id bigint, layout @home@.snowflake_layout) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_to_short(id, @home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.shortid_encode(bigint, layout @home@.snowflake_layout) IS 'snowid: a Snowflake as a short ID';

CREATE OR REPLACE FUNCTION @home@.shortid_decode(id text, layout @home@.snowflake_layout) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN @home@.snowid_from_short(@home@.snowid_trim(id), @home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.shortid_decode(text, layout @home@.snowflake_layout) IS 'snowid: the Snowflake of a short ID';

-- The generator, on sequences.
--
-- A counter holds | tick: 42 | count: 21 |, and there is one for each length of tick. The usual call
-- draws one number from it. That is a ticket if its tick is the clock's, and its count fits the layout.
-- Any other call takes a lock and may open a later tick, with setval.
--
-- Invariant: a counter never goes back among the tickets. Only the holder of the lock sets it, and only
-- to a later tick. The others can move it no more than within its tick, whose upper half is no ticket.

CREATE SEQUENCE IF NOT EXISTS @home@.snowid_counter_1 MINVALUE 0;
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_counter_10 MINVALUE 0;
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_counter_100 MINVALUE 0;
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_counter_1000 MINVALUE 0;
-- A horizon other than the one that we kept comes from a restore, and becomes the floor.
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_horizon MINVALUE 0;
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_horizon_kept MINVALUE 0;
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_floor MINVALUE 0;

CREATE OR REPLACE FUNCTION @home@.snowid_counter(bits @home@.snowid_bits) RETURNS regclass IMMUTABLE
RETURN CASE (bits).tick_ms WHEN 1 THEN '@home@.snowid_counter_1'::regclass WHEN 10 THEN '@home@.snowid_counter_10'::regclass
                           WHEN 100 THEN '@home@.snowid_counter_100'::regclass WHEN 1000 THEN '@home@.snowid_counter_1000'::regclass END;
COMMENT ON FUNCTION @home@.snowid_counter IS 'snowid: internal: the counter of a layout';

CREATE OR REPLACE FUNCTION @home@.snowid_clock_ms() RETURNS bigint RETURN floor(date_part('epoch', clock_timestamp()) * 1000)::bigint;
COMMENT ON FUNCTION @home@.snowid_clock_ms IS 'snowid: internal: the clock, in Unix milliseconds';

-- Any role may set these for itself, which can make its IDs late or early but never repeat one.
CREATE OR REPLACE FUNCTION @home@.snowid_setting_ms(name text, otherwise text) RETURNS bigint STABLE
RETURN 1000 * extract(epoch FROM regexp_replace(coalesce(nullif(current_setting(name, true), ''), otherwise), '^\d+$', '\& ms')::interval);
COMMENT ON FUNCTION @home@.snowid_setting_ms IS 'snowid: internal: a setting that is a time';

CREATE OR REPLACE FUNCTION @home@.snowid_max_drift() RETURNS interval STABLE RETURN @home@.snowid_setting_ms('snowid.max_drift', '10s') * interval '1 ms';
COMMENT ON FUNCTION @home@.snowid_max_drift IS 'snowid: internal: snowid.max_drift';

-- As a function, the worker id costs nothing to read. An update leaves it alone.
DO $$
BEGIN
  IF to_regprocedure('@home@.snowid_stored_worker_id()') IS NULL THEN
    CREATE FUNCTION @home@.snowid_stored_worker_id() RETURNS bigint STABLE RETURN NULL::bigint;
  END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_stored_worker_id IS 'snowid: internal: what snowid_set_worker_id has stored';

CREATE OR REPLACE FUNCTION @home@.snowid_worker_id() RETURNS bigint STABLE RETURN coalesce(@home@.snowid_stored_worker_id(), 0);
COMMENT ON FUNCTION @home@.snowid_worker_id IS 'snowid: internal: the worker id';

-- It reads the clock after the ticket was drawn, and in the cheapest way.
CREATE OR REPLACE FUNCTION @home@.snowid_id_of(bits @home@.snowid_bits, ticket bigint) RETURNS bigint
RETURN CASE WHEN (ticket & 2097151) >> least((bits).sequence_bits, 20) = 0 AND @home@.snowid_worker_id() >> (bits).worker_bits = 0
             AND ticket >> 21 BETWEEN (bits).epoch_ms / (bits).tick_ms AND (bits).last_ms / (bits).tick_ms
             AND date_bin((bits).tick_ms * interval '1 ms', clock_timestamp(), timestamptz '1970-01-01 00:00+00')
                 = to_timestamp((ticket >> 21) * (bits).tick_ms / 1000::float8)
            THEN @home@.snowid_pack(bits, (ticket >> 21) * (bits).tick_ms, @home@.snowid_worker_id(), ticket & 2097151) END;
COMMENT ON FUNCTION @home@.snowid_id_of IS 'snowid: internal: the ID of a ticket, if it is one';

-- Callers hold it in a subtransaction that they roll back. That frees it at once, and so does a cancel.
CREATE OR REPLACE FUNCTION @home@.snowid_lock_counters() RETURNS void
RETURN pg_advisory_xact_lock('pg_class'::regclass::oid::integer, '@home@.snowid_horizon'::regclass::oid::integer);
COMMENT ON FUNCTION @home@.snowid_lock_counters IS 'snowid: internal: the lock for setting a counter or the horizon';

CREATE OR REPLACE FUNCTION @home@.snowid_store_horizon(time_ms bigint) RETURNS bigint
RETURN setval('@home@.snowid_horizon', setval('@home@.snowid_horizon_kept', time_ms));
COMMENT ON FUNCTION @home@.snowid_store_horizon IS 'snowid: internal: sets the horizon';

-- Under the lock: a ticket, or else how long to wait for one.
CREATE OR REPLACE FUNCTION @home@.snowid_open_tick(bits @home@.snowid_bits, now_ms bigint, OUT ticket bigint, OUT wait_ms bigint)
LANGUAGE plpgsql AS $$
DECLARE
  counter CONSTANT pg_catalog.regclass := @home@.snowid_counter(bits);
  horizon_ms pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_horizon'), 0);
  kept_ms CONSTANT pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_horizon_kept'), 0);
  floor_ms pg_catalog.int8 := coalesce(pg_sequence_last_value('@home@.snowid_floor'), 0);
  drawn CONSTANT pg_catalog.int8 := nextval(counter);
  tick pg_catalog.int8;
  ahead_ms pg_catalog.int8;
BEGIN
  IF horizon_ms <> kept_ms THEN
    floor_ms := setval('@home@.snowid_floor', greatest(floor_ms, horizon_ms));
    horizon_ms := @home@.snowid_store_horizon(greatest(horizon_ms, kept_ms));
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
  ELSIF ahead_ms > 0 AND ahead_ms > @home@.snowid_setting_ms('snowid.max_drift', '10s') THEN
    wait_ms := ahead_ms - @home@.snowid_setting_ms('snowid.max_drift', '10s');
  ELSIF tick * bits.tick_ms > least(bits.last_ms, 4398046511103) THEN
    RAISE sequence_generator_limit_exceeded USING MESSAGE = 'the clock is past the layout''s last date';
  ELSIF tick = drawn >> 21 THEN
    ticket := drawn;
  ELSE
    IF tick * bits.tick_ms >= horizon_ms THEN
      horizon_ms := @home@.snowid_store_horizon(greatest(tick * bits.tick_ms + 1, now_ms + 250));
    END IF;
    ticket := setval(counter, tick << 21);
  END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_open_tick IS 'snowid: internal: the step of the generator that needs the lock';

CREATE OR REPLACE FUNCTION @home@.snowid_issue_slowly(bits @home@.snowid_bits) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = 0 AS $$
DECLARE
  now_ms bigint;
  step record;
  waited_ms bigint := 0;
BEGIN
  IF @home@.snowid_worker_id() >> bits.worker_bits <> 0 THEN
    RAISE invalid_parameter_value USING MESSAGE = format('worker id %s does not fit the layout', @home@.snowid_worker_id());
  ELSIF current_setting('snowid.worker_id', true) NOT IN ('', @home@.snowid_worker_id()::text) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'the portable edition takes no worker id from snowid.worker_id',
      HINT = 'Reset it, and have the database''s owner call snowid_set_worker_id().';
  END IF;
  LOOP
    BEGIN
      PERFORM @home@.snowid_lock_counters();
      now_ms := @home@.snowid_clock_ms();
      IF now_ms < bits.epoch_ms THEN
        RAISE datetime_field_overflow USING MESSAGE = 'the clock is before the layout''s epoch';
      END IF;
      step := @home@.snowid_open_tick(bits, now_ms);
      RAISE SQLSTATE 'SNOWD';
    EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
    END;
    EXIT WHEN step.ticket IS NOT NULL;

    IF waited_ms + step.wait_ms > greatest(@home@.snowid_setting_ms('snowid.max_wait', '5s'),
                                           CASE WHEN step.wait_ms <= bits.tick_ms THEN 100 + bits.tick_ms END) THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = format('the clock is %s s behind the next ID that it may give', round(step.wait_ms / 1000.0, 3)),
        HINT = 'Correct the clock, or raise snowid.max_wait or snowid.max_drift. If the clock is right and was once far ahead, '
               'the database''s owner can call snowid_reset().';
    END IF;
    -- pg_sleep counts in whole milliseconds, and would sleep through the next of the shortest ticks.
    IF step.wait_ms = 1 AND waited_ms = 0 THEN
      FOR spin IN 1 .. 10000 LOOP EXIT WHEN @home@.snowid_clock_ms() <> now_ms; END LOOP;
    END IF;
    IF step.wait_ms > 1 OR @home@.snowid_clock_ms() = now_ms THEN
      PERFORM pg_sleep(least(step.wait_ms, 20) / 1000.0);
      waited_ms := waited_ms + least(step.wait_ms, 20);
    END IF;
  END LOOP;
  RETURN @home@.snowid_pack(bits, (step.ticket >> 21) * bits.tick_ms, @home@.snowid_worker_id(), step.ticket & 2097151);
END
$$;
COMMENT ON FUNCTION @home@.snowid_issue_slowly IS 'snowid: internal: opens a tick, and waits when it must';

-- It runs as its owner, so that no other role needs a right on the counters. A SET clause would double
-- its time, so each name in it is qualified and it has no operator.
CREATE OR REPLACE FUNCTION @home@.snowid_issue(bits @home@.snowid_bits) RETURNS bigint LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
  ticket CONSTANT pg_catalog.int8 := pg_catalog.nextval(@home@.snowid_counter(bits));
BEGIN
  RETURN coalesce(@home@.snowid_id_of(bits, ticket), @home@.snowid_issue_slowly(bits));
END
$$;
COMMENT ON FUNCTION @home@.snowid_issue IS 'snowid: internal: a new Snowflake';

-- The same for the default layout, whose numbers the planner then folds in.
CREATE OR REPLACE FUNCTION @home@.snowflake_generate() RETURNS bigint LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
  ticket CONSTANT pg_catalog.int8 := pg_catalog.nextval('@home@.snowid_counter_1'::pg_catalog.regclass);
BEGIN
  RETURN coalesce(@home@.snowid_id_of(@home@.snowid_parse_layout('default'::pg_catalog.text), ticket),
                  @home@.snowid_issue_slowly(@home@.snowid_parse_layout('default'::pg_catalog.text)));
END
$$;
COMMENT ON FUNCTION @home@.snowflake_generate() IS 'snowid: a new Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout) RETURNS bigint
RETURN @home@.snowid_issue(@home@.snowid_parse_layout(layout));
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout) IS 'snowid: a new Snowflake, in a layout';

CREATE OR REPLACE FUNCTION @home@.snowflake_nextval() RETURNS bigint RETURN @home@.snowflake_generate();
COMMENT ON FUNCTION @home@.snowflake_nextval() IS 'snowid: a new Snowflake';

CREATE OR REPLACE FUNCTION @home@.snowflake_nextval(layout @home@.snowflake_layout) RETURNS bigint RETURN @home@.snowflake_generate(layout);
COMMENT ON FUNCTION @home@.snowflake_nextval(@home@.snowflake_layout) IS 'snowid: a new Snowflake, in a layout';

CREATE OR REPLACE FUNCTION @home@.shortid_generate() RETURNS text RETURN @home@.shortid_encode(@home@.snowflake_generate());
COMMENT ON FUNCTION @home@.shortid_generate() IS 'snowid: a new Snowflake as a short ID';

CREATE OR REPLACE FUNCTION @home@.shortid_generate(layout @home@.snowflake_layout) RETURNS text
RETURN @home@.shortid_encode(@home@.snowflake_generate(layout), layout);
COMMENT ON FUNCTION @home@.shortid_generate(@home@.snowflake_layout) IS 'snowid: a new Snowflake as a short ID, in a layout';

-- As in the extension, it is enough that a table's owner may set the sequence, and has put this call into a default.
CREATE OR REPLACE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout, sequence regclass) RETURNS bigint STRICT SECURITY DEFINER
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42501', format('permission denied for sequence %s', (SELECT relname FROM pg_class WHERE oid = sequence)))
   WHERE NOT EXISTS (
     SELECT FROM pg_depend used JOIN pg_attrdef d ON (d.tableoid, d.oid) = (used.classid, used.objid) JOIN pg_class c ON c.oid = d.adrelid
       JOIN pg_depend called ON (called.classid, called.objid) = (d.tableoid, d.oid)
       JOIN pg_proc p ON (p.tableoid, p.oid) = (called.refclassid, called.refobjid)
      WHERE (used.refclassid, used.refobjid) = (c.tableoid, sequence) AND (p.proname, p.pronargs) = ('snowflake_generate', 2)
        AND has_table_privilege(c.relowner, sequence, 'UPDATE'));
  SELECT setval(sequence, made.id) FROM (SELECT @home@.snowflake_generate(layout), nextval(sequence) OFFSET 0) AS made (id);
END;
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout, regclass) IS 'snowid: a new Snowflake, which lastval() then gives';
-- The operator's controls. They run with the caller's rights, which only the owner of the sequences has.

CREATE OR REPLACE FUNCTION @home@.snowid_require_owner(action text) RETURNS void
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42501', format('must be %s to call %s()', relowner::regrole, action))
    FROM pg_class WHERE oid = '@home@.snowid_horizon'::regclass AND NOT pg_has_role(relowner, 'USAGE');
END;
COMMENT ON FUNCTION @home@.snowid_require_owner IS 'snowid: internal: fails for any role but the one that installed snowid';

CREATE OR REPLACE FUNCTION @home@.snowid_set_worker_id(worker_id bigint) RETURNS void
BEGIN ATOMIC
  SELECT @home@.snowid_require_owner('snowid_set_worker_id');
  SELECT @home@.snowid_fail('22023', 'a worker id is a whole number from 0 to 281474976710655') WHERE (worker_id >> 48 = 0) IS NOT TRUE;
  SELECT @home@.snowid_run(format('CREATE OR REPLACE FUNCTION @home@.snowid_stored_worker_id() RETURNS bigint STABLE RETURN %s::bigint', worker_id));
END;
COMMENT ON FUNCTION @home@.snowid_set_worker_id IS 'snowid: set the worker id of this database';

-- Ends the tick of each counter. With `rewind`, one that is ahead of `floor_ms` comes back to it.
CREATE OR REPLACE FUNCTION @home@.snowid_set_floor(floor_ms bigint, rewind boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM @home@.snowid_lock_counters();
  PERFORM setval('@home@.snowid_floor', CASE WHEN rewind THEN floor_ms ELSE greatest(floor_ms, old_floor, nullif(horizon, kept)) END),
          @home@.snowid_store_horizon(CASE WHEN rewind THEN floor_ms ELSE greatest(floor_ms, horizon, kept) END)
     FROM pg_sequence_last_value('@home@.snowid_floor') AS old_floor, pg_sequence_last_value('@home@.snowid_horizon') AS horizon,
          pg_sequence_last_value('@home@.snowid_horizon_kept') AS kept;
  PERFORM setval(counter, least(nextval(counter) >> 21, CASE WHEN rewind THEN floor_ms / tick_ms END) << 21 | 1048576)
     FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms, @home@.snowid_counter(@home@.snowid_bits_of(0, tick_ms, 1, 0, 0)) AS counter;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN NULL;
END
$$;
COMMENT ON FUNCTION @home@.snowid_set_floor IS 'snowid: internal: moves the floor and the horizon';

CREATE OR REPLACE FUNCTION @home@.snowflake_advance(id bigint, layout @home@.snowflake_layout) RETURNS void STRICT
BEGIN ATOMIC
  SELECT @home@.snowid_require_owner('snowflake_advance');
  SELECT @home@.snowid_set_floor(@home@.snowid_unix_ms(@home@.snowid_time_of(@home@.snowid_within(id, bits), bits)) + bits.tick_ms, false)
    FROM @home@.snowid_parse_layout(layout) AS bits;
END;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint, @home@.snowflake_layout) IS 'snowid: put later IDs of this database after this one, in a layout';

CREATE OR REPLACE FUNCTION @home@.snowflake_advance(id bigint) RETURNS void STRICT
BEGIN ATOMIC
  SELECT @home@.snowid_fail('22023', format('ID %s is far in the future in the default layout', id),
                            hint => 'Name its layout, as in snowflake_advance(id, ''twitter'').')
   WHERE @home@.snowflake_timestamp(id) > clock_timestamp() + @home@.snowid_max_drift() + interval '24 hours';
  SELECT @home@.snowflake_advance(id, 'default');
END;
COMMENT ON FUNCTION @home@.snowflake_advance(bigint) IS 'snowid: put later IDs of this database after this one';

CREATE OR REPLACE FUNCTION @home@.snowid_reset() RETURNS void
BEGIN ATOMIC
  SELECT @home@.snowid_require_owner('snowid_reset');
  SELECT @home@.snowid_set_floor(@home@.snowid_clock_ms() + 1, true);
  SELECT @home@.snowid_say('snowid now follows the clock, and gives up its promises for IDs ahead of it');
END;
COMMENT ON FUNCTION @home@.snowid_reset IS 'snowid: go back to the clock after it had jumped far forward';

CREATE OR REPLACE FUNCTION @home@.snowid_read_status(OUT worker_id bigint, OUT worker_id_source text, OUT last_issued_at timestamptz,
                                          OUT horizon timestamptz, OUT drift interval) SECURITY DEFINER
BEGIN ATOMIC
  SELECT @home@.snowid_worker_id(), CASE WHEN @home@.snowid_stored_worker_id() IS NULL THEN 'default' ELSE 'database' END,
         @home@.snowid_time(nullif(last_ms, 0)), @home@.snowid_time(greatest(horizon, kept)),
         greatest(greatest(last_ms, floor, nullif(horizon, kept)) - @home@.snowid_clock_ms(), 0) * interval '1 ms'
    FROM (SELECT max((pg_sequence_last_value(@home@.snowid_counter(@home@.snowid_bits_of(0, tick_ms, 1, 0, 0))) >> 21) * tick_ms)
            FROM unnest('{1, 10, 100, 1000}'::integer[]) AS tick_ms) AS counters (last_ms),
         pg_sequence_last_value('@home@.snowid_horizon') AS horizon, pg_sequence_last_value('@home@.snowid_horizon_kept') AS kept,
         pg_sequence_last_value('@home@.snowid_floor') AS floor;
END;
COMMENT ON FUNCTION @home@.snowid_read_status IS 'snowid: internal: the row of snowid_status';

CREATE OR REPLACE VIEW @home@.snowid_status AS SELECT * FROM @home@.snowid_read_status();
COMMENT ON VIEW @home@.snowid_status IS 'snowid: the state of the Snowflake generator';
GRANT SELECT ON @home@.snowid_status, @home@.snowid_horizon TO PUBLIC;

-- This edition cannot tell one server from another, and so notices no copy.
CREATE OR REPLACE FUNCTION @home@.snowid_read_writer(OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
BEGIN ATOMIC
  SELECT NULL::boolean, 'snowid.worker_id is set, and the portable edition does not use it.', 'Reset it, and call snowid_set_worker_id().'
   WHERE current_setting('snowid.worker_id', true) NOT IN ('', @home@.snowid_worker_id()::text);
END;
COMMENT ON FUNCTION @home@.snowid_read_writer IS 'snowid: internal: what is wrong with the worker id';
-- ULIDs, UUIDv7s and KSUIDs. The domains hold the text as it prints, whose order is that of the bytes.

CREATE OR REPLACE FUNCTION @home@.snowid_base32(id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT string_agg(substr(@home@.snowid_alphabet(32), substring(bits FROM place FOR 5)::integer + 1, 1), '' ORDER BY place)
          FROM bitcat(B'00', ('x' || encode(uuid_send(id), 'hex'))::bit(128)) AS bits, generate_series(1, 126, 5) AS place);
COMMENT ON FUNCTION @home@.snowid_base32 IS 'snowid: internal: 128 bits as the text of a ULID';

CREATE OR REPLACE FUNCTION @home@.snowid_ulid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id ~ '^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$' THEN upper(id COLLATE "C")
  WHEN id ~ '^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$' THEN @home@.snowid_overflow('type ulid', id)
  WHEN length(id) BETWEEN 32 AND 41 THEN @home@.snowid_base32(regexp_replace(id, '^(\\x|0[xX])(?!\{)', '')::uuid)
  ELSE @home@.snowid_bad_text('type ulid', id, 'A ULID is 26 digits and letters other than I, L, O and U, or a UUID.') END;
COMMENT ON FUNCTION @home@.snowid_ulid_text IS 'snowid: internal: any spelling of a ULID, as it prints';

CREATE OR REPLACE FUNCTION @home@.snowid_ksuid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id !~ '^[0-9A-Za-z]{27}$' THEN @home@.snowid_bad_text('type ksuid', id, 'A KSUID is 27 digits and letters.')
            WHEN id COLLATE "C" > 'aWgEPTl1tmebfsQzFP4bxwgy80V' THEN @home@.snowid_overflow('type ksuid', id) ELSE id END;
COMMENT ON FUNCTION @home@.snowid_ksuid_text IS 'snowid: internal: a KSUID, if it is one';

-- A domain cannot change a value, so any other spelling must fail: stored, it would not equal the ID.
DO $once$ BEGIN
CREATE DOMAIN @home@.ulid AS text COLLATE "C" CHECK (CASE WHEN VALUE ~ '^[0-7][0-9A-HJKMNP-TV-Z]{25}$' THEN true ELSE
  @home@.snowid_bad_text('type ulid', left(VALUE, length(@home@.snowid_ulid_text(@home@.snowid_trim(VALUE))) + 100),
                         'The portable edition takes upper case with no spaces. ulid_from_text() reads the other spellings.') IS NULL END);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON DOMAIN @home@.ulid IS 'snowid: a time-ordered ID of 16 bytes';

DO $once$ BEGIN
CREATE DOMAIN @home@.ksuid AS text COLLATE "C" CHECK (@home@.snowid_ksuid_text(VALUE) <> '');
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON DOMAIN @home@.ksuid IS 'snowid: a time-ordered ID of 20 bytes';

CREATE OR REPLACE FUNCTION @home@.ulid_from_text(id text) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_ulid_text(@home@.snowid_trim(id));
COMMENT ON FUNCTION @home@.ulid_from_text IS 'snowid: the ulid of any of its spellings';

CREATE OR REPLACE FUNCTION @home@.ulid_to_uuid(id @home@.ulid) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT (lpad(to_hex(div(number, 2::numeric ^ 96)::bigint), 8, '0') || lpad(to_hex(mod(div(number, 2::numeric ^ 48), 2::numeric ^ 48)::bigint), 12, '0')
                || lpad(to_hex(mod(number, 2::numeric ^ 48)::bigint), 12, '0'))::uuid FROM @home@.snowid_number(id, 32) AS number);
COMMENT ON FUNCTION @home@.ulid_to_uuid IS 'snowid: the same 16 bytes as a uuid';

CREATE OR REPLACE FUNCTION @home@.snowid_ms_of(id uuid) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint;
COMMENT ON FUNCTION @home@.snowid_ms_of IS 'snowid: internal: the first 48 bits';

CREATE OR REPLACE FUNCTION @home@.ulid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_time(@home@.snowid_ms_of(id));
COMMENT ON FUNCTION @home@.ulid_timestamp(uuid) IS 'snowid: the time of a ULID stored as uuid';

CREATE OR REPLACE FUNCTION @home@.ulid_timestamp(id @home@.ulid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_time(@home@.snowid_number(left(id, 10), 32)::bigint);
COMMENT ON FUNCTION @home@.ulid_timestamp(@home@.ulid) IS 'snowid: the time of a ulid';

CREATE OR REPLACE FUNCTION @home@.ulid_timestamp(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.ulid_timestamp(@home@.ulid_from_text(id));
COMMENT ON FUNCTION @home@.ulid_timestamp(text) IS 'snowid: the time of a ULID stored as text';

-- 48 bits of time and 20 hexadecimal digits.
CREATE OR REPLACE FUNCTION @home@.snowid_stamp(time_ms bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
RETURN (lpad(to_hex(time_ms), 12, '0') || rest)::uuid;
COMMENT ON FUNCTION @home@.snowid_stamp IS 'snowid: internal: an ID of a time';

-- Outside the range, both bounds of a time become the first or the last ID.
CREATE OR REPLACE FUNCTION @home@.snowid_wide_bound(t timestamptz, is_highest boolean, lowest text, highest text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT @home@.snowid_stamp(least(greatest(time_ms, 0), 281474976710655),
                                   CASE WHEN time_ms > 281474976710655 OR is_highest AND time_ms >= 0 THEN highest ELSE lowest END)
          FROM @home@.snowid_unix_ms(t) AS time_ms);
COMMENT ON FUNCTION @home@.snowid_wide_bound IS 'snowid: internal: the lowest or highest ID of a time';

CREATE OR REPLACE FUNCTION @home@.ulid_min(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(@home@.snowid_wide_bound(t, false, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_min IS 'snowid: the lowest ulid of a time';

CREATE OR REPLACE FUNCTION @home@.ulid_max(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(@home@.snowid_wide_bound(t, true, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_max IS 'snowid: the highest ulid of a time';

CREATE OR REPLACE FUNCTION @home@.uuidv7_min(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_wide_bound(t, false, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_min IS 'snowid: the lowest UUIDv7 of a time';

CREATE OR REPLACE FUNCTION @home@.uuidv7_max(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_wide_bound(t, true, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_max IS 'snowid: the highest UUIDv7 of a time';

-- Up to 30 random hexadecimal digits: those of a UUID, less its version and its variant.
CREATE OR REPLACE FUNCTION @home@.snowid_random_hex(length integer) RETURNS text PARALLEL SAFE
RETURN left(replace(overlay(overlay(gen_random_uuid()::text PLACING '' FROM 20 FOR 1) PLACING '' FROM 15 FOR 1), '-', ''), length);
COMMENT ON FUNCTION @home@.snowid_random_hex IS 'snowid: internal: random digits';

-- The microseconds follow the milliseconds, where the extension has a counter. A call takes longer than one.
CREATE OR REPLACE FUNCTION @home@.snowid_ordered(now timestamptz, mark text, rest text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_stamp(@home@.snowid_unix_ms(now), mark || lpad(to_hex(date_part('microseconds', now AT TIME ZONE 'UTC')::integer % 1000), 3, '0') || rest);
COMMENT ON FUNCTION @home@.snowid_ordered IS 'snowid: internal: an ID that sorts by the microsecond';

CREATE OR REPLACE FUNCTION @home@.ulid_generate() RETURNS @home@.ulid PARALLEL SAFE
RETURN @home@.snowid_base32(@home@.snowid_ordered(clock_timestamp(), '0', @home@.snowid_random_hex(16)));
COMMENT ON FUNCTION @home@.ulid_generate() IS 'snowid: a new ulid';

CREATE OR REPLACE FUNCTION @home@.ulid_generate(t timestamptz) RETURNS @home@.ulid STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(@home@.snowid_stamp(@home@.snowid_ms_within('ULID', t, 0, 281474976710655), @home@.snowid_random_hex(20)));
COMMENT ON FUNCTION @home@.ulid_generate(timestamptz) IS 'snowid: a random ulid of a time';

CREATE OR REPLACE FUNCTION @home@.uuidv7_generate() RETURNS uuid PARALLEL SAFE
RETURN @home@.snowid_ordered(clock_timestamp(), '7', right(gen_random_uuid()::text, 17));
COMMENT ON FUNCTION @home@.uuidv7_generate() IS 'snowid: a new UUIDv7';

CREATE OR REPLACE FUNCTION @home@.uuidv7_generate(t timestamptz) RETURNS uuid STRICT PARALLEL SAFE
RETURN @home@.snowid_stamp(@home@.snowid_ms_within('UUIDv7', t, 0, 281474976710655), '7' || right(gen_random_uuid()::text, 21));
COMMENT ON FUNCTION @home@.uuidv7_generate(timestamptz) IS 'snowid: a random UUIDv7 of a time';

CREATE OR REPLACE FUNCTION @home@.uuidv7_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id::text ~ '^.{14}7...-[89ab]' THEN @home@.ulid_timestamp(id) END;
COMMENT ON FUNCTION @home@.uuidv7_timestamp IS 'snowid: the time of a UUIDv7, or NULL';

-- Versions 1 and 6 count steps of 100 ns from 1582.
CREATE OR REPLACE FUNCTION @home@.uuid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(@home@.uuidv7_timestamp(id), (
  SELECT (@home@.snowid_time(us / 1000 - 12219292800000) AT TIME ZONE 'UTC' + us % 1000 * interval '1 us') AT TIME ZONE 'UTC'
    FROM regexp_match(id::text, '^(.{8})-(.{4})-([16])(...)-[89ab]') AS part,
         int8div(('x' || CASE part[3] WHEN '1' THEN part[4] || part[2] || part[1] ELSE part[1] || part[2] || part[4] END)::bit(60)::bigint, 10) AS us));
COMMENT ON FUNCTION @home@.uuid_timestamp IS 'snowid: the time of a UUID of version 1, 6 or 7, or NULL';

CREATE OR REPLACE FUNCTION @home@.snowid_ksuid(time_ms bigint, rest text) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_digits(@home@.snowid_number(to_hex((time_ms - 1400000000000) / 1000) || rest, 16), 62, 27);
COMMENT ON FUNCTION @home@.snowid_ksuid IS 'snowid: internal: the KSUID of a time and 32 hexadecimal digits';

CREATE OR REPLACE FUNCTION @home@.snowid_ksuid_bound(time_ms bigint, is_highest boolean) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_ksuid(least(greatest(time_ms, 1400000000000), 5694967295999),
                           repeat(CASE WHEN time_ms > 5694967295999 OR is_highest AND time_ms >= 1400000000000 THEN 'f' ELSE '0' END, 32));
COMMENT ON FUNCTION @home@.snowid_ksuid_bound IS 'snowid: internal: the lowest or highest KSUID of a time';

CREATE OR REPLACE FUNCTION @home@.ksuid_min(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_ksuid_bound(@home@.snowid_unix_ms(t), false);
COMMENT ON FUNCTION @home@.ksuid_min IS 'snowid: the lowest ksuid of a time';

CREATE OR REPLACE FUNCTION @home@.ksuid_max(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_ksuid_bound(@home@.snowid_unix_ms(t), true);
COMMENT ON FUNCTION @home@.ksuid_max IS 'snowid: the highest ksuid of a time';

CREATE OR REPLACE FUNCTION @home@.ksuid_generate(t timestamptz) RETURNS @home@.ksuid STRICT PARALLEL SAFE
RETURN @home@.snowid_ksuid(@home@.snowid_ms_within('KSUID', t, 1400000000000, 5694967295999),
                           @home@.snowid_random_hex(16) || @home@.snowid_random_hex(16));
COMMENT ON FUNCTION @home@.ksuid_generate(timestamptz) IS 'snowid: a random ksuid of a time';

CREATE OR REPLACE FUNCTION @home@.ksuid_generate() RETURNS @home@.ksuid PARALLEL SAFE RETURN @home@.ksuid_generate(clock_timestamp());
COMMENT ON FUNCTION @home@.ksuid_generate() IS 'snowid: a new ksuid';

CREATE OR REPLACE FUNCTION @home@.ksuid_timestamp(id @home@.ksuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_time(1400000000000 + 1000 * div(@home@.snowid_number(id, 62), 2::numeric ^ 128)::bigint);
COMMENT ON FUNCTION @home@.ksuid_timestamp IS 'snowid: the time of a ksuid';

CREATE OR REPLACE FUNCTION @home@.ksuid_send(id @home@.ksuid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE
RETURN decode(@home@.snowid_digits(@home@.snowid_number(id, 62), 16, 40), 'hex');
COMMENT ON FUNCTION @home@.ksuid_send IS 'snowid: the 20 bytes of a ksuid';

CREATE OR REPLACE FUNCTION @home@.ulid_send(id @home@.ulid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE RETURN uuid_send(@home@.ulid_to_uuid(id));
COMMENT ON FUNCTION @home@.ulid_send IS 'snowid: the 16 bytes of a ulid';
-- Prefixed IDs, by the TypeID 0.3 specification.

CREATE OR REPLACE FUNCTION @home@.snowid_prefix(prefix text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN prefix ~ '^([a-z]([a-z_]{0,61}[a-z])?)?$' THEN prefix ELSE
  @home@.snowid_bad_text('a TypeID prefix', prefix, 'A prefix is up to 63 lower-case letters a-z, with underscores only between them.') END;
COMMENT ON FUNCTION @home@.snowid_prefix IS 'snowid: internal: a prefix, if it is valid';

CREATE OR REPLACE FUNCTION @home@.typeid_format(prefix text, id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(nullif(@home@.snowid_prefix(prefix), '') || '_', '') || lower(@home@.snowid_base32(id) COLLATE "C") COLLATE "default";
COMMENT ON FUNCTION @home@.typeid_format IS 'snowid: a UUID as a TypeID';

CREATE OR REPLACE FUNCTION @home@.typeid_generate(prefix text) RETURNS text STRICT PARALLEL SAFE RETURN @home@.typeid_format(prefix, @home@.uuidv7_generate());
COMMENT ON FUNCTION @home@.typeid_generate IS 'snowid: a new TypeID';

CREATE OR REPLACE FUNCTION @home@.typeid_prefix(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id !~ '^([a-z]([a-z_]{0,61}[a-z])?_)?[0-9a-hjkmnp-tv-z]{26}$' THEN @home@.snowid_bad_text('a TypeID', id,
    'A TypeID is a prefix and "_", or neither, and then 26 digits and lower-case letters other than i, l, o and u.')
  WHEN right(id, 26) !~ '^[0-7]' THEN @home@.snowid_overflow('a TypeID', id)
  ELSE left(id, -27) END;
COMMENT ON FUNCTION @home@.typeid_prefix IS 'snowid: the prefix of a TypeID';

CREATE OR REPLACE FUNCTION @home@.typeid_uuid(id text, expected_prefix text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN @home@.typeid_prefix(id) = @home@.snowid_prefix(expected_prefix) THEN @home@.ulid_to_uuid(upper(right(id, 26) COLLATE "C"))
            ELSE @home@.snowid_refuse('22023', 'TypeID has the prefix "' || left(id, -27) || '", not "' || expected_prefix || '"',
                                      'The second argument is the prefix that it must have.')::uuid END;
COMMENT ON FUNCTION @home@.typeid_uuid(text, text) IS 'snowid: the UUID of a TypeID that must have this prefix';

CREATE OR REPLACE FUNCTION @home@.typeid_uuid(id text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE RETURN @home@.typeid_uuid(id, @home@.typeid_prefix(id));
COMMENT ON FUNCTION @home@.typeid_uuid(text) IS 'snowid: the UUID of a TypeID';
-- A dump of the extension names these operators. They also give a literal the domain's check, so that
-- an ID in another spelling fails, and does not just match nothing.
CREATE OR REPLACE FUNCTION @home@.ulid_eq(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text = b::text;
COMMENT ON FUNCTION @home@.ulid_eq(@home@.ulid, @home@.ulid) IS 'snowid: implements =';
DO $once$ BEGIN
CREATE OPERATOR @home@.= (FUNCTION = @home@.ulid_eq, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.= (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ne(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <> b::text;
COMMENT ON FUNCTION @home@.ulid_ne(@home@.ulid, @home@.ulid) IS 'snowid: implements <>';
DO $once$ BEGIN
CREATE OPERATOR @home@.<> (FUNCTION = @home@.ulid_ne, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<> (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_lt(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text < b::text;
COMMENT ON FUNCTION @home@.ulid_lt(@home@.ulid, @home@.ulid) IS 'snowid: implements <';
DO $once$ BEGIN
CREATE OPERATOR @home@.< (FUNCTION = @home@.ulid_lt, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.< (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_le(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <= b::text;
COMMENT ON FUNCTION @home@.ulid_le(@home@.ulid, @home@.ulid) IS 'snowid: implements <=';
DO $once$ BEGIN
CREATE OPERATOR @home@.<= (FUNCTION = @home@.ulid_le, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<= (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_gt(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text > b::text;
COMMENT ON FUNCTION @home@.ulid_gt(@home@.ulid, @home@.ulid) IS 'snowid: implements >';
DO $once$ BEGIN
CREATE OPERATOR @home@.> (FUNCTION = @home@.ulid_gt, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.> (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ge(a @home@.ulid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text >= b::text;
COMMENT ON FUNCTION @home@.ulid_ge(@home@.ulid, @home@.ulid) IS 'snowid: implements >=';
DO $once$ BEGIN
CREATE OPERATOR @home@.>= (FUNCTION = @home@.ulid_ge, LEFTARG = @home@.ulid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.>= (@home@.ulid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_eq(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text = @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_eq(@home@.ulid, uuid) IS 'snowid: implements =';
DO $once$ BEGIN
CREATE OPERATOR @home@.= (FUNCTION = @home@.ulid_eq, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.= (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ne(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <> @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_ne(@home@.ulid, uuid) IS 'snowid: implements <>';
DO $once$ BEGIN
CREATE OPERATOR @home@.<> (FUNCTION = @home@.ulid_ne, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<> (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_lt(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text < @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_lt(@home@.ulid, uuid) IS 'snowid: implements <';
DO $once$ BEGIN
CREATE OPERATOR @home@.< (FUNCTION = @home@.ulid_lt, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.< (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_le(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <= @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_le(@home@.ulid, uuid) IS 'snowid: implements <=';
DO $once$ BEGIN
CREATE OPERATOR @home@.<= (FUNCTION = @home@.ulid_le, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<= (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_gt(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text > @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_gt(@home@.ulid, uuid) IS 'snowid: implements >';
DO $once$ BEGIN
CREATE OPERATOR @home@.> (FUNCTION = @home@.ulid_gt, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.> (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ge(a @home@.ulid, b uuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text >= @home@.snowid_base32(b);
COMMENT ON FUNCTION @home@.ulid_ge(@home@.ulid, uuid) IS 'snowid: implements >=';
DO $once$ BEGIN
CREATE OPERATOR @home@.>= (FUNCTION = @home@.ulid_ge, LEFTARG = @home@.ulid, RIGHTARG = uuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.>= (@home@.ulid, uuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_eq(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) = b::text;
COMMENT ON FUNCTION @home@.ulid_eq(uuid, @home@.ulid) IS 'snowid: implements =';
DO $once$ BEGIN
CREATE OPERATOR @home@.= (FUNCTION = @home@.ulid_eq, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.= (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ne(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) <> b::text;
COMMENT ON FUNCTION @home@.ulid_ne(uuid, @home@.ulid) IS 'snowid: implements <>';
DO $once$ BEGIN
CREATE OPERATOR @home@.<> (FUNCTION = @home@.ulid_ne, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<> (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_lt(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) < b::text;
COMMENT ON FUNCTION @home@.ulid_lt(uuid, @home@.ulid) IS 'snowid: implements <';
DO $once$ BEGIN
CREATE OPERATOR @home@.< (FUNCTION = @home@.ulid_lt, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.< (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_le(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) <= b::text;
COMMENT ON FUNCTION @home@.ulid_le(uuid, @home@.ulid) IS 'snowid: implements <=';
DO $once$ BEGIN
CREATE OPERATOR @home@.<= (FUNCTION = @home@.ulid_le, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<= (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_gt(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) > b::text;
COMMENT ON FUNCTION @home@.ulid_gt(uuid, @home@.ulid) IS 'snowid: implements >';
DO $once$ BEGIN
CREATE OPERATOR @home@.> (FUNCTION = @home@.ulid_gt, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.> (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ulid_ge(a uuid, b @home@.ulid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.snowid_base32(a) >= b::text;
COMMENT ON FUNCTION @home@.ulid_ge(uuid, @home@.ulid) IS 'snowid: implements >=';
DO $once$ BEGIN
CREATE OPERATOR @home@.>= (FUNCTION = @home@.ulid_ge, LEFTARG = uuid, RIGHTARG = @home@.ulid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.>= (uuid, @home@.ulid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_eq(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text = b::text;
COMMENT ON FUNCTION @home@.ksuid_eq(@home@.ksuid, @home@.ksuid) IS 'snowid: implements =';
DO $once$ BEGIN
CREATE OPERATOR @home@.= (FUNCTION = @home@.ksuid_eq, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.= (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_ne(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <> b::text;
COMMENT ON FUNCTION @home@.ksuid_ne(@home@.ksuid, @home@.ksuid) IS 'snowid: implements <>';
DO $once$ BEGIN
CREATE OPERATOR @home@.<> (FUNCTION = @home@.ksuid_ne, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<> (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_lt(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text < b::text;
COMMENT ON FUNCTION @home@.ksuid_lt(@home@.ksuid, @home@.ksuid) IS 'snowid: implements <';
DO $once$ BEGIN
CREATE OPERATOR @home@.< (FUNCTION = @home@.ksuid_lt, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.< (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_le(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text <= b::text;
COMMENT ON FUNCTION @home@.ksuid_le(@home@.ksuid, @home@.ksuid) IS 'snowid: implements <=';
DO $once$ BEGIN
CREATE OPERATOR @home@.<= (FUNCTION = @home@.ksuid_le, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.<= (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_gt(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text > b::text;
COMMENT ON FUNCTION @home@.ksuid_gt(@home@.ksuid, @home@.ksuid) IS 'snowid: implements >';
DO $once$ BEGIN
CREATE OPERATOR @home@.> (FUNCTION = @home@.ksuid_gt, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.> (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

CREATE OR REPLACE FUNCTION @home@.ksuid_ge(a @home@.ksuid, b @home@.ksuid) RETURNS boolean IMMUTABLE STRICT PARALLEL SAFE
RETURN a::text >= b::text;
COMMENT ON FUNCTION @home@.ksuid_ge(@home@.ksuid, @home@.ksuid) IS 'snowid: implements >=';
DO $once$ BEGIN
CREATE OPERATOR @home@.>= (FUNCTION = @home@.ksuid_ge, LEFTARG = @home@.ksuid, RIGHTARG = @home@.ksuid);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON OPERATOR @home@.>= (@home@.ksuid, @home@.ksuid) IS 'snowid: as in the extension';

-- What lets dumps move between the editions.

-- A dump of the extension sets this, and names these aggregates with their schema. Any other query finds pg_catalog's first.
CREATE SEQUENCE IF NOT EXISTS @home@.snowid_writer MINVALUE 0;

CREATE OR REPLACE AGGREGATE @home@.min(bigint) (STYPE = bigint, SFUNC = int8smaller, COMBINEFUNC = int8smaller, SORTOP = <, PARALLEL = SAFE);
COMMENT ON AGGREGATE @home@.min(bigint) IS 'snowid: internal: for a snowflake';
CREATE OR REPLACE AGGREGATE @home@.max(bigint) (STYPE = bigint, SFUNC = int8larger, COMBINEFUNC = int8larger, SORTOP = >, PARALLEL = SAFE);
COMMENT ON AGGREGATE @home@.max(bigint) IS 'snowid: internal: for a snowflake';
CREATE OR REPLACE AGGREGATE @home@.min(text) (STYPE = text, SFUNC = text_smaller, COMBINEFUNC = text_smaller, SORTOP = <, PARALLEL = SAFE);
COMMENT ON AGGREGATE @home@.min(text) IS 'snowid: internal: for a ulid or a ksuid';
CREATE OR REPLACE AGGREGATE @home@.max(text) (STYPE = text, SFUNC = text_larger, COMBINEFUNC = text_larger, SORTOP = >, PARALLEL = SAFE);
COMMENT ON AGGREGATE @home@.max(text) IS 'snowid: internal: for a ulid or a ksuid';

-- Patterns for grep -E that match this edition's own objects in the output of pg_restore --list. The horizon's value is not among them,
-- nor are the aggregates above, which a restored view may call.
CREATE OR REPLACE FUNCTION @home@.snowid_portable_entries() RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH own AS (
    SELECT classoid, objoid, CASE classoid WHEN 'pg_operator'::regclass THEN '[<=>]+ \([^)]*(ulid|ksuid)' ELSE
             coalesce((SELECT proname::text FROM pg_proc WHERE (tableoid, oid) = (classoid, objoid)),
                      (pg_identify_object(classoid, objoid, 0)).name) || '[ (]' END AS name
      FROM pg_description WHERE description ^@ 'snowid: '
       AND NOT EXISTS (SELECT FROM pg_aggregate WHERE (classoid, objoid) = ('pg_proc'::regclass, aggfnoid))
  )
  SELECT format('^[0-9]+; %s %s ', classoid, objoid) FROM own
  UNION SELECT format('^[0-9]+; 0 0 (COMMENT|ACL) .* [A-Z]+ %s', name) FROM own
  UNION VALUES (' (SEQUENCE( SET)?|ACL) .* snowid_(counter_[0-9]+|floor|horizon_kept|writer) '), ('^[0-9]+; (1259 .*|0 0 ACL .*) snowid_horizon ');
END;
COMMENT ON FUNCTION @home@.snowid_portable_entries IS 'snowid: what to leave out when a dump is restored beside the extension';
-- Which IDs a column holds, from the expression tree of its default, as the catalog prints that.

-- Our own domains count as base types.
CREATE OR REPLACE FUNCTION @home@.snowid_base_type(type oid) RETURNS regtype STABLE
BEGIN ATOMIC
  WITH RECURSIVE chain (oid, depth) AS (
    SELECT type, 0
    UNION ALL
    SELECT (SELECT typbasetype FROM pg_type t WHERE t.oid = chain.oid), depth + 1 FROM chain
     WHERE (SELECT typtype = 'd' FROM pg_type t WHERE t.oid = chain.oid)
       AND chain.oid::regtype NOT IN (pg_typeof(NULL::@home@.snowflake), pg_typeof(NULL::@home@.ulid), pg_typeof(NULL::@home@.ksuid))
  )
  SELECT oid FROM chain ORDER BY depth DESC LIMIT 1;
END;
COMMENT ON FUNCTION @home@.snowid_base_type IS 'snowid: internal: the type under a domain';

-- Only for a tree with one generator, and no operator that could change its result.
CREATE OR REPLACE FUNCTION @home@.snowid_generator_in(tree text, OUT format text, OUT layout @home@.snowflake_layout) STABLE STRICT
BEGIN ATOMIC
  SELECT min(kind), CASE WHEN min(kind) NOT IN ('snowflake', 'shortid') THEN NULL WHEN min(p.pronargs) = 0 THEN 'default' ELSE (
           -- The first argument, if it is a constant: its bytes follow four for its length.
           SELECT string_agg(chr(byte::integer), '' ORDER BY place)
             FROM regexp_match(tree, ':funcid ' || min(p.oid)::text ||
                    ' [^{]*(?:\{(?:NAMEDARGEXPR|COERCETODOMAIN|RELABELTYPE) :arg )*\{CONST [^}]*:constvalue \d+ \[(?: -?\d+){4} ([\d ]+) \]') AS bytes,
                  string_to_table(bytes[1], ' ') WITH ORDINALITY AS b (byte, place)) END
    FROM regexp_matches(tree, ':funcid (\d+)', 'g') AS called JOIN pg_proc p ON p.oid = called[1]::oid,
         substring(p.proname FROM '^(snowflake|shortid|ulid|uuidv7|ksuid|typeid)_(?:generate|nextval)$') AS kind
   WHERE kind IS NOT NULL AND p.pronamespace = (SELECT typnamespace FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid))
  HAVING count(*) = 1 AND tree !~ '\{OPEXPR';
END;
COMMENT ON FUNCTION @home@.snowid_generator_in IS 'snowid: internal: the generator that a default calls';

CREATE OR REPLACE FUNCTION @home@.snowid_key_info(relation regclass, column_name text, OUT type regtype, OUT format text, OUT layout @home@.snowflake_layout)
STABLE STRICT
BEGIN ATOMIC
  SELECT @home@.snowid_refuse('42703', format('column "%s" of relation %s does not exist', left(column_name, 100), relation), 'It has no such column.')
    FROM pg_class WHERE oid = relation
     AND NOT EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (relation, column_name::name) AND attnum > 0);
  -- The column's default, or else its domain's, or else that of the partition's parent.
  SELECT @home@.snowid_base_type(a.atttypid), made.format, made.layout
    FROM pg_attribute a, @home@.snowid_generator_in(coalesce(
           (SELECT adbin::text FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum)),
           (SELECT typdefaultbin::text FROM pg_type WHERE oid = a.atttypid),
           (SELECT (SELECT adbin::text FROM pg_attrdef JOIN pg_attribute p ON (p.attrelid, p.attnum) = (adrelid, adnum)
                     WHERE (p.attrelid, p.attname) = (pg_partition_root(relation), a.attname)) WHERE a.attinhcount > 0))) AS made
   WHERE (a.attrelid, a.attname) = (relation, column_name::name);
END;
COMMENT ON FUNCTION @home@.snowid_key_info IS 'snowid: a column''s base type, and the IDs that its default makes';
-- What both editions share, in the order in which it is made.
-- Where a key is, and where its values go.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_column AS (rel regclass, name name);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_column IS 'snowid: internal: a column of a table';

CREATE OR REPLACE FUNCTION @home@.snowid_home() RETURNS text STABLE
RETURN (SELECT typnamespace::regnamespace::text FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid));
COMMENT ON FUNCTION @home@.snowid_home IS 'snowid: internal: our schema, quoted';

CREATE OR REPLACE FUNCTION @home@.snowid_highest_of(type regtype) RETURNS bigint IMMUTABLE
RETURN CASE type WHEN 'smallint'::regtype THEN 32767 WHEN 'integer'::regtype THEN 2147483647 ELSE 9223372036854775807 END;
COMMENT ON FUNCTION @home@.snowid_highest_of IS 'snowid: internal: the highest value of an integer type';

-- Follows foreign keys to any depth, and inheritance both ways, since a family shares one type.
-- Each step goes through an index of the catalog, so the time does not grow with other tables.
CREATE OR REPLACE FUNCTION @home@.snowid_reach(relation regclass, column_name name)
RETURNS TABLE (rel regclass, name name, number smallint, type regtype, inherited boolean)
STABLE ROWS 5 SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
BEGIN ATOMIC
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, column_name
    UNION
    SELECT next.rel, next.name
      FROM reached r
      JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name),
      LATERAL (
        SELECT c.conrelid, f.attname
          FROM (SELECT classid, objid FROM pg_depend
                 WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, r.rel, a.attnum) OFFSET 0) AS d
          JOIN pg_constraint c ON (c.tableoid, c.oid, c.confrelid) = (d.classid, d.objid, r.rel)
          JOIN pg_attribute f ON (f.attrelid, f.attnum) = (c.conrelid, c.conkey[array_position(c.confkey, a.attnum)])
        UNION ALL
        SELECT inhrelid, r.name FROM pg_inherits WHERE inhparent = r.rel
        UNION ALL
        SELECT inhparent, r.name FROM pg_inherits WHERE inhrelid = r.rel AND a.attinhcount > 0
      ) AS next (rel, name)
  )
  SELECT a.attrelid, a.attname, a.attnum, (@home@.snowid_key_info(a.attrelid, a.attname)).type, a.attinhcount > 0
    FROM reached r JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name);
END;
COMMENT ON FUNCTION @home@.snowid_reach IS 'snowid: internal: the columns that hold the values of a key';

-- The sequence of an identity, or the one that a default draws on.
CREATE OR REPLACE FUNCTION @home@.snowid_sequence_of(relation regclass, column_number smallint) RETURNS regclass
STABLE SET enable_seqscan = off SET jit = off
RETURN coalesce(
  (SELECT min(seqrelid) FROM (
     SELECT classid, objid, deptype FROM pg_depend
      WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, relation, column_number) OFFSET 0) AS d
     JOIN pg_sequence ON (classid, objid, deptype) = ('pg_class'::regclass, seqrelid, 'i')),
  (SELECT min(seqrelid) FROM (
     SELECT refclassid, refobjid FROM pg_depend
      WHERE classid = 'pg_attrdef'::regclass
        AND objid = (SELECT oid FROM pg_attrdef WHERE (adrelid, adnum) = (relation, column_number)) OFFSET 0) AS d
     JOIN pg_sequence ON (refclassid, refobjid) = ('pg_class'::regclass, seqrelid)));
COMMENT ON FUNCTION @home@.snowid_sequence_of IS 'snowid: internal: the sequence behind a column';

CREATE OR REPLACE FUNCTION @home@.snowid_generated_columns()
RETURNS TABLE (rel regclass, name name, number smallint, type regtype, format text, layout @home@.snowflake_layout,
               inherited boolean)
STABLE SET jit = off
BEGIN ATOMIC
  WITH columns AS MATERIALIZED (
    SELECT a.attrelid, a.attname, a.attnum, a.attinhcount
      FROM pg_class c
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
      JOIN pg_type t ON t.oid = a.atttypid
     WHERE c.relkind IN ('r', 'p', 'f') AND NOT pg_is_other_temp_schema(c.relnamespace)
       AND (a.atthasdef OR a.attidentity <> '' OR t.typdefaultbin IS NOT NULL)
  )
  SELECT attrelid, attname, attnum, info.type, info.format, info.layout, attinhcount > 0
    FROM columns, @home@.snowid_key_info(attrelid, attname) AS info;
END;
COMMENT ON FUNCTION @home@.snowid_generated_columns IS 'snowid: internal: every column with a default or an identity';
-- The statements that give a rebuilt object what its definition leaves out.

-- As DROP, ALTER and COMMENT ON name it.
CREATE OR REPLACE FUNCTION @home@.snowid_object_name(class oid, object oid, column_number integer DEFAULT 0) RETURNS text STABLE
RETURN (SELECT upper(regexp_replace(type, '^.* (column|constraint)$|^(statistics) object$', '\1\2')) || ' ' || identity
          FROM pg_identify_object(class, object, column_number));
COMMENT ON FUNCTION @home@.snowid_object_name IS 'snowid: internal: an object''s kind and name';

CREATE OR REPLACE FUNCTION @home@.snowid_comments(class oid, object oid, column_number integer DEFAULT 0) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format(form, @home@.snowid_object_name(class, object, column_number), words, provider), '; ')
    FROM (SELECT 'COMMENT ON %s IS %L', description, NULL FROM pg_description
           WHERE (classoid, objoid, objsubid) = (class, object, column_number)
          UNION ALL
          SELECT 'SECURITY LABEL FOR %3$I ON %1$s IS %2$L', label, provider FROM pg_seclabel
           WHERE (classoid, objoid, objsubid) = (class, object, column_number)) AS said (form, words, provider);
END;
COMMENT ON FUNCTION @home@.snowid_comments IS 'snowid: internal: restores comments and security labels';

CREATE OR REPLACE FUNCTION @home@.snowid_role_name(role oid) RETURNS text STABLE
RETURN CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END;
COMMENT ON FUNCTION @home@.snowid_role_name IS 'snowid: internal: a role, as GRANT names it';

-- A grant that the owner did not make is made again by its grantor.
CREATE OR REPLACE FUNCTION @home@.snowid_grants(acl aclitem[], owner oid, target text, column_name name DEFAULT NULL) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(CASE grantor WHEN owner THEN given
                    ELSE format('SET LOCAL ROLE %s; %s; SET LOCAL role = %L', grantor::regrole, given, current_setting('role')) END,
                    '; ' ORDER BY place)
    FROM (SELECT grantor, min(place), format('GRANT %s ON %s TO %s%s',
                   string_agg(privilege || coalesce(' (' || quote_ident(column_name) || ')', ''), ', ' ORDER BY place),
                   target, @home@.snowid_role_name(grantee), CASE WHEN grantable THEN ' WITH GRANT OPTION' END)
            FROM aclexplode(acl) WITH ORDINALITY AS item (grantor, grantee, privilege, grantable, place)
           GROUP BY grantor, grantee, grantable) AS grants (grantor, place, given);
END;
COMMENT ON FUNCTION @home@.snowid_grants IS 'snowid: internal: the statements for an ACL';

-- For a new object: takes away what it got by default, and grants what the old one had. `kind` is
-- that of acldefault().
CREATE OR REPLACE FUNCTION @home@.snowid_rights(acl aclitem[], owner oid, target text, kind "char") RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('REVOKE ALL ON %s FROM %s', target,
                string_agg(DISTINCT @home@.snowid_role_name(role), ', ' ORDER BY @home@.snowid_role_name(role)))
         || coalesce('; ' || @home@.snowid_grants(coalesce(acl, acldefault(kind, owner)), owner, target), '')
    FROM (SELECT unnest(ARRAY[0, owner]), false
          UNION ALL
          SELECT (aclexplode(defaclacl)).grantee, true FROM pg_default_acl
           WHERE defaclobjtype::text = replace(kind::text, 's', 'S') AND pg_has_role(defaclrole, 'MEMBER')
         ) AS holders (role, by_default)
  HAVING acl IS NOT NULL OR bool_or(by_default);
END;
COMMENT ON FUNCTION @home@.snowid_rights IS 'snowid: internal: restores an object''s privileges';

-- Some minor releases keep a column's version among its options, and no statement can set it.
CREATE OR REPLACE FUNCTION @home@.snowid_options(options text[]) RETURNS text IMMUTABLE
RETURN (SELECT string_agg(split_part(option, '=', 1) || '=' || quote_literal(substr(option, strpos(option, '=') + 1)), ', ')
          FROM unnest(options) AS option WHERE option !~ '^pg_attver=');
COMMENT ON FUNCTION @home@.snowid_options IS 'snowid: internal: options, as WITH takes them';

CREATE OR REPLACE FUNCTION @home@.snowid_column_trimmings(relation oid, column_number smallint) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ',
           alter_column || ' SET DEFAULT ' || (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                                                WHERE (adrelid, adnum) = (relation, column_number)),
           alter_column || ' SET STATISTICS ' || nullif(a.attstattarget, -1)::text,
           alter_column || ' SET (' || @home@.snowid_options(a.attoptions) || ')',
           alter_column || ' SET STORAGE ' || CASE nullif(a.attstorage, (SELECT typstorage FROM pg_type WHERE oid = a.atttypid))
             WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED' END,
           alter_column || ' SET COMPRESSION ' || CASE a.attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END,
           @home@.snowid_comments(c.tableoid, relation, column_number),
           @home@.snowid_grants(a.attacl, c.relowner, relation::regclass::text, a.attname)), '')
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid,
         format('ALTER TABLE ONLY %s ALTER COLUMN %I', relation::regclass, a.attname) AS alter_column
   WHERE c.oid = relation AND a.attnum = column_number;
END;
COMMENT ON FUNCTION @home@.snowid_column_trimmings IS 'snowid: internal: restores a column''s default, settings and grants';

CREATE OR REPLACE FUNCTION @home@.snowid_sequence_trimmings(sequence oid) RETURNS text STABLE
RETURN (SELECT nullif(concat_ws('; ', @home@.snowid_comments(tableoid, oid),
                                @home@.snowid_rights(relacl, relowner, 'SEQUENCE ' || oid::regclass::text, 's')), '')
          FROM pg_class WHERE oid = sequence);
COMMENT ON FUNCTION @home@.snowid_sequence_trimmings IS 'snowid: internal: restores a sequence''s comment and grants';

-- The statements that make an identity again, where its sequence now stands. With `wide`, a limit
-- that was the old type's becomes bigint's.
CREATE OR REPLACE FUNCTION @home@.snowid_identity(relation regclass, column_number smallint, wide boolean) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ',
           format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY '
                  '(SEQUENCE NAME %s START %s INCREMENT %s %s %s CACHE %s %s)',
                  relation, a.attname, CASE a.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence,
                  s.seqstart, s.seqincrement,
                  CASE WHEN NOT wide OR s.seqmin >= -limit_of_type THEN 'MINVALUE ' || s.seqmin::text END,
                  CASE WHEN NOT wide OR s.seqmax < limit_of_type THEN 'MAXVALUE ' || s.seqmax::text END,
                  s.seqcache, CASE WHEN s.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END),
           format('SELECT pg_catalog.setval(%L, %s)', sequence,
                  coalesce(drawn.value, @home@.snowid_fail(drawn.state, drawn.error)::text)),
           @home@.snowid_sequence_trimmings(sequence))
    FROM pg_attribute a, @home@.snowid_sequence_of(relation, column_number) AS sequence, pg_sequence s,
         @home@.snowid_highest_of(s.seqtypid) AS limit_of_type,
         @home@.snowid_try(format('SELECT concat(last_value, '', '', is_called::text) FROM %s', sequence)) AS drawn
   WHERE (a.attrelid, a.attnum) = (relation, column_number) AND a.attidentity <> '' AND s.seqrelid = sequence;
END;
COMMENT ON FUNCTION @home@.snowid_identity IS 'snowid: internal: restores an identity';

CREATE OR REPLACE FUNCTION @home@.snowid_index_trimmings(index oid) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ',
           @home@.snowid_comments(i.tableoid, index),
           CASE WHEN x.indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', x.indrelid::regclass, i.relname) END,
           CASE WHEN x.indisreplident THEN
             format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', x.indrelid::regclass, i.relname) END,
           (SELECT string_agg(format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s', index::regclass, attnum, attstattarget), '; ')
              FROM pg_attribute WHERE attrelid = index AND attstattarget >= 0)), '')
    FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid WHERE x.indexrelid = index;
END;
COMMENT ON FUNCTION @home@.snowid_index_trimmings IS 'snowid: internal: restores what marks an index';

CREATE OR REPLACE FUNCTION @home@.snowid_name_partition_index(top_index regclass, partition regclass, index_name name) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('ALTER INDEX %s RENAME TO %I', relid, index_name))
    FROM pg_partition_tree(top_index) JOIN pg_index ON indexrelid = relid JOIN pg_class c ON c.oid = relid
   WHERE indrelid = partition AND relname <> index_name;
END;
COMMENT ON FUNCTION @home@.snowid_name_partition_index IS 'snowid: internal: gives a partition''s index its old name';

-- When a partitioned index is rebuilt, PostgreSQL makes those of the partitions anew.
CREATE OR REPLACE FUNCTION @home@.snowid_partition_index_trimmings(top_index regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(concat_ws('; ',
           format('SELECT %s.snowid_name_partition_index(%L, %L, %L)', @home@.snowid_home(), top_index, indrelid::regclass, relname),
           'ALTER INDEX ' || relid::text || ' SET (' || @home@.snowid_options(reloptions) || ')',
           @home@.snowid_index_trimmings(relid)), '; ' ORDER BY level, relid)
    FROM pg_partition_tree(top_index) JOIN pg_index ON indexrelid = relid JOIN pg_class c ON c.oid = relid
   WHERE level > 0;
END;
COMMENT ON FUNCTION @home@.snowid_partition_index_trimmings IS 'snowid: internal: restores the indexes of partitions';
-- How each kind of object that can depend on a column is made.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_definition AS (
  kind text,
  host regclass,   -- the table or view that it is, or is on
  owner oid,
  schema oid,      -- where making it needs CREATE
  making text,
  rehearsal text,  -- makes it among temporary tables; NULL if no change of type can break it
  trimmings text
);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_definition IS 'snowid: internal: how to make an object';

CREATE OR REPLACE FUNCTION @home@.snowid_define_view(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT kind, c.oid::regclass, c.relowner, c.relnamespace,
         concat('CREATE ', @home@.snowid_object_name(c.tableoid, c.oid),
                ' USING ' || (SELECT quote_ident(amname) FROM pg_am WHERE oid = c.relam),
                ' WITH (' || nullif(concat_ws(', ', @home@.snowid_options(c.reloptions), (
                  SELECT @home@.snowid_options(array_agg('toast.' || option))
                    FROM pg_class toast, unnest(toast.reloptions) AS option WHERE toast.oid = c.reltoastrelid)), '') || ')',
                ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
                query),
         concat('CREATE ', CASE c.relkind WHEN 'm' THEN 'TABLE ' ELSE 'VIEW ' END, c.oid::regclass, query),
         concat_ws('; ', format('ALTER TABLE %s OWNER TO %s', c.oid::regclass, c.relowner::regrole),
                   @home@.snowid_comments(c.tableoid, c.oid),
                   @home@.snowid_rights(c.relacl, c.relowner, c.oid::regclass::text, 'r'),
                   (SELECT string_agg(@home@.snowid_column_trimmings(c.oid, attnum), '; ' ORDER BY attnum)
                      FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))
    FROM pg_class c,
         CAST(CASE c.relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END AS text) AS kind,
         concat(' AS', rtrim(pg_get_viewdef(c.oid), ';'), CASE c.relkind WHEN 'm' THEN ' WITH NO DATA' END) AS query
   WHERE c.oid = object AND c.relkind IN ('v', 'm');
END;
COMMENT ON FUNCTION @home@.snowid_define_view IS 'snowid: internal: a view or a materialized view';

CREATE OR REPLACE FUNCTION @home@.snowid_define_index(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'index', x.indrelid::regclass, i.relowner, NULL::oid, making,
         CASE WHEN x.indexprs IS NOT NULL OR x.indpred IS NOT NULL OR m.amname <> 'btree'
                OR EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (x.indclass) AND NOT opcdefault) THEN making END,
         @home@.snowid_index_trimmings(object)
    FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid JOIN pg_am m ON m.oid = i.relam,
         concat(' WHERE ' || pg_get_expr(x.indpred, x.indrelid)) AS predicate,
         replace(pg_get_indexdef(object), format('%I ON ONLY ', i.relname), format('%I ON ', i.relname)) AS printed,
         concat(left(printed, length(printed) - length(predicate)),
                ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = i.reltablespace), predicate) AS making
   WHERE x.indexrelid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_index IS 'snowid: internal: an index';

CREATE OR REPLACE FUNCTION @home@.snowid_define_constraint(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT CASE k.contype WHEN 'c' THEN 'check' WHEN 'f' THEN 'foreign key' WHEN 'x' THEN 'exclusion' WHEN 'n' THEN 'not null'
                        WHEN 'p' THEN 'primary key' WHEN 'u' THEN 'unique' END,
         k.conrelid::regclass, c.relowner, NULL::oid, making, CASE WHEN k.contype IN ('c', 'x') THEN making END,
         @home@.snowid_comments(k.tableoid, object)
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid,
         format('ALTER TABLE %s ADD CONSTRAINT %I %s', k.conrelid::regclass, k.conname, pg_get_constraintdef(object)) AS making
   WHERE k.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_constraint IS 'snowid: internal: a constraint';

CREATE OR REPLACE FUNCTION @home@.snowid_firing(mode "char") RETURNS text IMMUTABLE
RETURN CASE mode WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END;
COMMENT ON FUNCTION @home@.snowid_firing IS 'snowid: internal: when a trigger or a rule fires';

CREATE OR REPLACE FUNCTION @home@.snowid_define_trigger(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'trigger', t.tgrelid::regclass, c.relowner, NULL::oid, pg_get_triggerdef(object),
         CASE WHEN t.tgqual IS NOT NULL THEN pg_get_triggerdef(object) END,
         -- Its copies on partitions come back with it, but each may have been set apart.
         (SELECT string_agg(nullif(concat_ws('; ',
                   CASE WHEN copy.tgenabled <> 'O' OR t.tgenabled <> 'O' THEN format('ALTER TABLE ONLY %s %s TRIGGER %I',
                     copy.tgrelid::regclass, @home@.snowid_firing(copy.tgenabled), copy.tgname) END,
                   @home@.snowid_comments(t.tableoid, copy.oid)), ''), '; ' ORDER BY copy.oid)
            FROM pg_trigger copy
           WHERE copy.tgname = t.tgname AND (copy.oid = object OR copy.tgparentid <> 0)
             AND copy.tgrelid = ANY (t.tgrelid || ARRAY(SELECT relid::oid FROM pg_partition_tree(t.tgrelid))))
    FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid WHERE t.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_trigger IS 'snowid: internal: a trigger';

CREATE OR REPLACE FUNCTION @home@.snowid_define_rule(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'rule', r.ev_class::regclass, c.relowner, NULL::oid, making, making,
         nullif(concat_ws('; ', @home@.snowid_comments(r.tableoid, object), CASE WHEN r.ev_enabled <> 'O' THEN
           format('ALTER TABLE %s %s RULE %I', r.ev_class::regclass, @home@.snowid_firing(r.ev_enabled), r.rulename) END), '')
    FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class, rtrim(pg_get_ruledef(object), ';') AS making
   WHERE r.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_rule IS 'snowid: internal: a rule';

CREATE OR REPLACE FUNCTION @home@.snowid_define_policy(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'policy', p.polrelid::regclass, c.relowner, NULL::oid, making, making, @home@.snowid_comments(p.tableoid, object)
    FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid,
         format('CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s', p.polname, p.polrelid::regclass,
                CASE WHEN p.polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                CASE p.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                (SELECT string_agg(@home@.snowid_role_name(role), ', ') FROM unnest(p.polroles) AS role),
                ' USING (' || pg_get_expr(p.polqual, p.polrelid) || ')',
                ' WITH CHECK (' || pg_get_expr(p.polwithcheck, p.polrelid) || ')') AS making
   WHERE p.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_policy IS 'snowid: internal: a row security policy';

CREATE OR REPLACE FUNCTION @home@.snowid_define_routine(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'routine', NULL::regclass, p.proowner, p.pronamespace, making,
         CASE WHEN p.prosqlbody IS NOT NULL THEN regexp_replace(making, '^(CREATE \w+) ("([^"]|"")*"|[^.]*)', '\1 pg_temp') END,
         concat_ws('; ', format('ALTER %s OWNER TO %s', name, p.proowner::regrole), @home@.snowid_comments(p.tableoid, object),
                   @home@.snowid_rights(p.proacl, p.proowner, name, 'f'))
    FROM pg_proc p, @home@.snowid_object_name(p.tableoid, object) AS name,
         regexp_replace(pg_get_functiondef(p.oid), '^CREATE OR REPLACE', 'CREATE') AS making
   WHERE p.oid = object AND p.prokind IN ('f', 'p')
     AND (SELECT lanpltrusted FROM pg_language WHERE oid = p.prolang);
END;
COMMENT ON FUNCTION @home@.snowid_define_routine IS 'snowid: internal: a function or a procedure';

CREATE OR REPLACE FUNCTION @home@.snowid_define_statistics(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'statistics', s.stxrelid::regclass, s.stxowner, s.stxnamespace, pg_get_statisticsobjdef(object),
         CASE WHEN s.stxexprs IS NOT NULL THEN
           replace(pg_get_statisticsobjdef(object), name, 'STATISTICS pg_temp.' || quote_ident(s.stxname)) END,
         concat_ws('; ', format('ALTER %s OWNER TO %s', name, s.stxowner::regrole), @home@.snowid_comments(s.tableoid, object),
                   'ALTER ' || name || ' SET STATISTICS ' || nullif(s.stxstattarget, -1)::text)
    FROM pg_statistic_ext s, @home@.snowid_object_name(s.tableoid, object) AS name WHERE s.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_statistics IS 'snowid: internal: extended statistics';

-- An index's definition once some of its table's columns are bigint, and perhaps have other names.
CREATE OR REPLACE FUNCTION @home@.snowid_widened_index(making text, names name[], new_names name[]) RETURNS text IMMUTABLE
BEGIN ATOMIC
  WITH tokens AS (
    SELECT place, token[1] AS word, lag(token[1]) OVER w AS before, lead(token[1]) OVER w AS after,
           lag(token[1], 2) OVER w AS word_before, bool_or(token[1] = '(') OVER w AS in_columns
      FROM regexp_matches(making, $re$'(?:[^']|'')*'|"(?:[^"]|"")*"|[\w$]+|::|.$re$, 'g') WITH ORDINALITY AS t (token, place)
    WINDOW w AS (ORDER BY place)
  ), columns AS (
    SELECT quote_ident(name) AS name, quote_ident(new_name) AS new_name FROM unnest(names, new_names) AS c (name, new_name)
  )
  SELECT string_agg(CASE
           WHEN word ~ '^int[24]_\w*ops$' AND word_before IN (SELECT name FROM columns) THEN overlay(word PLACING '8' FROM 4)
           WHEN in_columns AND before NOT IN ('.', '::') AND after NOT IN ('.', '(', '=') AND word_before <> 'COLLATE'
             THEN coalesce(new_name, word)
           ELSE word END, '' ORDER BY place)
    FROM tokens LEFT JOIN columns ON name = word;
END;
COMMENT ON FUNCTION @home@.snowid_widened_index IS 'snowid: internal: an index for bigint columns';
-- Only a superuser can turn triggers off for one session. So we turn them off and on again
-- inside one transaction, where no one else sees it. Rules and forced row security go the same way.
CREATE OR REPLACE FUNCTION @home@.snowid_hushing(relation regclass, only_updates boolean, OUT before text, OUT after text, OUT lock text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ', relation) || string_agg(hush, ', '), format('ALTER TABLE %s ', relation) || string_agg(restore, ', '), min(lock)
    FROM (SELECT format('DISABLE TRIGGER %I', tgname), format('%s TRIGGER %I', @home@.snowid_firing(tgenabled), tgname), 'SHARE ROW EXCLUSIVE'
            FROM pg_trigger WHERE tgrelid = relation AND tgenabled <> 'D' AND (tgtype & 16 <> 0 OR NOT only_updates)
             AND tgname !~ '^~.*_snowid_'
             -- PostgreSQL 14 calls a partition's copy of a user's trigger internal.
             AND (NOT tgisinternal OR tgparentid <> 0 AND NOT EXISTS (SELECT FROM pg_constraint k WHERE k.oid = tgconstraint AND contype <> 't'))
          UNION ALL
          SELECT format('DISABLE RULE %I', rulename), format('%s RULE %I', @home@.snowid_firing(ev_enabled), rulename), 'ACCESS EXCLUSIVE'
            FROM pg_rewrite WHERE ev_class = relation AND (ev_type = '2' OR NOT only_updates) AND ev_enabled <> 'D'
          UNION ALL
          SELECT 'NO FORCE ROW LEVEL SECURITY', 'FORCE ROW LEVEL SECURITY', 'ACCESS EXCLUSIVE' WHERE row_security_active(relation)
         ) AS changes (hush, restore, lock);
END;
COMMENT ON FUNCTION @home@.snowid_hushing IS 'snowid: internal: keeps our own writes from having side effects';
-- What depends on columns that are to become bigint. Adoption and online widening share this.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_dependent AS (
  class oid,
  object oid,
  rank integer,        -- above that of all that it depends on
  kind text,           -- NULL if we cannot rebuild it
  label text,
  host regclass,
  uses oid[],          -- the relations that it names
  automatic boolean,   -- ALTER COLUMN TYPE rebuilds it
  dropping text,
  making text,
  making_wide text,
  rehearsal text,
  trimmings text,
  refresh text,
  problem text
);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_dependent IS 'snowid: internal: an object that must be rebuilt';

-- The objects that depend on a column; with no column, on any part of an object.
CREATE OR REPLACE FUNCTION @home@.snowid_users_of(used_class oid, used oid, column_number integer)
RETURNS TABLE (class oid, object oid, part integer) STABLE ROWS 3
BEGIN ATOMIC
  SELECT CASE WHEN view.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass END, coalesce(view.oid, d.objid), d.objsubid
    FROM (SELECT used_class, used
          UNION ALL
          SELECT t.tableoid, unnest(ARRAY[t.oid, t.typarray]) FROM pg_type t
           WHERE column_number IS NULL AND used_class = 'pg_class'::regclass
             AND t.oid = (SELECT reltype FROM pg_class WHERE oid = used)) AS parts (class, object),
         LATERAL (SELECT classid, objid, objsubid, refobjsubid, deptype FROM pg_depend
                   WHERE (refclassid, refobjid) = (parts.class, parts.object) OFFSET 0) AS d
         -- A view depends on what it reads through its rule.
         LEFT JOIN LATERAL (SELECT ev_class FROM pg_rewrite r
                             WHERE (r.tableoid, r.oid, r.rulename) = (d.classid, d.objid, '_RETURN') OFFSET 0) AS view (oid) ON true
   WHERE d.deptype IN ('n', 'a') AND d.refobjsubid = coalesce(column_number, d.refobjsubid) AND view.oid IS DISTINCT FROM used
     -- These come and go with their column, or with the same object on a parent table.
     AND NOT CASE d.classid
       WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid = used AND adnum = d.refobjsubid FROM pg_attrdef WHERE oid = d.objid)
       WHEN 'pg_class'::regclass THEN (SELECT relkind = 'S' OR relkind IN ('i', 'I') AND relispartition FROM pg_class WHERE oid = d.objid)
       WHEN 'pg_trigger'::regclass THEN (SELECT tgparentid <> 0 FROM pg_trigger WHERE oid = d.objid)
       WHEN 'pg_constraint'::regclass THEN (SELECT NOT conislocal OR conparentid <> 0 OR contype = 't' FROM pg_constraint WHERE oid = d.objid)
       ELSE false END;
END;
COMMENT ON FUNCTION @home@.snowid_users_of IS 'snowid: internal: what depends on an object directly';

CREATE OR REPLACE FUNCTION @home@.snowid_why_not_rebuilt(class oid, object oid, made @home@.snowid_definition) RETURNS text STABLE
RETURN coalesce(
  CASE WHEN (made).kind IS NULL THEN 'it cannot be rebuilt. Drop it first, and make it again afterwards.' END,
  (SELECT format('it belongs to extension %I. Drop the extension first.', extname)
     FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'e')),
  CASE WHEN pg_is_other_temp_schema((made).schema) THEN 'another session has it. End that session.'
       WHEN NOT pg_has_role((made).owner, 'USAGE') THEN
         format('%s owns it. Run this as a member of that role.', (made).owner::regrole)
       WHEN NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) AND (made).schema <> pg_my_temp_schema()
        AND NOT has_schema_privilege((made).owner, (made).schema, 'CREATE') THEN
         format('its owner may not make it again. Grant %s CREATE on schema %s.', (made).owner::regrole, (made).schema::regnamespace)
  END,
  (SELECT format('%s has made grants on it. Run this as a member of that role.', min(grantor)::regrole)
     FROM (SELECT relacl FROM pg_class c WHERE (c.tableoid, c.oid) = (class, object)
           UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = object AND class = 'pg_class'::regclass
           UNION ALL SELECT proacl FROM pg_proc p WHERE (p.tableoid, p.oid) = (class, object)) AS acls (acl), aclexplode(acl)
    WHERE NOT pg_has_role(session_user, grantor, 'MEMBER') HAVING count(*) > 0));
COMMENT ON FUNCTION @home@.snowid_why_not_rebuilt IS 'snowid: internal: what keeps an object from being rebuilt';

CREATE OR REPLACE FUNCTION @home@.snowid_dependents(columns @home@.snowid_column[]) RETURNS SETOF @home@.snowid_dependent STABLE
BEGIN ATOMIC
  WITH RECURSIVE reached (class, object, part, rank, name) AS (
    SELECT u.class, u.object, u.part, 1, c.name
      FROM unnest(columns) AS c, @home@.snowid_users_of('pg_class'::regclass, c.rel, (
             SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (c.rel, c.name))) AS u
    UNION
    SELECT u.class, u.object, u.part, r.rank + 1, NULL
      FROM reached r, @home@.snowid_users_of(r.class, r.object, NULL) AS u
     WHERE r.rank < 100 AND (r.class = 'pg_proc'::regclass OR r.class = 'pg_class'::regclass AND r.part = 0
                                                              AND (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = r.object))
  ), objects AS MATERIALIZED (
    SELECT class, object, part, max(rank) AS rank, array_agg(DISTINCT name) AS names FROM reached GROUP BY class, object, part
  )
  SELECT o.class, o.object, o.rank, d.kind, pg_describe_object(o.class, o.object, o.part), d.host,
         d.host::oid || ARRAY(
           SELECT DISTINCT refobjid FROM pg_depend
            WHERE (classid, objid) = (CASE WHEN d.kind ~ 'view' THEN 'pg_rewrite'::regclass ELSE o.class END, coalesce(
                    (SELECT oid FROM pg_rewrite WHERE d.kind ~ 'view' AND (ev_class, rulename) = (o.object, '_RETURN')), o.object))
              AND refclassid::regclass::text = 'pg_class'),
         automatic,
         CASE o.class WHEN 'pg_constraint'::regclass THEN
           format('ALTER TABLE %s DROP CONSTRAINT %I', d.host, (SELECT conname FROM pg_constraint WHERE oid = o.object))
         ELSE 'DROP ' || @home@.snowid_object_name(o.class, o.object) END,
         d.making, making_wide, d.rehearsal, d.trimmings,
         CASE WHEN d.kind = 'materialized view' AND (SELECT relispopulated FROM pg_class WHERE oid = o.object)
           THEN format('REFRESH MATERIALIZED VIEW %s', d.host) END,
         CASE WHEN o.rank = 100 THEN 'it depends on itself. Drop it first, and make it again afterwards.'
              WHEN NOT automatic THEN @home@.snowid_why_not_rebuilt(o.class, o.object, d) END
    FROM objects o
    LEFT JOIN LATERAL (
      SELECT * FROM @home@.snowid_define_view(o.object) WHERE o.class = 'pg_class'::regclass AND o.part = 0
      UNION ALL SELECT * FROM @home@.snowid_define_index(o.object) WHERE o.class = 'pg_class'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_constraint(o.object) WHERE o.class = 'pg_constraint'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_trigger(o.object) WHERE o.class = 'pg_trigger'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_rule(o.object) WHERE o.class = 'pg_rewrite'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_policy(o.object) WHERE o.class = 'pg_policy'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_routine(o.object) WHERE o.class = 'pg_proc'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_statistics(o.object) WHERE o.class = 'pg_statistic_ext'::regclass
    ) AS d ON true,
    LATERAL (SELECT CASE d.kind WHEN 'index' THEN @home@.snowid_widened_index(d.making, o.names, o.names) ELSE d.making END
             OFFSET 0) AS wide (making_wide),
    LATERAL (SELECT (o.rank = 1 AND making_wide = d.making AND (o.class = 'pg_constraint'::regclass OR d.kind IN ('index', 'statistics')))
                    IS TRUE) AS how (automatic);
END;
COMMENT ON FUNCTION @home@.snowid_dependents IS 'snowid: internal: all that must be rebuilt when columns become bigint';

-- Locks in one order, that of a query: views from the top down, then tables, then sequences. LOCK
-- would reach through a view, so a change of owner that changes nothing stands in for it.
CREATE OR REPLACE FUNCTION @home@.snowid_locks(columns @home@.snowid_column[], dependents @home@.snowid_dependent[]) RETURNS text[] STABLE
BEGIN ATOMIC
  SELECT coalesce(array_agg(CASE WHEN c.relkind IN ('r', 'p') THEN format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', wanted.rel)
                                 ELSE format('ALTER TABLE %s OWNER TO %s', wanted.rel, c.relowner::regrole) END
                            ORDER BY c.relkind NOT IN ('v', 'm'), c.relkind = 'S',
                                     CASE WHEN c.relkind IN ('v', 'm') THEN wanted.rank END DESC, c.relispartition, c.oid), '{}')
    FROM (SELECT rel, max(rank) FROM (
            SELECT unnest(ARRAY[col.rel, @home@.snowid_sequence_of(col.rel, (
                     SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (col.rel, col.name)))]), 0
              FROM unnest(columns) AS col
            UNION ALL
            SELECT unnest(CASE d.kind WHEN 'foreign key' THEN d.uses ELSE ARRAY[d.host::oid] END),
                   CASE WHEN d.kind ~ 'view' THEN d.rank END
              FROM unnest(dependents) AS d) AS named (rel, rank) GROUP BY rel) AS wanted (rel, rank),
         LATERAL (SELECT oid, relkind, relowner, relispartition FROM pg_class WHERE oid = wanted.rel OFFSET 0) AS c
   WHERE CASE WHEN c.relkind IN ('r', 'p') THEN has_table_privilege(c.oid, 'UPDATE')
              ELSE c.relkind IN ('v', 'm', 'S') AND pg_has_role(c.relowner, 'USAGE') END;
END;
COMMENT ON FUNCTION @home@.snowid_locks IS 'snowid: internal: the statements that lock what a change touches';
-- Why columns cannot become bigint.

-- Runs statements with temporary stand-ins in the place of some relations, and undoes all of it.
-- Returns each statement's error, or NULL.
CREATE OR REPLACE FUNCTION @home@.snowid_rehearse(relations oid[], statements text[]) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
  errors text[] := '{}';
  statement text;
  stand_in record;
BEGIN
  BEGIN
    FOREACH statement IN ARRAY statements LOOP
      FOR stand_in IN
        SELECT regexp_replace(oid::regclass::text, '\W', '\\\&', 'g') AS pattern, replace(quote_ident(relname), '\', '\\') AS name
          FROM pg_class WHERE oid = ANY (relations) AND strpos(statement, oid::regclass::text) > 0
      LOOP
        statement := regexp_replace(statement, '(?<![\w."$])' || stand_in.pattern || '(?![\w$("])', 'pg_temp.' || stand_in.name, 'g');
      END LOOP;
      BEGIN
        EXECUTE statement;
        errors := array_append(errors, NULL);
      EXCEPTION WHEN OTHERS THEN
        errors := array_append(errors, SQLERRM);
      END;
    END LOOP;
    RAISE SQLSTATE 'SNOWD';
  EXCEPTION WHEN SQLSTATE 'SNOWD' THEN
    RETURN errors;
  END;
END
$$;
COMMENT ON FUNCTION @home@.snowid_rehearse IS 'snowid: internal: tries statements on temporary tables';

-- A view may rely on the primary key, to group by it.
CREATE OR REPLACE FUNCTION @home@.snowid_stand_in(relation oid, widened name[]) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('CREATE TABLE %s (%s%s)', relation::regclass,
                string_agg(format('%I %s', attname, CASE WHEN attname = ANY (widened) THEN 'bigint'
                                                         ELSE format_type(atttypid, atttypmod) END), ', ' ORDER BY attnum),
                (SELECT ', ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = relation AND contype = 'p'))
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
END;
COMMENT ON FUNCTION @home@.snowid_stand_in IS 'snowid: internal: an empty table of the same shape';

-- Finds what no longer parses, such as a call of a function that takes an integer. An error counts
-- only if the same rehearsal passes with the old types.
CREATE OR REPLACE FUNCTION @home@.snowid_broken_among(tried @home@.snowid_dependent[], views @home@.snowid_dependent[],
                                           columns @home@.snowid_column[]) RETURNS SETOF text
BEGIN ATOMIC
  WITH RECURSIVE needed (rel) AS (
    SELECT unnest(uses) FROM unnest(tried)
    UNION
    SELECT unnest(v.uses) FROM needed JOIN unnest(views) AS v ON v.object = needed.rel
  ), script AS (
    SELECT 0 AS rank, rel AS object, NULL AS label, @home@.snowid_stand_in(rel, '{}') AS narrow,
           @home@.snowid_stand_in(rel, ARRAY(SELECT c.name FROM unnest(columns) AS c WHERE c.rel = needed.rel)) AS wide
      FROM needed WHERE rel NOT IN (SELECT object FROM unnest(views))
    UNION
    SELECT rank, object, label, rehearsal, CASE kind WHEN 'index' THEN making_wide ELSE rehearsal END
      FROM (SELECT * FROM unnest(tried) UNION ALL SELECT * FROM unnest(views) WHERE object IN (SELECT rel FROM needed)) AS d
  ), rehearsed AS MATERIALIZED (
    SELECT array_agg(label ORDER BY rank, object) AS labels, array_agg(narrow ORDER BY rank, object) AS narrow,
           @home@.snowid_rehearse(ARRAY(SELECT rel FROM needed), array_agg(wide ORDER BY rank, object)) AS errors
      FROM script
  )
  SELECT format('%s would not work with bigint: %s. Change or drop it first.', label, error)
    FROM rehearsed,
         unnest(labels, errors, CASE WHEN array_remove(errors, NULL) <> '{}' THEN
                                  @home@.snowid_rehearse(ARRAY(SELECT rel FROM needed), narrow) END) AS r (label, error, old_error)
   WHERE label IS NOT NULL AND error IS NOT NULL AND old_error IS NULL;
END;
COMMENT ON FUNCTION @home@.snowid_broken_among IS 'snowid: internal: the dependents that bigint would break';

CREATE OR REPLACE FUNCTION @home@.snowid_obstacles(columns @home@.snowid_column[], dependents @home@.snowid_dependent[]) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s.%I cannot become bigint, because %s', col.rel, col.name, cause)
    FROM unnest(columns) AS col,
         LATERAL (SELECT a.attnum, a.atttypid, a.attinhcount, c.relowner, c.relkind, c.reloftype, c.reltype
                    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
                   WHERE (a.attrelid, a.attname) = (col.rel, col.name) OFFSET 0) AS a, LATERAL (
      SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
        FROM pg_depend WHERE (classid, objid, objsubid, deptype) = ('pg_class'::regclass, col.rel, a.attnum, 'i')
      UNION ALL
      SELECT format('%s stores rows of that table. Drop that first, and make it again afterwards.',
                    pg_describe_object(d.classid, d.objid, d.objsubid))
        FROM pg_type t, LATERAL (SELECT classid, objid, objsubid FROM pg_depend
                                  WHERE refclassid = t.tableoid AND refobjid IN (t.oid, t.typarray) OFFSET 0) AS d
       WHERE t.oid = a.reltype AND d.classid = 'pg_class'::regclass AND d.objid <> ALL (ARRAY(SELECT object FROM unnest(dependents)))
         AND (SELECT relkind IN ('r', 'p', 'm', 'i') FROM pg_class WHERE oid = d.objid)
      UNION ALL
      SELECT CASE
        WHEN a.atttypid NOT IN ('smallint'::regtype, 'integer'::regtype) THEN
          format('its type is %s, whose rules would be lost. Change it to a domain over bigint first.', a.atttypid::regtype)
        WHEN NOT pg_has_role(a.relowner, 'USAGE') THEN format('%s owns that table. Run this as a member of that role.', a.relowner::regrole)
        WHEN a.relkind = 'f' THEN 'its rows are on another server. Widen it there and here first.'
        WHEN a.reloftype <> 0 THEN 'the table has its columns from a type. Run ALTER TABLE ... NOT OF first.'
        WHEN a.attinhcount > 1 THEN 'it is inherited from several tables. Run ALTER TABLE ... NO INHERIT first.'
      END
    ) AS found (cause)
   WHERE cause IS NOT NULL
  UNION
  SELECT format('%s depends on a column that must become bigint, and %s', label, problem)
    FROM unnest(dependents) WHERE problem IS NOT NULL
  UNION
  SELECT format('%s must be refreshed, but reads %s, which is not populated. Refresh that first.', label, used::regclass)
    FROM unnest(dependents), unnest(uses) AS used
   WHERE refresh IS NOT NULL AND NOT (SELECT relispopulated FROM pg_class WHERE oid = used)
  UNION
  -- In batches, since each stand-in holds locks. A read-only transaction can make none.
  SELECT @home@.snowid_broken_among(array_agg(dependent), ARRAY(SELECT v FROM unnest(dependents) AS v WHERE v.kind ~ 'view'), columns)
    FROM (SELECT d, row_number() OVER (ORDER BY d.host, d.object) / 50 FROM unnest(dependents) AS d
           WHERE d.rehearsal IS NOT NULL AND current_setting('transaction_read_only') = 'off') AS numbered (dependent, batch)
   GROUP BY batch;
END;
COMMENT ON FUNCTION @home@.snowid_obstacles IS 'snowid: internal: why columns cannot become bigint';
-- Which columns to adopt, and what each becomes.

-- Whether a column takes its values from a sequence, or from a generator of UUIDs or of ours.
CREATE OR REPLACE FUNCTION @home@.snowid_is_generated(relation regclass, column_name name) RETURNS boolean STABLE
BEGIN ATOMIC
  SELECT a.attidentity <> '' OR (@home@.snowid_key_info(relation, column_name)).format IS NOT NULL
         OR a.attgenerated = '' AND EXISTS (SELECT FROM pg_attrdef WHERE (adrelid, adnum) = (relation, a.attnum)
                                               AND pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid[a-z0-9_]*\(')
    FROM pg_attribute a WHERE (a.attrelid, a.attname) = (relation, column_name);
END;
COMMENT ON FUNCTION @home@.snowid_is_generated IS 'snowid: internal: whether a column makes its own values';

CREATE OR REPLACE FUNCTION @home@.snowid_key_column(relation regclass, column_name text) RETURNS @home@.snowid_column
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42809', format('%s is not a table', coalesce(relation::text, 'NULL')))
   WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p'));

  -- With no name: the primary key, or of one with several columns, the one that is generated.
  WITH named (name) AS (
    SELECT column_name WHERE column_name IS NOT NULL
    UNION ALL
    SELECT min(attname::text) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
     WHERE conrelid = relation AND contype = 'p' AND (cardinality(conkey) = 1 OR @home@.snowid_is_generated(relation, attname))
    HAVING count(*) = 1 AND column_name IS NULL
  )
  SELECT relation, a.attname
    FROM (SELECT) AS one LEFT JOIN named ON true
    LEFT JOIN pg_attribute a ON a.attrelid = relation AND a.attname = named.name AND a.attnum > 0 AND NOT a.attisdropped
   WHERE CASE
     WHEN named.name IS NULL THEN @home@.snowid_fail('22023', format('cannot tell which column of %s is its ID', relation),
       'It has no primary key with exactly one generated column.', 'Give the column''s name as the second argument.')
     WHEN a.attname IS NULL THEN
       @home@.snowid_fail('42703', format('column %I of %s does not exist', left(named.name, 100), relation))
     WHEN a.attinhcount > 0 THEN @home@.snowid_fail('42809', format('column %I of %s is inherited', a.attname, relation),
       hint => 'Adopt the parent table, which changes all its partitions and children.')
     WHEN a.attgenerated <> '' THEN
       @home@.snowid_fail('42809', format('column %I of %s is computed from other columns', a.attname, relation))
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_key_column IS 'snowid: internal: the column that a call means';

-- The format that adoption gives a column of this type; NULL for a type that it cannot adopt.
CREATE OR REPLACE FUNCTION @home@.snowid_format_for(type regtype) RETURNS text STABLE
RETURN CASE
  WHEN type IN ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype, pg_typeof(NULL::@home@.snowflake)) THEN 'snowflake'
  WHEN type = 'uuid'::regtype THEN 'uuidv7'
  WHEN type = pg_typeof(NULL::@home@.ulid) THEN 'ulid'
  WHEN type = pg_typeof(NULL::@home@.ksuid) THEN 'ksuid'
END;
COMMENT ON FUNCTION @home@.snowid_format_for IS 'snowid: internal: the generator for a type';

-- A foreign key that gives a column its values. One that leads back to the column does not count.
CREATE OR REPLACE FUNCTION @home@.snowid_source_of(relation regclass, column_name name) RETURNS oid STABLE
BEGIN ATOMIC
  SELECT min(k.oid) FROM pg_constraint k
   WHERE k.conrelid = relation AND k.contype = 'f' AND k.conparentid = 0
     AND k.conkey = ARRAY(SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (relation, column_name))
     AND NOT EXISTS (SELECT FROM @home@.snowid_reach(relation, column_name) AS r
                      WHERE r.rel = k.confrelid AND r.number = k.confkey[1] OFFSET 0);
END;
COMMENT ON FUNCTION @home@.snowid_source_of IS 'snowid: internal: the foreign key that a key follows';

CREATE OR REPLACE FUNCTION @home@.snowid_schema_keys(schema text) RETURNS @home@.snowid_column[]
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH place AS MATERIALIZED (
    SELECT coalesce((SELECT oid FROM pg_namespace WHERE nspname = schema),
                    (@home@.snowid_try(format('SELECT %L::regnamespace::oid', left(schema, 200)))).value::oid,
                    @home@.snowid_fail('3F000', format('schema "%s" does not exist', left(schema, 100)))::integer::oid) AS oid
  ), candidates AS MATERIALIZED (
    SELECT c.oid::regclass AS rel, a.attname AS name
      FROM pg_class c,
           LATERAL (SELECT (SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p') OFFSET 0) AS p (key),
           LATERAL (SELECT attname, attnum FROM pg_attribute
                     WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attinhcount = 0 OFFSET 0) AS a
     WHERE c.relnamespace = (SELECT oid FROM place) AND c.relkind IN ('r', 'p')
       AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e') OFFSET 0)
       -- A table with no primary key, as many partitioned ones are, shows its key by a name or an index.
       AND coalesce(a.attnum = ANY (p.key), lower(a.attname) IN ('id', lower(c.relname) || '_id') OR EXISTS (
             SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND indnkeyatts = 1 AND indkey[0] = a.attnum OFFSET 0))
  )
  SELECT coalesce(array_agg((rel, name)::@home@.snowid_column ORDER BY rel::text COLLATE "C", name), '{}') FROM candidates
   WHERE @home@.snowid_is_generated(rel, name) AND @home@.snowid_source_of(rel, name) IS NULL
     AND @home@.snowid_format_for((@home@.snowid_key_info(rel, name)).type) IS NOT NULL;
END;
COMMENT ON FUNCTION @home@.snowid_schema_keys IS 'snowid: internal: the generated keys of a schema';

DO $once$ BEGIN
CREATE TYPE @home@.snowid_key AS (
  rel regclass,
  name name,
  number smallint,
  format text,
  layout @home@.snowflake_layout,  -- of a Snowflake
  next_id bigint,                  -- the first of the next tick
  is_ours boolean,                 -- it has our default already
  is_identity boolean,
  sequence regclass,
  keeps_lastval boolean            -- and does not yet
);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_key IS 'snowid: internal: a column to adopt';

CREATE OR REPLACE FUNCTION @home@.snowid_survey(columns @home@.snowid_column[], layout @home@.snowflake_layout, keep_lastval boolean)
RETURNS @home@.snowid_key[] SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT coalesce(array_agg((
           c.rel, c.name, a.attnum, chosen.format, chosen.layout,
           nullif(@home@.snowflake_max(clock_timestamp(), chosen.layout), 9223372036854775807) + 1,
           info.format IS NOT NULL, a.attidentity <> '',
           coalesce(drawn_on, pg_get_serial_sequence(c.rel::text, c.name)::regclass),
           (keep_lastval AND chosen.format = 'snowflake' AND (info.format IS NULL OR drawn_on IS NULL)) IS TRUE
         )::@home@.snowid_key), '{}')
    FROM unnest(columns) AS c, @home@.snowid_key_info(c.rel, c.name) AS info,
         LATERAL (SELECT attnum, attidentity FROM pg_attribute WHERE (attrelid, attname) = (c.rel, c.name) OFFSET 0) AS a,
         @home@.snowid_sequence_of(c.rel, a.attnum) AS drawn_on,
         coalesce(info.format, @home@.snowid_format_for(info.type), @home@.snowid_fail('42804',
           format('cannot adopt column %I of %s, whose type is %s', c.name, c.rel, info.type),
           hint => 'The column must be an integer type, snowflake, uuid, ulid or ksuid.')::text) AS made,
         LATERAL (SELECT made, CASE made WHEN 'snowflake' THEN coalesce(info.layout, snowid_survey.layout, 'default') END
                 ) AS chosen (format, layout);
END;
COMMENT ON FUNCTION @home@.snowid_survey IS 'snowid: internal: what each column becomes';

-- The columns that will hold the keys' Snowflakes, each with one of those.
CREATE OR REPLACE FUNCTION @home@.snowid_holders(keys @home@.snowid_key[])
RETURNS TABLE (col @home@.snowid_column, is_narrow boolean, next_id bigint) STABLE
BEGIN ATOMIC
  SELECT (r.rel, r.name)::@home@.snowid_column, bool_or(r.type IN ('smallint'::regtype, 'integer'::regtype)), max(k.next_id)
    FROM unnest(keys) AS k, @home@.snowid_reach(k.rel, k.name) AS r WHERE k.format = 'snowflake' GROUP BY r.rel, r.name;
END;
COMMENT ON FUNCTION @home@.snowid_holders IS 'snowid: internal: where the IDs of keys are stored';
-- What would refuse a row once its key is a Snowflake.

-- Rows to try expressions on, with an ID in the columns that hold the key: the emptiest that
-- an insert could give, one that is full of ones, and a real one.
CREATE OR REPLACE FUNCTION @home@.snowid_sample_rows(relation regclass, holders name[], id bigint) RETURNS text[] STABLE
BEGIN ATOMIC
  SELECT ARRAY[format('SELECT %s', string_agg(coalesce(key, format('%s::%s', CASE WHEN is_filled THEN one ELSE 'NULL' END, type)) || alias, ', ')),
               format('SELECT %s', string_agg(coalesce(key, format('%s::%s', one, type)) || alias, ', ')),
               format('SELECT %s FROM %s LIMIT 1', string_agg(coalesce(key, name) || alias, ', '), relation)]
    FROM (SELECT quote_ident(attname), ' AS ' || quote_ident(attname), format_type(info.type, -1),
                 attnotnull OR atthasdef,
                 (SELECT CASE WHEN typcategory IN ('S', 'N', 'B') THEN '''1''' WHEN typcategory = 'D' THEN 'now()' ELSE 'NULL' END
                    FROM pg_type WHERE oid = info.type),
                 CASE WHEN attname = ANY (holders) THEN format('%s::bigint::%s', id, CASE attlen WHEN 8 THEN info.type ELSE 'bigint' END) END
            FROM pg_attribute, @home@.snowid_key_info(attrelid, attname) AS info
           WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped) AS columns (name, alias, type, is_filled, one, key);
END;
COMMENT ON FUNCTION @home@.snowid_sample_rows IS 'snowid: internal: queries for rows with an ID';

-- Whether a condition fails, or is false in every sample, because of the ID. If it reads other columns
-- too, only samples count in which it holds for the ID 1.
CREATE OR REPLACE FUNCTION @home@.snowid_rejects(relation regclass, holders name[], id bigint, condition text, reads_others boolean)
RETURNS boolean
BEGIN ATOMIC
  SELECT (bool_or(big.state ~ '^2[23]|^P0') OR bool_and(big.value = 'false')) IS TRUE
    FROM unnest(@home@.snowid_sample_rows(relation, holders, id), @home@.snowid_sample_rows(relation, holders, 1))
           WITH ORDINALITY AS samples (with_id, with_one, place),
         CAST('SELECT ((%s) IS NOT FALSE)::text FROM (%s) AS sample' AS text) AS query,
         @home@.snowid_try(CASE WHEN reads_others OR place = 1 THEN format(query, condition, with_id) END) AS big,
         @home@.snowid_try(CASE WHEN reads_others THEN format(query, condition, with_one) END) AS small
   WHERE small.value = 'true' OR NOT reads_others;
END;
COMMENT ON FUNCTION @home@.snowid_rejects IS 'snowid: internal: tries an ID on a condition';

-- For each partition of a table: whether its bounds can take the ID, by the first part of the key.
CREATE OR REPLACE FUNCTION @home@.snowid_partitions_taking(parent regclass, holders name[], id bigint)
RETURNS TABLE (partition regclass, takes_it boolean)
BEGIN ATOMIC
  WITH key AS MATERIALIZED (
    SELECT p.partnatts, coalesce(quote_ident(first.attname), pg_get_expr(p.partexprs, parent)) AS expression,
           first.attname IS NULL AND NOT read.names <@ holders AS reads_others
      FROM pg_partitioned_table p
      LEFT JOIN pg_attribute first ON (first.attrelid, first.attnum) = (parent, p.partattrs[0]),
      LATERAL (SELECT array_agg(attname) FROM pg_depend JOIN pg_attribute ON (attrelid, attnum) = (objid, objsubid)
                WHERE (classid, objid, deptype) = ('pg_class'::regclass, parent, 'i')) AS read (names)
     WHERE p.partrelid = parent AND coalesce(first.attname = ANY (holders), p.partnatts = 1 AND read.names && holders)
  )
  SELECT inhrelid::regclass, NOT @home@.snowid_rejects(parent, holders, id, CASE
           WHEN edge IS NOT NULL THEN concat_ws(' AND ', 'true',
             '(' || expression || ') >= ' || nullif(edge[1], 'MINVALUE'),
             '(' || expression || CASE partnatts WHEN 1 THEN ') < ' ELSE ') <= ' END || nullif(edge[2], 'MAXVALUE'))
           WHEN bounds ^@ 'FOR VALUES IN' THEN format('(%s) %s IS TRUE', expression, substr(bounds, length('FOR VALUES  ')))
           ELSE format('num_nulls(%s) >= 0', expression) END, reads_others)
    FROM key, pg_inherits, pg_get_expr((SELECT relpartbound FROM pg_class WHERE oid = inhrelid), inhrelid) AS bounds,
         regexp_match(bounds, $re$^FOR VALUES FROM \(('(?:[^']|'')*'|[^,)]+).*\) TO \(('(?:[^']|'')*'|[^,)]+)$re$) AS edge
   WHERE inhparent = parent;
END;
COMMENT ON FUNCTION @home@.snowid_partitions_taking IS 'snowid: internal: where an ID would go';

-- Tries an ID on the types, checks, generated columns and indexes of one table.
CREATE OR REPLACE FUNCTION @home@.snowid_table_rejections(relation regclass, holders name[], id bigint) RETURNS SETOF text
BEGIN ATOMIC
  WITH held AS MATERIALIZED (
    SELECT array_agg(attnum) AS numbers FROM pg_attribute WHERE attrelid = relation AND attname = ANY (holders)
  ), trials (label, condition, reads_others) AS MATERIALIZED (
    SELECT format('type %s', atttypid::regtype), format('%I::%s IS NOT NULL', attname, atttypid::regtype), false
      FROM pg_attribute
     WHERE attrelid = relation AND attname = ANY (holders) AND attlen = 8 AND attinhcount = 0
       AND (SELECT typtype = 'd' FROM pg_type WHERE oid = atttypid)
    UNION ALL
    SELECT format('constraint %I', conname), pg_get_expr(conbin, conrelid), cardinality(conkey) > 1
      FROM pg_constraint, held WHERE conrelid = relation AND contype = 'c' AND conkey && numbers AND conislocal
    UNION ALL
    -- A cast would cut a long text short, where storing it fails. Reading it from JSON fails too.
    SELECT format('column %I', attname),
           format('(SELECT num_nulls(v) >= 0 FROM jsonb_to_record(jsonb_build_object(''v'', (%s)::%s)) AS stored (v %s))',
                  pg_get_expr(adbin, adrelid), format_type((@home@.snowid_key_info(relation, attname)).type, -1),
                  format_type(atttypid, atttypmod)), true
      FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
     WHERE adrelid = relation AND attgenerated <> '' AND attinhcount = 0
    UNION ALL
    SELECT format('index %s', indexrelid::regclass),
           format('CASE WHEN %s THEN num_nulls(%s) >= 0 END', coalesce(pg_get_expr(indpred, indrelid), 'true'),
                  coalesce(pg_get_expr(indexprs, indrelid), '1')), true
      FROM pg_index WHERE indrelid = relation AND num_nonnulls(indexprs, indpred) > 0
  )
  SELECT label FROM trials WHERE @home@.snowid_rejects(relation, holders, id, condition, reads_others);
END;
COMMENT ON FUNCTION @home@.snowid_table_rejections IS 'snowid: internal: what in a table refuses an ID';

CREATE OR REPLACE FUNCTION @home@.snowid_rejections(keys @home@.snowid_key[]) RETURNS SETOF text
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT (col).rel, array_agg((col).name) AS holders, max(next_id) AS id FROM @home@.snowid_holders(keys) GROUP BY (col).rel
  ), routed AS MATERIALIZED (
    SELECT t.rel, t.id, p.partition, p.takes_it FROM tables t, @home@.snowid_partitions_taking(t.rel, t.holders, t.id) AS p
  )
  SELECT format('%s of %s would reject a Snowflake such as %s. Change it first, or choose another layout.', label, rel, id)
    FROM (SELECT rel, id, 'every partition' FROM routed GROUP BY rel, id HAVING NOT bool_or(takes_it)
          UNION ALL
          SELECT rel, id, label FROM tables, @home@.snowid_table_rejections(rel, holders, id) AS label) AS found (rel, id, label)
   -- A partition that will get no new row may keep any rule.
   WHERE NOT ARRAY(SELECT relid FROM pg_partition_ancestors(rel)) && ARRAY(SELECT partition FROM routed WHERE NOT takes_it);
END;
COMMENT ON FUNCTION @home@.snowid_rejections IS 'snowid: internal: what refuses the Snowflakes of keys';
-- The steps of an adoption. Each has the statement that undoes it.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_step AS (statement text, lock text, rewrites_table boolean, undo text, note text);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_step IS 'snowid: internal: a step of a plan';

-- The columns, other than those of `keys`, whose defaults draw on a sequence.
CREATE OR REPLACE FUNCTION @home@.snowid_other_users(sequence regclass, keys @home@.snowid_key[]) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format('%s.%I', a.attrelid::regclass, a.attname), ', ' ORDER BY a.attrelid, a.attnum)
    FROM (SELECT classid, objid FROM pg_depend WHERE (refclassid, refobjid) = ('pg_class'::regclass, sequence) OFFSET 0) AS used
    JOIN pg_attrdef d ON (d.tableoid, d.oid) = (used.classid, used.objid)
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (d.adrelid, d.adnum)
   WHERE a.attinhcount = 0 AND (@home@.snowid_key_info(a.attrelid, a.attname)).format IS NULL
     AND NOT EXISTS (SELECT FROM unnest(keys) AS k WHERE (k.rel::oid, k.number) = (a.attrelid, a.attnum));
END;
COMMENT ON FUNCTION @home@.snowid_other_users IS 'snowid: internal: what else uses a sequence';

-- The sequence through which keep_lastval reports a key's IDs.
CREATE OR REPLACE FUNCTION @home@.snowid_lastval_sequence(key @home@.snowid_key) RETURNS text STABLE
RETURN coalesce((key).sequence::text, (
  SELECT format('%s.%I', relnamespace::regnamespace, format('%s_%s_seq', relname, (key).name)::name) FROM pg_class WHERE oid = (key).rel));
COMMENT ON FUNCTION @home@.snowid_lastval_sequence IS 'snowid: internal: the name of a key''s sequence';

-- Sets a sequence past the key's last value from before Snowflakes.
CREATE OR REPLACE FUNCTION @home@.snowid_catch_up(key @home@.snowid_key, least_value text) RETURNS text STABLE
RETURN (SELECT format('SELECT pg_catalog.setval(%L, max(%I)) FROM %s WHERE %2$I BETWEEN %4$s AND %5$s', (key).sequence,
                      (key).name, (key).rel, least_value, least(seqmax, (key).next_id / 2))
          FROM pg_sequence WHERE seqrelid = (key).sequence AND seqincrement > 0);
COMMENT ON FUNCTION @home@.snowid_catch_up IS 'snowid: internal: a part of an undo';

CREATE OR REPLACE FUNCTION @home@.snowid_identity_step(key @home@.snowid_key) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ALTER COLUMN %I DROP IDENTITY', (key).rel, (key).name), 'ACCESS EXCLUSIVE', false,
         -- The second part allows for rows that come between this plan and its run.
         concat_ws('; ', @home@.snowid_identity((key).rel, (key).number, false),
                   @home@.snowid_catch_up(key, format('(SELECT last_value FROM %s)', (key).sequence))),
         concat_ws(' ', format('Drops the sequence %s.', (key).sequence), CASE attidentity WHEN 'a' THEN
           'GENERATED ALWAYS is lost: an INSERT or UPDATE that gives its own value is no longer refused.' END)
    FROM pg_attribute WHERE (attrelid, attnum) = ((key).rel, (key).number) AND (key).is_identity;
END;
COMMENT ON FUNCTION @home@.snowid_identity_step IS 'snowid: internal: drops an identity';

-- Frameworks reset a key's sequence to max(id), so one that stays must hold a Snowflake.
CREATE OR REPLACE FUNCTION @home@.snowid_sequence_step(key @home@.snowid_key, is_shared boolean) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT concat_ws('; ', format('CREATE SEQUENCE %s', name), format('ALTER SEQUENCE %s OWNER TO %s', name, relowner::regrole),
                   format('ALTER SEQUENCE %s OWNED BY %s.%I', name, (key).rel, (key).name),
                   @home@.snowid_sequence_trimmings((key).sequence)),
         'ACCESS SHARE', false, 'DROP SEQUENCE ' || name, 'lastval() and currval() give the IDs through this sequence.'
    FROM pg_class, @home@.snowid_lastval_sequence(key) AS name
   WHERE oid = (key).rel AND (key).keeps_lastval AND ((key).is_identity OR (key).sequence IS NULL)
  UNION ALL
  SELECT format('ALTER SEQUENCE %s AS bigint%s', (key).sequence,
                CASE WHEN has_own_limit AND NOT is_shared THEN ' MAXVALUE 9223372036854775807' END),
         'SHARE ROW EXCLUSIVE', false,
         concat_ws('; ',
           format('SELECT pg_catalog.setval(%L, %s) FROM %1$s WHERE last_value > %3$s', (key).sequence,
                  least(seqmax, coalesce((@home@.snowid_try(format('SELECT last_value FROM %s', (key).sequence))).value::bigint, seqstart)),
                  seqmax),
           format('ALTER SEQUENCE %s AS %s MINVALUE %s MAXVALUE %s', (key).sequence, seqtypid::regtype, seqmin, seqmax),
           @home@.snowid_catch_up(key, format('(SELECT last_value FROM %s)', (key).sequence))),
         'Tools that reset the sequence to the highest key need it this wide.'
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid, CAST(seqmax < @home@.snowid_highest_of(seqtypid) AS boolean) AS has_own_limit
   WHERE seqrelid = (key).sequence AND NOT (key).is_identity AND pg_has_role(relowner, 'USAGE')
     AND (seqtypid <> 'bigint'::regtype OR has_own_limit AND NOT is_shared);
END;
COMMENT ON FUNCTION @home@.snowid_sequence_step IS 'snowid: internal: makes or widens a key''s sequence';

CREATE OR REPLACE FUNCTION @home@.snowid_default_step(key @home@.snowid_key, other_users text) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  -- The statement reaches every partition and child, and some may have had a default of their own.
  WITH RECURSIVE family (rel, depth) AS (
    SELECT (key).rel::oid, 0
    UNION ALL
    SELECT child.inhrelid, depth + 1 FROM family, LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = rel OFFSET 0) AS child
  ), defaults AS (
    SELECT rel::regclass, depth, (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                                   WHERE (attrelid, attname) = (rel, (key).name)) AS old_default
      FROM family
  )
  SELECT format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s.%s_generate(%s)', (key).rel, (key).name, @home@.snowid_home(), (key).format,
                CASE WHEN (key).keeps_lastval THEN format('%L, %L', (key).layout, @home@.snowid_lastval_sequence(key))
                     ELSE quote_literal(nullif((key).layout::text, 'default')) END),
         'ACCESS EXCLUSIVE', false,
         (SELECT string_agg(format('ALTER TABLE %s%s ALTER COLUMN %I %s', CASE WHEN depth > 0 THEN 'ONLY ' END, rel, (key).name,
                                   coalesce('SET DEFAULT ' || old_default, 'DROP DEFAULT')), '; ' ORDER BY depth, rel)
            FROM defaults WHERE depth = 0 OR old_default IS DISTINCT FROM (SELECT old_default FROM defaults WHERE depth = 0)),
         concat_ws(' ',
           CASE WHEN (key).format <> 'snowflake' THEN 'Existing values stay as they are: random ones remain unordered, and have no time.'
                WHEN NOT (key).keeps_lastval THEN
                  'lastval() and currval() no longer give this table''s IDs: use RETURNING, or pass keep_lastval => true.' END,
           CASE WHEN @home@.snowflake_max('infinity', (key).layout) >= 2 ^ 53 + 2 THEN
             'New IDs exceed JavaScript''s 53 bits: send them as strings, or pass layout => ''js53''.' END,
           (SELECT format('Sequence %s has INCREMENT %s, so an application may take IDs from it in blocks, as Hibernate''s '
                          'pooled allocation does. It must use the column''s default instead.', (key).sequence, seqincrement)
              FROM pg_sequence WHERE seqrelid = (key).sequence AND seqincrement > 1),
           format('Sequence %s stays, and is still used by ', (key).sequence) || other_users || '.')
   WHERE NOT (key).is_ours OR (key).keeps_lastval;
END;
COMMENT ON FUNCTION @home@.snowid_default_step IS 'snowid: internal: sets a key''s default';

-- One statement for each table, so that it is rewritten once.
CREATE OR REPLACE FUNCTION @home@.snowid_rewrite_step(relation regclass, names name[], mending text) RETURNS SETOF @home@.snowid_step
BEGIN ATOMIC
  SELECT concat_ws('; ', format('ALTER TABLE %s %s', relation, string_agg(change || 'bigint', ', ' ORDER BY attnum)), mending),
         'ACCESS EXCLUSIVE', true,
         concat_ws('; ', format('ALTER TABLE %s %s', relation, string_agg(change || atttypid::regtype::text, ', ' ORDER BY attnum)), mending),
         'Rewrites the table and its indexes, and checks its foreign keys again. Applications must '
         'read these columns as 64 bits. The undo fails once they hold a Snowflake.'
    FROM pg_attribute, format('ALTER COLUMN %I TYPE ', attname) AS change
   WHERE attrelid = relation AND attname = ANY (names) AND attinhcount = 0
  HAVING count(*) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_rewrite_step IS 'snowid: internal: widens the columns of a table';

-- What PostgreSQL loses of an object that it rebuilds by itself.
CREATE OR REPLACE FUNCTION @home@.snowid_mending(dependent @home@.snowid_dependent) RETURNS text STABLE
BEGIN ATOMIC
  SELECT nullif(concat_ws('; ', @home@.snowid_partition_index_trimmings(index), CASE
           WHEN (dependent).kind = 'statistics' OR (dependent).kind = 'index' AND (dependent).rehearsal IS NOT NULL
           THEN (dependent).trimmings END), '')
    FROM coalesce(CASE (dependent).kind WHEN 'index' THEN (dependent).object END,
                  (SELECT conindid FROM pg_constraint
                    WHERE (dependent).kind IN ('primary key', 'unique', 'exclusion') AND oid = (dependent).object)) AS index;
END;
COMMENT ON FUNCTION @home@.snowid_mending IS 'snowid: internal: restores what ALTER COLUMN TYPE loses';
-- The plan of an adoption: what blocks it, and then its steps in order.

CREATE OR REPLACE FUNCTION @home@.snowid_key_blockers(key @home@.snowid_key, other_users text) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s.%I takes its values from %s, through constraint %I. Adopt that table instead.',
                (key).rel, (key).name, confrelid::regclass, conname)
    FROM pg_constraint WHERE oid = (SELECT @home@.snowid_source_of((key).rel, (key).name))
  UNION ALL
  SELECT format('%s owns %s. Run this as a member of that role.', relowner::regrole, (key).rel)
    FROM pg_class WHERE oid = (key).rel AND NOT pg_has_role(relowner, 'USAGE')
  UNION ALL
  SELECT format('the identity''s sequence %s is also used by %s. Give that a sequence of its own first.', (key).sequence,
                pg_describe_object(classid, objid, objsubid))
    FROM pg_depend WHERE (refclassid, refobjid, deptype) = ('pg_class'::regclass, (key).sequence, 'n') AND (key).is_identity
  UNION ALL
  SELECT 'keep_lastval puts Snowflakes into sequence ' || @home@.snowid_lastval_sequence(key) || ', but ' || cause
    FROM pg_class c, CAST(CASE
           WHEN other_users IS NOT NULL THEN format('%s uses it too. Give that a sequence of its own first.', other_users)
           WHEN (key).sequence IS NULL AND to_regclass(@home@.snowid_lastval_sequence(key)) IS NOT NULL THEN
             'that name is taken. Give the column a sequence with OWNED BY first.'
           WHEN NOT pg_has_role(c.relowner, (SELECT relowner FROM pg_class WHERE oid = (key).sequence), 'USAGE') THEN
             'it has another owner than the table. Change its owner first.'
           WHEN NOT pg_has_role((SELECT proowner FROM pg_proc WHERE oid = (@home@.snowid_home() || '.snowid_home')::regproc), c.relowner, 'USAGE') THEN
             'the role that installed snowid may not set it. Make that role a member of the table''s owner.'
         END AS text) AS cause
   WHERE c.oid = (key).rel AND (key).keeps_lastval AND cause IS NOT NULL
  UNION ALL
  -- Row security is off, since a hidden row could be the highest.
  SELECT coalesce(format('the highest value of %s.%I cannot be read: ', (key).rel, (key).name) || highest.error || '.',
                  format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. Choose a layout whose IDs are higher.',
                         (key).rel, (key).name, highest.value, (key).next_id))
    FROM @home@.snowid_try(CASE
           WHEN NOT (key).is_ours AND (key).format = 'snowflake'
            AND (key).next_id <= @home@.snowid_highest_of((@home@.snowid_key_info((key).rel, (key).name)).type)
           THEN format('SELECT max(%I) FROM %s', (key).name, (key).rel) END) AS highest
   WHERE highest.error IS NOT NULL OR highest.value::bigint >= (key).next_id;
END;
COMMENT ON FUNCTION @home@.snowid_key_blockers IS 'snowid: internal: what keeps a key from being adopted';

CREATE OR REPLACE FUNCTION @home@.snowid_layout_blockers(keys @home@.snowid_key[]) RETURNS SETOF text
BEGIN ATOMIC
  SELECT DISTINCT CASE
           WHEN clock_timestamp() NOT BETWEEN @home@.snowflake_timestamp(0, k.layout) AND last.created_at THEN
             format('the layout ''%s'' holds no ID of today. Choose another.', k.layout)
           ELSE format('this server has no worker id that fits the layout ''%s''. See snowid_check().', k.layout) END
    FROM unnest(keys) AS k, @home@.snowflake_decode(@home@.snowflake_max('infinity', k.layout), k.layout) AS last
   WHERE NOT k.is_ours AND k.format = 'snowflake'
     AND (clock_timestamp() BETWEEN @home@.snowflake_timestamp(0, k.layout) AND last.created_at
          AND (SELECT worker_id FROM @home@.snowid_read_status()) <= last.worker_id) IS NOT TRUE;
END;
COMMENT ON FUNCTION @home@.snowid_layout_blockers IS 'snowid: internal: the layouts that make no IDs here';

CREATE OR REPLACE FUNCTION @home@.snowid_adoption(keys @home@.snowid_key[])
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH narrow AS MATERIALIZED (
    SELECT columns, ARRAY(SELECT d FROM @home@.snowid_dependents(columns) AS d) AS dependents
      FROM (SELECT ARRAY(SELECT col FROM @home@.snowid_holders(keys) WHERE is_narrow) OFFSET 0) AS found (columns)
  ), each_key AS MATERIALIZED (
    SELECT key, @home@.snowid_other_users(key.sequence, sharing) AS other_users
      FROM (SELECT array_agg(k) FROM unnest(keys) AS k GROUP BY coalesce(k.sequence, k.rel)) AS grouped (sharing), unnest(sharing) AS key
  ), each_sequence AS MATERIALIZED (
    -- A key that follows another through a foreign key may have a sequence too.
    SELECT DISTINCT ON (coalesce((key).sequence, (key).rel), CASE WHEN (key).sequence IS NULL THEN (key).name END) key, is_shared
      FROM (SELECT key, other_users IS NOT NULL, 1 FROM each_key WHERE (key).format = 'snowflake'
            UNION ALL
            SELECT key, true, 2 FROM narrow, unnest(@home@.snowid_survey(columns, NULL, false)) AS key
             WHERE key.sequence IS NOT NULL) AS found (key, is_shared, place)
     ORDER BY coalesce((key).sequence, (key).rel), CASE WHEN (key).sequence IS NULL THEN (key).name END, place
  ), each_table AS MATERIALIZED (
    SELECT rel, array_agg(name) AS names, string_agg(mending, '; ' ORDER BY mending) AS mending
      FROM (SELECT c.rel, c.name, NULL FROM narrow, unnest(columns) AS c
            UNION ALL
            SELECT coalesce(pg_partition_root(d.host), d.host), NULL, @home@.snowid_mending(d)
              FROM narrow, unnest(dependents) AS d WHERE d.automatic) AS found (rel, name, mending)
     GROUP BY rel
  ), rebuilt AS MATERIALIZED (
    SELECT d.rank, d.label, d.dropping, d.refresh, d.making, d.making_wide,
           nullif(concat_ws('; ', d.trimmings, CASE d.kind WHEN 'index' THEN @home@.snowid_partition_index_trimmings(d.object) END), '') AS trimmings
      FROM narrow, unnest(dependents) AS d WHERE NOT d.automatic AND d.kind IS NOT NULL
  ), steps (phase, rank, label, step) AS MATERIALIZED (
    SELECT 1, 0, (key).rel::text, s FROM each_key, @home@.snowid_identity_step(key) AS s
    UNION ALL
    SELECT 2, -rank, label, (dropping, 'ACCESS EXCLUSIVE', false, concat_ws('; ', making, trimmings, refresh),
                             'It depends on a column that widens, and is made again below.')::@home@.snowid_step FROM rebuilt
    UNION ALL
    SELECT 3, CASE WHEN rel = ANY (ARRAY(SELECT k.rel FROM unnest(keys) AS k)) THEN 0 ELSE 1 END, rel::text, s
      FROM each_table, @home@.snowid_rewrite_step(rel, names, mending) AS s
    UNION ALL
    SELECT 4, 2 * rank, label, (concat_ws('; ', making_wide, trimmings), 'ACCESS EXCLUSIVE', false, dropping,
                                'With its owner, options, comments and grants.')::@home@.snowid_step FROM rebuilt
    UNION ALL
    SELECT 4, 2 * rank + 1, label, (refresh, 'ACCESS EXCLUSIVE', true, refresh || ' WITH NO DATA',
                                    'Runs its query, so it then shows the rows of today.')::@home@.snowid_step
      FROM rebuilt WHERE refresh IS NOT NULL
    UNION ALL
    SELECT 5, 0, (key).rel::text, s FROM each_sequence, @home@.snowid_sequence_step(key, is_shared) AS s
    UNION ALL
    SELECT 6, 0, (key).rel::text, s FROM each_key, @home@.snowid_default_step(key, other_users) AS s
  ), blockers (cause) AS (
    SELECT @home@.snowid_key_blockers(key, other_users) FROM each_key
    UNION SELECT @home@.snowid_layout_blockers(keys)
    UNION SELECT @home@.snowid_rejections(keys)
    UNION SELECT @home@.snowid_obstacles(columns, dependents) FROM narrow
  )
  (SELECT NULL::integer, NULL::text, NULL::text, NULL::boolean, NULL::text, 'Blocked: ' || cause
     FROM blockers WHERE EXISTS (SELECT FROM steps) ORDER BY cause COLLATE "C")
  UNION ALL
  (SELECT (row_number() OVER (ORDER BY phase, rank, label COLLATE "C", (s.step).statement COLLATE "C"))::integer, (s.step).*
     FROM steps s ORDER BY 1);
END;
COMMENT ON FUNCTION @home@.snowid_adoption IS 'snowid: internal: the plan for some keys';
-- Moves existing keys onto snowid.

CREATE OR REPLACE FUNCTION @home@.snowid_carry_out(subject text, allow_rewrite boolean, path text, steps @home@.snowid_step[]) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_fail('55000', 'cannot adopt ' || subject, string_agg(note, E'\n'))
    FROM unnest(steps) WHERE statement IS NULL HAVING count(*) > 0;
  SELECT @home@.snowid_fail('55000', format('adopting %s would rewrite tables', subject), string_agg(statement, E'\n'),
                            'Pass allow_rewrite => true, and reads and writes of those tables wait until it is done. '
                            'Or widen them first, with the application running: see snowid_widen_plan.')
    FROM unnest(steps) WHERE rewrites_table AND allow_rewrite IS NOT TRUE HAVING count(*) > 0;
  SELECT @home@.snowid_run(statement, CASE WHEN rewrites_table THEN path END) FROM unnest(steps);
  SELECT @home@.snowid_say(format('%s %s uses snowid', subject, CASE count(*) WHEN 0 THEN 'already' ELSE 'now' END),
                           E'To undo:\n' || string_agg(undo, E';\n' ORDER BY ordinality DESC) || ';')
    FROM unnest(steps) WITH ORDINALITY;
END;
COMMENT ON FUNCTION @home@.snowid_carry_out IS 'snowid: internal: runs the plan of an adoption';

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_columns(subject text, columns @home@.snowid_column[], allow_rewrite boolean,
                                            layout @home@.snowflake_layout, keep_lastval boolean, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42501', format('must be owner of table %s', c.rel)) FROM unnest(columns) AS c
   WHERE NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = c.rel), 'USAGE');
  SELECT @home@.snowid_fail('25000', 'snowid_adopt needs the isolation level READ COMMITTED',
                            'An older snapshot would hide rows that were committed while it waited for the table.')
   WHERE current_setting('transaction_isolation') IN ('repeatable read', 'serializable');

  -- The plan is made under the locks, so no row can come between its checks and its steps.
  WITH surveyed AS MATERIALIZED (
    SELECT keys, ARRAY(SELECT col FROM @home@.snowid_holders(keys) WHERE is_narrow AND allow_rewrite) AS narrow
      FROM @home@.snowid_survey(columns, layout, keep_lastval) AS keys
  )
  SELECT @home@.snowid_run_patiently(
           @home@.snowid_locks(narrow || ARRAY(SELECT (k.rel, k.name)::@home@.snowid_column FROM unnest(keys) AS k
                                                WHERE NOT k.is_ours OR k.keeps_lastval),
                               ARRAY(SELECT d FROM @home@.snowid_dependents(narrow) AS d)),
           '1 day', @home@.snowid_lock_timeout())
    FROM surveyed;

  -- A real ID tests the worker id and the clock, and moves the horizon above the old rows for good.
  SELECT (SELECT @home@.snowflake_generate(k.layout)
            FROM (SELECT * FROM unnest(keys) WHERE format = 'snowflake' AND NOT is_ours ORDER BY next_id DESC LIMIT 1) AS k,
                 pg_sleep_until(least(@home@.snowflake_timestamp(k.next_id, k.layout), clock_timestamp() + interval '1 s'))),
         @home@.snowid_carry_out(subject, allow_rewrite, path, ARRAY(
           SELECT (p.statement, p.lock, p.rewrites_table, p.undo, p.note)::@home@.snowid_step FROM @home@.snowid_adoption(keys) AS p)),
         -- A change of type has cost these columns their statistics.
         (SELECT count(@home@.snowid_run(format('ANALYZE %s', rel), path))
            FROM (SELECT DISTINCT coalesce(pg_partition_root(c.rel), c.rel) FROM unnest(narrow) AS c) AS widened (rel))
    FROM @home@.snowid_survey(columns, layout, keep_lastval) AS keys,
         LATERAL (SELECT array_agg(col) FROM @home@.snowid_holders(keys) WHERE is_narrow) AS found (narrow);
END;
COMMENT ON FUNCTION @home@.snowid_adopt_columns IS 'snowid: internal: adopts some columns';

-- For one column, a layout that cannot apply is a mistake. A schema may have keys of every kind.
CREATE OR REPLACE FUNCTION @home@.snowid_adoptable(relation regclass, column_name text, layout @home@.snowflake_layout)
RETURNS @home@.snowid_column[] SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT ARRAY[col] FROM @home@.snowid_key_column(relation, column_name) AS col, unnest(@home@.snowid_survey(ARRAY[col], layout, false)) AS k
   WHERE CASE
     WHEN snowid_adoptable.layout IS NULL THEN true
     WHEN k.format <> 'snowflake' THEN
       @home@.snowid_fail('22023', format('column %I of %s holds no Snowflakes, and takes no layout', col.name, relation))
     WHEN k.layout::text <> snowid_adoptable.layout::text THEN
       @home@.snowid_fail('22023', format('column %I of %s already makes IDs in the layout ''%s''', col.name, relation, k.layout),
                          'IDs of two layouts can equal each other.')
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_adoptable IS 'snowid: internal: the one column to adopt';

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_plan(relation regclass, column_name text DEFAULT NULL,
                                         layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adoption(@home@.snowid_survey(@home@.snowid_adoptable(relation, column_name, layout), layout, keep_lastval));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan IS 'snowid: the steps that move a key onto snowid; changes nothing';

-- A view holds a function by its OID, so the update renames the plan of 0.1.0 to this, and keeps it.
CREATE OR REPLACE FUNCTION @home@.snowid_adopt_plan_0_1(relation regclass, column_name text DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adopt_plan(relation, column_name);
END;
COMMENT ON FUNCTION @home@.snowid_adopt_plan_0_1 IS 'snowid: internal: snowid_adopt_plan, for views that were made with 0.1.0';

CREATE OR REPLACE PROCEDURE @home@.snowid_adopt(relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false,
                                     layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@.snowid_adopt_columns(
           format('column %I of %s', columns[1].name, (pg_identify_object('pg_class'::regclass, relation, 0)).identity),
           columns, allow_rewrite, layout, keep_lastval, current_setting('search_path'))
    FROM @home@.snowid_adoptable(relation, column_name, layout) AS columns;
END;
COMMENT ON PROCEDURE @home@.snowid_adopt IS 'snowid: move a key onto snowid, all or nothing';

CREATE OR REPLACE FUNCTION @home@.snowid_adopt_schema_plan(schema text, layout @home@.snowflake_layout DEFAULT NULL,
                                                keep_lastval boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
BEGIN ATOMIC
  SELECT * FROM @home@.snowid_adoption(@home@.snowid_survey(@home@.snowid_schema_keys(schema), layout, keep_lastval));
END;
COMMENT ON FUNCTION @home@.snowid_adopt_schema_plan IS 'snowid: the steps that move every generated key of a schema onto snowid; changes nothing';

CREATE OR REPLACE PROCEDURE @home@.snowid_adopt_schema(schema text, allow_rewrite boolean DEFAULT false,
                                            layout @home@.snowflake_layout DEFAULT NULL, keep_lastval boolean DEFAULT false)
BEGIN ATOMIC
  SELECT @home@.snowid_adopt_columns('schema ' || schema, @home@.snowid_schema_keys(schema), allow_rewrite, layout, keep_lastval,
                                     current_setting('search_path'));
END;
COMMENT ON PROCEDURE @home@.snowid_adopt_schema IS 'snowid: move every generated key of a schema onto snowid, all or nothing';
-- Online widening keeps no state of its own: what is done shows in the catalog.
--
-- A narrow column gets a bigint shadow, a trigger that copies into it, and a check that they agree.
-- Invariant: once that check is validated, the shadow holds every value, and the swap may drop the column.

CREATE OR REPLACE FUNCTION @home@.snowid_shadow_name(name name, distinction text DEFAULT '') RETURNS name STABLE
RETURN left(name, 11) || '_snowid_' || left(encode(sha256(convert_to(name || distinction, 'UTF8')), 'hex'), 8);
COMMENT ON FUNCTION @home@.snowid_shadow_name IS 'snowid: internal: the name of what stands in for an object';

CREATE OR REPLACE FUNCTION @home@.snowid_shadows(relation regclass) RETURNS TABLE (name name, shadow name, is_filled boolean, removal text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT a.attname, k.conname, k.convalidated,
         (SELECT format('DROP TRIGGER %I ON %s; DROP FUNCTION %s', tgname, relation, tgfoid::regprocedure)
            FROM pg_trigger WHERE tgrelid = relation AND tgname = '~' || k.conname)
    FROM pg_constraint k JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
   WHERE k.conrelid = relation AND k.contype = 'c' AND k.conname = @home@.snowid_shadow_name(a.attname);
END;
COMMENT ON FUNCTION @home@.snowid_shadows IS 'snowid: internal: the columns of a table that are being widened';

-- The swap adds checks and foreign keys as NOT VALID. This starts the comment of each until it is validated.
CREATE OR REPLACE FUNCTION @home@.snowid_unvalidated_mark() RETURNS text IMMUTABLE RETURN '[snowid: to be validated]';
COMMENT ON FUNCTION @home@.snowid_unvalidated_mark IS 'snowid: internal: marks a constraint';

CREATE OR REPLACE FUNCTION @home@.snowid_unvalidated() RETURNS TABLE (rel regclass, name name, other regclass, own_comment text) STABLE
BEGIN ATOMIC
  SELECT k.conrelid, k.conname, k.confrelid, nullif(substr(d.description, length(mark) + 1), '')
    FROM @home@.snowid_unvalidated_mark() AS mark, pg_constraint k
    JOIN pg_description d ON (d.classoid, d.objoid) = (k.tableoid, k.oid)
   WHERE d.description ^@ mark;
END;
COMMENT ON FUNCTION @home@.snowid_unvalidated IS 'snowid: internal: the constraints that a swap has left to validate';

DO $once$ BEGIN
CREATE TYPE @home@.snowid_widening AS (key @home@.snowid_column, columns @home@.snowid_column[], dependents @home@.snowid_dependent[]);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_widening IS 'snowid: internal: all that the widening of a key touches';

CREATE OR REPLACE FUNCTION @home@.snowid_widening_of(relation regclass, column_name text) RETURNS @home@.snowid_widening
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT key, columns, ARRAY(SELECT d FROM @home@.snowid_dependents(columns) AS d
                              WHERE d.kind IS DISTINCT FROM 'check' OR NOT EXISTS (
                                SELECT FROM @home@.snowid_shadows(d.host) AS s, pg_constraint k WHERE (k.oid, k.conname) = (d.object, s.shadow)))
    FROM @home@.snowid_key_column(relation, column_name) AS key, @home@.snowid_key_info(key.rel, key.name) AS info,
         LATERAL (SELECT ARRAY(SELECT (r.rel, r.name)::@home@.snowid_column FROM @home@.snowid_reach(key.rel, key.name) AS r
                                WHERE r.type IN ('smallint'::regtype, 'integer'::regtype) ORDER BY r.rel, r.number) OFFSET 0) AS found (columns)
   WHERE CASE WHEN @home@.snowid_format_for(info.type) = 'snowflake' THEN true ELSE
           @home@.snowid_fail('42804', format('cannot widen column %I of %s, whose type is %s', key.name, relation, info.type)) END;
END;
COMMENT ON FUNCTION @home@.snowid_widening_of IS 'snowid: internal: finds what a widening touches';

-- Each index on the narrow columns has a twin on their shadows. Its name follows from its definition,
-- so one that was built for an index that has since changed is not taken.
CREATE OR REPLACE FUNCTION @home@.snowid_shadow_indexes(job @home@.snowid_widening)
RETURNS TABLE (dependent @home@.snowid_dependent, index regclass, name name, twin text, is_valid boolean, making text) STABLE
BEGIN ATOMIC
  SELECT d, i.oid, i.relname, twin, (SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(twin)),
         overlay(wide PLACING format('CONCURRENTLY IF NOT EXISTS %I', twin_name)
                 FROM strpos(wide, 'INDEX ') + length('INDEX ') FOR length(quote_ident(i.relname)))
    FROM unnest((job).dependents) AS d
    JOIN pg_class i ON i.oid = CASE d.kind WHEN 'index' THEN d.object ELSE (SELECT conindid FROM pg_constraint WHERE oid = d.object) END,
    LATERAL (SELECT @home@.snowid_widened_index((SELECT made.making FROM @home@.snowid_define_index(i.oid) AS made),
                                                array_agg(c.name), array_agg(@home@.snowid_shadow_name(c.name)))
               FROM unnest((job).columns) AS c WHERE c.rel = d.host) AS widened (wide),
    @home@.snowid_shadow_name(i.relname, wide) AS twin_name,
    format('%s.%I', i.relnamespace::regnamespace, twin_name) AS twin
   WHERE d.rank = 1 AND d.kind IN ('index', 'primary key', 'unique');
END;
COMMENT ON FUNCTION @home@.snowid_shadow_indexes IS 'snowid: internal: the indexes that the shadows need';

-- Autovacuum gives way only to a long wait. So we first wait, for as long as it takes, for a lock
-- that keeps it out and no query minds.
CREATE OR REPLACE FUNCTION @home@.snowid_lock_gently(locks text[]) RETURNS void SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@.snowid_run(regexp_replace(lock, 'ACCESS EXCLUSIVE MODE$', 'SHARE UPDATE EXCLUSIVE MODE'))
    FROM unnest(locks) AS lock WHERE lock ^@ 'LOCK';
  SELECT @home@.snowid_run_patiently(locks, '400 ms');
END;
COMMENT ON FUNCTION @home@.snowid_lock_gently IS 'snowid: internal: takes strong locks without holding up traffic for long';
-- The steps that make the shadows and fill them.

CREATE OR REPLACE PROCEDURE @home@.snowid_widen_prepare(relation regclass, column_names name[]) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_lock_gently(ARRAY[format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', relation)]);
  -- The trigger's name sorts after those of the table's own, which may change the column. It fires on
  -- a subscriber too.
  SELECT @home@.snowid_run(format($ddl$
           ALTER TABLE %1$s ADD COLUMN %3$I bigint, ADD CONSTRAINT %3$I CHECK (%4$s %3$I IS NOT DISTINCT FROM %2$I) NOT VALID;
           CREATE FUNCTION %5$s RETURNS trigger LANGUAGE plpgsql AS %6$L;
           ALTER FUNCTION %5$s OWNER TO %8$s;
           CREATE TRIGGER %7$I BEFORE INSERT OR UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION %5$s;
           ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %7$I$ddl$,
           relation, a.attname, shadow, CASE WHEN a.attnotnull THEN format('%I IS NOT NULL AND', shadow) END,
           format('%s.%I()', c.relnamespace::regnamespace, @home@.snowid_shadow_name(c.relname, a.attname)),
           format('BEGIN NEW.%I := NEW.%I; RETURN NEW; END', shadow, a.attname), '~' || shadow, c.relowner::regrole))
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid, @home@.snowid_shadow_name(a.attname) AS shadow
   WHERE c.oid = relation AND a.attname = ANY (column_names) AND a.atttypid IN ('smallint'::regtype, 'integer'::regtype)
     AND a.attname NOT IN (SELECT name FROM @home@.snowid_shadows(relation));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_prepare IS 'snowid: internal: a step of snowid_widen_plan';

CREATE OR REPLACE FUNCTION @home@.snowid_backfill_pages(relation regclass, first_page bigint, end_page bigint, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH batch AS MATERIALIZED (
    SELECT string_agg(format('%I = %I', shadow, name), ', ') AS copying,
           format('WHERE ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' AND (%s)', first_page, end_page,
                  string_agg(format('%I IS NULL AND %I IS NOT NULL', shadow, name), ' OR ')) AS condition
      FROM @home@.snowid_shadows(relation) HAVING count(*) > 0
  )
  SELECT CASE WHEN hushed.lock IS NOT NULL THEN
           @home@.snowid_lock_gently(ARRAY[format('LOCK TABLE %s IN SHARE UPDATE EXCLUSIVE MODE', relation)]) END,
         @home@.snowid_run_patiently(ARRAY['SET CONSTRAINTS ALL IMMEDIATE', hushed.before,
                                           format('UPDATE ONLY %s SET %s %s', relation, copying, condition), hushed.after],
                                     '400 ms', path => path)
    FROM batch, @home@.snowid_hushing(relation, true) AS hushed,
         -- Pages that an earlier run has filled need no lock.
         @home@.snowid_try(format('SELECT true FROM ONLY %s %s LIMIT 1', relation, condition)) AS unfilled
   WHERE num_nonnulls(unfilled.value, unfilled.error) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_backfill_pages IS 'snowid: internal: one batch of a backfill';

-- Goes by pages, which needs no index. Rows that move meanwhile pass the trigger. A procedure that
-- commits can have no SET clause, so it sets its path anew in each transaction.
CREATE OR REPLACE PROCEDURE @home@.snowid_widen_backfill(relation regclass, batch_size integer, pause interval,
                                              home text DEFAULT @home@.snowid_home()) LANGUAGE plpgsql AS $$
DECLARE
  path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path'::pg_catalog.text);
  pages pg_catalog.int8;
  batch_pages pg_catalog.int8;
  done pg_catalog.int8 := 0;
  reported_at pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  finish pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  EXECUTE format($query$SELECT string_agg(format('ALTER TABLE %%s VALIDATE CONSTRAINT %%I; ', $1, shadow), '') || 'ANALYZE ' || $1::text
                          FROM %s.snowid_shadows($1) WHERE NOT is_filled$query$, home) INTO finish USING relation;
  IF finish IS NULL THEN RETURN; END IF;
  SELECT pg_relation_size(oid) / current_setting('block_size')::integer,
         greatest(1, batch_size / CASE WHEN reltuples > 0 AND relpages > 0 THEN greatest(reltuples / relpages, 1) ELSE 200 END)
    INTO pages, batch_pages FROM pg_class WHERE oid = relation;

  LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = pg_catalog, pg_temp;
    EXIT WHEN done >= pages;
    IF done > 0 THEN PERFORM pg_sleep_for(pause); END IF;
    EXECUTE format('SELECT %s.snowid_backfill_pages($1, $2, $3, $4)', home) USING relation, done, done + batch_pages, path;
    done := done + batch_pages;
    IF done >= pages OR clock_timestamp() > reported_at + interval '5 s' THEN
      RAISE NOTICE 'backfill of %: % of % pages (% %%)', relation, least(done, pages), pages, 100 * least(done, pages) / pages;
      reported_at := clock_timestamp();
    END IF;
  END LOOP;
  SET LOCAL lock_timeout = 0;  -- these wait for autovacuum, and hold up no query
  EXECUTE format('SELECT %s.snowid_run($1, $2)', home) USING finish, path;
END
$$;
COMMENT ON PROCEDURE @home@.snowid_widen_backfill IS 'snowid: internal: a step of snowid_widen_plan';
-- What is left to do to widen a key online.

CREATE OR REPLACE FUNCTION @home@.snowid_publications_of(relation regclass) RETURNS SETOF name STABLE
BEGIN ATOMIC
  SELECT t.pubname FROM pg_publication_tables t, pg_class c, pg_namespace n
   WHERE (c.oid, n.oid) = (relation, c.relnamespace) AND (t.schemaname, t.tablename) = (n.nspname, c.relname);
END;
COMMENT ON FUNCTION @home@.snowid_publications_of IS 'snowid: internal: the publications that send a table';

CREATE OR REPLACE FUNCTION @home@.snowid_online_obstacles(job @home@.snowid_widening) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s %s', c.oid::regclass, cause)
    FROM pg_class c, LATERAL (
      SELECT 'has partitions or children, or is one. Use snowid_adopt with allow_rewrite.'
       WHERE c.relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))
      UNION ALL
      SELECT format('needs new indexes and a function. Grant %s CREATE on schema %s.', c.relowner::regrole, c.relnamespace::regnamespace)
       WHERE NOT has_schema_privilege(c.relowner, c.relnamespace, 'CREATE')
      UNION ALL
      SELECT format('is being widened for column %I. Finish or abandon that first.', s.name) FROM @home@.snowid_shadows(c.oid) AS s
       WHERE (c.oid, s.name)::@home@.snowid_column <> ALL ((job).columns)
      UNION ALL
      SELECT format('has the trigger %I, which would fire after ours. Give it a name that sorts before "~".', tgname)
        FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 3 = 3 AND tgname >= '~' AND tgname !~ '_snowid_'
      UNION ALL
      SELECT format('has rows that break the check %I, so the backfill cannot update them. Mend those first.', conname)
        FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c' AND NOT convalidated
         AND CASE WHEN conname !~ '_snowid_' THEN (@home@.snowid_try(format(
               'SELECT true FROM %s WHERE NOT (%s) LIMIT 1', c.oid::regclass, pg_get_expr(conbin, conrelid)))).value IS NOT NULL END
      UNION ALL
      SELECT 'is published with no replica identity, so the backfill cannot update it. Give it one first.'
       WHERE c.relreplident <> 'f' AND NOT EXISTS (
               SELECT FROM pg_index WHERE indrelid = c.oid AND (indisreplident OR indisprimary AND c.relreplident = 'd'))
         AND EXISTS (SELECT FROM pg_publication WHERE pubupdate AND pubname IN (SELECT @home@.snowid_publications_of(c.oid)))
    ) AS found (cause)
   WHERE c.oid IN (SELECT rel FROM unnest((job).columns))
  UNION
  SELECT format('%s %s', d.label, cause)
    FROM unnest((job).dependents) AS d
    LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (d.class, d.object), LATERAL (
      SELECT CASE
        WHEN d.refresh IS NOT NULL THEN 'would be refreshed while the tables are locked. Drop it first, and make it again afterwards.'
        WHEN d.kind = 'exclusion' OR d.kind IN ('primary key', 'unique') AND (k.condeferrable OR d.making ~ 'WITHOUT OVERLAPS') THEN
          'cannot be built concurrently. Drop it first, or use snowid_adopt with allow_rewrite.'
        WHEN d.kind = 'index' AND NOT (SELECT indisvalid FROM pg_index WHERE indexrelid = d.object) THEN 'is invalid. Drop it first.'
        WHEN d.kind = 'foreign key' AND (SELECT relkind = 'p' FROM pg_class WHERE oid = d.host) THEN
          'is on a partitioned table, where it cannot be checked later. Use snowid_adopt with allow_rewrite.'
        WHEN d.kind = 'foreign key' AND NOT has_table_privilege(k.confrelid, 'UPDATE')
          OR NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = d.host), 'USAGE') THEN
          'involves a table of another role. Run this as a member of that role.'
      END) AS found (cause)
   WHERE cause IS NOT NULL
  UNION
  -- What hangs on an index or a sequence that goes with the old column.
  SELECT format('%s depends on %s, which is made anew. Drop it first, and make it again afterwards.',
                pg_describe_object(u.class, u.object, u.part), pg_describe_object(gone.class, gone.object, 0))
    FROM (SELECT unnest(ARRAY['pg_class'::regclass, (dependent).class]), unnest(ARRAY[index, (dependent).object])
            FROM @home@.snowid_shadow_indexes(job)
          UNION
          SELECT 'pg_class'::regclass, @home@.snowid_sequence_of(a.attrelid, a.attnum)
            FROM unnest((job).columns) AS c JOIN pg_attribute a ON (a.attrelid, a.attname) = (c.rel, c.name) AND a.attidentity <> ''
         ) AS gone (class, object), @home@.snowid_users_of(gone.class, gone.object, NULL) AS u
   WHERE (u.class, u.object) NOT IN (SELECT class, object FROM unnest((job).dependents))
  UNION
  SELECT format('%s owns the sequence %s, which must widen too. Run this as a member of that role.', relowner::regrole, seqrelid::regclass)
    FROM unnest((job).columns) AS c JOIN pg_attribute a ON (a.attrelid, a.attname) = (c.rel, c.name),
         @home@.snowid_sequence_of(a.attrelid, a.attnum) AS sequence, pg_sequence JOIN pg_class s ON s.oid = seqrelid
   WHERE seqrelid = sequence AND seqtypid <> 'bigint'::regtype AND NOT pg_has_role(relowner, 'USAGE');
END;
COMMENT ON FUNCTION @home@.snowid_online_obstacles IS 'snowid: internal: what cannot be widened online';

CREATE OR REPLACE FUNCTION @home@.snowid_steps_before_swap(job @home@.snowid_widening, batch_size integer, pause interval)
RETURNS TABLE (phase integer, statement text, lock text, note text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT c.rel, array_agg(c.name) FILTER (WHERE s.shadow IS NULL) AS unprepared, bool_and(s.is_filled IS TRUE) AS is_filled
      FROM unnest((job).columns) AS c LEFT JOIN LATERAL @home@.snowid_shadows(c.rel) AS s ON s.name = c.name GROUP BY c.rel
  ), indexes AS MATERIALIZED (
    SELECT * FROM @home@.snowid_shadow_indexes(job) WHERE is_valid IS NOT TRUE
  )
  SELECT 1, format('CALL %s.snowid_widen_prepare(%L, %L)', @home@.snowid_home(), rel, unprepared), 'ACCESS EXCLUSIVE',
         concat_ws(' ', 'Adds a bigint shadow of each column, and a trigger that keeps it in step. The lock is brief.',
           CASE WHEN EXISTS (SELECT FROM @home@.snowid_publications_of(rel)) THEN
             'The table is published: its subscribers stall until they have the shadow too.' END)
    FROM tables WHERE unprepared IS NOT NULL
  UNION ALL
  SELECT 2, format('CALL %s.snowid_widen_backfill(%L, batch_size => %s, pause => %L)', @home@.snowid_home(), rel, batch_size, pause),
         coalesce(hushed.lock, 'ROW EXCLUSIVE'),
         concat_ws(' ', 'Fills the shadows, and commits after each batch.',
                   CASE WHEN hushed.lock IS NOT NULL THEN 'Each batch holds the lock, to keep the table''s triggers and rules out of it.' END)
    FROM tables, @home@.snowid_hushing(rel, true) AS hushed WHERE NOT is_filled
  UNION ALL
  SELECT 3, 'DROP INDEX CONCURRENTLY IF EXISTS ' || twin, 'SHARE UPDATE EXCLUSIVE', 'An earlier build of it did not finish.'
    FROM indexes WHERE NOT is_valid
  UNION ALL
  SELECT 4, making, 'SHARE UPDATE EXCLUSIVE', format('Takes the place of %s.', index) FROM indexes;
END;
COMMENT ON FUNCTION @home@.snowid_steps_before_swap IS 'snowid: internal: what the swap still waits for';

CREATE OR REPLACE FUNCTION @home@.snowid_refuse_widening(job @home@.snowid_widening, causes text[]) RETURNS boolean
SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN causes <> '{}' THEN
  @home@.snowid_fail('55000', format('cannot widen column %I of %s online', (job).key.name, (job).key.rel),
                     (SELECT string_agg(cause, E'\n' ORDER BY cause COLLATE "C") FROM unnest(causes) AS cause)) ELSE false END;
COMMENT ON FUNCTION @home@.snowid_refuse_widening IS 'snowid: internal: fails if there is a cause';

CREATE OR REPLACE FUNCTION @home@.snowid_widen_plan(relation regclass, column_name text DEFAULT NULL,
                                         batch_size integer DEFAULT 5000, pause interval DEFAULT '0')
RETURNS TABLE (step integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('22023', 'batch_size must be positive, and pause must not be negative')
   WHERE (batch_size > 0 AND pause >= '0') IS NOT TRUE;

  WITH found AS MATERIALIZED (
    SELECT job FROM @home@.snowid_widening_of(relation, column_name) AS job
     WHERE NOT @home@.snowid_refuse_widening(job, ARRAY(SELECT @home@.snowid_obstacles(job.columns, job.dependents)
                                                        UNION SELECT @home@.snowid_online_obstacles(job)))
  ), to_validate (rel, name) AS (
    SELECT d.host, k.conname FROM found, unnest((job).dependents) AS d, pg_constraint k
     WHERE d.kind IN ('check', 'foreign key') AND k.oid = d.object AND k.convalidated
    UNION
    SELECT u.rel, u.name FROM found, @home@.snowid_unvalidated() AS u
     WHERE ARRAY[u.rel, u.other] && ARRAY(SELECT r.rel FROM @home@.snowid_reach((job).key.rel, (job).key.name) AS r)
  ), steps (phase, statement, lock, note) AS (
    SELECT s.* FROM found, @home@.snowid_steps_before_swap(job, batch_size, pause) AS s
    UNION ALL
    SELECT 5, format('CALL %s.snowid_widen_swap(%L, %L)', @home@.snowid_home(), relation, (job).key.name), 'ACCESS EXCLUSIVE',
           'Puts the shadows in the place of the columns, and rebuilds what depends on those. It reads no rows. '
           'Until this step, snowid_widen_abandon takes all of it back.'
      FROM found WHERE (job).columns <> '{}'
    UNION ALL
    SELECT 6, format('CALL %s.snowid_widen_validate(%L, %L)', @home@.snowid_home(), rel, name), 'SHARE UPDATE EXCLUSIVE',
           'Checks the old rows again. New rows are checked all along.'
      FROM to_validate
  )
  SELECT (row_number() OVER (ORDER BY phase, statement COLLATE "C"))::integer, statement, lock, note FROM steps ORDER BY 1;
END;
COMMENT ON FUNCTION @home@.snowid_widen_plan IS 'snowid: the steps that make a key bigint while the application runs; changes nothing';

CREATE OR REPLACE FUNCTION @home@.snowid_check_widenings()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT 'warning', format('%s.%I', rel, s.name), format('Its widening is half done: it has the shadow column %I.', s.shadow),
         'Run the rest of snowid_widen_plan for the key, or call snowid_widen_abandon.'
    FROM (SELECT DISTINCT conrelid::regclass FROM pg_constraint WHERE conname ~ '_snowid_') AS tables (rel), @home@.snowid_shadows(rel) AS s
  UNION ALL
  SELECT 'warning', rel::text, format('Its widening is half done: constraint %I is not validated yet.', name),
         format('CALL %s.snowid_widen_validate(%L, %L);', @home@.snowid_home(), rel, name)
    FROM @home@.snowid_unvalidated();
END;
COMMENT ON FUNCTION @home@.snowid_check_widenings IS 'snowid: internal: a part of snowid_check';
-- The steps that end a widening, one way or the other.

CREATE OR REPLACE FUNCTION @home@.snowid_column_swap(col @home@.snowid_column) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ', s.removal,
           -- The validated check spares these a scan. From 18 on, NOT NULL is a constraint with a name.
           CASE WHEN k.oid IS NOT NULL THEN format('%s ADD CONSTRAINT %I NOT NULL %I', alter_table, '~' || s.shadow, s.shadow)
                WHEN a.attnotnull THEN format('%s ALTER COLUMN %I SET NOT NULL', alter_table, s.shadow) END,
           (SELECT string_agg(format('ALTER SEQUENCE %s OWNED BY %s.%I', seqrelid::regclass, (col).rel, s.shadow), '; ')
              FROM pg_depend JOIN pg_sequence ON (classid, objid) = ('pg_class'::regclass, seqrelid)
             WHERE (refclassid, refobjid, refobjsubid, deptype) = ('pg_class'::regclass, a.attrelid, a.attnum, 'a')),
           format('%s DROP COLUMN %I', alter_table, a.attname),
           format('%s RENAME COLUMN %I TO %I', alter_table, s.shadow, a.attname),
           format('%s RENAME CONSTRAINT %I TO ', alter_table, '~' || s.shadow) || quote_ident(k.conname),
           CASE WHEN k.oid IS NOT NULL THEN @home@.snowid_comments(k.tableoid, k.oid) END,
           @home@.snowid_column_trimmings(a.attrelid, a.attnum),
           @home@.snowid_identity(a.attrelid, a.attnum, true),
           (SELECT format('ALTER SEQUENCE %s AS bigint', seqrelid::regclass) FROM pg_sequence
             WHERE seqrelid = (SELECT @home@.snowid_sequence_of(a.attrelid, a.attnum)) AND seqtypid <> 'bigint'::regtype))
    FROM @home@.snowid_shadows((col).rel) AS s
    JOIN pg_attribute a ON (a.attrelid, a.attname) = ((col).rel, s.name)
    LEFT JOIN pg_constraint k ON (k.conrelid, k.contype, k.conkey) = (a.attrelid, 'n', ARRAY[a.attnum]),
    format('ALTER TABLE %s', (col).rel) AS alter_table
   WHERE s.name = (col).name;
END;
COMMENT ON FUNCTION @home@.snowid_column_swap IS 'snowid: internal: puts a shadow in the place of its column';

-- All statements are worked out before the first one runs, while the old objects still stand.
CREATE OR REPLACE FUNCTION @home@.snowid_swap_statements(job @home@.snowid_widening) RETURNS text[]
BEGIN ATOMIC
  WITH indexes AS MATERIALIZED (
    SELECT * FROM @home@.snowid_shadow_indexes(job)
  ), rebuilt AS MATERIALIZED (
    SELECT d.*, k.conname, k.convalidated
      FROM unnest((job).dependents) AS d LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (d.class, d.object)
     WHERE d.kind <> 'not null' AND d.object NOT IN (SELECT (dependent).object FROM indexes)
  )
  SELECT array_agg(statement ORDER BY phase, rank, object) FROM (
    SELECT 1, -rank, object, dropping FROM rebuilt
    UNION ALL
    -- Twins of indexes that have been dropped or changed since.
    SELECT DISTINCT 1, 0, x.indexrelid, format('DROP INDEX %s', x.indexrelid::regclass)
      FROM unnest((job).columns) AS c JOIN pg_index x ON x.indrelid = c.rel JOIN pg_class i ON i.oid = x.indexrelid
     WHERE i.relname ~ '_snowid_[0-9a-f]{8}$' AND i.oid NOT IN (SELECT to_regclass(twin)::oid FROM indexes)
    UNION ALL
    SELECT 2, 0, row_number() OVER ()::oid, @home@.snowid_column_swap(c) FROM unnest((job).columns) AS c
    UNION ALL
    SELECT 3, 0, index, concat_ws('; ', format('ALTER INDEX %s RENAME TO %I', twin, name),
             CASE WHEN (dependent).kind <> 'index' THEN concat_ws('; ',
               format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I', (dependent).host, name, (dependent).kind),
               (dependent).trimmings) END,
             @home@.snowid_index_trimmings(index))
      FROM indexes
    UNION ALL
    SELECT 4, rank, object, CASE WHEN convalidated THEN
             format('%s NOT VALID; COMMENT ON CONSTRAINT %I ON %s IS %L', making, conname, host,
                    concat(@home@.snowid_unvalidated_mark(), obj_description(object, 'pg_constraint')))
           ELSE concat_ws('; ', making, trimmings) END
      FROM rebuilt
  ) AS statements (phase, rank, object, statement);
END;
COMMENT ON FUNCTION @home@.snowid_swap_statements IS 'snowid: internal: the statements of a swap';

CREATE OR REPLACE FUNCTION @home@.snowid_require_ready(job @home@.snowid_widening) RETURNS @home@.snowid_widening
BEGIN ATOMIC
  SELECT @home@.snowid_refuse_widening(job, ARRAY(
    SELECT 'This step is still to be done: ' || statement FROM @home@.snowid_steps_before_swap(job, 5000, '0')
    UNION SELECT label || ' depends on it, and ' || problem FROM unnest((job).dependents) WHERE problem IS NOT NULL
    UNION SELECT label || ' would have to be rebuilt under the lock.' FROM unnest((job).dependents)
           WHERE refresh IS NOT NULL OR kind = 'exclusion'));
  SELECT job;
END;
COMMENT ON FUNCTION @home@.snowid_require_ready IS 'snowid: internal: fails unless only the swap is left';

CREATE OR REPLACE PROCEDURE @home@.snowid_widen_swap(relation regclass, column_name text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  -- An older snapshot would hide what was made while this waited for its locks.
  SELECT @home@.snowid_fail('25000', 'snowid_widen_swap needs the isolation level READ COMMITTED')
   WHERE current_setting('transaction_isolation') IN ('repeatable read', 'serializable');
  SELECT @home@.snowid_lock_gently(@home@.snowid_locks(job.columns, job.dependents))
    FROM @home@.snowid_require_ready(@home@.snowid_widening_of(relation, column_name)) AS job;
  -- Asked again under the locks, as anything may have changed while we waited. No more waits from here.
  SELECT @home@.snowid_run_patiently(ARRAY['SET LOCAL check_function_bodies = off', 'SET LOCAL client_min_messages = warning']
                                       || @home@.snowid_swap_statements(job), '100 ms', give_up_after => '100 ms')
    FROM @home@.snowid_require_ready(@home@.snowid_widening_of(relation, column_name)) AS job WHERE job.columns <> '{}';
END;
COMMENT ON PROCEDURE @home@.snowid_widen_swap IS 'snowid: internal: a step of snowid_widen_plan';

CREATE OR REPLACE PROCEDURE @home@.snowid_widen_validate(relation regclass, constraint_name name) SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('ALTER TABLE %s VALIDATE CONSTRAINT %I; COMMENT ON CONSTRAINT %2$I ON %1$s IS %3$L',
                                  (pg_identify_object('pg_class'::regclass, rel, 0)).identity, name, own_comment),
                           current_setting('search_path'))
    FROM @home@.snowid_unvalidated() WHERE (rel::oid, name) = (relation::oid, constraint_name);
END;
COMMENT ON PROCEDURE @home@.snowid_widen_validate IS 'snowid: internal: a step of snowid_widen_plan';

CREATE OR REPLACE PROCEDURE @home@.snowid_widen_abandon(relation regclass, column_name text DEFAULT NULL)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  -- A shadow takes its check and its indexes with it.
  SELECT @home@.snowid_lock_gently(array_agg(format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', r.rel) ORDER BY r.rel)),
         @home@.snowid_run(string_agg(concat_ws('; ', s.removal, format('ALTER TABLE %s DROP COLUMN %I', r.rel, s.shadow)), '; '))
    FROM @home@.snowid_key_column(relation, column_name) AS key, @home@.snowid_reach(key.rel, key.name) AS r,
         @home@.snowid_shadows(r.rel) AS s
   WHERE s.name = r.name HAVING count(*) > 0;
END;
COMMENT ON PROCEDURE @home@.snowid_widen_abandon IS 'snowid: take back a widening that has not come to its swap';
-- Between times and the bounds of range partitions on an ID key.

DO $once$ BEGIN
CREATE TYPE @home@.snowid_partition_key AS (rel regclass, name name, type regtype, format text, layout @home@.snowflake_layout);
EXCEPTION WHEN duplicate_object OR duplicate_function THEN NULL; END $once$;
COMMENT ON TYPE @home@.snowid_partition_key IS 'snowid: internal: the key of a partitioned table';

CREATE OR REPLACE FUNCTION @home@.snowid_partition_key_of(relation regclass, layout @home@.snowflake_layout) RETURNS @home@.snowid_partition_key
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42809', format('%s is not partitioned by the range of one column', relation))
   WHERE NOT EXISTS (SELECT FROM pg_partitioned_table WHERE (partrelid, partstrat, partnatts) = (relation, 'r', 1) AND partattrs[0] > 0);

  SELECT relation, a.attname, info.type, kind, CASE kind WHEN 'snowflake' THEN coalesce(snowid_partition_key_of.layout, info.layout, 'default') END
    FROM pg_partitioned_table p JOIN pg_attribute a ON (a.attrelid, a.attnum) = (p.partrelid, p.partattrs[0]),
         @home@.snowid_key_info(relation, a.attname) AS info, @home@.snowid_format_for(info.type) AS kind
   WHERE p.partrelid = relation AND CASE
     WHEN kind IS NULL OR info.type IN ('smallint'::regtype, 'integer'::regtype) THEN
       @home@.snowid_fail('42804', format('partition key %I has type %s, which holds no time-ordered ID', a.attname, info.type),
                          hint => 'The key must be bigint, snowflake, uuid, ulid or ksuid.')
     WHEN kind <> 'snowflake' AND snowid_partition_key_of.layout IS NOT NULL THEN
       @home@.snowid_fail('22023', format('a key of type %s takes no layout', info.type))
     WHEN info.format IN ('flake', 'uuidv6') THEN @home@.snowid_fail('0A000', 'a uuid partition key must hold UUIDv7s or ULIDs',
       format('The default of %I is %s_generate().', a.attname, info.format))
     WHEN info.format = 'snowflake' AND num_nonnulls(snowid_partition_key_of.layout, info.layout) = 0 THEN
       @home@.snowid_fail('22023', format('the layout of key %I is no constant', a.attname), hint => 'Pass layout => ... too.')
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_partition_key_of IS 'snowid: internal: finds and checks a partition key';

-- The lowest ID of a time. A ULID's bound divides UUIDv7s by time too, but not the other way round.
CREATE OR REPLACE FUNCTION @home@.snowid_bound_at(key @home@.snowid_partition_key, at timestamptz) RETURNS text STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN @home@.snowflake_min(at, (key).layout)::text
  WHEN 'uuidv7' THEN @home@.ulid_to_uuid(@home@.ulid_min(at))::text
  WHEN 'ulid' THEN @home@.ulid_min(at)::text
  ELSE @home@.ksuid_min(at)::text END;
COMMENT ON FUNCTION @home@.snowid_bound_at IS 'snowid: internal: a time as a partition bound';

CREATE OR REPLACE FUNCTION @home@.snowid_time_of_bound(key @home@.snowid_partition_key, bound text) RETURNS timestamptz STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN @home@.snowflake_timestamp(bound::bigint, (key).layout)
  WHEN 'ksuid' THEN @home@.ksuid_timestamp(bound::@home@.ksuid)
  ELSE @home@.ulid_timestamp(bound) END;
COMMENT ON FUNCTION @home@.snowid_time_of_bound IS 'snowid: internal: the time of a partition bound';

-- A bound is NULL for MINVALUE and MAXVALUE. The default partition is left out.
CREATE OR REPLACE FUNCTION @home@.snowid_partition_bounds(relation regclass) RETURNS TABLE (partition regclass, name name, low text, high text) STABLE
BEGIN ATOMIC
  SELECT c.oid, c.relname, nullif(edge[1], 'MINVALUE'), nullif(edge[2], 'MAXVALUE')
    FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid,
         regexp_match(pg_get_expr(c.relpartbound, 0), $re$^FOR VALUES FROM \('?([-\w]+)'?\) TO \('?([-\w]+)'?\)$re$) AS edge
   WHERE inhparent = relation AND edge IS NOT NULL;
END;
COMMENT ON FUNCTION @home@.snowid_partition_bounds IS 'snowid: internal: the real bounds of a table''s partitions';

-- Two callers take turns, while reads and writes go on.
CREATE OR REPLACE FUNCTION @home@.snowid_take_turn(relation regclass) RETURNS void
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', relation));
END;
COMMENT ON FUNCTION @home@.snowid_take_turn IS 'snowid: internal: keeps other upkeep of a table out';
-- Date-named range partitions on an ID key.

CREATE OR REPLACE FUNCTION @home@.snowid_unit_of(step interval) RETURNS text IMMUTABLE
RETURN CASE
  WHEN step = date_trunc('year', step) THEN 'year'
  WHEN step = date_trunc('month', step) THEN 'month'
  WHEN step = date_trunc('day', step) OR extract(epoch FROM step) % 86400 = 0 THEN 'day'
  WHEN step = date_trunc('hour', step) THEN 'hour'
  WHEN step = date_trunc('minute', step) THEN 'minute'
END;
COMMENT ON FUNCTION @home@.snowid_unit_of IS 'snowid: internal: the unit that a step counts in';

-- A long name loses its end, not its date, and gets a hash to tell it from its neighbours.
CREATE OR REPLACE FUNCTION @home@.snowid_partition_name(parent name, at timestamptz, step interval) RETURNS text STABLE
BEGIN ATOMIC
  SELECT left(parent, kept) || suffix
    FROM to_char(at, CASE WHEN @home@.snowid_unit_of(step) IN ('hour', 'minute') THEN '"_"YYYYMMDD"_"HH24MI' ELSE '"_"YYYYMMDD' END) AS dated,
         concat(CASE WHEN octet_length(parent || dated) > 63 THEN '_' || left(encode(sha256(convert_to(parent, 'UTF8')), 'hex'), 6) END,
                dated) AS suffix,
         generate_series(length(parent), 1, -1) AS kept
   WHERE octet_length(left(parent, kept) || suffix) <= 63 ORDER BY kept DESC LIMIT 1;
END;
COMMENT ON FUNCTION @home@.snowid_partition_name IS 'snowid: internal: the name of a partition';

-- The periods from start_at to end_at. Partitions of this step set the grid, so that a daily job can
-- extend weekly ones.
CREATE OR REPLACE FUNCTION @home@.snowid_periods(key @home@.snowid_partition_key, start_at timestamptz, end_at timestamptz, step interval)
RETURNS TABLE (at timestamptz, low text, high text) STABLE
BEGIN ATOMIC
  WITH latest AS (
    SELECT @home@.snowid_time_of_bound(key, b.low) AS at, b.high FROM @home@.snowid_partition_bounds((key).rel) AS b
     ORDER BY 1 DESC NULLS LAST LIMIT 1
  ), first (at) AS MATERIALIZED (
    SELECT coalesce(
      (SELECT CASE WHEN date_trunc('month', step) = '0' THEN date_bin(step, start_at, latest.at)
                   ELSE (SELECT max(grid) FROM (SELECT generate_series(latest.at, start_at, step)
                                                UNION ALL SELECT generate_series(latest.at, start_at - step, -step)) AS g (grid)
                          WHERE grid <= start_at) END
         FROM latest WHERE latest.high = @home@.snowid_bound_at(key, latest.at + step)),
      date_trunc(@home@.snowid_unit_of(step), start_at))
  )
  SELECT period, @home@.snowid_bound_at(key, period), @home@.snowid_bound_at(key, period + step)
    FROM first, generate_series(first.at, end_at - interval '1 microsecond', step) AS period
   WHERE @home@.snowid_bound_at(key, period) <> @home@.snowid_bound_at(key, period + step);
END;
COMMENT ON FUNCTION @home@.snowid_periods IS 'snowid: internal: the periods in which a key has IDs';

-- The statements that take a range of rows out of the default partition, and those that put them back
-- once it has partitions. Their triggers do not fire. Foreign keys to the table would delete or refuse,
-- so they are dropped meanwhile. The rows go back through the table, where a publication sees them.
CREATE OR REPLACE FUNCTION @home@.snowid_row_move(key @home@.snowid_partition_key, low text, high text, OUT taking text, OUT columns text, OUT finish text)
BEGIN ATOMIC
  WITH source AS MATERIALIZED (
    SELECT rest, condition, ARRAY(SELECT relid FROM pg_partition_tree(rest)) AS parts,
           (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
             WHERE attrelid = (key).rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
      FROM pg_partitioned_table, CAST(partdefid AS regclass) AS rest,
           format('%1$I >= %2$L::%4$s AND %1$I < %3$L::%4$s', (key).name, low, high, (key).type) AS condition
     WHERE partrelid = (key).rel AND partdefid <> 0
  ), around AS (
    SELECT 1 AS place, format('ALTER TABLE %s DROP CONSTRAINT %I', made.host, k.conname) AS before, concat_ws('; ', made.making, made.trimmings) AS after
      FROM source, pg_constraint k, @home@.snowid_define_constraint(k.oid) AS made
     WHERE k.contype = 'f' AND k.conparentid = 0
       AND k.confrelid::regclass = ANY (parts || ARRAY(SELECT relid FROM pg_partition_ancestors((key).rel)))
    UNION ALL
    SELECT 2, hushed.before, hushed.after FROM source, unnest(parts) AS part, @home@.snowid_hushing(part, false) AS hushed
  )
  SELECT concat_ws('; ', 'SET CONSTRAINTS ALL IMMEDIATE', (SELECT string_agg(before, '; ' ORDER BY place) FROM around),
                   format('CREATE TEMP TABLE snowid_moved AS WITH moved AS (DELETE FROM %s WHERE %s RETURNING %s) TABLE moved',
                          rest, condition, columns)),
         columns, concat_ws('; ', (SELECT string_agg(after, '; ' ORDER BY place DESC) FROM around), 'DROP TABLE pg_temp.snowid_moved')
    FROM source, @home@.snowid_try(format('SELECT true FROM %s WHERE %s LIMIT 1', rest, condition)) AS found
   WHERE num_nonnulls(found.value, found.error) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_row_move IS 'snowid: internal: moves rows out of a default partition';

CREATE OR REPLACE FUNCTION @home@.snowid_refill(key @home@.snowid_partition_key, partition regclass, low text, high text, columns text) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ', hushed.before,
           format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM pg_temp.snowid_moved WHERE %3$I >= %4$L::%6$s AND %3$I < %5$L::%6$s',
                  partition, columns, (key).name, low, high, (key).type), hushed.after)
    FROM @home@.snowid_hushing(partition, false) AS hushed;
END;
COMMENT ON FUNCTION @home@.snowid_refill IS 'snowid: internal: puts moved rows into a new partition';

-- ATTACH needs only a weak lock on the table, where PARTITION OF needs the strongest.
CREATE OR REPLACE FUNCTION @home@.snowid_make_partitions(relation regclass, start_at timestamptz, end_at timestamptz, step interval,
                                              layout @home@.snowflake_layout, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET jit = off
SET timezone = 'UTC'  -- every session must arrive at the same bounds and names
BEGIN ATOMIC
  SELECT CASE
    WHEN num_nulls(relation, start_at, end_at, step) > 0 THEN
      @home@.snowid_fail('22004', 'relation, start_at, end_at and step must not be null')
    -- Whether a month has 28 days or 31.
    WHEN @home@.snowid_unit_of(step) IS NULL
      OR step <= interval '2 days' * (12 * extract(year FROM step) + extract(month FROM step)) OR step <= '0'
      OR step <= interval '-1 day' * (12 * extract(year FROM step) + extract(month FROM step)) THEN
      @home@.snowid_fail('22023', 'step must always advance, by whole minutes or more')
    WHEN NOT (isfinite(start_at) AND isfinite(end_at) AND start_at < end_at) THEN
      @home@.snowid_fail('22023', 'start_at and end_at must be finite and in order')
    WHEN (SELECT count(*) FROM (SELECT generate_series(start_at, end_at - interval '1 microsecond', step) LIMIT 10001) AS periods) > 10000 THEN
      @home@.snowid_fail('54000', 'cannot make more than 10000 partitions in one call', hint => 'Use a longer step or a shorter period.')
  END;
  SELECT @home@.snowid_take_turn((@home@.snowid_partition_key_of(relation, layout)).rel);

  WITH target AS MATERIALIZED (
    SELECT key, relname, relnamespace::regnamespace AS schema, relowner::regrole AS owner,
           concat(' USING ' || (SELECT quote_ident(amname) FROM pg_am WHERE oid = relam),
                  ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace)) AS storage
      FROM @home@.snowid_partition_key_of(relation, layout) AS key, pg_class WHERE oid = relation
  ), periods AS MATERIALIZED (
    SELECT p.* FROM target, @home@.snowid_periods(key, start_at, end_at, step) AS p
  ), missing AS MATERIALIZED (
    SELECT p.at, p.low, p.high, format('%s.%I', schema, @home@.snowid_partition_name(relname, p.at, step)) AS name FROM target, periods p
     WHERE (p.low, p.high) NOT IN (SELECT coalesce(b.low, ''), coalesce(b.high, '') FROM @home@.snowid_partition_bounds(relation) AS b)
  )
  SELECT CASE
    WHEN NOT EXISTS (SELECT FROM periods) THEN
      @home@.snowid_fail('22008', format('key %I holds no ID from %s to %s', (key).name, start_at, end_at),
                         'That period is outside the range of its format.')::text
    ELSE @home@.snowid_run_patiently(move.taking || ARRAY(
      SELECT concat_ws('; ',
        format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED INCLUDING STORAGE INCLUDING COMPRESSION)%s',
               name, relation, storage),
        format('ALTER TABLE %s OWNER TO %s', name, owner),
        format('ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM (%L) TO (%L)', relation, name, low, high),
        CASE WHEN move.taking IS NOT NULL THEN format('SELECT %s.snowid_run(%1$s.snowid_refill(%L, %L, %L, %L, %L), %L)',
                                                      @home@.snowid_home(), key, name, low, high, move.columns, path) END)
        FROM missing ORDER BY at) || move.finish, '400 ms', @home@.snowid_lock_timeout(), path)::text END
    FROM target, LATERAL (SELECT (array_agg(low ORDER BY at))[1], (array_agg(high ORDER BY at DESC))[1] FROM missing) AS span (low, high),
         @home@.snowid_row_move(key, span.low, span.high) AS move;
END;
COMMENT ON FUNCTION @home@.snowid_make_partitions IS 'snowid: internal: the work of snowid_create_partitions';

CREATE OR REPLACE PROCEDURE @home@.snowid_create_partitions(
    relation regclass, start_at timestamptz, end_at timestamptz, step interval, layout @home@.snowflake_layout DEFAULT NULL)
BEGIN ATOMIC
  SELECT @home@.snowid_make_partitions(relation, start_at, end_at, step, layout, current_setting('search_path'));
END;
COMMENT ON PROCEDURE @home@.snowid_create_partitions IS 'snowid: make date-named range partitions on an ID key';
-- Retention.

CREATE OR REPLACE PROCEDURE @home@.snowid_drop_partitions(relation regclass, older_than timestamptz, detach boolean DEFAULT false,
                                               layout @home@.snowflake_layout DEFAULT NULL)
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('22004', 'relation, older_than and detach must not be null') WHERE num_nulls(relation, older_than, detach) > 0;
  SELECT @home@.snowid_take_turn((@home@.snowid_partition_key_of(relation, layout)).rel);

  -- Counted values all read as the layout's epoch, so the partition in use would go too.
  SELECT @home@.snowid_fail('22023', format('key %I of %s takes its values from a sequence', key.name, relation),
                            'Such values hold no time, so every partition would seem old.',
                            'Adopt the key first. If it does hold Snowflakes, pass their layout, as layout => ....')
    FROM @home@.snowid_partition_key_of(relation, layout) AS key JOIN pg_attribute a ON (a.attrelid, a.attname) = (relation, key.name)
   WHERE snowid_drop_partitions.layout IS NULL AND (@home@.snowid_key_info(relation, key.name)).format IS NULL
     AND @home@.snowid_sequence_of(relation, a.attnum) IS NOT NULL;

  -- In the wrong layout, today's partitions could seem old. A name that fits another preset gives that away.
  SELECT @home@.snowid_fail('22023', format('the partitions of %s are not in the layout ''%s''', relation, key.layout),
                            format('The bounds of %s fit its name in the layout ''%s''.', b.partition, preset.name),
                            'Pass the layout of the table''s IDs, as layout => ....')
    FROM @home@.snowid_partition_key_of(relation, layout) AS key, @home@.snowid_partition_bounds(relation) AS b,
         substring(b.name FROM '_(\d{8}(_\d{4})?)$') AS dated, @home@.snowid_presets() AS preset
   WHERE snowid_drop_partitions.layout IS NULL AND CASE WHEN key.format = 'snowflake' AND b.low <> '0' THEN
           to_char(@home@.snowflake_timestamp(b.low::bigint, preset.name), 'YYYYMMDD_HH24MI') = rpad(dated || '_0000', 13)
           AND to_char(@home@.snowid_time_of_bound(key, b.low), 'YYYYMMDD_HH24MI') IS DISTINCT FROM rpad(dated || '_0000', 13) END
   LIMIT 1;

  -- A partition holds IDs below its upper bound. If that is the first ID of its tick, none is of that tick.
  WITH old AS MATERIALIZED (
    SELECT b.partition::text AS name, ends_at
      FROM @home@.snowid_partition_key_of(relation, layout) AS key, @home@.snowid_partition_bounds(relation) AS b,
           @home@.snowid_time_of_bound(key, b.high) AS ends_at
     WHERE ends_at <= older_than AND b.high <> @home@.snowid_bound_at(key, '-infinity')
       AND (b.high IN (@home@.snowid_bound_at(key, ends_at), CASE WHEN (@home@.snowid_key_info(relation, key.name)).format = 'uuidv7'
                                                                  THEN @home@.uuidv7_min(ends_at)::text END)
            OR ends_at + interval '1 s' <= older_than)
  )
  -- DETACH checks that no foreign key refers to the rows.
  SELECT @home@.snowid_run_patiently(array_agg(concat(format('ALTER TABLE %s DETACH PARTITION %s', relation, name),
                                                      CASE WHEN NOT detach THEN '; DROP TABLE ' || name END) ORDER BY ends_at),
                                     '400 ms', @home@.snowid_lock_timeout()),
         @home@.snowid_say(format('%s %s', CASE WHEN detach THEN 'detached' ELSE 'dropped' END, string_agg(name, ', ' ORDER BY ends_at)))
    FROM old HAVING count(*) > 0;
END;
COMMENT ON PROCEDURE @home@.snowid_drop_partitions IS 'snowid: drop or detach the partitions that lie wholly before a time';
-- The checks of the worker id and the clock.

-- How other servers write into this table, or into its partitions.
CREATE OR REPLACE FUNCTION @home@.snowid_sharing_of(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE family (rel) AS (
    SELECT relation::oid UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = rel
  )
  SELECT CASE
    WHEN EXISTS (SELECT FROM family JOIN pg_subscription_rel ON srrelid = rel) THEN 'subscribes to'
    WHEN EXISTS (SELECT FROM family JOIN pg_foreign_table ON ftrelid = rel) THEN 'shards'
  END;
END;
COMMENT ON FUNCTION @home@.snowid_sharing_of IS 'snowid: internal: how other servers write into a table';

CREATE OR REPLACE FUNCTION @home@.snowid_check_writers()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT found.*
    FROM @home@.snowid_read_status() AS status, @home@.snowid_read_writer() AS writer, LATERAL (
      SELECT 'error', 'snowid.worker_id', writer.problem, writer.hint WHERE writer.problem IS NOT NULL
      UNION ALL
      SELECT 'warning', 'snowid.worker_id',
             format('This database is an unconfirmed copy: it made IDs with worker id %s on another server or timeline.',
                    status.worker_id),
             'Give this server its own snowid.worker_id. If the old writer is gone, call snowid_confirm_worker_id().'
       WHERE writer.is_unconfirmed_copy
      UNION ALL
      SELECT 'warning', format('%s.%I', key.rel, key.name),
             format('This server %s the table and has the stock worker id, 0, as its other writers may.', sharing),
             'Give each server its own snowid.worker_id, as with the list ''host1=1, host2=2''.'
        FROM @home@.snowid_generated_columns() AS key, @home@.snowid_sharing_of(key.rel) AS sharing
       WHERE status.worker_id_source = 'default' AND key.format IN ('snowflake', 'shortid', 'flake') AND sharing IS NOT NULL
      UNION ALL
      SELECT 'warning', 'snowid.worker_id',
             format('This Citus node has worker id %s from a plain number (%s), which another node may have too.',
                    status.worker_id, status.worker_id_source),
             'Reset snowid.worker_id on every node, so that each uses its group id, or give all of them one list.'
       WHERE status.worker_id_source !~ 'citus|list entry' AND status.worker_id IS NOT NULL
         AND to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL
      UNION ALL
      SELECT CASE WHEN status.drift > @home@.snowid_max_drift() THEN 'error' ELSE 'warning' END, 'clock',
             format('The clock is %s behind earlier IDs.', justify_hours(status.drift)),
             'Correct the clock. If it is right and was once far ahead, see snowid_reset().'
       WHERE status.drift > interval '1 s'
    ) AS found (severity, object, problem, hint);
END;
COMMENT ON FUNCTION @home@.snowid_check_writers IS 'snowid: internal: a part of snowid_check';
-- The checks of each key.

-- The query for a column's highest value that passes a condition, if an index can answer it. For a
-- partition, the index of its parent does.
CREATE OR REPLACE FUNCTION @home@.snowid_highest_query(relation regclass, column_number smallint, condition text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('SELECT %1$I FROM %2$s%3$s WHERE %1$I %4$s ORDER BY 1 %5$s LIMIT 1', a.attname,
                CASE i.relkind WHEN 'i' THEN 'ONLY ' END, relation, condition,
                CASE WHEN x.indoption[0] IN (0, 3) THEN 'DESC' ELSE 'DESC NULLS LAST' END)
    FROM pg_index x
    JOIN pg_class i ON i.oid = x.indexrelid AND NOT i.relispartition
    JOIN pg_attribute a ON (a.attrelid, a.attnum, a.attcollation) = (x.indrelid, x.indkey[0], x.indcollation[0])
    JOIN pg_opclass c ON c.oid = x.indclass[0] AND c.opcdefault
    JOIN pg_am m ON m.oid = c.opcmethod AND m.amname = 'btree'
   WHERE x.indrelid = relation AND a.attnum = column_number AND x.indisvalid AND x.indpred IS NULL
   LIMIT 1;
END;
COMMENT ON FUNCTION @home@.snowid_highest_query IS 'snowid: internal: reads the end of a key''s index';

CREATE OR REPLACE FUNCTION @home@.snowid_check_layouts()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT found.*
    FROM @home@.snowid_read_status() AS status, @home@.snowid_generated_columns() AS key,
         format('%s.%I', key.rel, key.name) AS label,
         @home@.snowflake_decode(@home@.snowflake_max('infinity', key.layout), key.layout) AS last, LATERAL (
      SELECT 'error', label,
             format('Worker id %s is too wide for the layout ''%s'', which holds 0 to %s.',
                    status.worker_id, key.layout, last.worker_id),
             'Use a lower snowid.worker_id, or a layout with more worker bits.'
       WHERE status.worker_id > last.worker_id
      UNION ALL
      SELECT CASE WHEN last.created_at < now() THEN 'error' ELSE 'warning' END, label,
             format('The layout ''%s'' has its last date on %s.', key.layout, last.created_at::date),
             'Move the default to a layout that lasts longer, and whose IDs are above the old ones.'
       WHERE last.created_at < now() + interval '5 years'
      UNION ALL
      SELECT 'error', format('%s.%I', holder.rel, holder.name),
             format('The type %s is too narrow for the Snowflakes of %s.', holder.type, label),
             format('Make it bigint, as snowid_adopt(%L, %L, allow_rewrite => true) does.', key.rel, key.name)
        FROM @home@.snowid_reach(key.rel, key.name) AS holder
       WHERE key.format = 'snowflake' AND NOT holder.inherited
         AND @home@.snowid_highest_of(holder.type) < @home@.snowflake_max('infinity', key.layout)
    ) AS found (severity, object, problem, hint)
   WHERE key.layout IS NOT NULL AND NOT key.inherited;
END;
COMMENT ON FUNCTION @home@.snowid_check_layouts IS 'snowid: internal: a part of snowid_check';

CREATE OR REPLACE FUNCTION @home@.snowid_check_horizon()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH highest AS MATERIALIZED (
    SELECT key.rel, format('%s.%I', key.rel, key.name) AS label, coalesce(key.layout, 'default') AS layout, tried.error,
           CASE key.format
             WHEN 'snowflake' THEN tried.value::bigint
             WHEN 'shortid' THEN (@home@.snowid_try(format('SELECT %s.shortid_decode(%L, %L)', @home@.snowid_home(),
                                                           tried.value, key.layout))).value::bigint
             ELSE @home@.snowflake_min(to_timestamp(('x' || replace(tried.value, '-', ''))::bit(64)::bigint / 1000.0))
           END AS id
      FROM @home@.snowid_generated_columns() AS key, @home@.snowflake_max('infinity', key.layout) AS last_id,
           @home@.snowid_try(@home@.snowid_highest_query(key.rel, key.number, format('<= %L', CASE key.format
             WHEN 'snowflake' THEN last_id::text
             WHEN 'shortid' THEN @home@.shortid_encode(last_id, key.layout)
             ELSE '00000400000000000000000000000000'  -- the Flakes of this century are below random UUIDs
           END))) AS tried
     WHERE CASE key.format
             WHEN 'snowflake' THEN key.layout IS NOT NULL AND key.type IN ('bigint'::regtype, pg_typeof(NULL::@home@.snowflake))
             WHEN 'shortid' THEN key.layout IS NOT NULL
             WHEN 'flake' THEN key.type = 'uuid'::regtype
           END
  ), status AS MATERIALIZED (
    -- Read after the keys, or an ID that was just made could seem to be above it.
    SELECT (@home@.snowid_read_status()).horizon, done.keys FROM (SELECT count(*) FROM highest) AS done (keys)
  )
  SELECT 'info', label, 'Its highest ID could not be read: ' || error, 'Run the check as a role that reads all its rows, or later.'
    FROM highest WHERE error IS NOT NULL
  UNION ALL
  SELECT CASE
           WHEN stored.created_at > clock_timestamp() + @home@.snowid_max_drift() THEN 'error'
           -- The newest rows of other writers are usually above the horizon.
           WHEN @home@.snowid_sharing_of(rel) IS NOT NULL OR to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL THEN 'info'
           ELSE 'warning'
         END, label,
         format('It holds an ID of %s, above the horizon, so new IDs may come before it or repeat it.', stored.created_at),
         format('SELECT %s.snowflake_advance(%s, %L);', @home@.snowid_home(), id, layout)
    FROM highest, status, @home@.snowflake_decode(id, layout) AS stored
   WHERE stored.created_at >= coalesce(status.horizon, '-infinity')
     -- Old serial values decode to the first minutes of a layout.
     AND stored.created_at > @home@.snowflake_timestamp(0, layout) + interval '1 day';
END;
COMMENT ON FUNCTION @home@.snowid_check_horizon IS 'snowid: internal: a part of snowid_check';

-- A counted key ends where its sequence does, or the narrowest column that holds it.
CREATE OR REPLACE FUNCTION @home@.snowid_check_counters()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH counted AS MATERIALIZED (
    SELECT key.rel, key.name, key.number, s.seqrelid, sign(s.seqincrement::numeric) AS direction, narrowest.label,
           least(narrowest.highest, CASE WHEN s.seqincrement > 0 THEN s.seqmax ELSE -s.seqmin::numeric END) AS room
      FROM @home@.snowid_generated_columns() AS key, @home@.snowid_sequence_of(key.rel, key.number) AS sequence,
           pg_sequence s, LATERAL (
             SELECT format('%s.%I', holder.rel, holder.name), @home@.snowid_highest_of(holder.type)
               FROM @home@.snowid_reach(key.rel, key.name) AS holder
              ORDER BY 2, holder.rel <> key.rel LIMIT 1) AS narrowest (label, highest)
     WHERE s.seqrelid = sequence AND NOT s.seqcycle AND key.format IS NULL AND NOT key.inherited
       AND key.type IN ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype)
  )
  SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, label,
         format('The integer key %s.%I is near its end: it has used %s%% of the %s values that fit.',
                rel, name, floor(100 * used), room),
         format('Widen it with snowid_widen_plan(%L, %L), and then call snowid_adopt.', rel, name)
    FROM counted,
         @home@.snowid_try(format('SELECT last_value FROM %s', seqrelid::regclass)) AS drawn,
         @home@.snowid_try(@home@.snowid_highest_query(rel, number, 'IS NOT NULL')) AS stored,
         LATERAL (SELECT greatest(drawn.value::numeric * direction, CASE direction WHEN 1 THEN stored.value::numeric END)
                         / nullif(room, 0)) AS share (used)
   WHERE used >= 0.75 AND room > 0;
END;
COMMENT ON FUNCTION @home@.snowid_check_counters IS 'snowid: internal: a part of snowid_check';
CREATE OR REPLACE FUNCTION @home@.snowid_check()
RETURNS TABLE (severity text, object text, problem text, hint text) SET lock_timeout = '100ms' SET jit = off
BEGIN ATOMIC
  SELECT * FROM (
    SELECT * FROM @home@.snowid_check_writers()
    UNION ALL SELECT * FROM @home@.snowid_check_layouts()
    UNION ALL SELECT * FROM @home@.snowid_check_horizon()
    UNION ALL SELECT * FROM @home@.snowid_check_counters()
    UNION ALL SELECT * FROM @home@.snowid_check_widenings()
  ) AS found
  ORDER BY array_position(ARRAY['error', 'warning', 'info'], severity), object COLLATE "C", problem COLLATE "C";
END;
COMMENT ON FUNCTION @home@.snowid_check IS 'snowid: what threatens the IDs of this database; changes nothing';
$routines$, '@' || 'home@', home);
END
$load$;
COMMIT;
