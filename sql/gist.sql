-- ulid, ksuid and snowflake in GiST.
\pset format unaligned
\pset null NULL

-- Some share all but their last bytes, some are negative, and each comes three times.
CREATE DOMAIN room_id AS ulid;
CREATE TABLE spread AS
SELECT ('x' || encode(substr(bytes, 1, 2) || substr(bytes, 15, 6), 'hex'))::bit(64)::bigint::snowflake AS snowflake,
       substr(bytes, 1, 16)::ulid AS ulid, substr(bytes, 1, 16)::ulid::room_id AS in_domain, substr(bytes, 1, 20)::ksuid AS ksuid
  FROM generate_series(1, 1500) AS n, unnest(ARRAY['', '\x80000000000000000000000000ff']::bytea[]) AS head,
       byteacat(head, sha256((n % 500)::text::bytea)) AS bytes;
INSERT INTO spread DEFAULT VALUES;
CREATE TABLE indexed (LIKE spread);
CREATE INDEX ON indexed USING gist (snowflake);
CREATE INDEX ON indexed USING gist (ulid);
CREATE INDEX ON indexed USING gist (in_domain);
INSERT INTO indexed TABLE spread;
CREATE INDEX ON indexed USING gist (ksuid);

SET enable_seqscan = off;
SET jit = off;
SELECT key, bool_and(in_plan('Index Cond', 'SELECT FROM indexed' || test) IS NOT NULL) AS by_index,
       bool_and(result_of('SELECT count(*) FROM indexed' || test) = result_of('SELECT count(*) FROM spread' || test)) AS as_by_scan
  FROM unnest('{snowflake, ulid, in_domain, ksuid}'::text[]) AS key, unnest('{<, <=, =, <>, >=, >}'::text[]) AS comparison,
       unnest('{0, 1500, 2999}'::integer[]) AS place,
       result_of(format('SELECT %I FROM spread ORDER BY 1 OFFSET %s', key, place)) AS value,
       format(' WHERE %I %s %L', key, comparison, value) AS test
 GROUP BY key ORDER BY key COLLATE "C";
SELECT in_plan('Index Name', query), result_of(query)
  FROM (SELECT min(ulid) FROM spread) AS first (id), unnest(ARRAY['uuid', 'varchar']) AS type,
       format('SELECT count(*) FROM indexed WHERE ulid = %L::%s', id::uuid, type) AS query;

-- A look-up reads one path of the tree, not all of it.
CREATE FUNCTION pg_temp.index_pages(query text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
  RETURN (plan #>> '{0, Plan, Shared Hit Blocks}')::integer + (plan #>> '{0, Plan, Shared Read Blocks}')::integer;
END
$$;
SELECT key, pg_temp.index_pages(format('SELECT FROM indexed WHERE %I = %L', key, value)) < 10 AS few_pages
  FROM unnest('{snowflake, ulid, ksuid}'::text[]) AS key, result_of(format('SELECT %I FROM spread ORDER BY 1 OFFSET 1500', key)) AS value;

SELECT type, left(error_of(format($$CREATE TABLE bookings (room %1$s, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&));
                                    INSERT INTO bookings SELECT %1$s, int4range(place::integer, place::integer + 1)
                                      FROM (SELECT %1$s, row_number() OVER (PARTITION BY %1$s) AS place FROM spread) AS rooms;
                                    %2$s; DROP TABLE bookings$$, type, more)), 8) AS outcome, more
  FROM unnest('{snowflake, ulid, ksuid}'::text[]) AS type,
       unnest(ARRAY['SELECT', $$INSERT INTO bookings SELECT max(room), '[3, 9)' FROM bookings$$]) AS more;

DROP TABLE spread, indexed;
DROP DOMAIN room_id;
