-- UUIDv7, UUIDv6 and Flake, and the random bits of every format.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TEMP TABLE made AS
SELECT n, uuidv7_generate() AS v7, uuidv6_generate() AS v6, ulid_generate() AS ulid,
       flake_generate() AS flake, ksuid_generate() AS ksuid
  FROM generate_series(1, 20000) AS n;
SELECT bool_and(a.v7 < b.v7 AND a.v6 < b.v6 AND a.ulid < b.ulid AND a.flake < b.flake) AS increasing,
       bool_and(a.v7::text ~ '^.{14}7.{4}[89ab]' AND a.v6::text ~ '^.{14}6.{4}[89ab].{5}[13579bdf]') AS marked,
       bool_and(uuid_timestamp(a.v7) = uuidv7_timestamp(a.v7)
                AND uuid_timestamp(a.v6) BETWEEN now() - interval '1 minute' AND clock_timestamp()) AS of_now
  FROM made a JOIN made b ON b.n = a.n + 1;

-- A bit is fresh if it differs from the last ID's about half of the time. Counters are left out.
SELECT format, count(*) FILTER (WHERE changed BETWEEN 0.4 AND 0.6) AS fresh_bits
  FROM (SELECT format, avg(get_bit(earlier, bit) # get_bit(later, bit)) AS changed
          FROM made a JOIN made b ON b.n = a.n + 1,
               LATERAL (VALUES ('ulid', 64, a.ulid::bytea, b.ulid::bytea), ('ksuid', 32, a.ksuid::bytea, b.ksuid::bytea),
                               ('v7', 72, uuid_send(a.v7), uuid_send(b.v7)),
                               ('v6', 80, uuid_send(a.v6), uuid_send(b.v6))) AS ids (format, first, earlier, later),
               generate_series(first, length(earlier) * 8 - 1) AS bit
         WHERE a.n <= 1500
         GROUP BY format, bit) AS bits
 GROUP BY format ORDER BY format;

SELECT id, uuid_timestamp(id), uuidv7_timestamp(id) FROM unnest('{
  1381400f-1dd2-11b2-8000-000000000000, 1b21dd21-3814-600f-8000-000000000000,
  00000000-03e8-7000-b000-000000000000, 00000000-03e8-7000-c000-000000000000,
  00000000-03e8-4000-8000-000000000000}'::uuid[]) AS id;
SELECT t, uuidv7_min(t), uuidv7_max(t) FROM unnest('{-infinity, 1970-01-01 00:00:01, infinity}'::timestamptz[]) AS t;
SELECT uuidv7_timestamp(uuidv7_generate('2025-06-01 12:00:00.1239')), error_of($$SELECT uuidv7_generate('1969-01-01')$$);

SET snowid.worker_id = 281474976710655;
SELECT worker_id, created_at >= date_trunc('milliseconds', now()) AS of_now FROM flake_decode(flake_generate());
SELECT flake_to_text(id), flake_from_text(' ' || flake_to_text(id)) = id AS round_trip, d.*
  FROM unnest('{00000000-0000-0000-0000-000000000000, 00000198-0000-0000-0000-000000050007,
                ffffffff-ffff-ffff-ffff-ffffffffffff}'::uuid[]) AS id, flake_decode(id) AS d;
SELECT error_of(format('SELECT flake_from_text(%L)', typed))
  FROM (VALUES (''), ('a_b'), (repeat('z', 22)), (repeat('0', 23))) AS bad (typed);
