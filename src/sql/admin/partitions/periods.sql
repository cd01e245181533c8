-- The periods that partitions are asked for. All of this runs in UTC, since every session must
-- arrive at the same bounds and names.

CREATE TYPE @home@._snowid_creation AS (
  key @home@._snowid_partition_key,
  start_at timestamptz,
  end_at timestamptz,
  step interval
);

CREATE TYPE @home@._snowid_period AS (name text, low text, high text);

-- The unit that a step counts in.
CREATE FUNCTION @home@._snowid_unit_of(step interval) RETURNS text IMMUTABLE
RETURN CASE
  WHEN step = date_trunc('year', step) THEN 'year'
  WHEN step = date_trunc('month', step) THEN 'month'
  WHEN step = date_trunc('day', step) OR extract(epoch FROM step) % 86400 = 0 THEN 'day'
  WHEN step = date_trunc('hour', step) THEN 'hour'
  WHEN step = date_trunc('minute', step) THEN 'minute'
END;

CREATE FUNCTION @home@._snowid_require_period(
  relation regclass, start_at timestamptz, end_at timestamptz, step interval)
RETURNS void SET timezone = 'UTC'
BEGIN ATOMIC
  SELECT CASE
           WHEN num_nulls(relation, start_at, end_at, step) > 0 THEN
             @home@._snowid_fail('22004', 'relation, start_at, end_at and step must not be null')
           -- Whether a month has 28 days or 31.
           WHEN @home@._snowid_unit_of(step) IS NULL
             OR step <= greatest(interval '2 days' * months, interval '-1 day' * months) THEN
             @home@._snowid_fail('22023', 'step must always advance, by whole minutes or more')
           WHEN NOT (isfinite(start_at) AND isfinite(end_at) AND start_at < end_at) THEN
             @home@._snowid_fail('22023', 'start_at and end_at must be finite and in order')
           WHEN EXISTS (SELECT generate_series(start_at, end_at - interval '1 microsecond', step)
                        OFFSET 10000) THEN
             @home@._snowid_fail('54000', 'cannot make more than 10000 partitions in one call',
                                 hint => 'Use a longer step or a shorter period.')
         END
    FROM (SELECT 12 * extract(year FROM step) + extract(month FROM step)) AS whole (months);
END;

-- A long name loses its end, not its date, and gets a hash to tell it from its neighbours.
CREATE FUNCTION @home@._snowid_partition_name(parent name, dated text) RETURNS text STABLE
BEGIN ATOMIC
  SELECT left(parent, kept) || suffix
    FROM concat(CASE WHEN octet_length(parent || dated) > 63 THEN
           '_' || left(encode(sha256(convert_to(parent, 'UTF8')), 'hex'), 6)
         END, dated) AS suffix,
         generate_series(length(parent), 1, -1) AS kept
   WHERE octet_length(left(parent, kept) || suffix) <= 63
   ORDER BY kept DESC
   LIMIT 1;
END;

-- Where the first period starts. The latest partition sets the grid, so that a daily job can extend
-- weekly ones, also after a change of step.
CREATE FUNCTION @home@._snowid_first_period(
  key @home@._snowid_partition_key, start_at timestamptz, step interval)
RETURNS timestamptz STABLE
BEGIN ATOMIC
  WITH latest (starts_at, ends_at) AS (
    SELECT @home@._snowid_time_of_bound(key, low), @home@._snowid_time_of_bound(key, high)
      FROM @home@._snowid_id_ranges_of((key).rel)
     ORDER BY 2 DESC NULLS LAST
     LIMIT 1
  )
  SELECT coalesce(
    (SELECT CASE
              WHEN date_trunc('month', step) = '0' THEN date_bin(step, start_at, ends_at)
              ELSE (SELECT max(point)
                      FROM (SELECT generate_series(ends_at, start_at, step)
                            UNION ALL
                            SELECT generate_series(ends_at, start_at - step, -step)
                           ) AS grid (point)
                     WHERE point <= start_at)
            END
       FROM latest
      WHERE ends_at IN (starts_at + step, date_trunc(@home@._snowid_unit_of(step), ends_at))),
    date_trunc(@home@._snowid_unit_of(step), start_at));
END;

-- The periods in which the key has IDs.
CREATE FUNCTION @home@._snowid_periods(creation @home@._snowid_creation)
RETURNS TABLE (at timestamptz, low text, high text) STABLE SET timezone = 'UTC'
BEGIN ATOMIC
  SELECT at, low, high
    FROM unnest(ARRAY[creation]),
         @home@._snowid_first_period(key, start_at, step) AS first,
         generate_series(first, end_at - interval '1 microsecond', step) AS at,
         @home@._snowid_bound_at(key, at) AS low,
         @home@._snowid_bound_at(key, at + step) AS high
   WHERE low <> high;
END;

-- The ranges that no partition but the default covers.
CREATE FUNCTION @home@._snowid_gaps(key @home@._snowid_partition_key)
RETURNS TABLE (low text, high text, starts_at timestamptz, ends_at timestamptz) STABLE
BEGIN ATOMIC
  WITH made (is_end, low, high) AS (
    SELECT false, low, coalesce(high, 'MAXVALUE') FROM @home@._snowid_id_ranges_of((key).rel)
    UNION ALL
    SELECT true, NULL, NULL
  ), spaces (low, high) AS (
    SELECT lag(high, 1, 'MINVALUE') OVER (
             ORDER BY is_end, CASE (key).format WHEN 'snowflake' THEN low::bigint END NULLS FIRST,
                      low COLLATE "C" NULLS FIRST),
           CASE WHEN is_end THEN 'MAXVALUE' ELSE coalesce(low, 'MINVALUE') END
      FROM made
  )
  SELECT low, high, @home@._snowid_moment_of(key, low), @home@._snowid_moment_of(key, high)
    FROM spaces
   WHERE low <> high;
END;

-- What the gaps leave of each period, in order. A gap's own bound stands for all of its tick, so a
-- new partition meets its neighbour however that one's bound was made.
CREATE FUNCTION @home@._snowid_missing_periods(creation @home@._snowid_creation)
RETURNS @home@._snowid_period[]
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '22008',
           format('key %I holds no ID from %s to %s',
                  (creation).key.name, (creation).start_at, (creation).end_at),
           'That period is outside the range of its format.')
   WHERE NOT EXISTS (SELECT FROM @home@._snowid_periods(creation));

  WITH gaps AS MATERIALIZED (
    SELECT *
      FROM @home@._snowid_gaps((creation).key)
     WHERE ends_at > (creation).start_at OR starts_at = (creation).start_at
  ), pieces AS (
    SELECT period.at, gap.starts_at,
           to_char(greatest(at, starts_at), CASE
             WHEN @home@._snowid_unit_of((creation).step) IN ('hour', 'minute')
               OR starts_at > at AND starts_at <> date_trunc('day', starts_at)
             THEN '"_"YYYYMMDD"_"HH24MI'
             ELSE '"_"YYYYMMDD'
           END) AS dated,
           CASE WHEN starts_at >= at THEN gap.low ELSE period.low END AS low,
           CASE WHEN ends_at <= at + (creation).step THEN gap.high ELSE period.high END AS high
      FROM @home@._snowid_periods(creation) AS period
      JOIN gaps AS gap ON starts_at < at + (creation).step AND (ends_at > at OR starts_at >= at)
  ), named AS (
    SELECT pieces.*, relnamespace::regnamespace AS schema, relname,
           @home@._snowid_partition_name(relname, dated) AS name,
           row_number() OVER (PARTITION BY dated ORDER BY at, starts_at) AS namesake
      FROM pieces, pg_class
     WHERE oid = (creation).key.rel AND low <> high
  )
  SELECT array_agg((
           format('%s.%I', schema, CASE
             WHEN namesake = 1 AND to_regclass(format('%s.%I', schema, name)) IS NULL
              AND to_regtype(format('%s.%I', schema, name)) IS NULL THEN name
             ELSE @home@._snowid_partition_name(relname, dated || '_x' || left(
                    encode(sha256(convert_to(low || high, 'UTF8')), 'hex'), 6))
           END),
           low, high)::@home@._snowid_period
           ORDER BY at, starts_at,
                    CASE (creation).key.format WHEN 'snowflake' THEN low::bigint END,
                    low COLLATE "C")
    FROM named;
END;
