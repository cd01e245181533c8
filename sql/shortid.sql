-- Short IDs.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT shortid_encode(id), shortid_decode(shortid_encode(id))
  FROM unnest('{0, 61, 62, 9223372036854775807}'::bigint[]) AS id;
SELECT name, length(shortid_generate(name)), shortid_encode(snowflake_max('infinity', name), name) AS highest
  FROM snowflake_layouts WHERE name ~ 'default|js53|sanic';
SELECT shortid_decode(shortid_generate()) = snowflake_currval() AS is_a_snowflake,
       shortid_decode(E' 00000000010\n') AS pasted;

SELECT array_agg(id ORDER BY id) = array_agg(id ORDER BY shortid_encode(id) COLLATE "C") AS sorts_as_the_number
  FROM (SELECT hashint8extended(n, 0) & 9223372036854775807 FROM generate_series(1, 5000) AS n) AS spread (id);

SELECT error_of('SELECT ' || call) FROM (VALUES
  ($$shortid_encode(-1)$$), ($$shortid_encode(2199023255552, 'sanic7')$$),
  ($$shortid_decode('10')$$), ($$shortid_decode('0000000000-')$$), ($$shortid_decode('AzL8n0Y58m8')$$),
  ($$shortid_decode('zzzzzzzzzzz')$$), ($$shortid_decode('zzzzzzz', 'sanic7')$$)) AS bad (call);
