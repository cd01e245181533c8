-- Public IDs.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TABLE customers (id bigint PRIMARY KEY, small integer UNIQUE, typed snowflake UNIQUE, uuid uuid UNIQUE, ulid ulid UNIQUE);
INSERT INTO customers SELECT n, n, n, md5(n::text)::uuid, md5(n::text)::ulid FROM generate_series(1, 5000) AS n;
ANALYZE customers;
CREATE VIEW shown WITH (security_barrier) AS
SELECT publicid_encode(id, 'cus') AS id, publicid_encode(small, 'cus') AS small, publicid_encode(typed, 'cus') AS typed,
       publicid_encode(uuid, 'cus') AS uuid, publicid_encode(ulid, 'cus') AS ulid FROM customers;
SELECT error_of($$SELECT FROM shown WHERE id = 'x'$$), publicid_decode('cus_10XTo0iJB81gb4rOCP7WGeP', 'cus');
SELECT error_of(format('SELECT publicid_add_key(%L::bytea)', secret)) FROM (VALUES ('short'), (NULL)) AS bad (secret);

-- A key that is rolled back is gone, even for an expression that has used it.
CREATE FUNCTION pg_temp.encode_one() RETURNS text LANGUAGE plpgsql AS $$BEGIN RETURN publicid_encode(1, 'cus'); END$$;
BEGIN ISOLATION LEVEL REPEATABLE READ;  -- whose snapshot no rollback changes
SELECT publicid_add_key(repeat('a', 32)::bytea);
SAVEPOINT one_key;
SELECT publicid_use_key(publicid_add_key());
SELECT left(pg_temp.encode_one(), 5);
ROLLBACK TO one_key;
SELECT left(pg_temp.encode_one(), 5);
ROLLBACK;

-- Computed with the openssl command.
SELECT publicid_add_key(repeat('k', 32)::bytea);
SELECT publicid_encode(42, 'user'), publicid_encode(42, ''), publicid_encode(uuid '00000000-0000-002a-0000-000000000000', 'user');
SELECT bool_and(publicid_decode(publicid_encode(id, 'a_b'), 'a_b') = id) AS round_trip
  FROM unnest('{0, -1, 9223372036854775807, -9223372036854775808}'::bigint[]) AS id;
SELECT bool_and(publicid_decode_uuid(publicid_encode(ulid, 'cus'), 'cus') = uuid) AS round_trip FROM customers;
SELECT error_of(format($$SELECT publicid_%s, %L)$$, call, prefix))
  FROM (VALUES ('encode(1', 'Cus'), ('decode(''x''', 'cus_')) AS bad (call, prefix);

SELECT publicid_encode(7, 'cus') AS seven, publicid_encode(8, 'cus') AS eight \gset
SELECT publicid_decode(U&' \200E' || :'seven' || E'\r\n', 'cus') AS pasted;
SELECT count(publicid_decode(forged, 'cus')) AS accepted FROM (
  SELECT overlay(:'seven' PLACING chr(code) FROM place) FROM generate_series(1, 27) AS place, generate_series(33, 200) AS code
  UNION VALUES (''), ('cus_'), (:'seven' || '0'), (left(:'seven', -1)), (upper(:'seven')), ('cus_1' || repeat('z', 22)),
               (replace(publicid_encode(7, 'ord'), 'ord', 'cus')), (repeat(' ', 10000000) || :'seven')) AS forgeries (forged)
 WHERE forged <> :'seven';

-- Look-ups use the key, on a backend's first query too.
\connect
SELECT in_plan('Index Name', format('SELECT FROM shown WHERE id = %L', :'seven'));
SET plan_cache_mode = force_generic_plan;
SELECT string_agg(DISTINCT concat_ws(' ', in_plan('Node Type', query) ~ 'Index' AND in_plan('Node Type', query) !~ 'Seq', result_of(query)), ', '), test
  FROM unnest('{id, small, typed, uuid, ulid}'::text[]) AS key, result_of(format('SELECT %I FROM shown LIMIT 1', key)) AS id,
       (VALUES ('%1$I = %2$L'), ('%2$L::varchar = %1$I'), ($$%1$I IN (%2$L, 'junk', NULL)$$), ('%1$I = ANY (ARRAY[%2$L, %2$L])'),
               ($$%1$I = ' ' || %2$L$$), ($$%1$I = %2$L OR %1$I = 'junk'$$)) AS tests (test),
       format('SELECT count(*) FROM shown WHERE ' || test, key, id) AS query
 GROUP BY test ORDER BY test COLLATE "C";
PREPARE by_ids (varchar[]) AS SELECT count(*) FROM shown WHERE id = ANY ($1);
SELECT in_plan('Index Name', query), result_of(query) FROM format('EXECUTE by_ids (%L)', ARRAY[:'seven', :'eight']) AS query;

-- A new key changes no ID, and waits when the one in use is deleted.
SELECT publicid_add_key();
SELECT count(*) AS in_view FROM shown WHERE id = :'seven';
BEGIN;
DELETE FROM snowid_secrets.keys WHERE number = 1;
SELECT error_of($$SELECT FROM shown WHERE id = 'cus_1'$$);
ROLLBACK;
SELECT error_of(format('SELECT publicid_use_key(%L)', number)) FROM unnest('{3, -1, NULL}'::integer[]) AS number;

-- After the switch the view shows new IDs, and the old ones still decode. It can be taken back.
SELECT publicid_use_key(2);
SELECT publicid_use_key(1);
SELECT count(*) AS in_view FROM shown WHERE id = :'seven';
SELECT publicid_use_key(2);
SELECT (SELECT count(*) FROM shown WHERE id = :'seven') AS in_view, id FROM customers WHERE id = publicid_decode(:'seven', 'cus');

-- A view can keep each row under its key, and be searched by an ID of any key.
CREATE VIEW kept AS SELECT publicid_encode(id, 'cus', CASE WHEN id < 100 THEN 1 ELSE 2 END) AS id,
                           publicid_encode(ulid, 'cus', 1) AS ulid, small FROM customers;
PREPARE by_alias (text) AS SELECT small FROM kept WHERE id = ANY (publicid_aliases($1));
SELECT in_plan('Index Name', query), result_of(query) FROM (VALUES
  (format('SELECT small FROM kept WHERE id = %L', :'seven')),
  (format('SELECT small FROM kept WHERE id = %L', publicid_encode(7, 'cus'))),
  (format('EXECUTE by_alias (%L)', publicid_encode(7, 'cus'))),
  (format('EXECUTE by_alias (%L)', publicid_encode(700, 'cus', 1))),
  (format('SELECT small FROM kept WHERE ulid = ANY (publicid_aliases(%L))', publicid_encode(md5('9')::uuid, 'cus')))) AS queries (query);
SELECT publicid_aliases(' ' || :'seven') = ARRAY[:'seven', publicid_encode(7, 'cus')] AS both_keys,
       publicid_aliases(publicid_encode(7, '')) = ARRAY[publicid_encode(7, '', 1), publicid_encode(7, '')] AS no_prefix;
SELECT DISTINCT publicid_aliases(junk) FROM unnest(ARRAY['', '_', upper(:'seven'), overlay(:'seven' PLACING '9' FROM 5),
                                                         repeat('a', 100) || :'seven', repeat('_', 100000)]) AS junk;
SELECT error_of(format($$SELECT publicid_encode(1, 'cus', %s)$$, number)) FROM unnest('{3, 0, -1, 64}'::integer[]) AS number;

-- A join on public IDs is a join on the keys.
CREATE TABLE orders (customer integer, n integer);
INSERT INTO orders SELECT n % 5000 + 1, n FROM generate_series(1, 10000) AS n;
CREATE INDEX ON orders (customer);
ANALYZE orders;
SELECT in_plan('Node Type', query) ~ 'Seq' AS scans, plan_of(query)::text ~ 'publicid_encode' AS encodes, result_of(query), shown
  FROM unnest(ARRAY[$$(@, 'cus')$$, $$(@, 'cus', 1)$$, $$(@, 'cus', CASE WHEN @ < 100 THEN 1 ELSE 2 END)$$]) AS shown,
       format('SELECT count(n) FROM customers LEFT JOIN orders ON publicid_encode%s = publicid_encode%s WHERE small = 7',
              replace(shown, '@', 'id'), replace(shown, '@', 'customer::bigint')) AS query;
SELECT count(*) AS other_key FROM customers JOIN orders ON publicid_encode(id, 'cus', 1) = publicid_encode(customer, 'cus');
SELECT count(*) AS other_prefix FROM customers JOIN orders ON publicid_encode(id, 'cus') = publicid_encode(customer, 'ord');

DELETE FROM snowid_secrets.keys WHERE number = 1;
SELECT publicid_decode(:'seven', 'cus') AS retired, error_of($$SELECT FROM kept WHERE ulid = 'x'$$);
SELECT left(error_of('SELECT publicid_add_key() FROM generate_series(1, 60)'), 40);

SET client_min_messages = warning;
DROP TABLE customers, orders CASCADE;
DROP SCHEMA snowid_secrets CASCADE;
