-- The kinds of table that can be widened online, and what must come through it unharmed.
\pset format unaligned
\pset null NULL
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA w;
SET search_path = w, public;
CREATE TEMP TABLE before (fact text);
CREATE TEMP VIEW changed AS
  SELECT fact FROM facts_of('w') AS fact WHERE fact NOT IN (TABLE before) AND fact !~ '_not_null' ORDER BY fact COLLATE "C";
CREATE TEMP VIEW gone AS
  SELECT split_part(fact, ':', 1) AS name FROM before WHERE fact !~ '_not_null' EXCEPT SELECT split_part(facts_of('w'), ':', 1);
CREATE FUNCTION pg_temp.steps(VARIADIC tables regclass[]) RETURNS SETOF text LANGUAGE sql
  AS 'SELECT statement FROM unnest(tables) WITH ORDINALITY AS t (rel, place), snowid_widen_plan(rel) ORDER BY place, step';

-- Partitioned tables, two levels deep, as the key's and as a referrer's.
CREATE TABLE artists (id serial PRIMARY KEY);
CREATE TABLE plays (id serial, day integer NOT NULL, artist integer REFERENCES artists ON DELETE CASCADE, PRIMARY KEY (id, day))
  PARTITION BY RANGE (day);
CREATE TABLE plays_old PARTITION OF plays FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (day);
CREATE TABLE plays_0 PARTITION OF plays_old FOR VALUES FROM (0) TO (5);
CREATE TABLE plays_5 PARTITION OF plays_old (artist DEFAULT 2) FOR VALUES FROM (5) TO (10);
CREATE TABLE plays_new (artist integer, day integer NOT NULL, id integer NOT NULL);
ALTER TABLE plays ATTACH PARTITION plays_new DEFAULT;
CREATE INDEX plays_by_artist ON plays (artist) WHERE artist > 0;
CREATE INDEX only_here ON plays_5 (artist, id);
COMMENT ON CONSTRAINT plays_artist_fkey ON plays IS 'who';
COMMENT ON COLUMN plays_0.artist IS 'a partition''s';
CREATE TABLE empty (artist integer REFERENCES artists, day integer) PARTITION BY LIST (day);
INSERT INTO artists SELECT generate_series(1, 3);
INSERT INTO plays (day, artist) SELECT n % 15, n % 3 + 1 FROM generate_series(1, 300) AS n;
INSERT INTO before SELECT facts_of('w');

SELECT regexp_replace(statement, ' USING .*|, batch.*', '') AS statement FROM snowid_widen_plan('artists');
\set ECHO none
SELECT statement FROM pg_temp.steps('artists') AS statement WHERE statement !~ 'validate' \gexec
\set ECHO all
SELECT object, problem FROM snowid_check();
SELECT left(error_of('INSERT INTO plays (day, artist) VALUES (1, 4)'), 5) AS checked_meanwhile;
\set ECHO none
SELECT pg_temp.steps('artists') \gexec
SELECT pg_temp.steps('plays') \gexec
\set ECHO all
TABLE changed;
TABLE gone;
DELETE FROM artists WHERE id = 3;
SELECT count(*), sum(id), sum(artist) FROM plays;
DROP TABLE artists, plays, empty;

-- A deferrable key, a key named like a word of SQL, statistics, and a column with no foreign key.
CREATE TABLE seats (year serial PRIMARY KEY DEFERRABLE INITIALLY DEFERRED, born date);
CREATE INDEX seats_born ON seats (year, extract(year FROM born), (year % 10));
CREATE STATISTICS seats_pair ON year, born FROM seats;
CREATE TABLE "Versions" (item_id integer);
INSERT INTO seats (born) SELECT date '2000-01-01' + n FROM generate_series(1, 200) AS n;
INSERT INTO "Versions" VALUES (3);
\set ECHO none
SELECT statement FROM snowid_widen_plan('seats', also => ARRAY[' "Versions".ITEM_ID']) ORDER BY step \gexec
\set ECHO all
UPDATE seats SET year = year + 1;
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 'seats_pkey';
SELECT lower(pg_get_indexdef('seats_born'::regclass, 0, true));
SELECT (SELECT count(*) FROM pg_stats WHERE tablename = 'seats_born') AS of_index,
       (SELECT count(*) FROM pg_stats_ext WHERE statistics_name = 'seats_pair') AS extended;
SELECT pg_typeof(item_id), item_id FROM "Versions";
SELECT error_of(format('SELECT snowid_widen_plan(''seats'', also => ARRAY[%L])', name))
  FROM unnest(ARRAY['item_id', 'nowhere.id', '"Versions".id', 'seats.born', 'a; DROP TABLE seats', NULL]) AS name;

-- Each way for a sequence to end at 32 bits. One that cycles, or has a limit beyond them, means it.
CREATE TABLE wide_already (id serial PRIMARY KEY);
ALTER TABLE wide_already ALTER id TYPE bigint;
CREATE TABLE limited (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (MAXVALUE 2000000000));
CREATE TABLE below_zero (id serial PRIMARY KEY);
INSERT INTO below_zero VALUES (1), (2147483647);
ALTER SEQUENCE below_zero_id_seq MINVALUE -2147483648 MAXVALUE -1 START -2147483648 RESTART;
CREATE TABLE downward (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (INCREMENT -1));
CREATE TABLE ring (id integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (MAXVALUE 99 CYCLE));
CREATE TABLE safe (id bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (MAXVALUE 9007199254740991));
CREATE TABLE triggered (id integer PRIMARY KEY, twice integer);
CREATE SEQUENCE "By trigger" AS integer;
CREATE FUNCTION number() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  id triggered.id%TYPE := nextval('"By trigger"');
BEGIN
  NEW.id := id;
  NEW.twice := NEW.id % 10 * 2;
  RETURN NEW;
END
$$;
CREATE TRIGGER number BEFORE INSERT ON triggered FOR EACH ROW EXECUTE FUNCTION number();
INSERT INTO triggered DEFAULT VALUES;
\set ECHO none
SELECT pg_temp.steps('wide_already', 'limited', 'below_zero', 'downward', 'ring', 'safe', 'triggered') \gexec
\set ECHO all
SELECT sequencename, data_type, min_value, max_value FROM pg_sequences WHERE schemaname = 'w' ORDER BY 1;
INSERT INTO below_zero DEFAULT VALUES RETURNING id;
SELECT count(*) AS steps_left FROM pg_temp.steps('wide_already', 'limited', 'below_zero', 'downward', 'ring', 'safe', 'triggered');

-- This connection had compiled that trigger for an integer.
ALTER SEQUENCE "By trigger" RESTART 5000000001;
INSERT INTO triggered DEFAULT VALUES RETURNING id, twice;

-- A rename in the middle stops no insert.
CREATE TABLE renamed (id serial PRIMARY KEY);
\set ECHO none
SELECT statement FROM pg_temp.steps('renamed') AS statement WHERE statement !~ 'swap' \gexec
\set ECHO all
ALTER TABLE renamed RENAME id TO "New id";
ALTER TABLE renamed RENAME TO twice_renamed;
INSERT INTO twice_renamed DEFAULT VALUES;
\set ECHO none
SELECT pg_temp.steps('twice_renamed') \gexec
\set ECHO all
SELECT *, pg_typeof("New id") FROM twice_renamed;
SELECT indexname FROM pg_indexes WHERE tablename = 'twice_renamed';

-- A call that would no longer resolve is refused, until what it calls takes a bigint.
CREATE TABLE tracks (id serial PRIMARY KEY, n integer);
CREATE FUNCTION median(track integer) RETURNS integer LANGUAGE sql AS 'SELECT 1';
CREATE FUNCTION first_median() RETURNS integer LANGUAGE sql AS 'SELECT median(id) FROM tracks';
CREATE FUNCTION measure() RETURNS trigger LANGUAGE plpgsql
  AS 'BEGIN NEW.n := median(NEW.id) + length(concat(NEW.id)) + length(chr(NEW.n)) + sqrt(NEW.id); RETURN NEW; END';
CREATE TRIGGER measure BEFORE UPDATE ON tracks FOR EACH ROW EXECUTE FUNCTION measure();
SELECT error_of($$SELECT snowid_widen_plan('tracks')$$);
CREATE FUNCTION median(track bigint) RETURNS integer LANGUAGE sql AS 'SELECT 1';
\set ECHO none
SELECT pg_temp.steps('tracks') \gexec
\set ECHO all
INSERT INTO tracks (n) VALUES (65);
UPDATE tracks SET n = n RETURNING pg_typeof(id), n, first_median();

-- The column moves to the end, so what takes columns by their position is refused before any change.
CREATE TABLE orders (id serial PRIMARY KEY, n integer);
CREATE TABLE details (id integer REFERENCES orders, note text);
CREATE FUNCTION every_order() RETURNS SETOF orders LANGUAGE sql AS 'TABLE w.orders';
CREATE FUNCTION atomic_orders() RETURNS SETOF orders BEGIN ATOMIC SELECT * FROM orders; END;
CREATE VIEW from_function AS SELECT * FROM every_order();
CREATE VIEW from_json AS SELECT given.* FROM orders, jsonb_populate_record(NULL::orders, to_jsonb(orders.id)) AS given;
CREATE VIEW aliased AS SELECT b FROM orders AS o (a, b) WHERE a > 0;
CREATE VIEW by_name AS SELECT * FROM orders JOIN details USING (id);
SELECT DISTINCT substring(line FROM '(?:view|function) \S+') AS refused
  FROM string_to_table(error_of($$SELECT snowid_widen_plan('orders')$$), E'\n') AS line WHERE line ~ 'by their position' ORDER BY 1;
DROP VIEW from_function, from_json, aliased;
DROP FUNCTION atomic_orders;
SELECT substring(note FROM 'The columns move.*') FROM snowid_widen_plan('orders') WHERE statement ~ 'swap';

-- So is one that is made in the middle.
\set ECHO none
SELECT statement FROM pg_temp.steps('orders') AS statement WHERE statement !~ 'swap' \gexec
\set ECHO all
CREATE VIEW aliased AS SELECT a FROM orders AS o (a);
SELECT error_of($$CALL snowid_widen_swap('orders', 'id')$$);

DROP SCHEMA w CASCADE;
