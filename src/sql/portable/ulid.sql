-- ULIDs. The domain holds the text as it prints, whose order is that of the bytes.

CREATE FUNCTION @home@._snowid_base32(id uuid) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT string_agg(substr(@home@._snowid_alphabet(32),
                           substring(bits FROM place FOR 5)::integer + 1, 1), '' ORDER BY place)
    FROM bitcat(B'00', ('x' || encode(uuid_send(id), 'hex'))::bit(128)) AS bits,
         generate_series(1, 126, 5) AS place
);

CREATE FUNCTION @home@._snowid_ulid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id ~ '^[0-7][0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{25}$' THEN upper(id COLLATE "C")
  WHEN id ~ '^[0-9A-HJKMNP-TV-Za-hjkmnp-tv-z]{26}$' THEN @home@._snowid_overflow('type ulid', id)
  WHEN length(id) BETWEEN 32 AND 41
    THEN @home@._snowid_base32(regexp_replace(id, $re$^(\\x|0[xX])(?!\{)$re$, '')::uuid)
  ELSE @home@._snowid_bad_text(
    'type ulid', id, 'A ULID is 26 digits and letters other than I, L, O and U, or a UUID.')
END;

-- A domain cannot change a value, so any other spelling must fail: it would not equal the ID.
COMMENT ON DOMAIN @home@.ulid IS 'a time-ordered ID of 16 bytes';
ALTER DOMAIN @home@.ulid DROP CONSTRAINT IF EXISTS ulid_check;
ALTER DOMAIN @home@.ulid ADD CONSTRAINT ulid_check CHECK (CASE
  WHEN VALUE ~ '^[0-7][0-9A-HJKMNP-TV-Z]{25}$' THEN true
  ELSE @home@._snowid_bad_text(
    'type ulid', left(VALUE, length(@home@._snowid_ulid_text(@home@._snowid_trim(VALUE))) + 100),
    'The portable edition takes upper case with no spaces. ulid_from_text() reads the other '
    'spellings.') IS NULL
END) NOT VALID;

CREATE FUNCTION @home@.ulid_from_text(id text) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ulid_text(@home@._snowid_trim(id));
COMMENT ON FUNCTION @home@.ulid_from_text IS 'the ulid of any of its spellings';

CREATE FUNCTION @home@.ulid_to_uuid(id @home@.ulid) RETURNS uuid IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT (lpad(to_hex(div(number, 2::numeric ^ 96)::bigint), 8, '0')
          || lpad(to_hex(mod(div(number, 2::numeric ^ 48), 2::numeric ^ 48)::bigint), 12, '0')
          || lpad(to_hex(mod(number, 2::numeric ^ 48)::bigint), 12, '0'))::uuid
    FROM @home@._snowid_number(id, 32) AS number
);
COMMENT ON FUNCTION @home@.ulid_to_uuid IS 'the same 16 bytes as a uuid';

CREATE FUNCTION @home@.ulid_send(id @home@.ulid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE
RETURN uuid_send(@home@.ulid_to_uuid(id));
COMMENT ON FUNCTION @home@.ulid_send IS 'the 16 bytes of a ulid';

CREATE FUNCTION @home@.ulid_timestamp(id uuid) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_stamped_at(id);
COMMENT ON FUNCTION @home@.ulid_timestamp(uuid) IS 'the time of a ULID stored as uuid';

CREATE FUNCTION @home@.ulid_timestamp(id @home@.ulid) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(@home@._snowid_number(left(id, 10), 32)::bigint);
COMMENT ON FUNCTION @home@.ulid_timestamp(@home@.ulid) IS 'the time of a ulid';

CREATE FUNCTION @home@.ulid_timestamp(id text) RETURNS timestamptz IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@.ulid_timestamp(@home@.ulid_from_text(id));
COMMENT ON FUNCTION @home@.ulid_timestamp(text) IS 'the time of a ULID stored as text';

CREATE FUNCTION @home@.ulid_min(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_wide_bound(t, false, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_min IS 'the lowest ulid of a time';

CREATE FUNCTION @home@.ulid_max(t timestamptz) RETURNS @home@.ulid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_wide_bound(t, true, repeat('0', 20), repeat('f', 20)));
COMMENT ON FUNCTION @home@.ulid_max IS 'the highest ulid of a time';

CREATE FUNCTION @home@.ulid_generate() RETURNS @home@.ulid PARALLEL SAFE
RETURN @home@._snowid_base32(
  @home@._snowid_ordered(clock_timestamp(), '0', @home@._snowid_random_hex(16)));
COMMENT ON FUNCTION @home@.ulid_generate() IS 'a new ulid';

CREATE FUNCTION @home@.ulid_generate(t timestamptz) RETURNS @home@.ulid STRICT PARALLEL SAFE
RETURN @home@._snowid_base32(@home@._snowid_stamp(
  @home@._snowid_ms_within('ULID', t, 0, 281474976710655), @home@._snowid_random_hex(20)));
COMMENT ON FUNCTION @home@.ulid_generate(timestamptz) IS 'a random ulid of a time';
