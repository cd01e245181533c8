-- snowid_create_partitions.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

CREATE TEMP VIEW parts AS
SELECT inhparent::regclass::text AS parent, relname, pg_get_expr(relpartbound, oid) AS bounds
  FROM pg_inherits JOIN pg_class ON oid = inhrelid;
BEGIN;
CREATE TABLE monthly (id bigint) PARTITION BY RANGE (id);
CALL snowid_create_partitions('monthly', '2025-01-15', '2025-03-01', '1 month');
-- Again, further, and from another time zone.
SET LOCAL timezone = 'Asia/Kathmandu';
CALL snowid_create_partitions('monthly', '2025-02-01 00:00+00', '2025-03-01 00:00:01+00', '1 month');
SET LOCAL timezone = 'UTC';

CREATE TABLE given (id snowflake) PARTITION BY RANGE (id);
CALL snowid_create_partitions('given', '2025-01-01', '2026-01-01', '1 year', 'js53');
CREATE TABLE inferred (id bigint DEFAULT snowflake_nextval('js53')) PARTITION BY RANGE (id);
CALL snowid_create_partitions('inferred', '2025-01-01', '2026-01-01', '1 year');
CREATE TABLE named (id snowflake DEFAULT snowflake_generate(layout => 'js53'::text)) PARTITION BY RANGE (id);
CALL snowid_create_partitions('named', '2025-01-01', '2026-01-01', '1 year');
CREATE TABLE "hourly; ""ulids""" (id ulid) PARTITION BY RANGE (id);
CALL snowid_create_partitions('"hourly; ""ulids"""', '2025-06-01 22:10', '2025-06-02', '1 hour');
CREATE TABLE ksuids_with_a_name_that_leaves_no_room_for_a_dateéééééé (id ksuid) PARTITION BY RANGE (id);
CALL snowid_create_partitions('ksuids_with_a_name_that_leaves_no_room_for_a_dateéééééé', '2025-06-02', '2025-06-03', '1 week');
CREATE TABLE uuids (id uuid) PARTITION BY RANGE (id);
CALL snowid_create_partitions('uuids', '2025-06-01', '2025-06-03', '1 day');
CALL snowid_create_partitions('uuids', '2025-06-01', '2025-06-03', '1 day');
-- A later call keeps to the grid, and leaves out what is before the epoch.
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_nextval('js53');
CREATE TABLE weekly (id js_id) PARTITION BY RANGE (id);
CALL snowid_create_partitions('weekly', '2025-01-08', '2025-01-15', '1 week');
CALL snowid_create_partitions('weekly', '2025-01-10', '2025-01-17', '1 week');
CALL snowid_create_partitions('weekly', '2024-12-01', '2025-01-17', '1 week');
SELECT relname, bounds FROM parts ORDER BY relname;

INSERT INTO uuids VALUES (uuidv7_max('2025-06-01 23:59:59.999')), (ulid_to_uuid(ulid_max('2025-06-01 23:59:59.999'))),
                         (uuidv7_min('2025-06-02')), (ulid_to_uuid(ulid_min('2025-06-02'))) RETURNING tableoid::regclass;

CREATE TABLE plain (id bigint);
CREATE TABLE texts (id text) PARTITION BY RANGE (id);
SELECT error_of(format('CALL snowid_create_partitions(%s)', arguments)) FROM (VALUES
  ($$'plain', '2025-01-01', '2025-02-01', '1 day'$$), ($$'texts', '2025-01-01', '2025-02-01', '1 day'$$),
  ($$'uuids', '2025-01-01', '2025-02-01', '1 day', 'js53'$$), ($$'uuids', '2025-01-01', '2025-02-01', '0'$$),
  ($$'uuids', '2025-01-01', '2025-02-01', '1 ms'$$), ($$'uuids', '2025-02-01', '2025-01-01', '1 day'$$),
  ($$'uuids', '2025-01-01', 'infinity', '1 day'$$), ($$'uuids', '2025-01-01', NULL, '1 day'$$),
  ($$'uuids', '2025-01-01', '2525-01-01', '1 hour'$$),
  ($$'monthly', '2024-10-01', '2025-01-01', '1 month'$$)) AS bad (arguments);
SELECT count(*) AS unchanged FROM parts WHERE parent = 'uuids';

-- It fills what is not covered: around other partitions, beside a bound of uuidv7_min, and where a name is taken.
CREATE TABLE by_hand PARTITION OF uuids FOR VALUES FROM (uuidv7_min('2025-06-20 06:00')) TO (uuidv7_min('2025-07-01'));
CREATE TABLE other_step PARTITION OF uuids FOR VALUES FROM (uuidv7_min('2025-06-10')) TO (uuidv7_min('2025-06-12 18:30'));
CREATE TABLE uuids_20250701 ();
CREATE TYPE uuids_20250501 AS ENUM ();
CALL snowid_create_partitions('uuids', '2025-05-10', '2025-07-02', '1 month');
SELECT relname, bounds FROM parts WHERE parent = 'uuids' ORDER BY bounds COLLATE "C";

-- After days, a nightly call for weeks makes whole weeks.
CREATE TABLE nightly (id bigint DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CALL snowid_create_partitions('nightly', '2026-03-01', '2026-03-04', '1 day');
DO $$
BEGIN
  FOR night IN 0 .. 9 LOOP
    CALL snowid_create_partitions('nightly', date '2026-03-01' + night, date '2026-03-04' + night, '1 week');
  END LOOP;
END
$$;
SELECT string_agg(relname, ' ' ORDER BY relname) FROM parts WHERE parent = 'nightly';

-- A new partition has its table's replica identity, and shows no row past the table's row security.
CREATE ROLE regress_snowid_owner;
CREATE ROLE regress_snowid_reader;
CREATE SCHEMA safe AUTHORIZATION regress_snowid_owner;
SET LOCAL ROLE regress_snowid_owner;
GRANT USAGE ON SCHEMA safe TO PUBLIC;
CREATE TABLE safe.outbox (id bigint NOT NULL DEFAULT snowflake_generate(), tenant name, UNIQUE (tenant, id), CONSTRAINT by_id UNIQUE (id))
  PARTITION BY RANGE (id);
ALTER TABLE safe.outbox REPLICA IDENTITY FULL;
CALL snowid_create_partitions('safe.outbox', '2026-01-01', '2026-01-02', '1 day');
ALTER TABLE safe.outbox REPLICA IDENTITY USING INDEX by_id, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON safe.outbox USING (tenant = current_user) WITH CHECK (true);
CALL snowid_create_partitions('safe.outbox', '2026-01-02', '2026-01-03', '1 day');
SELECT relname, relreplident, (SELECT indexrelid::regclass FROM pg_index WHERE indrelid = oid AND indisreplident)
  FROM pg_class WHERE relname ~ '^outbox_' AND relkind = 'r' ORDER BY 1;
INSERT INTO safe.outbox VALUES (snowflake_min('2026-01-02'), 'regress_snowid_reader'), (snowflake_max('2026-01-02'), 'other');
GRANT SELECT ON ALL TABLES IN SCHEMA safe TO regress_snowid_reader;
SELECT count(*) AS for_the_owner FROM safe.outbox_20260102;
SELECT problem, hint FROM snowid_check() WHERE object = 'safe.outbox' AND problem ~ 'row security';
SET LOCAL ROLE regress_snowid_reader;
SELECT (SELECT count(*) FROM safe.outbox) AS in_the_table, count(*) AS in_the_partition FROM safe.outbox_20260102;
ROLLBACK;
