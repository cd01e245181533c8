-- The type ulid.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT typed::ulid FROM (VALUES
  ('01K00000000123456789ABCDEF'), (E' \t01k00000000123456789abcdef\r\n'),
  (U&'\FEFF01K00000000123456789ABCDEF\00A0'),
  ('01980000-0000-0044-3214-C74254B635CF'), ('{01980000-0000-0044-3214-c74254b635cf}'),
  ('01980000000000443214c74254b635cf'), ('{0198-0000-0000-0044-3214-c742-54b6-35cf}'),
  ('01980000-00000044-3214c742-54b635cf'), ('\x01980000000000443214c74254b635cf'),
  ('0x01980000000000443214C74254B635CF'), (U&'\200E\202A\2066 01K00000000123456789ABCDEF\2069\202C\200F')) AS spellings (typed);
SELECT id::uuid, id::bytea, ulid_send(id), id::bytea::ulid, pg_column_size(id), ulid_timestamp(id)
  FROM unnest('{01K00000000123456789ABCDEF, 7ZZZZZZZZZZZZZZZZZZZZZZZZZ}'::ulid[]) AS id;

SELECT error_of(format('SELECT %L::ulid', typed)) FROM (VALUES
  (''), ('01K00000000123456789ABCDE'), ('01K00000000123456789ABCDEI'), ('01KL0000000123456789ABCDEF'),
  ('O1K00000000123456789ABCDEF'), ('01K0000000012u456789ABCDEF'), ('01K0000000012 456789ABCDEF'),
  ('01K00000000123456789ABCDÉF'), ('81K00000000123456789ABCDEF'),
  ('01980000-0000-0044-3214-c74254b635cg'), ('01980000-0000-0044-3214+c74254b635cf'),
  ('01980000-0000-0044-3214-c74254b635cf-'), ('\x01980000000000443214c74254b635'), (repeat('0', 1000000))) AS bad (typed);
SELECT error_of($$SELECT '\x0102'::bytea::ulid$$);

-- One instant, whatever the argument's type or the time zone.
SET timezone = 'Asia/Kathmandu';
SELECT ulid_timestamp('01K00000000123456789ABCDEF'),
       ulid_timestamp(id) = ulid_timestamp(id::uuid) AND ulid_timestamp(id) = ulid_timestamp(id::varchar) AS agree
  FROM ulid_generate() AS id;
SET timezone = 'UTC';

SELECT t, ulid_min(t), ulid_max(t)
  FROM unnest('{-infinity, 1969-12-31 23:59:59.9999, 1970-01-01, 2025-06-01 00:00:00.0009, infinity}'::timestamptz[]) AS t;
SELECT ulid_timestamp(ulid_generate('1999-12-31 23:59:59.9999')) AS rounds_down;
SELECT error_of(format('SELECT ulid_generate(%L)', t)) FROM unnest('{1969-12-31, 10890-01-01, infinity}'::text[]) AS t;

-- Every row gets its own, even from a stable argument.
CREATE TEMP TABLE filled AS SELECT generate_series(1, 100);
ALTER TABLE filled ADD at_now ulid DEFAULT ulid_generate(now()),
                   ADD as_uuid uuid DEFAULT ulid_generate(), ADD as_text text DEFAULT ulid_generate();
SELECT count(DISTINCT at_now) AS at_now, count(DISTINCT as_uuid) AS as_uuid, count(DISTINCT as_text) AS as_text FROM filled;

-- Drivers bind strings and UUIDs.
CREATE TEMP TABLE bound (id ulid PRIMARY KEY);
PREPARE put(varchar, text, char(30), uuid) AS INSERT INTO bound VALUES ($1), ($2), ($3), ($4);
EXECUTE put(ulid_generate(), ulid_generate(), ulid_generate(), ulid_generate());
INSERT INTO bound SELECT ulid_generate() FROM generate_series(1, 5000);
ANALYZE bound;
SET plan_cache_mode = force_generic_plan;
PREPARE find(uuid) AS SELECT count(*) FROM bound WHERE id = $1;
PREPARE find_reversed(uuid) AS SELECT count(*) FROM bound WHERE $1 = id;
PREPARE find_any(uuid[]) AS SELECT count(*) FROM bound WHERE id = ANY ($1);
SELECT max(id)::uuid AS last FROM bound \gset
SELECT in_plan('Index Cond', call), result_of(call)
  FROM (VALUES ('find', :'last'), ('find_reversed', :'last'), ('find_any', ARRAY[:'last']::text)) AS calls (name, argument),
       format('EXECUTE %s(%L)', name, argument) AS call;

SELECT pg_relation_filenode('bound') AS heap \gset
ALTER TABLE bound ALTER id TYPE uuid;
ALTER TABLE bound ALTER id TYPE ulid;
SELECT pg_relation_filenode('bound') = :heap AS no_rewrite;

-- ulid and uuid mix in a UNION, and in a foreign key either way.
CREATE TEMP TABLE mixed (u uuid PRIMARY KEY, id ulid UNIQUE REFERENCES mixed (u), back uuid REFERENCES mixed (id));
INSERT INTO mixed SELECT id, id, id FROM bound;
SELECT count(*) FROM (SELECT u FROM mixed UNION SELECT id FROM mixed) AS both_types;
SELECT left(error_of('UPDATE mixed SET id = ulid_generate(), back = NULL'), 5);
CREATE TEMP TABLE bloomed AS TABLE bound;
CREATE INDEX bloom ON bloomed USING brin (id ulid_bloom_ops);
SET enable_seqscan = off;
SELECT in_plan('Index Name', query), result_of(query)
  FROM format('SELECT count(*) FROM bloomed WHERE id = %L::uuid', :'last') AS query;
RESET enable_seqscan;

-- uuid is the oracle for order and hashes.
CREATE TEMP TABLE spread AS SELECT md5(n::text)::uuid AS u, md5(n::text)::ulid AS id FROM generate_series(1, 200) AS n;
SELECT bool_and((a.id < b.id, a.id <= b.u, a.u = b.id, a.id <> b.u, a.u >= b.id, a.id > b.id, a.id::text COLLATE "C" < b.id::text)
                = (a.u < b.u, a.u <= b.u, a.u = b.u, a.u <> b.u, a.u >= b.u, a.u > b.u, a.u < b.u)
                AND ulid_hash(a.id) = uuid_hash(a.u)) AS as_uuid
  FROM spread a, spread b;
SET enable_nestloop = off;
SET enable_mergejoin = off;
SELECT in_plan('Node Type', query), result_of(query) FROM concat('SELECT count(*) FROM spread a JOIN spread b ON a.id = b.u') AS query;
SET enable_mergejoin = on;
SET enable_hashjoin = off;
SELECT in_plan('Node Type', query), result_of(query) FROM concat('SELECT count(*) FROM spread a JOIN spread b ON a.id = b.u') AS query;
