-- Seeded random queries around changes of the clocks give the same rows and errors with the rewrite on and off.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET jit = off;
\pset format unaligned

SELECT setseed(0.75);
CREATE FUNCTION pg_temp.one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
RETURN choices[1 + floor(random() * cardinality(choices))::integer];

-- Clocks go forward and back by an hour, by half an hour and at midnight, and Samoa skips a day.
CREATE TEMP TABLE changes (zone, at) AS VALUES
  ('America/New_York', timestamptz '2026-03-08 07:00'), ('America/New_York', '2026-11-01 06:00'),
  ('Australia/Lord_Howe', '2026-04-04 15:00'), ('Australia/Lord_Howe', '2026-10-03 15:30'),
  ('America/Havana', '2026-03-08 05:00'), ('America/Havana', '2026-11-01 05:00'), ('America/Santiago', '2026-04-05 03:00'),
  ('Pacific/Apia', '2011-12-30 10:00'), ('Asia/Kolkata', '2025-12-31 18:30');
CREATE TEMP TABLE times AS
SELECT zone, at + half_hours * interval '30 min' + shift AS t
  FROM changes, unnest('{-50, -48, -46, -3, -2, -1, 0, 1, 2, 3, 34, 46, 48, 50}'::integer[]) AS half_hours,
       unnest('{-1 ms, 0}'::interval[]) AS shift;
CREATE TEMP TABLE keys AS
SELECT row_number() OVER () AS n, * FROM (
  SELECT snowflake_min(t, 'twitter') AS id, snowflake_max(t, 'js53') AS js, ulid_max(t) AS ulid, uuidv7_min(t) AS uuid, ksuid_min(t) AS ksuid FROM times
  UNION ALL  -- values with no time
  SELECT -snowflake_min(at, 'twitter'), snowflake_max(at), NULL, overlay(uuidv7_min(at)::text PLACING '4' FROM 15)::uuid, NULL FROM changes
  UNION ALL SELECT NULL, -1, NULL, NULL, NULL) AS ids;
SELECT count(result_of(format('CREATE INDEX ON keys (%s); SELECT 1', key))) AS indexes
  FROM unnest('{id, js DESC, ulid, uuid NULLS FIRST, ksuid}'::text[]) AS key;
ANALYZE keys;
CREATE TEMP VIEW twice AS TABLE keys UNION ALL TABLE keys;

CREATE FUNCTION pg_temp.decoder() RETURNS text LANGUAGE sql
RETURN pg_temp.one_of('snowflake_timestamp(id, ''twitter'')', 'snowflake_timestamp(js, ''js53'')', 'ulid_timestamp(ulid)',
                      'uuidv7_timestamp(uuid)', 'ksuid_timestamp(ksuid)');

-- The value is mostly the same reading of a nearby time, so that "=" finds rows.
CREATE FUNCTION pg_temp.random_filter(own_zone text) RETURNS text LANGUAGE sql AS $body$
  SELECT format(pg_temp.one_of('%s < %s', '%s <= %s', '%s = %s', '%s = %s', '%s >= %s', '%s > %s', '%2$s < %1$s'), replace(reading, '@', pg_temp.decoder()),
                replace(pg_temp.one_of(reading, reading, reading, '@', '@::date', '@::timestamp', '''infinity''::date', '''4000-01-01 BC''::date'),
                        '@', format('%L::timestamptz', t)))
    FROM (SELECT t FROM times WHERE zone = own_zone ORDER BY random() LIMIT 1) AS near,
         format(pg_temp.one_of('@::date', '@::timestamp', 'date_trunc(%1$L, @)', 'date_trunc(%1$L, @)', 'date_trunc(%1$L, @, %2$L)',
                               '(@ AT TIME ZONE %2$L)', '(@ AT TIME ZONE %2$L)::date', 'date_trunc(%1$L, @ AT TIME ZONE %2$L)',
                               'date_trunc(%1$L, @)::date', 'date_trunc(%1$L, @, %2$L)::date'),
                pg_temp.one_of('second', 'minute', 'hour', 'hour', 'day', 'day', 'week', 'month', 'quarter', 'year'),
                pg_temp.one_of(own_zone, own_zone, own_zone, 'UTC', 'PST')) AS reading
$body$;

CREATE TEMP TABLE queries AS
SELECT format('SELECT concat(count(*), '' '', sum(n * n)) FROM ' || pg_temp.one_of('keys WHERE %s', 'keys WHERE %s', 'keys WHERE %s OR %s',
                'keys WHERE NOT (%s OR %s)', 'twice WHERE %s', 'keys WHERE (%s AND n > 9) OR id < 0'),
              pg_temp.random_filter(zone), pg_temp.random_filter(zone)) AS query, pg_temp.one_of(zone, zone, zone, 'Asia/Kathmandu') AS zone
  FROM changes, generate_series(1, 350)
UNION ALL
SELECT format(pg_temp.one_of('SELECT concat(min(%1$s), max(%1$s)) FROM %2$s', 'SELECT array_agg(t) FROM (SELECT %s FROM %s ORDER BY 1 %s LIMIT 30) AS s (t)',
                             'SELECT array_agg(n) FROM (SELECT n FROM %2$s ORDER BY %1$s %3$s, n LIMIT 300) AS s'),
              pg_temp.decoder(), pg_temp.one_of('keys', 'twice', 'keys WHERE n % 3 = 0', 'keys WHERE ' || pg_temp.random_filter(zone)),
              pg_temp.one_of('ASC', 'DESC', 'NULLS FIRST', 'DESC NULLS LAST')), zone
  FROM changes, generate_series(1, 60)
UNION ALL
SELECT format('SELECT count(*) FROM keys WHERE n < %s AND %s = date ''2026-03-08''', reach, reading), 'UTC'
  FROM unnest('{0, 1000}'::integer[]) AS reach,
       unnest(ARRAY['ulid_timestamp(ulid) AT TIME ZONE ''Mars/Olympus''', 'date_trunc(''fortnight'', ulid_timestamp(ulid))']) AS reading;

CREATE FUNCTION pg_temp.run(query text, zone text, rewrite text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('timezone', zone, true), set_config('snowid.rewrite_time_filters', rewrite, true),
          set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true);
  RETURN result_of(query);
EXCEPTION WHEN OTHERS THEN
  RETURN 'error ' || SQLSTATE;
END
$$;
CREATE TEMP TABLE compared AS
SELECT query, zone, pg_temp.run(query, zone, 'off') AS plain, pg_temp.run(query, zone, 'on') AS rewritten,
       plan_of(query)::text ~ 'Index Cond' AS used_index
  FROM queries;
SELECT * FROM compared WHERE plain IS DISTINCT FROM rewritten;
SELECT count(*), count(*) FILTER (WHERE used_index) > 2000 AS many_rewritten, count(DISTINCT plain) > 500 AS varied,
       count(*) FILTER (WHERE plain ~ 'error') AS errors
  FROM compared;
