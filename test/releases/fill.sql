-- A database as a user of any release might have it.
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_nextval('js53');
CREATE TABLE everything (
  id bigint PRIMARY KEY DEFAULT snowflake_nextval(),
  typed snowflake UNIQUE DEFAULT snowflake_nextval('sonyflake'),
  js js_id,
  short text COLLATE "C" DEFAULT shortid_generate(),
  ulid ulid UNIQUE DEFAULT ulid_generate(),
  ksuid ksuid UNIQUE DEFAULT ksuid_generate(),
  v7 uuid DEFAULT uuidv7_generate(),
  v6 uuid DEFAULT uuidv6_generate(),
  flake uuid DEFAULT flake_generate(),
  typeid text DEFAULT typeid_generate('thing'),
  layout snowflake_layout DEFAULT 'epoch=2024-01-01 tick=10ms time=39 sequence=8 worker=16',
  created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED,
  ulid_at timestamptz GENERATED ALWAYS AS (ulid_timestamp(ulid)) STORED,
  CHECK (ulid IS DISTINCT FROM ulid_min('2000-01-01 00:00+00') AND ksuid IS DISTINCT FROM ksuid_min('2020-01-01 00:00+00'))
);
INSERT INTO everything SELECT FROM generate_series(1, 500);

-- These store what a later release reads otherwise.
CREATE TABLE misread (js js_id CHECK (snowflake_timestamp(js) < '2090-01-01'),
                      at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(js)) STORED);
CREATE INDEX misread_times ON misread (snowflake_timestamp(js));
INSERT INTO misread DEFAULT VALUES;
CREATE TABLE counted AS SELECT 7::bigint AS id;
CREATE INDEX counted_times ON counted (snowflake_timestamp(id, 'js53'));

-- A dump names the operators of these with their schema.
CREATE VIEW compared AS
SELECT a.ulid, a.ulid <= b.v7 AS mixed, (a.ulid, a.ksuid) < (b.ulid, b.ksuid) AS as_rows, a.ksuid IN (b.ksuid, ksuid_min('2020-01-01 00:00+00')) AS listed
  FROM everything AS a JOIN everything AS b ON a.ulid = b.ulid;

-- For each type: a table with each kind of index, and hash partitions.
DO $$
DECLARE
  type text;
  kind text;
BEGIN
  FOREACH type IN ARRAY '{typed, ulid, ksuid}'::text[] LOOP
    FOREACH kind IN ARRAY '{btree, hash, minmax, minmax_multi, bloom}'::text[] LOOP
      EXECUTE format('CREATE TABLE %1$s_%2$s AS SELECT %1$s AS id FROM everything;
                      CREATE INDEX ON %1$s_%2$s USING %3$s', type, kind,
                     CASE WHEN kind IN ('btree', 'hash') THEN kind || ' (id)'
                          ELSE format('brin (id %s_%s_ops)', replace(type, 'typed', 'int8'), kind) END);
    END LOOP;
    EXECUTE format('CREATE TABLE %1$s_parts (LIKE %1$s_btree) PARTITION BY HASH (id);
                    CREATE TABLE %1$s_even PARTITION OF %1$s_parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                    CREATE TABLE %1$s_odd PARTITION OF %1$s_parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                    INSERT INTO %1$s_parts TABLE %1$s_btree', type);
  END LOOP;
END
$$;

CREATE TABLE logs (id ulid DEFAULT ulid_generate()) PARTITION BY RANGE (id);
CALL snowid_create_partitions('logs', now() - interval '1 month', now() + interval '1 month', '1 month');
CREATE TABLE pending (id integer PRIMARY KEY DEFAULT snowflake_nextval());

CREATE VIEW decoded AS
SELECT id, snowflake_decode(id)::text, snowflake_timestamp(typed, 'sonyflake'), shortid_decode(short), ksuid_timestamp(ksuid),
       uuidv7_timestamp(v7), uuid_timestamp(v6), flake_to_text(flake), typeid_uuid(typeid), ulid_hash(ulid), ksuid_hash(ksuid),
       ulid::uuid, to_json(typed)::text, snowflake_min(created_at, layout)
  FROM everything;
CREATE MATERIALIZED VIEW extremes AS SELECT max(typed) AS typed, min(ulid) AS ulid, max(ksuid) AS ksuid FROM everything;
CREATE VIEW presets AS SELECT * FROM snowflake_layouts WHERE name = 'js53';
CREATE VIEW status AS SELECT worker_id, worker_id_source, horizon IS NOT NULL AS has_horizon FROM snowid_status;
CREATE VIEW inspected AS SELECT format, created_at FROM snowid_inspect('01K00000000123456789ABCDEF');
CREATE VIEW planned AS SELECT bool_or(rewrites_table) AS rewrites FROM snowid_adopt_plan('pending');
