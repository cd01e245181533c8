-- The type ksuid.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SELECT id, id::bytea, id::bytea::ksuid = id AS round_trip, pg_column_size(id), ksuid_timestamp(id)
  FROM unnest(ARRAY['00000000000000000000000000z', E' 2zzzzzzzzzzzzZZZZZZZZZZZZZZ\r', 'aWgEPTl1tmebfsQzFP4bxwgy80V']::ksuid[]) AS id;

-- The order is that of the bytes, whatever the collation.
SELECT '1Z0000000000000000000000000'::ksuid < '1a0000000000000000000000000' AS upper_case_first;
CREATE TEMP TABLE spread AS
SELECT (head || substr(sha256(n::text::bytea), 1, 20 - length(head)))::ksuid AS id
  FROM generate_series(1, 100) AS n, unnest(ARRAY['', '\x00000000000000ff']::bytea[]) AS head;
SELECT array_agg(id ORDER BY id) = array_agg(id ORDER BY id::bytea) AS in_aggregate,
       ARRAY(SELECT id FROM spread ORDER BY id) = array_agg(id ORDER BY id::text COLLATE "C") AS abbreviated
  FROM spread;
SELECT bool_and((a.id < b.id, a.id <= b.id, a.id = b.id, a.id <> b.id, a.id >= b.id, a.id > b.id)
                = (x < y, x <= y, x = y, x <> y, x >= y, x > y)) AS as_bytea
  FROM spread a, spread b, CAST(a.id AS bytea) AS x, CAST(b.id AS bytea) AS y;

SELECT t, ksuid_min(t)::bytea, ksuid_max(t)::bytea
  FROM unnest('{-infinity, 2014-05-13 16:53:20, 2014-05-13 16:53:21.999, infinity}'::timestamptz[]) AS t;
SELECT ksuid_timestamp(ksuid_generate('2025-06-01 12:00:00.999')),
       ksuid_timestamp(ksuid_generate()) BETWEEN date_trunc('second', now()) AND clock_timestamp() AS of_now;

SELECT error_of('SELECT ' || call) FROM (VALUES
  ($$'2zzz'::ksuid$$), ($$'2zzzzzzzzzzzz-ZZZZZZZZZZZZZ'::ksuid$$), ($$'zzzzzzzzzzzzzzzzzzzzzzzzzzz'::ksuid$$),
  ($$repeat('0', 1000000)::ksuid$$), ($$'\x01'::bytea::ksuid$$),
  ($$ksuid_generate('2014-05-13')$$), ($$ksuid_generate('2151-01-01')$$)) AS bad (call);
