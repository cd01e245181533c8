-- Everyday queries on a key's time read only the rows that they need.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TABLE events (n integer, tenant integer, id bigint PRIMARY KEY, js bigint UNIQUE, ulid ulid UNIQUE, v7 uuid UNIQUE, ksuid ksuid UNIQUE);
INSERT INTO events
SELECT n, n % 100, snowflake_min(t), snowflake_min(t, 'js53'), ulid_min(t), uuidv7_min(t), ksuid_min(t)
  FROM generate_series(0, 29999) AS n, CAST('2026-01-01'::timestamptz + n * interval '10 min' AS timestamptz) AS t;
CREATE INDEX ON events (tenant, id DESC);
CREATE TABLE parted (n integer, id bigint PRIMARY KEY) PARTITION BY RANGE (id);
CALL snowid_create_partitions('parted', '2026-01-01', '2026-08-01', '1 month');
INSERT INTO parted SELECT n, id FROM events;
ANALYZE events, parted;
CREATE VIEW everything AS SELECT id, n FROM events UNION ALL SELECT id, n FROM parted UNION ALL SELECT id, n FROM events WHERE tenant = 1;
CREATE VIEW stamped AS SELECT ulid_timestamp(ulid) AS at FROM events UNION ALL SELECT snowflake_timestamp(id) FROM parted;
CREATE VIEW decoders (call) AS VALUES ('snowflake_timestamp(id)'), ('snowflake_timestamp(js, ''js53'')'), ('ulid_timestamp(ulid)'),
                                      ('uuidv7_timestamp(v7)'), ('ksuid_timestamp(ksuid)');
CREATE FUNCTION rows_read(query text) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, FORMAT JSON) ' || query INTO plan;
  RETURN round(sum((scan ->> 'Actual Rows')::numeric + coalesce((scan ->> 'Rows Removed by Filter')::numeric, 0)))
    FROM jsonb_path_query(plan, 'strict $.** ? (exists (@."Relation Name"))') AS scan;
END
$$;

-- On a backend's first query.
\connect
SELECT rows_read('SELECT max(snowflake_timestamp(id)) FROM events');
\connect
SELECT rows_read($$SELECT FROM stamped WHERE at = '2026-03-08 00:00+00'$$);
SET timezone = 'America/New_York';  -- 8 March has 23 hours
SET datestyle = 'ISO';

-- @ stands for a decoder, and ~ for @.
SELECT string_agg(DISTINCT rows_read(translate(replace(query, '@', call), '~', '@'))::text, ' ') AS read, query FROM decoders, (VALUES
  ($$SELECT n FROM events WHERE @::date = '2026-03-08'$$), ($$SELECT n FROM events WHERE @::date < '2026-01-01'$$),
  ($$SELECT n FROM events WHERE '2026-07-27' < @::date$$), ($$SELECT n FROM events WHERE date(@) BETWEEN '2026-02-01' AND '2026-02-02'$$),
  ($$SELECT n FROM events WHERE date_trunc('hour', @) = '2026-02-08 05:00'$$),
  ($$SELECT n FROM events WHERE date_trunc('Days', @, 'Asia/Tokyo') = '2026-02-08 00:00+09'$$),
  ($$SELECT n FROM events WHERE date_trunc('week', @)::date = '2026-02-02'$$),
  ($$SELECT n FROM events WHERE (@ AT TIME ZONE 'Asia/Kolkata')::date = '2026-03-08'$$),
  ($$SELECT n FROM events WHERE @ AT TIME ZONE 'UTC' < '2026-01-01 01:00'$$),
  ($$SELECT n FROM events WHERE @ < '2026-01-01 01:00+00' OR @::date = '2026-02-01'$$),
  ($$SELECT n FROM events WHERE @ < '2026-01-01 01:00+00' OR tenant = 500$$),
  ($$SELECT n FROM events WHERE date_bin('30 min', @, '2020-01-01') = '2026-02-08 05:30'$$),
  ($$SELECT n FROM events WHERE date_bin('1 hour', @, '2030-01-01') < '2026-01-01 01:30+00'$$),
  ($$SELECT n FROM events WHERE date_bin('1 day', @, '2020-01-01 00:00+00') > '2026-07-27 00:00+00'$$),
  ($$SELECT n FROM events WHERE @ <~ tstzrange('2026-02-01', '2026-02-02')$$),
  ($$SELECT n FROM events WHERE tstzrange(NULL, '2026-01-01 01:00+00', '(]') ~> @$$),
  ($$SELECT n FROM events WHERE @::date IN ('2026-01-05', '2026-03-08', NULL, '2026-07-01')$$),
  ($$SELECT n FROM events WHERE @ IN ('2026-01-05', '2026-07-01')$$),
  ('SELECT min(@), max(@) FROM events'), ('SELECT n FROM events ORDER BY @ LIMIT 5'),
  ('SELECT n FROM events ORDER BY @ DESC NULLS LAST LIMIT 5'),
  ('SELECT n FROM events WHERE @ < now() + ''100 years'' ORDER BY @ DESC LIMIT 5')) AS queries (query)
 GROUP BY query ORDER BY query COLLATE "C";

-- Only a whole scan shows that no random UUID comes first.
SELECT call, rows_read(format('SELECT n FROM events ORDER BY %s DESC LIMIT 5', call)) FROM decoders;

SELECT rows_read(query), query FROM (VALUES
  ($$SELECT n FROM everything WHERE snowflake_timestamp(id)::date = '2026-03-08' AND n >= 0$$),
  ($$SELECT FROM stamped WHERE at < '2026-01-01 01:00+00' OR at > '2026-07-28 07:00+00'$$),
  ('SELECT max(at) FROM stamped'), ('SELECT n FROM parted ORDER BY snowflake_timestamp(id) DESC LIMIT 5'),
  ('SELECT n FROM events WHERE tenant = 7 ORDER BY snowflake_timestamp(id) DESC LIMIT 5')) AS queries (query);

-- So does a generic plan.
SET plan_cache_mode = force_generic_plan;
PREPARE in_range (tstzrange) AS SELECT n FROM events WHERE snowflake_timestamp(id) <@ $1;
PREPARE in_ends (timestamptz, timestamptz) AS SELECT n FROM events WHERE ulid_timestamp(ulid) <@ tstzrange($1, $2);
PREPARE in_list (date, date) AS SELECT n FROM events WHERE snowflake_timestamp(id)::date IN ($1, $2);
PREPARE in_bin (interval, date) AS SELECT n FROM events WHERE date_bin($1, snowflake_timestamp(id), '2020-01-01') = $2;
SELECT rows_read('EXECUTE ' || call), call FROM (VALUES
  ($$in_range ('[2026-02-01, 2026-02-02)')$$), ($$in_ends ('2026-02-01', '2026-02-02')$$),
  ($$in_list ('2026-02-01', '2026-07-01')$$), ($$in_bin ('1 hour', '2026-02-01')$$)) AS calls (call);
SELECT error_of('EXECUTE ' || call) FROM (VALUES ($$in_ends ('2026-02-02', '2026-02-01')$$), ($$in_bin ('1 month', '2000-01-01')$$)) AS calls (call);
RESET plan_cache_mode;
SELECT in_plan('Relation Name', $$SELECT FROM parted WHERE snowflake_timestamp(id) <@ tstzrange('2026-02-01 00:00+00', '2026-03-01 00:00+00')$$);

-- A cached plan follows the time zone.
PREPARE one_day AS SELECT min(n), count(*) FROM events WHERE snowflake_timestamp(id)::date = '2026-03-08';
EXECUTE one_day;
SET timezone = 'Pacific/Kiritimati';
EXECUTE one_day;

-- Estimates are within a factor of 2.
SELECT bool_and((plan_of(query) ->> 'Plan Rows')::float8 / result_of(replace(query, 'SELECT n', 'SELECT count(*)'))::float8 BETWEEN 0.5 AND 2) AS close
  FROM decoders, unnest(ARRAY[$$@::date = '2026-03-08'$$, $$date_trunc('month', @) >= '2026-07-01'$$,
                              $$@ < '2026-01-03' OR @::date = '2026-02-01'$$, $$@::date IN ('2026-01-05', '2026-07-01')$$,
                              $$date_bin('2 days', @, '2026-01-01') = '2026-01-05'$$,
                              $$@ <~ tstzrange('2026-02-01', '2026-02-09')$$]) AS test,
       concat('SELECT n FROM events WHERE ', translate(replace(test, '@', call), '~', '@')) AS query;

SET snowid.rewrite_time_filters = off;
SELECT rows_read('SELECT max(snowflake_timestamp(id)) FROM events') AS extreme, 
       rows_read($$SELECT FROM stamped WHERE at::date = '2026-03-08'$$) AS filter;
DROP TABLE events, parted CASCADE;
DROP VIEW decoders;

-- An index gives time order only while each column before the key is held to one value.
RESET snowid.rewrite_time_filters;
CREATE TEMP TABLE by_tenant (tenant integer, id bigint, PRIMARY KEY (tenant, id));
INSERT INTO by_tenant SELECT n % 3, snowflake_make(timestamptz '2026-01-01' + n * interval '1 s', 0, 0) FROM generate_series(1, 9000) AS n;
ANALYZE by_tenant;
SELECT tenant FROM by_tenant WHERE tenant >= 0 ORDER BY snowflake_timestamp(id) LIMIT 4;
