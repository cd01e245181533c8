-- ulid, ksuid and snowflake as keys. One script runs for each, and must print the same.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE FUNCTION try_as_key(type text, make text) RETURNS TABLE (trial text, outcome text) LANGUAGE plpgsql AS $body$
DECLARE
  join_query text := 'SELECT count(*) FROM parent JOIN child USING (id)';
  method text;
  sample text;
BEGIN
  EXECUTE format($$
    CREATE TABLE parent (id %1$s PRIMARY KEY, n integer);
    INSERT INTO parent SELECT %2$s, n FROM generate_series(1, 5000) AS n,
                                           CAST('2025-06-01'::timestamptz + n * interval '1 s' AS timestamptz) AS t;
    CREATE TABLE child (id %1$s REFERENCES parent ON DELETE CASCADE);
    INSERT INTO child SELECT id FROM parent, generate_series(1, 2) WHERE n <= 100;
    CREATE TABLE hashed (id %1$s) PARTITION BY HASH (id);
    CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    INSERT INTO hashed SELECT id FROM parent;
    CREATE TABLE ranged (id %1$s) PARTITION BY RANGE (id);
    CALL snowid_create_partitions('ranged', '2025-06-01', '2025-06-01 02:00', '1 hour');
    INSERT INTO ranged SELECT id FROM parent;
    CREATE TABLE indexed AS SELECT id FROM parent;
    ANALYZE parent, child, indexed$$, type, make);
  sample := quote_literal(result_of('SELECT id FROM parent WHERE n = 4000'));

  FOREACH method IN ARRAY '{hashjoin, mergejoin, nestloop}'::text[] LOOP
    PERFORM set_config('enable_' || other, (other = method)::text, true)
       FROM unnest('{hashjoin, mergejoin, nestloop}'::text[]) AS other;
    RETURN QUERY SELECT substring(in_plan('Node Type', join_query) FROM '\w+ (?:Join|Loop)'), result_of(join_query);
  END LOOP;

  RETURN QUERY VALUES
    ('foreign key', left(error_of('DELETE FROM parent WHERE n = 1; INSERT INTO child SELECT min(id) FROM indexed'), 5)),
    ('hash partitions', result_of($$SELECT count(*) BETWEEN 2000 AND 3000 FROM hashed_0$$)),
    ('hash pruning', (in_plan('Relation Name', 'SELECT FROM hashed WHERE id = ' || sample) ~ '^hashed_.$')::text),
    ('range pruning', in_plan('Relation Name', 'SELECT FROM ranged WHERE id = ' || sample)),
    ('arrays', result_of(format('SELECT array_agg(id) @> ARRAY[%s::%s] AND array_agg(id)::text::%2$s[] = array_agg(id) FROM parent', sample, type))),
    ('= ANY', result_of('SELECT count(*) FROM parent WHERE id = ANY (ARRAY(SELECT id FROM child))')),
    ('min and max, plan', in_plan('Index Name', 'SELECT min(id), max(id) FROM parent')),
    ('min and max, values', result_of('SELECT array_agg(n ORDER BY n) FROM parent
                                        WHERE id IN ((SELECT min(id) FROM parent), (SELECT max(id) FROM indexed))')),
    ('min and max, type', result_of(format('SELECT pg_typeof(max(id)) = %L::regtype FROM parent', type))),
    ('equality estimate', plan_of('SELECT FROM indexed WHERE id = ' || sample) ->> 'Plan Rows');

  SET LOCAL enable_seqscan = off;
  FOREACH method IN ARRAY ARRAY['hash (id)', 'brin (id)',
      format('brin (id %s_minmax_multi_ops)', replace(type, 'snowflake', 'int8')),
      format('brin (id %s_bloom_ops)', replace(type, 'snowflake', 'int8'))] LOOP
    EXECUTE 'CREATE INDEX tried ON indexed USING ' || method;
    RETURN QUERY SELECT regexp_replace(method, ' \w+?_', ' '),
      concat_ws(' ', in_plan('Index Name', query), result_of(query))
      FROM concat('SELECT count(*) FROM indexed WHERE id = ', sample) AS query;
    DROP INDEX tried;
  END LOOP;

  ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
  CREATE POLICY even ON parent USING (n % 2 = 0);
  GRANT SELECT ON parent TO regress_snowid_reader;
  SET LOCAL ROLE regress_snowid_reader;
  RETURN QUERY SELECT 'row security', (in_plan('Index Cond', 'SELECT FROM parent WHERE id = ' || sample) ~ 'id')::text;
  RESET ROLE;
  SET LOCAL enable_seqscan = on;
  DROP TABLE parent, child, hashed, ranged, indexed;
END
$body$;

CREATE ROLE regress_snowid_reader;
CREATE TEMP TABLE outcomes AS SELECT * FROM try_as_key('ulid', 'ulid_generate(t)');
TABLE outcomes;
SELECT * FROM try_as_key('ksuid', 'ksuid_generate(t)') EXCEPT TABLE outcomes;
SELECT * FROM try_as_key('snowflake', 'snowflake_make(t, 1, 1)') EXCEPT TABLE outcomes;
DROP ROLE regress_snowid_reader;
DROP FUNCTION try_as_key;

-- BRIN on a domain, built over rows and then kept up by inserts.
CREATE DOMAIN ulid_ref AS ulid;
CREATE DOMAIN ksuid_ref AS ksuid;
SET enable_seqscan = off;
SELECT type, kind, result_of(format($$
    CREATE TEMP TABLE on_domain AS
    SELECT %1$s_min(to_timestamp(1.75e9 + n))::%1$s_ref AS id FROM generate_series(1, 3000) AS n;
    CREATE INDEX ON on_domain USING brin (id %1$s_%2$s_ops) WITH (pages_per_range = 2);
    INSERT INTO on_domain SELECT %1$s_min(to_timestamp(1.75e9 + 7)) FROM generate_series(1, 2);
    ALTER TABLE on_domain RENAME TO %1$s_%2$s;
    SELECT count(*) FROM %1$s_%2$s WHERE id = %1$s_min(to_timestamp(1.75e9 + 7))$$, type, kind))
  FROM unnest('{ulid, ksuid}'::text[]) AS type, unnest('{minmax, minmax_multi, bloom}'::text[]) AS kind;
SELECT in_plan('Node Type', 'SELECT FROM ksuid_minmax WHERE id < ksuid_min(now())');
RESET enable_seqscan;

-- Equal keys are stored once.
CREATE TEMP TABLE repeated AS
SELECT ulid_min('2025-06-01') AS ulid, ksuid_min('2025-06-01') AS ksuid FROM generate_series(1, 20000);
CREATE INDEX ulid_once ON repeated (ulid);
CREATE INDEX ksuid_once ON repeated (ksuid);
SELECT pg_relation_size('ulid_once') < 10 * 20000 AND pg_relation_size('ksuid_once') < 10 * 20000 AS deduplicated;

-- Hash partitions and indexes on disk depend on these (little-endian) values.
SELECT ulid_hash(u), ulid_hash_extended(u, 7), ksuid_hash(k), ksuid_hash_extended(k, 7),
       ksuid_hash(k) = hashtext(repeat('a', 20) COLLATE "C") AS hashes_the_bytes
  FROM CAST(repeat('a', 16)::bytea AS ulid) AS u, CAST(repeat('a', 20)::bytea AS ksuid) AS k;
