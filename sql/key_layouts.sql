-- A column's layout comes from its default, and no query silently reads it in another.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

BEGIN;
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_generate('js53');
CREATE DOMAIN nested_id AS js_id;
CREATE TABLE keys (
  js bigint DEFAULT snowflake_nextval('js53'),
  named snowflake DEFAULT snowflake_generate(layout => 'twitter'::text),
  from_domain nested_id,
  overridden js_id DEFAULT snowflake_nextval(),
  spelt bigint DEFAULT snowflake_nextval('epoch=2025-01-01 tick=1ms time=41 worker=10 sequence=12'),
  same_times bigint DEFAULT snowflake_nextval('epoch=2025-01-01 tick=1ms time=41 worker=5 sequence=17'),
  either bigint DEFAULT coalesce(nullif(current_setting('app.id', true), '')::bigint, snowflake_nextval('js53')),
  unknown bigint DEFAULT snowflake_nextval(coalesce(current_setting('app.layout', true), 'js53')),
  derived bigint DEFAULT snowflake_nextval('js53') % 1000,
  short text DEFAULT shortid_generate('twitter'),
  ulid uuid DEFAULT ulid_generate(),
  lookalike text DEFAULT 'snowflake_nextval(''js53'')'
);
SELECT attname, info.* FROM pg_attribute, snowid_key_info(attrelid, attname) AS info
 WHERE attrelid = 'keys'::regclass AND attnum > 0 ORDER BY attnum;
SELECT error_of($$SELECT snowid_key_info('keys', 'nope')$$);
CREATE TABLE flakes (id uuid DEFAULT flake_generate()) PARTITION BY RANGE (id);
SELECT error_of($$CALL snowid_create_partitions('flakes', '2025-01-01', '2025-02-01', '1 day')$$);
CREATE TABLE reordered (id uuid PRIMARY KEY DEFAULT uuidv6_generate());
CREATE TABLE referring (id uuid REFERENCES reordered) PARTITION BY RANGE (id);
SELECT error_of($$CALL snowid_drop_partitions('referring', now())$$);

INSERT INTO keys DEFAULT VALUES;
SELECT error_of($$DELETE FROM keys WHERE snowflake_timestamp(js) < now() - interval '90 days'$$);
SELECT error_of($$DELETE FROM keys WHERE js < snowflake_min(now() - interval '90 days')$$);

CREATE TABLE usual (id bigint DEFAULT snowflake_nextval());
CREATE TABLE whole (id bigint DEFAULT snowflake_nextval('js53')) PARTITION BY RANGE (id);
CREATE TABLE attached (id bigint);
ALTER TABLE whole ATTACH PARTITION attached DEFAULT;
CREATE VIEW plain AS SELECT js AS id FROM keys;
CREATE VIEW barred WITH (security_barrier) AS TABLE plain;
CREATE VIEW merged AS TABLE usual UNION ALL TABLE barred;
CREATE VIEW stamped AS SELECT snowflake_timestamp(js) FROM keys;
SET LOCAL snowid.rewrite_time_filters = off;
SELECT left(error_of(query), 5), query FROM (VALUES
  ('SELECT snowflake_timestamp(named) FROM keys'),
  ('SELECT snowflake_timestamp(id => from_domain) FROM keys'),
  ('SELECT snowflake_timestamp(shortid_decode(short)) FROM keys'),
  ('SELECT snowflake_decode(same_times) FROM keys'),
  ('SELECT d.* FROM keys, snowflake_decode(js) AS d'),
  ('SELECT snowflake_timestamp(max(js)) FROM keys'),
  ('SELECT snowflake_timestamp(lag(js) OVER ()) FROM keys'),
  ('SELECT snowflake_timestamp(js) FROM keys GROUP BY js'),
  ('SELECT snowflake_timestamp((SELECT min(js) FROM keys))'),
  ('SELECT (SELECT created_at FROM snowflake_decode(js)) FROM keys'),
  ('SELECT snowflake_timestamp(id) FROM plain'),
  ('SELECT snowflake_timestamp(id) FROM barred'),
  ('SELECT snowflake_timestamp(id) FROM merged'),
  ('SELECT snowflake_timestamp(id) FROM attached'),
  ('SELECT snowflake_timestamp(id) FROM usual FULL JOIN plain USING (id)'),
  ('SELECT * FROM stamped'),
  ($$DELETE FROM keys WHERE js < snowflake_min('2026-01-01')$$),
  ($$SELECT FROM merged WHERE snowflake_max('2026-01-01') >= id$$),
  ($$SELECT FROM barred WHERE id BETWEEN 0 AND snowflake_max('2026-01-01')$$),
  ($$SELECT FROM usual WHERE id = (SELECT max(js) FROM keys WHERE js < snowflake_min('2026-01-01'))$$),
  ($$SELECT FROM keys WHERE js < snowflake_min('2026-01-01', 'default') AND spelt < snowflake_min('2026-01-01')$$),
  ($$SELECT FROM keys WHERE js < 132271570944000000 AND same_times < snowflake_min('2026-01-01')$$),
  ('SELECT now() UNION ALL SELECT snowflake_timestamp(js) FROM keys'),
  ('WITH kept AS MATERIALIZED (TABLE plain) SELECT snowflake_timestamp(id) FROM kept'),
  ('WITH gone AS (DELETE FROM keys RETURNING js) SELECT snowflake_timestamp(js) FROM gone'),
  ('INSERT INTO keys DEFAULT VALUES RETURNING snowflake_timestamp(js)'),
  ($$SELECT snowflake_timestamp(js, 'default'), snowflake_decode(js, 'js53') FROM keys$$),
  ('SELECT snowflake_timestamp(same_times), snowflake_decode(spelt), snowflake_decode(overridden) FROM keys'),
  ('SELECT FROM keys WHERE js < 0 OR EXISTS (SELECT FROM usual WHERE id = js AND snowflake_timestamp(id) < now())'),
  ('WITH RECURSIVE up AS (TABLE usual UNION TABLE up) SELECT snowflake_timestamp(id) FROM up')) AS queries (query);

-- What a table stores is judged by each value, so it takes an ID that no 53-bit layout has.
CREATE TABLE stored (id bigint DEFAULT snowflake_nextval('js53') CHECK (snowflake_timestamp(id) < '2090-01-01'), n integer,
                     at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED);
CREATE UNIQUE INDEX ON stored (n, snowflake_timestamp(id)) WHERE snowflake_timestamp(id) > '2000-01-01';
SET LOCAL constraint_exclusion = on;
INSERT INTO stored VALUES (9007199254740992, 1);
INSERT INTO stored VALUES (9007199254740992, 1)
  ON CONFLICT (n, snowflake_timestamp(id)) WHERE snowflake_timestamp(id) > '2000-01-01' DO UPDATE SET n = 2;
UPDATE stored SET id = id + 1 WHERE n = 2 RETURNING *;
ROLLBACK;

-- A constant bound is caught in a backend's first query, and in no later one that has only its value.
CREATE TABLE in_js53 (id bigint DEFAULT snowflake_nextval('js53'));
\connect
\set VERBOSITY terse
DELETE FROM in_js53 WHERE id < snowflake_min('2026-01-01 00:00+00');
DELETE FROM in_js53 WHERE id < 132271570944000000 + 0;
DROP TABLE in_js53;

-- The check follows foreign keys, however far and in circles too.
BEGIN;
SET LOCAL timezone = 'UTC';
SET LOCAL datestyle = 'ISO';
CREATE TABLE tweets (n integer, id bigint DEFAULT snowflake_generate('twitter'), UNIQUE (n, id));
CREATE TABLE likes (tweet bigint UNIQUE, n integer, FOREIGN KEY (n, tweet) REFERENCES tweets (n, id));
CREATE TABLE notices (tweet bigint REFERENCES likes (tweet), ring bigint UNIQUE REFERENCES notices (ring));
SELECT error_of('SELECT snowflake_timestamp(tweet) FROM notices');
SELECT error_of('SELECT snowflake_advance(max(tweet)) FROM likes');
SELECT error_of('SELECT snowflake_timestamp(n), snowflake_timestamp(ring) FROM likes, notices');

-- An ID of January 2025 is read from a column that is known to have the default layout, and from no other.
CREATE TABLE early (id bigint PRIMARY KEY DEFAULT snowflake_generate());
CREATE TABLE early_notes (known bigint REFERENCES early, plain bigint);
INSERT INTO early VALUES (snowflake_min('2025-01-10'));
INSERT INTO early_notes SELECT id, id FROM early;
ANALYZE early;
SELECT result_of(query), query
  FROM unnest(ARRAY['SELECT snowflake_timestamp(id) FROM early',
                    'SELECT max(snowflake_timestamp(id)) FROM early',
                    'SELECT count(*) FROM early WHERE snowflake_timestamp(id) < now()',
                    'SELECT (SELECT snowflake_timestamp(max(id))) FROM early',
                    'SELECT created_at FROM early_notes, snowflake_decode(known)']) AS query;
SELECT error_of('SELECT snowflake_timestamp(plain) FROM early_notes');
CREATE TABLE imported (id bigint PRIMARY KEY);
INSERT INTO imported SELECT snowflake_generate('js53') FROM generate_series(1, 1000);
ANALYZE imported;
SELECT left(error_of('SELECT FROM imported WHERE snowflake_timestamp(id) > now()'), 5) AS not_hidden_by_the_index;
CREATE TABLE stamped_js (id bigint DEFAULT snowflake_generate('js53'),
                         at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED);
SELECT left(error_of('INSERT INTO stamped_js DEFAULT VALUES'), 5) AS generated,
       left(error_of($$DO 'DECLARE id bigint := snowflake_generate(''js53''); BEGIN PERFORM snowflake_decode(id); END'$$), 5) AS variable;
ROLLBACK;
