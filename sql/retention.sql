-- Retention learns what time a key carries, and drops no row that is younger than asked.
SET timezone = 'UTC';
SET datestyle = 'ISO';
\pset format unaligned
\pset null NULL
\set VERBOSITY terse
BEGIN;

-- Each table has one partition, which in the default layout or as UUIDv7s ends before 2026.
CREATE FUNCTION pg_temp.retention_of(key text, arguments text DEFAULT '') RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  outcome text;
BEGIN
  EXECUTE format('CREATE TABLE t (id %s) PARTITION BY RANGE (id)', key);
  EXECUTE format('CREATE TABLE t0 PARTITION OF t FOR VALUES FROM (MINVALUE) TO (%L)',
                 CASE WHEN key ~ '^uuid' THEN uuidv7_min('2025-06-01')::text ELSE snowflake_min('2025-06-01')::text END);
  outcome := error_of(format($call$CALL snowid_drop_partitions('t', '2026-01-01'%s)$call$, arguments));
  IF outcome = 'NO ERROR' THEN outcome := CASE WHEN to_regclass('t0') IS NULL THEN 'dropped' ELSE 'kept' END; END IF;
  DROP TABLE t;
  RETURN outcome;
END
$$;
CREATE TABLE serials (id bigserial PRIMARY KEY);
CREATE TABLE identities (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE followers (id bigint PRIMARY KEY REFERENCES identities);
CREATE TABLE narrow (id integer PRIMARY KEY);
CREATE TABLE js (id bigint PRIMARY KEY DEFAULT snowflake_generate('js53'));
CREATE TABLE flakes (id bigint PRIMARY KEY DEFAULT snowflake_generate());
CREATE TABLE tokens (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
CREATE FUNCTION next_id() RETURNS bigint RETURN 1;
CREATE FUNCTION next_uuid() RETURNS uuid RETURN gen_random_uuid();
CREATE FUNCTION some_layout() RETURNS snowflake_layout RETURN 'default'::snowflake_layout;
CREATE DOMAIN token AS uuid DEFAULT gen_random_uuid();

SET LOCAL client_min_messages = warning;
SELECT key, arguments, pg_temp.retention_of(key, arguments)
  FROM (VALUES ('bigserial', ''),
               ('bigserial', ', layout => ''default'''),
               ('bigint REFERENCES serials', ''),
               ('bigint REFERENCES followers', ''),
               ('bigint REFERENCES narrow', ''),
               ('bigint REFERENCES js', ''),
               ('bigint REFERENCES js', ', layout => ''default'''),
               ('bigint REFERENCES flakes', ''),
               ('bigint REFERENCES flakes REFERENCES js', ''),
               ('bigint DEFAULT snowflake_generate(''js53'')', ', layout => ''default'''),
               ('bigint DEFAULT snowflake_generate()', ', layout => ''default'''),
               ('bigint DEFAULT next_id()', ''),
               ('bigint DEFAULT next_id()', ', layout => ''default'''),
               ('uuid DEFAULT gen_random_uuid()', ''),
               ('uuid DEFAULT next_uuid()', ''),
               ('uuid REFERENCES tokens', ''),
               ('bigint DEFAULT snowflake_generate(some_layout())', ''),
               ('bigint DEFAULT snowflake_generate(some_layout())', ', layout => ''default'''),
               ('uuid DEFAULT uuidv7_generate()', '')) AS cases (key, arguments);
RESET client_min_messages;

-- With no default, only a layout or the rows can settle it.
SELECT pg_temp.retention_of('bigint'), pg_temp.retention_of('bigint', ', layout => ''default'''), pg_temp.retention_of('uuid');
CREATE TABLE given (id uuid) PARTITION BY RANGE (id);
CALL snowid_create_partitions('given', '2025-06-01', '2025-06-03', '1 day');
INSERT INTO given VALUES (uuidv7_min('2025-06-01')), (overlay(uuidv7_min('2025-06-02')::text PLACING '4' FROM 15)::uuid);
SELECT error_of($$CALL snowid_drop_partitions('given', '2026-01-01')$$);

-- With one, a random UUID keeps only its own partition, behind forced row security too.
CREATE ROLE regress_snowid_owner;
ALTER TABLE given ALTER id SET DEFAULT uuidv7_generate(), OWNER TO regress_snowid_owner;
ALTER TABLE given_20250601 OWNER TO regress_snowid_owner, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
ALTER TABLE given_20250602 OWNER TO regress_snowid_owner, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
SET LOCAL ROLE regress_snowid_owner;
CALL snowid_drop_partitions('given', '2026-01-01');
RESET ROLE;

-- A partition's own default counts, and so does a domain's.
CREATE TABLE mixed (id bigint DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CREATE TABLE mixed_0 PARTITION OF mixed (id DEFAULT nextval('serials_id_seq')) FOR VALUES FROM (0) TO (4194304);
CREATE TABLE sessions (id token) PARTITION BY RANGE (id);
SELECT error_of(format($$SELECT snowid_drop_partitions_plan(%L, now())$$, name)) FROM unnest('{mixed, sessions}'::text[]) AS name;

-- So does that of a table above, which a table that was attached to it lacks.
CREATE TABLE tenants (tenant integer, id bigserial) PARTITION BY LIST (tenant);
CREATE TABLE tenant_1 (tenant integer, id bigint NOT NULL) PARTITION BY RANGE (id);
ALTER TABLE tenants ATTACH PARTITION tenant_1 FOR VALUES IN (1);
SELECT error_of($$SELECT snowid_drop_partitions_plan('tenant_1', now())$$);

-- A cast gives a random UUID no time.
CREATE TABLE disguised (id ulid DEFAULT gen_random_uuid()::ulid) PARTITION BY RANGE (id);
SELECT error_of($$SELECT snowid_drop_partitions_plan('disguised', now())$$);

-- After an adoption, the counted values are of no known age.
CREATE TABLE adopted (id bigserial) PARTITION BY RANGE (id);
CREATE TABLE adopted_negative PARTITION OF adopted FOR VALUES FROM (MINVALUE) TO (0);
CREATE TABLE adopted_counted PARTITION OF adopted FOR VALUES FROM (1) TO (1000000);
CREATE TABLE adopted_round PARTITION OF adopted FOR VALUES FROM (1000000) TO (4194304);
CREATE TABLE adopted_mixed PARTITION OF adopted FOR VALUES FROM (4194304) TO (snowflake_min('2025-06-01'));
CREATE TABLE adopted_rest PARTITION OF adopted DEFAULT;
INSERT INTO adopted VALUES (DEFAULT), (5000000);
CALL snowid_create_partitions('adopted', '2025-06-01', '2025-06-02', '1 day');
CALL snowid_adopt('adopted', 'id', layout => 'default');
SELECT partition FROM snowid_drop_partitions_plan('adopted', '2026-01-01');
CALL snowid_drop_partitions('adopted', '2026-01-01');
SELECT count(*) FROM adopted;

-- So are those of a sequence that had gone past 2^40.
CREATE TABLE far (id bigserial) PARTITION BY RANGE (id);
CREATE TABLE far_counted PARTITION OF far FOR VALUES FROM (1400000000000) TO (2000000000000);
CREATE TABLE far_rest PARTITION OF far DEFAULT;
INSERT INTO far VALUES (setval('far_id_seq', 1500000000000));
CALL snowid_adopt('far', 'id', layout => 'default');
CALL snowid_drop_partitions('far', '2026-01-01');

-- Making partitions finds the layout in the same way.
CREATE TABLE lines (id bigint REFERENCES js) PARTITION BY RANGE (id);
SELECT error_of($$CALL snowid_create_partitions('lines', '2025-03-01', '2025-03-04', '1 day', 'default')$$);
CALL snowid_create_partitions('lines', '2025-03-01', '2025-03-04', '1 day');
INSERT INTO js SELECT snowflake_min('2025-03-02', 'js53') + n FROM generate_series(1, 7) AS n;
INSERT INTO lines TABLE js;
ANALYZE lines;

-- The plan lists what the command then takes.
SELECT * FROM snowid_drop_partitions_plan('lines', '2025-03-03 12:00');
SELECT count(*) FROM pg_partition_tree('lines') WHERE isleaf;
CALL snowid_drop_partitions('lines', '2025-03-03 12:00');
SELECT relid FROM pg_partition_tree('lines') WHERE isleaf;
ROLLBACK;
