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
  ($$'uuids', '2025-01-01', '2525-01-01', '1 hour'$$), ($$'uuids', '2025-05-01', '2025-07-01', '1 month'$$),
  ($$'monthly', '2024-10-01', '2025-01-01', '1 month'$$)) AS bad (arguments);
SELECT count(*) AS unchanged FROM parts WHERE parent = 'uuids';
ROLLBACK;
