-- Time filters become conditions on the key.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TABLE events AS
SELECT n, t, snowflake_make(t, 1, 1) AS id, snowflake_make(t, 1, 1)::snowflake AS typed,
       snowflake_make(t, 1, 1, 'sonyflake') AS sony, ulid_min(t) AS ulid, ulid_min(t)::uuid AS ulid_uuid,
       uuidv7_min(t) AS v7, ksuid_min(t) AS ksuid
  FROM generate_series(0, 29999) AS n, CAST('2025-06-01'::timestamptz + n * interval '10 s' AS timestamptz) AS t;
SELECT count(result_of(format('CREATE INDEX ON events (%I); SELECT 1', key))) AS indexes
  FROM unnest('{id, typed, sony, ulid, ulid_uuid, v7, ksuid}'::text[]) AS key;
ANALYZE events;
CREATE VIEW decoders (call) AS VALUES
  ('snowflake_timestamp(id)'), ('snowflake_timestamp(typed)'), ('snowflake_timestamp(sony, ''sonyflake'')'),
  ('ulid_timestamp(ulid)'), ('ulid_timestamp(ulid_uuid)'), ('uuidv7_timestamp(v7)'), ('ksuid_timestamp(ksuid)');

-- On a backend's first query.
\connect
EXPLAIN (COSTS OFF) SELECT n FROM events WHERE snowflake_timestamp(id) >= now() - interval '1 hour';
SET timezone = 'UTC';
SET datestyle = 'ISO';

SELECT in_plan('Index Cond', format($$SELECT n FROM events WHERE %s = '2025-06-02'$$, call)) FROM decoders;
SELECT test, in_plan('Index Cond', 'SELECT n FROM events WHERE ' || replace(test, '@', 'snowflake_timestamp(id)')) FROM (VALUES
  ($$@ < '2025-06-01 00:01'$$), ($$@ <= '2025-06-01 00:01'$$), ($$'2025-06-01 00:01' > @$$), ($$@ > '2025-06-05'$$),
  ($$'2025-06-05' <= @$$), ($$@ BETWEEN '2025-06-02' AND '2025-06-02 00:01'$$),
  ($$@ >= date '2025-06-05'$$), ($$timestamp '2025-06-01 00:01' > @$$),
  ($$@ >= coalesce(nullif(now(), 'epoch'), 'epoch')$$),
  ($$@ <> '2025-06-05'$$), ($$@ >= clock_timestamp()$$)) AS tests (test);

-- Nothing is added for a column of the same row, or for a subplan.
SELECT plan_of('SELECT n FROM events WHERE snowflake_timestamp(id) >= ' || value)::text ~ 'snowflake_min' AS added
  FROM (VALUES ('t'), ('CASE WHEN now() IN (SELECT t FROM events) THEN now() END')) AS skipped (value);

-- Estimates are within a factor of 2 here, and promised within 10.
SELECT test, bool_and((plan_of(query) ->> 'Plan Rows')::float8
                      / result_of(replace(query, 'SELECT n', 'SELECT count(*)'))::float8 BETWEEN 0.5 AND 2) AS close
  FROM decoders, (VALUES ($$@ >= '2025-06-04 11:15'$$), ($$@ < '2025-06-02'$$), ($$@ = '2025-06-02'$$), ($$@ <= now()$$),
                         ($$@ BETWEEN '2025-06-02 00:02' AND '2025-06-02 00:07'$$),
                         ($$@ >= date '2025-06-02' AND @ < date '2025-06-03' AND n < 30000$$)) AS tests (test),
       concat('SELECT n FROM events WHERE ', replace(test, '@', call)) AS query
 GROUP BY test ORDER BY test COLLATE "C";

-- A bound on the key itself is not counted twice, nor are rows since the last ANALYZE missed.
SELECT plan_of(query) ->> 'Plan Rows' AS estimate, result_of(replace(query, 'SELECT n', 'SELECT count(*)')) FROM concat(
  $$SELECT n FROM events WHERE ulid_timestamp(ulid) > '2025-06-04 10:00' AND ulid > ulid_max('2025-06-04 11:00')$$) AS query;
BEGIN;
INSERT INTO events (id) SELECT snowflake_make('2025-06-05', 1, n) FROM generate_series(1, 1000) AS n;
SELECT (plan_of($$SELECT n FROM events WHERE snowflake_timestamp(id) > '2025-06-04 11:19'$$) ->> 'Plan Rows')::integer > 100 AS seen;
ROLLBACK;

CREATE VIEW stamped AS SELECT n, snowflake_timestamp(id) AS at FROM events;
SET plan_cache_mode = force_generic_plan;
PREPARE between_times(timestamptz, date) AS SELECT n FROM events WHERE snowflake_timestamp(id) BETWEEN $1 AND $2;
SELECT in_plan('Index Name', statement), statement FROM (VALUES
  ($$EXECUTE between_times('2025-06-02', '2025-06-02')$$),
  ($$UPDATE events SET n = 0 WHERE snowflake_timestamp(id) > now()$$),
  ($$DELETE FROM events WHERE snowflake_timestamp(id) > now()$$),
  ($$SELECT n FROM stamped WHERE at > now()$$),
  ($$SELECT n FROM events WHERE snowflake_timestamp(id) BETWEEN (SELECT now()) AND now()$$),
  ($$SELECT FROM generate_series(1, 3) AS g JOIN events ON n = g AND snowflake_timestamp(id) > now()$$),
  ($$SELECT FROM generate_series(1, 3) AS g LEFT JOIN events ON n = g AND snowflake_timestamp(id) > now()$$),
  ($$SELECT FROM unnest(ARRAY[now(), now()]) AS w JOIN events ON snowflake_timestamp(id) BETWEEN w AND now()$$)
  ) AS statements (statement);

SET snowid.rewrite_time_filters = off;
SELECT in_plan('Node Type', 'SELECT n FROM stamped WHERE at > now()');
RESET snowid.rewrite_time_filters;

-- Under row security, in the policy itself, and for a role that may call the decoder alone.
CREATE ROLE regress_snowid_reader;
BEGIN;
ALTER TABLE events ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON events TO regress_snowid_reader;
CREATE POLICY recent_even ON events USING (n % 2 = 0 AND ksuid_timestamp(ksuid) > '2025-06-04 11:00');
SET ROLE regress_snowid_reader;
SELECT in_plan('Index Name', query), result_of(query) FROM (VALUES
  ('SELECT count(*) FROM events'),
  ($$SELECT count(*) FROM events WHERE snowflake_timestamp(id) >= '2025-06-04 11:19'$$)) AS queries (query);
RESET ROLE;
REVOKE EXECUTE ON FUNCTION snowflake_min(timestamptz) FROM PUBLIC;
SET ROLE regress_snowid_reader;
SELECT count(*) FROM events WHERE snowflake_timestamp(id) >= now() - interval '100 years';
ROLLBACK;
DROP ROLE regress_snowid_reader;

-- BRIN, and an index on the decoder itself.
DROP INDEX events_id_idx, events_ulid_idx;
CREATE INDEX on_brin ON events USING brin (ulid) WITH (pages_per_range = 4);
CREATE INDEX on_decoder ON events (snowflake_timestamp(id));
ANALYZE events;
SELECT in_plan('Index Name', query), plan_of(query) ->> 'Plan Rows' AS estimate
  FROM unnest('{ulid_timestamp(ulid), snowflake_timestamp(id)}'::text[]) AS call,
       format($$SELECT n FROM events WHERE %s BETWEEN '2025-06-02' AND '2025-06-02 01:00'$$, call) AS query;

-- Partitions on the key, and on the decoder.
CREATE TABLE by_key (id bigint) PARTITION BY RANGE (id);
CALL snowid_create_partitions('by_key', '2025-06-01', '2025-06-05', '1 day');
CREATE TABLE by_time (id bigint) PARTITION BY RANGE (snowflake_timestamp(id));
CREATE TABLE by_time_early PARTITION OF by_time FOR VALUES FROM (MINVALUE) TO ('2025-06-03');
CREATE TABLE by_time_late PARTITION OF by_time DEFAULT;
INSERT INTO by_key SELECT id FROM events;
INSERT INTO by_time SELECT id FROM events;
ANALYZE by_key, by_time;
SELECT in_plan('Relation Name', query), round((plan_of(query) ->> 'Plan Rows')::numeric, -2) AS estimate FROM (VALUES
  ($$SELECT FROM by_key WHERE snowflake_timestamp(id) >= '2025-06-02' AND snowflake_timestamp(id) < '2025-06-03'$$),
  ($$SELECT FROM by_key WHERE snowflake_timestamp(id) BETWEEN '2025-06-02 23:00' AND '2025-06-03 01:00'$$),
  ($$SELECT FROM by_key WHERE snowflake_timestamp(id) < date '2025-06-02'$$),
  ($$SELECT FROM by_time WHERE snowflake_timestamp(id) >= '2025-06-04'$$)) AS queries (query);

DEALLOCATE ALL;
DROP TABLE events, by_key, by_time CASCADE;
DROP VIEW decoders;
