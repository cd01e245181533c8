-- The rewrite never changes a result: seeded random queries, with it on and off.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT setseed(0.25);
CREATE FUNCTION pg_temp.one_of(VARIADIC choices text[]) RETURNS text LANGUAGE sql
RETURN choices[1 + floor(random() * cardinality(choices))::integer];

-- Times on and between ticks, around midnight and around the formats' first and last dates.
CREATE TEMP TABLE times AS
SELECT centre + shift AS t
  FROM unnest('{2025-06-01, 2025-06-01 07:00, 2025-01-01, 1970-01-01, 2014-05-13 16:53:20, 2016-01-01,
                2094-09-07 15:47:35.551}'::timestamptz[]) AS centre,
       unnest('{-1 s, -10 ms, -1 ms, -1 us, 0, 1 us, 500 us, 1 ms, 10 ms, 999 ms, 1 s}'::interval[]) AS shift
UNION ALL VALUES ('infinity'::timestamptz), ('-infinity'), ('4714-11-24 00:00+00 BC'), ('294276-12-31'), (NULL);

CREATE TEMP TABLE keys AS
SELECT row_number() OVER () AS n, * FROM (
  SELECT snowflake_min(t) AS id, snowflake_min(t, 'sanic7')::snowflake AS coarse, ulid_min(t) AS ulid,
         uuidv7_min(t) AS uuid, ksuid_min(t) AS ksuid FROM times
  UNION ALL
  SELECT snowflake_max(t), snowflake_max(t, 'sanic7')::snowflake, ulid_max(t), uuidv7_max(t), ksuid_max(t) FROM times
  UNION ALL  -- values with no time
  SELECT -1 - snowflake_min(t), snowflake_max(t)::snowflake, ulid_max(t),
         overlay(uuidv7_min(t)::text PLACING '4' FROM 15)::uuid, NULL FROM times) AS ids;
SELECT count(result_of(format('CREATE INDEX ON keys (%I); SELECT 1', key))) AS indexes
  FROM unnest('{id, coarse, ulid, uuid, ksuid}'::text[]) AS key;
ANALYZE keys;

CREATE FUNCTION pg_temp.random_filter() RETURNS text LANGUAGE sql AS $body$
  SELECT format(pg_temp.one_of('%s < %s', '%s <= %s', '%s = %s', '%s >= %s', '%s > %s', '%s <> %s', '%2$s < %1$s',
                               '%2$s <= %1$s', '%2$s = %1$s', '%2$s >= %1$s', '%2$s > %1$s', '%s BETWEEN %s AND %s'),
                pg_temp.one_of('snowflake_timestamp(k.id)', 'snowflake_timestamp(k.coarse, ''sanic7'')',
                               'ulid_timestamp(k.ulid)', 'ulid_timestamp(k.uuid)', 'uuidv7_timestamp(k.uuid)',
                               'uuidv7_timestamp(k.ulid::uuid)', 'ksuid_timestamp(k.ksuid)'),
                (array_agg(operand))[1], (array_agg(operand))[2])
    FROM (SELECT format(pg_temp.one_of('%L::timestamptz', '%L::timestamptz', '%L::timestamp', '%L::date',
                                       '(SELECT %L::timestamptz)', 'coalesce(%L, now())'), t)
            FROM (SELECT t FROM times ORDER BY random() LIMIT 2) AS two) AS picked (operand)
$body$;

CREATE TEMP TABLE queries AS
SELECT format('SELECT concat(count(*), '' '', count(k.n), '' '', sum(k.n * k.n)) FROM ' || pg_temp.one_of(
         'keys k WHERE %s', 'keys k WHERE %s', 'keys k WHERE %s AND %s', 'keys k WHERE %s OR %s', 'keys k WHERE NOT (%s)',
         'keys o JOIN keys k ON k.n = o.n + 1 AND %s', 'keys o LEFT JOIN keys k ON k.n = o.n + 1 AND %s',
         'keys k LEFT JOIN keys o ON k.n = o.n + 1 AND %s', 'keys o LEFT JOIN keys k ON k.n = o.n * 2 WHERE %s',
         'keys o FULL JOIN keys k ON k.n = o.n + 1 AND %s',
         'keys k WHERE NOT EXISTS (SELECT FROM keys o WHERE o.n = k.n + 1 AND %s)',
         'times JOIN keys k ON ulid_timestamp(k.ulid) < t AND snowflake_timestamp(k.id) >= t AND k.n < 90'),
         pg_temp.random_filter(), pg_temp.random_filter()) AS query,
       pg_temp.one_of('UTC', 'America/Los_Angeles', 'Asia/Kathmandu') AS zone
  FROM generate_series(1, 1500);

-- Operands that timestamptz cannot hold.
INSERT INTO queries
SELECT format('SELECT count(*) FROM keys WHERE ulid_timestamp(ulid) %s %s', comparison, operand), zone
  FROM unnest('{<, >}'::text[]) AS comparison,
       (VALUES ($$date '5874897-12-31'$$, 'UTC'), ($$date '4714-11-24 BC'$$, 'Asia/Kathmandu'),
               ($$timestamp '294276-12-31 23:00'$$, 'America/Los_Angeles'),
               ($$timestamp '4714-11-24 BC'$$, 'Asia/Kathmandu')) AS operands (operand, zone);

-- A volatile operand, which swings by a day either way on each call.
CREATE TEMP SEQUENCE calls;
INSERT INTO queries
SELECT format($$SELECT sum(n * n) FROM keys
                 WHERE ulid_timestamp(ulid) %s '2025-05-31'::timestamptz + nextval('calls') %% 3 * interval '1 day'$$,
              comparison), 'UTC'
  FROM unnest('{<, <=, =, >=, >}'::text[]) AS comparison;

CREATE FUNCTION pg_temp.run(query text, zone text, rewrite text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM setval('calls', 1), set_config('timezone', zone, true),
          set_config('snowid.rewrite_time_filters', rewrite, true),
          set_config('enable_seqscan', 'off', true);
  RETURN result_of(query);
END
$$;
SET jit = off;
CREATE TEMP TABLE compared AS
SELECT query, pg_temp.run(query, zone, 'off') AS plain, pg_temp.run(query, zone, 'on') AS rewritten,
       plan_of(query)::text ~ 'Index Cond' AS used_index
  FROM queries;
SELECT * FROM compared WHERE plain IS DISTINCT FROM rewritten;
SELECT count(*), count(*) FILTER (WHERE used_index) > 300 AS many_rewritten, count(DISTINCT plain) > 200 AS varied
  FROM compared;
SELECT kind, count(*) > 20 AS often_rewritten
  FROM compared, unnest('{::timestamptz, ::timestamp\\M, ::date, coalesce, [(]SELECT .[0-9], LEFT JOIN}'::text[]) AS kind
 WHERE used_index AND query ~ kind GROUP BY kind ORDER BY kind COLLATE "C";

-- Nor does it add an error: to a full join that can only be merged, or from a row that joins nothing.
SELECT count(*) > 0 AS merged FROM keys FULL JOIN unnest('{2025-06-01, 2025-06-02}'::date[]) AS day
    ON snowflake_timestamp(id) = day;
CREATE TEMP TABLE typed AS SELECT * FROM (VALUES (1, 'infinity'), (-1, 'junk')) AS typed (n, t);
ANALYZE typed;
SET enable_seqscan = off;
SET enable_hashjoin = off;
SET enable_mergejoin = off;
SELECT count(*) FROM typed JOIN keys ON keys.n = typed.n AND snowflake_timestamp(id) < t::timestamptz;
