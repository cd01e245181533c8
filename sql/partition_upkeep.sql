-- Partitions through the life of a table: rows that came early, and retention.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

\set VERBOSITY terse
BEGIN;
CREATE ROLE regress_snowid_owner;
CREATE TABLE logs (gone integer, id bigint PRIMARY KEY DEFAULT snowflake_generate('js53'), n integer GENERATED ALWAYS AS IDENTITY,
                   twice integer GENERATED ALWAYS AS (n * 2) STORED) PARTITION BY RANGE (id);
ALTER TABLE logs DROP gone, OWNER TO regress_snowid_owner;
CREATE TABLE rest PARTITION OF logs DEFAULT;
CREATE TABLE notes (log bigint REFERENCES logs ON DELETE CASCADE);
INSERT INTO logs (id) SELECT snowflake_min(t, 'js53') FROM unnest('{2025-02-15, 2025-03-01, 2025-03-31 23:59:59.999, 2025-06-01}'::timestamptz[]) AS t;
INSERT INTO notes SELECT max(id) FROM logs WHERE n = 3;
CREATE FUNCTION pg_temp.refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'a trigger fired'; END$$;
CREATE TRIGGER refuse BEFORE INSERT OR DELETE ON logs FOR EACH ROW EXECUTE FUNCTION pg_temp.refuse();

CALL snowid_create_partitions('logs', '2025-02-01', '2025-05-01', '1 month');
SELECT tableoid::regclass, n, twice, (SELECT count(*) FROM notes WHERE log = id) AS notes FROM logs ORDER BY n;
SELECT DISTINCT relowner::regrole, tgenabled FROM pg_class c JOIN pg_trigger ON tgrelid = c.oid AND tgname = 'refuse' WHERE relname ~ '^logs_';
SELECT left(error_of('INSERT INTO notes VALUES (1)'), 5), error_of('DELETE FROM rest');

-- Only what lies wholly before the time goes, whatever it is called.
ALTER TABLE logs_20250401 RENAME TO logs_19990101;
CALL snowid_drop_partitions('logs', '2025-02-28 23:59:59.999');
CALL snowid_drop_partitions('logs', '2025-03-01', detach => true);
SELECT count(*) FROM logs_20250201;
SELECT left(error_of($$CALL snowid_drop_partitions('logs', '2025-04-30')$$), 5) AS still_referred_to;
DELETE FROM notes;
CALL snowid_drop_partitions('logs', '2025-04-30');
CALL snowid_drop_partitions('logs', 'infinity');
SELECT relid FROM pg_partition_tree('logs') WHERE isleaf;

-- Bounds that were made by hand.
CREATE TABLE uuids (id uuid DEFAULT uuidv7_generate()) PARTITION BY RANGE (id);
CREATE TABLE oldest PARTITION OF uuids FOR VALUES FROM (MINVALUE) TO (uuidv7_min('2025-01-01'));
CREATE TABLE uneven PARTITION OF uuids FOR VALUES FROM (uuidv7_min('2025-01-01')) TO (uuidv7_max('2025-02-01'));
CREATE TABLE newest PARTITION OF uuids FOR VALUES FROM (uuidv7_max('2025-02-01')) TO (MAXVALUE);
CALL snowid_drop_partitions('uuids', '2025-02-01');
CALL snowid_drop_partitions('uuids', 'infinity');

-- With no default to tell the layout, fresh rows would seem old.
CREATE TABLE bare (id bigint) PARTITION BY RANGE (id);
CALL snowid_create_partitions('bare', '2026-01-01', '2026-03-01', '1 month', 'js53');
SELECT error_of($$CALL snowid_drop_partitions('bare', '2026-02-01')$$), error_of($$CALL snowid_drop_partitions('bare', NULL)$$);
CALL snowid_drop_partitions('bare', '2026-02-01', layout => 'js53');

-- A move leaves the caller's constraints as they were, and the table's own deferred ones too.
CREATE TABLE parents (id integer PRIMARY KEY);
CREATE TABLE children (parent integer REFERENCES parents DEFERRABLE INITIALLY DEFERRED);
CREATE TABLE early (id bigint DEFAULT snowflake_generate(), parent integer) PARTITION BY RANGE (id);
CREATE TABLE early_rest PARTITION OF early DEFAULT;
INSERT INTO parents VALUES (1);
INSERT INTO early VALUES (snowflake_min('2025-02-15'), 1);
ALTER TABLE early ADD FOREIGN KEY (parent) REFERENCES parents DEFERRABLE INITIALLY DEFERRED;
CREATE TRIGGER refuse BEFORE INSERT ON early FOR EACH ROW EXECUTE FUNCTION pg_temp.refuse();
CALL snowid_create_partitions('early', '2025-02-01', '2025-04-01', '1 month');
SELECT tableoid::regclass, parent FROM early;
SELECT conrelid::regclass, pg_get_constraintdef(oid) FROM pg_constraint WHERE conname ~ '^(early|snowid)' ORDER BY conrelid::regclass::text;
INSERT INTO children VALUES (2);
INSERT INTO parents VALUES (2);

-- The owner may not drop another role's foreign key, and is told so before anything changes.
CREATE TABLE theirs (id bigint PRIMARY KEY DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CREATE TABLE theirs_rest PARTITION OF theirs DEFAULT;
INSERT INTO theirs VALUES (snowflake_min('2025-02-15'));
CREATE ROLE regress_snowid_neighbour;
CREATE TABLE neighbours (id bigint REFERENCES theirs);
ALTER TABLE theirs OWNER TO regress_snowid_owner;
ALTER TABLE theirs_rest OWNER TO regress_snowid_owner;
ALTER TABLE neighbours OWNER TO regress_snowid_neighbour;
SET LOCAL ROLE regress_snowid_owner;
SELECT error_of($$CALL snowid_create_partitions('theirs', '2025-02-01', '2025-03-01', '1 month')$$);
RESET ROLE;

SELECT step, error_of(format($$CALL snowid_create_partitions('bare', '2027-02-01', '2027-02-20', %L, 'js53')$$, step))
  FROM unnest('{1 month -29 days, 1 month -28 days, -1 month 31 days, 1 minute, 1 day -1 hour}'::text[]) AS step;
ROLLBACK;
