-- Text and times, for all formats. The small functions are not STRICT, so that they are inlined.

-- Drops what is pasted around an ID. It cuts oversized text short, and so leaves it wrong.
CREATE FUNCTION @home@._snowid_trim(typed text) RETURNS text IMMUTABLE STRICT PARALLEL SAFE
RETURN regexp_replace(
  left(btrim(typed, E' \t\r\n'), 1000) COLLATE "C",
  replace('^@+|@+$', '@',
          $re$[ \t\r\n\f\v\u00A0\u061C$re$
          || $re$\u200B\u200E\u200F\u202A-\u202F\u2060\u2066-\u2069\uFEFF]$re$),
  '', 'g');

-- It fails for every argument, and so is immutable.
CREATE FUNCTION @home@._snowid_refuse(state text, message text, detail text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  RAISE USING ERRCODE = state, MESSAGE = message, DETAIL = detail;
END
$$;

CREATE FUNCTION @home@._snowid_bad_text(what text, typed text, rule text) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_refuse(
  '22P02', 'invalid input syntax for ' || what || ': "' || left(typed, 100) || '"', rule);

CREATE FUNCTION @home@._snowid_overflow(what text, typed text) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN @home@._snowid_refuse(
  '22003', 'value "' || typed || '" is out of range for ' || what,
  'It overflows the bits that it has.');

-- Rounds down. The infinities land outside every format's range.
CREATE FUNCTION @home@._snowid_unix_ms(t timestamptz) RETURNS bigint IMMUTABLE PARALLEL SAFE
RETURN CASE
  WHEN isfinite(t) THEN ((t AT TIME ZONE 'UTC')::date - date '1970-01-01') * 86400000::bigint
                        + floor(extract(EPOCH FROM (t AT TIME ZONE 'UTC')::time) * 1000)::bigint
  WHEN t > 'epoch' THEN 9224318016000000
  WHEN t < 'epoch' THEN -1
END;

CREATE FUNCTION @home@._snowid_time(unix_ms bigint) RETURNS timestamptz IMMUTABLE PARALLEL SAFE
RETURN (date '1970-01-01' + (unix_ms / 86400000)::integer + unix_ms % 86400000 * interval '1 ms')
       AT TIME ZONE 'UTC';

CREATE FUNCTION @home@._snowid_ms_within(what text, t timestamptz, first_ms bigint, last_ms bigint)
RETURNS bigint IMMUTABLE STRICT PARALLEL SAFE
RETURN CASE
  WHEN @home@._snowid_unix_ms(t) BETWEEN first_ms AND last_ms THEN @home@._snowid_unix_ms(t)
  ELSE @home@._snowid_refuse(
    '22008', 'the time is out of range for ' || what,
    'It holds the Unix milliseconds ' || first_ms::text || ' to ' || last_ms::text || '.')::bigint
END;

CREATE FUNCTION @home@._snowid_alphabet(base integer) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN CASE base
  WHEN 16 THEN '0123456789abcdef'
  WHEN 32 THEN '0123456789ABCDEFGHJKMNPQRSTVWXYZ'
  ELSE '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'
END;

CREATE FUNCTION @home@._snowid_digits(number numeric, base integer, length integer) RETURNS text
IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT string_agg(substr(@home@._snowid_alphabet(base),
                           mod(div(number, base::numeric ^ place), base)::integer + 1, 1),
                    '' ORDER BY place DESC)
    FROM generate_series(0, length - 1) AS place
);

-- The digits must be valid.
CREATE FUNCTION @home@._snowid_number(digits text, base integer) RETURNS numeric
IMMUTABLE STRICT PARALLEL SAFE
RETURN (
  SELECT trunc(sum((strpos(@home@._snowid_alphabet(base), substr(digits, place, 1)) - 1)
                   * base::numeric ^ (length(digits) - place)))
    FROM generate_series(1, length(digits)) AS place
);
