-- Making and decoding Snowflakes in the default layout.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT error_of('SELECT snowflake_currval()');
SELECT snowflake_nextval() = snowflake_currval() AS currval_follows;

CREATE TEMP TABLE made AS
SELECT n, clock_timestamp() AS before, snowflake_nextval() AS id, clock_timestamp() AS after
  FROM generate_series(1, 20000) AS n;
SELECT count(DISTINCT id) AS distinct_ids, bool_and(id > previous) AS increasing,
       bool_and(snowflake_timestamp(id) >= date_trunc('milliseconds', before)) AS not_stale
  FROM (SELECT *, lag(id) OVER (ORDER BY n) AS previous FROM made) AS pairs;

-- The time is the clock's, not the transaction's.
SELECT snowflake_timestamp(snowflake_nextval()) - now() > '40 ms' AS clock FROM pg_sleep(0.05);

-- The horizon's sequence does not show through lastval().
CREATE TEMP SEQUENCE own START 7;
SELECT nextval('own'), pg_sleep(0.3), snowflake_nextval() > 0 AS made, lastval();

SELECT snowflake_make('2025-01-01 00:00:01', 5, 7) = (1000::bigint << 22) + (5 << 12) + 7 AS by_hand;
SELECT id, d.*, snowflake_timestamp(id)
  FROM unnest('{0, 4194324487, 9223372036854775807, -1, NULL}'::bigint[]) AS id, snowflake_decode(id) AS d;
SELECT t, snowflake_min(t), snowflake_max(t)
  FROM unnest('{-infinity, 2024-12-31 23:59:59.999999, 2025-01-01, 2025-01-01 00:00:00.0019,
                2094-09-07 15:47:35.551999, 2094-09-07 15:47:35.552, infinity}'::timestamptz[]) AS t;

SELECT error_of(format('SELECT snowflake_make(%L, %s, %s)', t, worker, sequence))
  FROM (VALUES ('2024-12-31', 0, 0), ('2095-01-01', 0, 0), ('infinity', 0, 0), ('2025-01-01', 1024, 0),
               ('2025-01-01', -1, 0), ('2025-01-01', 0, 4096), ('2025-01-01', 0, -1),
               ('2025-01-01', 0, 4294967296)) AS bad (t, worker, sequence);

-- Decoders are immutable.
CREATE TEMP TABLE stamped (id bigint, at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED);
INSERT INTO stamped VALUES (9007199254740992) RETURNING at;

-- A default prints as it was typed.
CREATE TEMP TABLE defaults (a bigint DEFAULT snowflake_nextval(), b bigint DEFAULT snowflake_nextval('js53'));
SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = 'defaults'::regclass ORDER BY adnum;

SET snowid.worker_id = 1023;
SELECT (snowflake_decode(snowflake_nextval())).worker_id;
SET snowid.worker_id = 1024;
SELECT error_of('SELECT snowflake_nextval()');
SELECT error_of(format('SET snowid.worker_id = %L', junk))
  FROM unnest('{abc, -1, 1.5, "", 281474976710656}'::text[]) AS junk;
RESET snowid.worker_id;

BEGIN READ ONLY;
SELECT error_of(format('SELECT %s()', generator))
  FROM unnest('{snowflake_nextval, shortid_generate, flake_generate, ulid_generate}'::text[]) AS generator;
ROLLBACK;

-- The second name is the same generator.
SELECT snowflake_nextval() < snowflake_generate() AS in_order, snowflake_generate('js53') = snowflake_currval() AS current;

-- An ID of another layout does not stop the database.
SELECT horizon FROM snowid_status \gset
SELECT left(error_of($$SELECT snowflake_advance(snowflake_min(now(), 'twitter'))$$), 8),
       left(error_of($$SELECT snowflake_advance(snowflake_min(now() + '25 hours'))$$), 8);
SELECT horizon = :'horizon' AS unchanged FROM snowid_status;

-- A counted ID has no time in a preset of 53 bits or more, or in a layout that tells time as one.
SELECT string_agg(name, ' ') FILTER (WHERE snowflake_timestamp(1099511627775, name) IS NOT NULL) AS dated,
       bool_and(snowflake_timestamp(1099511627776, name) IS NOT NULL) AS dated_from_2_40,
       bool_and(snowflake_timestamp(7, description) IS NOT DISTINCT FROM snowflake_timestamp(7, name)) AS as_described
  FROM snowflake_layouts;
SELECT snowflake_timestamp(7), snowflake_timestamp(3000000000, 'js53'), (snowflake_decode(7)).*,
       snowflake_timestamp(7, 'epoch=2024-06-01 tick=1ms time=41 worker=10 sequence=12') AS own_layout;

-- With no layout, an ID from 2^40 to 2^53 is refused.
SELECT id, left(error_of(format('SELECT snowflake_timestamp(%s)', id)), 8) AS timestamp,
       left(error_of(format('SELECT snowflake_decode(%s)', id)), 8) AS decode,
       left(error_of(format('SELECT snowflake_advance(%s)', id)), 8) AS advance
  FROM unnest('{1099511627775, 1099511627776, 9007199254740991, 9007199254740992}'::bigint[]) AS id;
SELECT snowflake_timestamp(1099511627776, 'default');

-- A pooler's reset forgets the last ID.
SELECT FROM snowflake_generate();
DISCARD PLANS;
SELECT error_of('SELECT snowflake_currval()');
DISCARD SEQUENCES;
SELECT error_of('SELECT snowflake_currval()');
SELECT FROM snowflake_generate();
DISCARD ALL;
SELECT error_of('SELECT snowflake_currval()');
