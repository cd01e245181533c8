-- COPY batches the rows that get their IDs from a default, and every row still gets its own.
\pset format unaligned
\pset tuples_only on
CREATE SCHEMA batches;
SET search_path = batches, public;

-- A batch's rows all get their defaults before the first is stored.
CREATE FUNCTION stored() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT count(*) FROM loaded); END';
CREATE FUNCTION stored_before() RETURNS bigint STABLE LANGUAGE plpgsql AS 'BEGIN RETURN stored(); END';
CREATE FUNCTION no_layout() RETURNS snowflake_layout STABLE LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE SEQUENCE reported;
CREATE TABLE loaded (
  n integer, earlier bigint DEFAULT stored_before(), id bigint DEFAULT snowflake_nextval(),
  typed snowflake DEFAULT snowflake_generate('js53', 'reported'), ulid ulid DEFAULT ulid_generate(),
  uuid uuid DEFAULT uuidv7_generate(), unset bigint DEFAULT snowflake_nextval(no_layout()));
CREATE VIEW summary AS
SELECT max(earlier) = 0 AS batched, count(DISTINCT id) AS ids, count(DISTINCT typed) AS typed, count(DISTINCT ulid) AS ulids,
       count(DISTINCT uuid) AS uuids, count(unset) AS unset, max(loaded.typed) = currval('reported') AS reported
  FROM loaded;
COPY loaded (n) FROM STDIN;
1
2
3
\.
TABLE summary;

-- In a condition, a generator is as volatile as ever.
TRUNCATE loaded;
COPY loaded (n) FROM STDIN WHERE snowflake_nextval() <> snowflake_nextval();
1
2
3
\.
TABLE summary;

-- Also for a column that is added while COPY runs.
CREATE TABLE altered AS SELECT generate_series(1, 3) AS n;
CREATE FUNCTION inlined(id bigint) RETURNS bigint RETURN id + 0;
CREATE FUNCTION add_column() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN ALTER TABLE altered ADD id bigint DEFAULT snowflake_nextval(); ALTER TABLE altered ADD wrapped bigint DEFAULT inlined(snowflake_nextval()); RETURN NULL; END';
CREATE TRIGGER add_column AFTER INSERT ON loaded EXECUTE FUNCTION add_column();
COPY loaded (n) FROM STDIN;
\.
ALTER TABLE altered ADD ulid ulid DEFAULT ulid_generate();
SELECT count(DISTINCT id), count(DISTINCT wrapped), count(DISTINCT ulid) FROM altered;

-- And for a prepared statement, in each of its runs.
TRUNCATE loaded;
SET plan_cache_mode = force_generic_plan;
PREPARE fill AS INSERT INTO loaded (n) SELECT generate_series(1, 3);
DROP TRIGGER add_column ON loaded;
CREATE TABLE copied (n integer);
CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN EXECUTE ''EXECUTE fill''; RETURN NULL; END';
CREATE TRIGGER fill AFTER INSERT ON copied EXECUTE FUNCTION fill();
COPY copied FROM STDIN;
\.
EXECUTE fill;
SELECT ids, typed, ulids, uuids FROM summary;

-- Batching gives no role a generator that was taken from it.
BEGIN;
CREATE ROLE regress_loader;
GRANT USAGE ON SCHEMA batches TO regress_loader;
CREATE TABLE guarded (n integer, id ulid DEFAULT ulid_generate());
GRANT INSERT ON guarded TO regress_loader;
REVOKE EXECUTE ON FUNCTION ulid_generate() FROM PUBLIC;
SET ROLE regress_loader;
\copy guarded (n) FROM '/dev/null'
ROLLBACK;

SET client_min_messages = warning;
DROP SCHEMA batches CASCADE;
