-- UUIDs, and the 128 bits that a ULID shares with a UUIDv7.

-- 48 bits of time and 20 hexadecimal digits.
CREATE FUNCTION @home@._snowid_stamp(time_ms bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
RETURN (lpad(to_hex(time_ms), 12, '0') || rest)::uuid;

CREATE FUNCTION @home@._snowid_stamped_at(id uuid) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint);

-- Outside the range, both bounds of a time become the first or the last ID.
CREATE FUNCTION @home@._snowid_wide_bound(
  t timestamptz, is_highest boolean, lowest text, highest text)
RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT @home@._snowid_stamp(
           least(greatest(time_ms, 0), 281474976710655),
           CASE
             WHEN time_ms > 281474976710655 OR is_highest AND time_ms >= 0 THEN highest
             ELSE lowest
           END)
    FROM @home@._snowid_unix_ms(t) AS time_ms
);

-- Up to 30 random hexadecimal digits: those of a UUID, less its version and its variant.
CREATE FUNCTION @home@._snowid_random_hex(length integer) RETURNS text PARALLEL SAFE
RETURN left(
  replace(overlay(overlay(gen_random_uuid()::text PLACING '' FROM 20 FOR 1)
                  PLACING '' FROM 15 FOR 1), '-', ''),
  length);

-- The microseconds follow the milliseconds, where the extension has a counter. A call takes longer
-- than one.
CREATE FUNCTION @home@._snowid_ordered(now timestamptz, mark text, rest text) RETURNS uuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_stamp(
  @home@._snowid_unix_ms(now),
  mark || lpad(to_hex(date_part('microseconds', now AT TIME ZONE 'UTC')::integer % 1000), 3, '0')
  || rest);

CREATE FUNCTION @home@.uuidv7_generate() RETURNS uuid PARALLEL SAFE
RETURN @home@._snowid_ordered(clock_timestamp(), '7', right(gen_random_uuid()::text, 17));
COMMENT ON FUNCTION @home@.uuidv7_generate() IS 'a new UUIDv7';

CREATE FUNCTION @home@.uuidv7_generate(t timestamptz) RETURNS uuid STRICT PARALLEL SAFE
RETURN @home@._snowid_stamp(@home@._snowid_ms_within('UUIDv7', t, 0, 281474976710655),
                            '7' || right(gen_random_uuid()::text, 21));
COMMENT ON FUNCTION @home@.uuidv7_generate(timestamptz) IS 'a random UUIDv7 of a time';

CREATE FUNCTION @home@.uuidv7_min(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_wide_bound(t, false, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_min IS 'the lowest UUIDv7 of a time';

CREATE FUNCTION @home@.uuidv7_max(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_wide_bound(t, true, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_max IS 'the highest UUIDv7 of a time';

CREATE FUNCTION @home@.uuidv7_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id::text ~ '^.{14}7...-[89ab]' THEN @home@._snowid_stamped_at(id) END;
COMMENT ON FUNCTION @home@.uuidv7_timestamp IS 'the time of a UUIDv7, or NULL';

-- Versions 1 and 6 count steps of 100 ns from 1582.
CREATE FUNCTION @home@.uuid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(@home@.uuidv7_timestamp(id), (
  SELECT (@home@._snowid_time(us / 1000 - 12219292800000) AT TIME ZONE 'UTC'
          + us % 1000 * interval '1 us') AT TIME ZONE 'UTC'
    FROM regexp_match(id::text, '^(.{8})-(.{4})-([16])(...)-[89ab]') AS part,
         int8div(('x' || CASE part[3]
                           WHEN '1' THEN part[4] || part[2] || part[1]
                           ELSE part[1] || part[2] || part[4]
                         END)::bit(60)::bigint, 10) AS us
));
COMMENT ON FUNCTION @home@.uuid_timestamp IS 'the time of a UUID of version 1, 6 or 7, or NULL';
