-- A key is found by its text, through its index.
SET timezone = 'UTC';
\pset format unaligned
\pset null NULL

CREATE DOMAIN order_id AS ulid;
CREATE TABLE keyed (n integer, ulid ulid UNIQUE, ksuid ksuid UNIQUE, in_domain order_id UNIQUE, uuid uuid UNIQUE, id bigint UNIQUE);
INSERT INTO keyed SELECT n, ulid_min(t), ksuid_min(t), ulid_min(t), uuidv7_min(t), snowflake_min(t, 'js53')
  FROM generate_series(1, 5000) AS n, CAST(timestamptz '2026-01-01' + n * interval '1 min' AS timestamptz) AS t;
ANALYZE keyed;
CREATE VIEW barred WITH (security_barrier) AS TABLE keyed;
CREATE VIEW twice AS TABLE keyed UNION ALL TABLE keyed;

-- A string that spells an ID compares as that ID, and any other with the ID's text.
SELECT string, id < string AS lt, id <= string AS le, id = string AS eq, id <> string AS ne, id >= string AS ge, id > string AS gt,
       (string > id, string >= id, string = id, string <> id, string <= id, string < id)
       = (id < string, id <= string, id = string, id <> string, id >= string, id > string) AS commutes
  FROM CAST('01K00000000123456789ABCDEF' AS ulid) AS id,
       unnest(ARRAY['01K00000000123456789ABCDEF', ' 01k00000000123456789abcdef', '01980000-0000-0044-3214-c74254b635cf',
                    '01k00000000123456789abcdee', '01K00000000123456789ABCDEG', '', '01K', '01L', 'no such id', NULL]::varchar[]) AS string;
SELECT id = ' 2ZZZZZZZZZZZZZZZZZZZZZZZZZZ'::varchar AS pasted, id = lower(id::text) AS other_case, id > ''::text AS above_empty,
       id < repeat('z', 27) AS below_overflow, id <> repeat('2', 10000000) AS oversized
  FROM CAST('2ZZZZZZZZZZZZZZZZZZZZZZZZZZ' AS ksuid) AS id;
-- A literal is still read as an ID.
SELECT left(error_of($$SELECT FROM keyed WHERE ulid = 'no such id'$$), 5);

-- On a backend's first query too.
SELECT ulid FROM keyed WHERE n = 7 \gset
\connect
SELECT in_plan('Index Name', format('SELECT FROM keyed WHERE ulid = %L::varchar', :'ulid'));

SET plan_cache_mode = force_generic_plan;
CREATE FUNCTION pg_temp.bound(query text, value text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  DEALLOCATE ALL;
  EXECUTE 'PREPARE bound (varchar) AS ' || query;
  query := format('EXECUTE bound (%L)', value);
  RETURN concat_ws(' ', result_of(query), CASE WHEN in_plan('Node Type', query) ~ 'Seq' THEN 'by a scan' END);
END
$$;
SELECT string_agg(DISTINCT pg_temp.bound(replace(query, '@', key), result_of(format('SELECT %s FROM keyed WHERE n = 7', key))), ', ') AS found, query
  FROM unnest($${ulid, ksuid, in_domain, "typeid_format('user', uuid)", "shortid_encode(id, 'js53')", shortid_encode(id)}$$::text[]) AS key,
       (VALUES ('SELECT n FROM keyed WHERE @ = $1'), ('SELECT n FROM keyed WHERE $1::text = @'),
               ($$SELECT n FROM keyed WHERE @ IN ($1, 'junk'::varchar)$$), ($$SELECT n FROM keyed WHERE @ = ANY (ARRAY[$1, 'junk', NULL])$$),
               ('SELECT sum(n) FROM twice WHERE @ = $1'),
               ('SELECT b.n FROM (SELECT $1 AS string OFFSET 0) AS a JOIN keyed AS b ON @ = string')) AS queries (query)
 GROUP BY query ORDER BY query COLLATE "C";
SELECT string_agg(DISTINCT pg_temp.bound(replace(query, '@', key), result_of(format('SELECT %s FROM keyed WHERE n = 7', key))), ', ') AS found, query
  FROM unnest('{ulid, ksuid, in_domain}'::text[]) AS key,
       (VALUES ('SELECT n FROM barred WHERE @ = $1'), ('SELECT n FROM keyed WHERE @ = $1::char(30)'),
               ($$SELECT n FROM keyed WHERE @ = ' ' || $1$$),
               ($$SELECT count(*) FROM keyed WHERE @ = $1 || 'x'$$),
               ('SELECT n FROM keyed WHERE @ > $1 ORDER BY @ LIMIT 1'), ('SELECT n FROM keyed WHERE $1 <= @ ORDER BY @ LIMIT 1'),
               ('SELECT n FROM keyed WHERE @ < $1 ORDER BY @ DESC LIMIT 1'), ('SELECT n FROM keyed WHERE @ <= $1 ORDER BY @ DESC LIMIT 1'),
               ('SELECT n FROM keyed WHERE @ > left($1, 0) ORDER BY @ LIMIT 1')) AS queries (query)
 GROUP BY query ORDER BY query COLLATE "C";

-- A printed ID is compared as text, so no other spelling finds it.
SELECT pg_temp.bound($$SELECT count(*) FROM keyed WHERE typeid_format('user', uuid) = $1$$, string)
  FROM keyed, typeid_format('user', uuid) AS shown,
       unnest(ARRAY[shown, upper(shown), ' ' || shown, replace(shown, 'user', 'post'), '']) AS string WHERE n = 7;
SELECT left(error_of($$SELECT FROM keyed WHERE typeid_format('User', uuid) = 'x'$$), 5);

SELECT count(*) AS full_join FROM keyed FULL JOIN (SELECT ksuid::text FROM keyed UNION ALL VALUES ('junk')) AS b ON keyed.ksuid = b.ksuid;

SET client_min_messages = warning;
DROP TABLE keyed CASCADE;
DROP DOMAIN order_id;

-- An array of strings uses the index in a session's first statement too, which loads the library late.
CREATE TABLE listed (u ulid PRIMARY KEY, k ksuid UNIQUE);
INSERT INTO listed VALUES ('01K00000000123456789ABCDEF', '0ujtsYcgvSTl8PAuAdqWYSMnLOv');
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE u = ANY ('{01k00000000123456789abcdef, junk}'::text[])$$) AS query;
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE u = ANY ('{01k00000000123456789abcdef, junk}'::varchar[])$$) AS query;
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE u = ANY ('{01k00000000123456789abcdef, junk}'::bpchar[])$$) AS query;
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE k = ANY ('{0ujtsYcgvSTl8PAuAdqWYSMnLOv, junk}'::text[])$$) AS query;
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE k = ANY ('{0ujtsYcgvSTl8PAuAdqWYSMnLOv, junk}'::varchar[])$$) AS query;
\c
SET enable_seqscan = off;
SELECT in_plan('Index Cond', query) IS NOT NULL AS by_index, result_of(query)
  FROM concat($$SELECT count(*) FROM listed WHERE k = ANY ('{0ujtsYcgvSTl8PAuAdqWYSMnLOv, junk}'::bpchar[])$$) AS query;
DROP TABLE listed;
