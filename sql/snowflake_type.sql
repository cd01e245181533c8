-- The type snowflake.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT to_json(id), to_jsonb(ARRAY[id]), json_build_object('id', id), pg_column_size(id), _snowid_snowflake_send(id)
  FROM CAST('9007199254740993' AS snowflake) AS id;
SELECT E' 42\r'::snowflake, '+42'::snowflake, 42::snowflake, 42::smallint::snowflake, 42::snowflake::numeric;
SELECT error_of(format('SELECT %L::snowflake', id))
  FROM (VALUES (''), ('12a'), ('1.5e18'), ('9223372036854775808'), (repeat('1', 1000000))) AS bad (id);

SELECT pg_typeof(coalesce(1::snowflake, 1::bigint)) AS in_coalesce,
       (SELECT pg_typeof(id) FROM (SELECT 1::snowflake UNION SELECT 1::bigint) AS mixed (id)) AS in_union,
       5::snowflake = 5 AND 5::snowflake = '5' AND 5::snowflake IN (4, 5)
         AND 5::snowflake = ANY ('{5}'::bigint[]) AS compares;

SELECT to_json(coalesce(max(id), 1)) AS no_rows, pg_typeof(CASE WHEN true THEN 0::smallint ELSE max(id) END)
  FROM unnest('{}'::snowflake[]) AS id;

SELECT 9223372036854775807::numeric(20)::snowflake, 42.000::snowflake, U&'\200F42\200E'::snowflake;
SELECT error_of(format('SELECT %L::numeric::snowflake', id)) FROM (VALUES ('42.5'), ('9223372036854775808')) AS bad (id);

-- min() and max() stay strings, and hold at the value that their state uses for "no rows".
SELECT ids, to_json(min(id)) AS min, to_json(max(id)) AS max
  FROM (VALUES ('{}'::snowflake[]), ('{NULL}'), ('{3, NULL, -2, 7}'), ('{-9223372036854775808}'),
               ('{-9223372036854775808, 1}'), ('{1, -9223372036854775808, NULL}')) AS cases (ids)
  LEFT JOIN unnest(ids) AS id ON true
 GROUP BY ids ORDER BY ids;

CREATE TABLE converted (id bigint PRIMARY KEY DEFAULT snowflake_nextval());
INSERT INTO converted SELECT generate_series(1, 10000);
SELECT pg_relation_filenode('converted') AS heap, pg_relation_filenode('converted_pkey') AS index \gset
ALTER TABLE converted ALTER id TYPE snowflake;
SELECT pg_relation_filenode('converted') = :heap AND pg_relation_filenode('converted_pkey') = :index AS same_files;
INSERT INTO converted DEFAULT VALUES RETURNING json_typeof(to_json(id));
ANALYZE converted;

-- From the index on a backend's first query too.
\connect
SELECT in_plan('Index Name', 'SELECT max(id) FROM converted');

-- Partial results combine.
SET enable_indexscan = off;
SET parallel_setup_cost = 0;
SET min_parallel_table_scan_size = 0;
SELECT in_plan('Node Type', 'SELECT min(id), max(id) FROM converted WHERE id < 9000');
SELECT min(id), max(id) FROM converted WHERE id < 9000;
SELECT min(id), max(id) FROM converted WHERE id + 0 < 0;
DROP TABLE converted;
