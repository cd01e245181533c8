-- ULIDs, UUIDv7s and KSUIDs. The domains hold the text as it prints, whose order is that of the bytes.

CREATE FUNCTION @home@._snowid_base32(id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT string_agg(substr(@home@._snowid_alphabet(32), substring(bits FROM place FOR 5)::integer + 1, 1), '' ORDER BY place)
          FROM bitcat(B'00', ('x' || encode(uuid_send(id), 'hex'))::bit(128)) AS bits, generate_series(1, 126, 5) AS place);
COMMENT ON FUNCTION @home@._snowid_base32 IS 'internal: 128 bits as the text of a ULID';

CREATE FUNCTION @home@._snowid_ulid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id ~ '^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$' THEN upper(id COLLATE "C")
  WHEN id ~ '^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$' THEN @home@._snowid_overflow('type ulid', id)
  WHEN length(id) BETWEEN 32 AND 41 THEN @home@._snowid_base32(regexp_replace(id, '^(\\x|0[xX])(?!\{)', '')::uuid)
  ELSE @home@._snowid_bad_text('type ulid', id, 'A ULID is 26 digits and letters other than I, L, O and U, or a UUID.') END;
COMMENT ON FUNCTION @home@._snowid_ulid_text IS 'internal: any spelling of a ULID, as it prints';

CREATE FUNCTION @home@._snowid_ksuid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id !~ '^[0-9A-Za-z]{27}$' THEN @home@._snowid_bad_text('type ksuid', id, 'A KSUID is 27 digits and letters.')
            WHEN id COLLATE "C" > 'aWgEPTl1tmebfsQzFP4bxwgy80V' THEN @home@._snowid_overflow('type ksuid', id) ELSE id END;
COMMENT ON FUNCTION @home@._snowid_ksuid_text IS 'internal: a KSUID, if it is one';

-- A domain cannot change a value, so any other spelling must fail: stored, it would not equal the ID.
CREATE DOMAIN @home@.ulid AS text COLLATE "C" CHECK (CASE WHEN VALUE ~ '^[0-7][0-9A-HJKMNP-TV-Z]{25}$' THEN true ELSE
  @home@._snowid_bad_text('type ulid', left(VALUE, length(@home@._snowid_ulid_text(@home@._snowid_trim(VALUE))) + 100),
                         'The portable edition takes upper case with no spaces. ulid_from_text() reads the other spellings.') IS NULL END);
COMMENT ON DOMAIN @home@.ulid IS 'a time-ordered ID of 16 bytes';

CREATE DOMAIN @home@.ksuid AS text COLLATE "C" CHECK (@home@._snowid_ksuid_text(VALUE) <> '');
COMMENT ON DOMAIN @home@.ksuid IS 'a time-ordered ID of 20 bytes';

CREATE FUNCTION @home@.ulid_from_text(id text) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ulid_text(@home@._snowid_trim(id));
COMMENT ON FUNCTION @home@.ulid_from_text IS 'the ulid of any of its spellings';

CREATE FUNCTION @home@.ulid_to_uuid(id @home@.ulid) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT (lpad(to_hex(div(number, 2::numeric ^ 96)::bigint), 8, '0') || lpad(to_hex(mod(div(number, 2::numeric ^ 48), 2::numeric ^ 48)::bigint), 12, '0')
                || lpad(to_hex(mod(number, 2::numeric ^ 48)::bigint), 12, '0'))::uuid FROM @home@._snowid_number(id, 32) AS number);
COMMENT ON FUNCTION @home@.ulid_to_uuid IS 'the same 16 bytes as a uuid';

CREATE FUNCTION @home@._snowid_ms_of(id uuid) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(uuid_send(id), 'hex'))::bit(48)::bigint;
COMMENT ON FUNCTION @home@._snowid_ms_of IS 'internal: the first 48 bits';

CREATE FUNCTION @home@.ulid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(@home@._snowid_ms_of(id));
COMMENT ON FUNCTION @home@.ulid_timestamp(uuid) IS 'the time of a ULID stored as uuid';

CREATE FUNCTION @home@.ulid_timestamp(id @home@.ulid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(@home@._snowid_number(left(id, 10), 32)::bigint);
COMMENT ON FUNCTION @home@.ulid_timestamp(@home@.ulid) IS 'the time of a ulid';

CREATE FUNCTION @home@.ulid_timestamp(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.ulid_timestamp(@home@.ulid_from_text(id));
COMMENT ON FUNCTION @home@.ulid_timestamp(text) IS 'the time of a ULID stored as text';

-- 48 bits of time and 20 hexadecimal digits.
CREATE FUNCTION @home@._snowid_stamp(time_ms bigint, rest text) RETURNS uuid IMMUTABLE PARALLEL SAFE
RETURN (lpad(to_hex(time_ms), 12, '0') || rest)::uuid;
COMMENT ON FUNCTION @home@._snowid_stamp IS 'internal: an ID of a time';

-- Outside the range, both bounds of a time become the first or the last ID.
CREATE FUNCTION @home@._snowid_wide_bound(t timestamptz, is_highest boolean, lowest text, highest text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (SELECT @home@._snowid_stamp(least(greatest(time_ms, 0), 281474976710655),
                                   CASE WHEN time_ms > 281474976710655 OR is_highest AND time_ms >= 0 THEN highest ELSE lowest END)
          FROM @home@._snowid_unix_ms(t) AS time_ms);
COMMENT ON FUNCTION @home@._snowid_wide_bound IS 'internal: the lowest or highest ID of a time';

CREATE FUNCTION @home@.ulid_min(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_wide_bound(t, false, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_min IS 'the lowest ulid of a time';

CREATE FUNCTION @home@.ulid_max(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_wide_bound(t, true, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_max IS 'the highest ulid of a time';

CREATE FUNCTION @home@.uuidv7_min(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_wide_bound(t, false, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_min IS 'the lowest UUIDv7 of a time';

CREATE FUNCTION @home@.uuidv7_max(t timestamptz) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_wide_bound(t, true, '70008000000000000000', '7fffbfffffffffffffff');
COMMENT ON FUNCTION @home@.uuidv7_max IS 'the highest UUIDv7 of a time';

-- Up to 30 random hexadecimal digits: those of a UUID, less its version and its variant.
CREATE FUNCTION @home@._snowid_random_hex(length integer) RETURNS text PARALLEL SAFE
RETURN left(replace(overlay(overlay(gen_random_uuid()::text PLACING '' FROM 20 FOR 1) PLACING '' FROM 15 FOR 1), '-', ''), length);
COMMENT ON FUNCTION @home@._snowid_random_hex IS 'internal: random digits';

-- The microseconds follow the milliseconds, where the extension has a counter. A call takes longer than one.
CREATE FUNCTION @home@._snowid_ordered(now timestamptz, mark text, rest text) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_stamp(@home@._snowid_unix_ms(now), mark || lpad(to_hex(date_part('microseconds', now AT TIME ZONE 'UTC')::integer % 1000), 3, '0') || rest);
COMMENT ON FUNCTION @home@._snowid_ordered IS 'internal: an ID that sorts by the microsecond';

CREATE FUNCTION @home@.ulid_generate() RETURNS @home@.ulid PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_ordered(clock_timestamp(), '0', @home@._snowid_random_hex(16)));
COMMENT ON FUNCTION @home@.ulid_generate() IS 'a new ulid';

CREATE FUNCTION @home@.ulid_generate(t timestamptz) RETURNS @home@.ulid STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_stamp(@home@._snowid_ms_within('ULID', t, 0, 281474976710655), @home@._snowid_random_hex(20)));
COMMENT ON FUNCTION @home@.ulid_generate(timestamptz) IS 'a random ulid of a time';

CREATE FUNCTION @home@.uuidv7_generate() RETURNS uuid PARALLEL SAFE
RETURN @home@._snowid_ordered(clock_timestamp(), '7', right(gen_random_uuid()::text, 17));
COMMENT ON FUNCTION @home@.uuidv7_generate() IS 'a new UUIDv7';

CREATE FUNCTION @home@.uuidv7_generate(t timestamptz) RETURNS uuid STRICT PARALLEL SAFE
RETURN @home@._snowid_stamp(@home@._snowid_ms_within('UUIDv7', t, 0, 281474976710655), '7' || right(gen_random_uuid()::text, 21));
COMMENT ON FUNCTION @home@.uuidv7_generate(timestamptz) IS 'a random UUIDv7 of a time';

CREATE FUNCTION @home@.uuidv7_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE WHEN id::text ~ '^.{14}7...-[89ab]' THEN @home@.ulid_timestamp(id) END;
COMMENT ON FUNCTION @home@.uuidv7_timestamp IS 'the time of a UUIDv7, or NULL';

-- Versions 1 and 6 count steps of 100 ns from 1582.
CREATE FUNCTION @home@.uuid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN coalesce(@home@.uuidv7_timestamp(id), (
  SELECT (@home@._snowid_time(us / 1000 - 12219292800000) AT TIME ZONE 'UTC' + us % 1000 * interval '1 us') AT TIME ZONE 'UTC'
    FROM regexp_match(id::text, '^(.{8})-(.{4})-([16])(...)-[89ab]') AS part,
         int8div(('x' || CASE part[3] WHEN '1' THEN part[4] || part[2] || part[1] ELSE part[1] || part[2] || part[4] END)::bit(60)::bigint, 10) AS us));
COMMENT ON FUNCTION @home@.uuid_timestamp IS 'the time of a UUID of version 1, 6 or 7, or NULL';

CREATE FUNCTION @home@._snowid_ksuid(time_ms bigint, rest text) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_digits(@home@._snowid_number(to_hex((time_ms - 1400000000000) / 1000) || rest, 16), 62, 27);
COMMENT ON FUNCTION @home@._snowid_ksuid IS 'internal: the KSUID of a time and 32 hexadecimal digits';

CREATE FUNCTION @home@._snowid_ksuid_bound(time_ms bigint, is_highest boolean) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid(least(greatest(time_ms, 1400000000000), 5694967295999),
                           repeat(CASE WHEN time_ms > 5694967295999 OR is_highest AND time_ms >= 1400000000000 THEN 'f' ELSE '0' END, 32));
COMMENT ON FUNCTION @home@._snowid_ksuid_bound IS 'internal: the lowest or highest KSUID of a time';

CREATE FUNCTION @home@.ksuid_min(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_bound(@home@._snowid_unix_ms(t), false);
COMMENT ON FUNCTION @home@.ksuid_min IS 'the lowest ksuid of a time';

CREATE FUNCTION @home@.ksuid_max(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_bound(@home@._snowid_unix_ms(t), true);
COMMENT ON FUNCTION @home@.ksuid_max IS 'the highest ksuid of a time';

CREATE FUNCTION @home@.ksuid_generate(t timestamptz) RETURNS @home@.ksuid STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid(@home@._snowid_ms_within('KSUID', t, 1400000000000, 5694967295999),
                           @home@._snowid_random_hex(16) || @home@._snowid_random_hex(16));
COMMENT ON FUNCTION @home@.ksuid_generate(timestamptz) IS 'a random ksuid of a time';

CREATE FUNCTION @home@.ksuid_generate() RETURNS @home@.ksuid PARALLEL SAFE RETURN @home@.ksuid_generate(clock_timestamp());
COMMENT ON FUNCTION @home@.ksuid_generate() IS 'a new ksuid';

CREATE FUNCTION @home@.ksuid_timestamp(id @home@.ksuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(1400000000000 + 1000 * div(@home@._snowid_number(id, 62), 2::numeric ^ 128)::bigint);
COMMENT ON FUNCTION @home@.ksuid_timestamp IS 'the time of a ksuid';

CREATE FUNCTION @home@.ksuid_send(id @home@.ksuid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE
RETURN decode(@home@._snowid_digits(@home@._snowid_number(id, 62), 16, 40), 'hex');
COMMENT ON FUNCTION @home@.ksuid_send IS 'the 20 bytes of a ksuid';

CREATE FUNCTION @home@.ulid_send(id @home@.ulid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE RETURN uuid_send(@home@.ulid_to_uuid(id));
COMMENT ON FUNCTION @home@.ulid_send IS 'the 16 bytes of a ulid';
