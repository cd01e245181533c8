-- KSUIDs. The domain holds the text as it prints, whose order is that of the bytes.

CREATE FUNCTION @home@._snowid_ksuid_text(id text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN id !~ '^[0-9A-Za-z]{27}$'
    THEN @home@._snowid_bad_text('type ksuid', id, 'A KSUID is 27 digits and letters.')
  WHEN id COLLATE "C" > 'aWgEPTl1tmebfsQzFP4bxwgy80V' THEN @home@._snowid_overflow('type ksuid', id)
  ELSE id
END;

COMMENT ON DOMAIN @home@.ksuid IS 'a time-ordered ID of 20 bytes';
ALTER DOMAIN @home@.ksuid DROP CONSTRAINT IF EXISTS ksuid_check;
ALTER DOMAIN @home@.ksuid ADD CONSTRAINT ksuid_check
  CHECK (@home@._snowid_ksuid_text(VALUE) <> '') NOT VALID;

-- The rest is 32 hexadecimal digits.
CREATE FUNCTION @home@._snowid_ksuid_of(time_ms bigint, rest text) RETURNS @home@.ksuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_digits(
  @home@._snowid_number(to_hex((time_ms - 1400000000000) / 1000) || rest, 16), 62, 27);

CREATE FUNCTION @home@._snowid_ksuid_bound(time_ms bigint, is_highest boolean) RETURNS @home@.ksuid
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_of(
  least(greatest(time_ms, 1400000000000), 5694967295999),
  CASE
    WHEN time_ms > 5694967295999 OR is_highest AND time_ms >= 1400000000000 THEN repeat('f', 32)
    ELSE repeat('0', 32)
  END);

CREATE FUNCTION @home@.ksuid_min(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_bound(@home@._snowid_unix_ms(t), false);
COMMENT ON FUNCTION @home@.ksuid_min IS 'the lowest ksuid of a time';

CREATE FUNCTION @home@.ksuid_max(t timestamptz) RETURNS @home@.ksuid IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_bound(@home@._snowid_unix_ms(t), true);
COMMENT ON FUNCTION @home@.ksuid_max IS 'the highest ksuid of a time';

CREATE FUNCTION @home@.ksuid_generate(t timestamptz) RETURNS @home@.ksuid STRICT PARALLEL SAFE
RETURN @home@._snowid_ksuid_of(@home@._snowid_ms_within('KSUID', t, 1400000000000, 5694967295999),
                               @home@._snowid_random_hex(16) || @home@._snowid_random_hex(16));
COMMENT ON FUNCTION @home@.ksuid_generate(timestamptz) IS 'a random ksuid of a time';

CREATE FUNCTION @home@.ksuid_generate() RETURNS @home@.ksuid PARALLEL SAFE
RETURN @home@.ksuid_generate(clock_timestamp());
COMMENT ON FUNCTION @home@.ksuid_generate() IS 'a new ksuid';

CREATE FUNCTION @home@.ksuid_timestamp(id @home@.ksuid) RETURNS timestamptz
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_time(
  1400000000000 + 1000 * div(@home@._snowid_number(id, 62), 2::numeric ^ 128)::bigint);
COMMENT ON FUNCTION @home@.ksuid_timestamp IS 'the time of a ksuid';

CREATE FUNCTION @home@.ksuid_send(id @home@.ksuid) RETURNS bytea IMMUTABLE STRICT PARALLEL SAFE
RETURN decode(@home@._snowid_digits(@home@._snowid_number(id, 62), 16, 40), 'hex');
COMMENT ON FUNCTION @home@.ksuid_send IS 'the 20 bytes of a ksuid';
