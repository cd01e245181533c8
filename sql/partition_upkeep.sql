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
CREATE FUNCTION pg_temp.add_logs(VARIADIC times timestamptz[]) RETURNS void LANGUAGE sql
AS $$INSERT INTO logs (id) SELECT snowflake_min(t, 'js53') FROM unnest(times) AS t$$;

-- A period with rows in the default partition is skipped, and the check says so.
SELECT pg_temp.add_logs('2025-05-31 23:59:59.999', '2025-07-01');
CALL snowid_create_partitions('logs', '2025-02-01', '2025-09-01', '1 month');
SELECT pg_temp.add_logs('2025-02-15', '2025-03-01', '2025-03-31 23:59:59.999');
INSERT INTO notes SELECT max(id) FROM logs WHERE n = 5;
SELECT tableoid::regclass, n, twice FROM logs ORDER BY n;
SELECT string_agg(relname, ' ' ORDER BY relname), relowner::regrole FROM pg_class WHERE relname ~ '^logs_' AND relkind = 'r' GROUP BY 2;
SELECT object, problem FROM snowid_check() WHERE object ~ 'rest|logs';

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
ALTER TABLE bare ALTER id SET DEFAULT snowflake_generate();
SELECT error_of($$CALL snowid_drop_partitions('bare', '2026-02-01')$$);
ALTER TABLE bare ALTER id DROP DEFAULT;
CALL snowid_drop_partitions('bare', '2026-02-01', layout => 'js53');

-- The check warns within one period of the end, and a week at most.
CREATE TABLE ending (id ulid DEFAULT ulid_generate()) PARTITION BY RANGE (id);
CREATE TEMP VIEW warned AS SELECT string_agg(left(problem, 23), ' ') FROM snowid_check() WHERE object ~ 'ending';
TABLE warned;
CALL snowid_create_partitions('ending', now() - interval '1 day', now() + interval '1 us', '1 day');
TABLE warned;
CALL snowid_create_partitions('ending', now(), now() + interval '2 days', '1 day');
TABLE warned;
CREATE TABLE ending_past PARTITION OF ending FOR VALUES FROM (MINVALUE) TO (ulid_min('2025-01-01')) PARTITION BY RANGE (id);
TABLE warned;

-- Foreign keys hold up retention only for a row that stays. Forced row security hides none from that check.
CREATE SCHEMA forum AUTHORIZATION regress_snowid_owner;
SET LOCAL ROLE regress_snowid_owner;
CREATE TABLE forum.posts (id bigint PRIMARY KEY DEFAULT snowflake_generate(), reply_to bigint) PARTITION BY RANGE (id);
CREATE TABLE forum.likes (post bigint REFERENCES forum.posts ON DELETE CASCADE) PARTITION BY RANGE (post);
ALTER TABLE forum.posts ADD CONSTRAINT replies FOREIGN KEY (reply_to) REFERENCES forum.posts ON DELETE CASCADE;
COMMENT ON CONSTRAINT replies ON forum.posts IS 'kept';
ALTER TABLE forum.posts ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY tenants ON forum.posts USING (current_setting('forum.open')::boolean);
CALL snowid_create_partitions('forum.posts', '2026-01-01', '2026-06-01', '1 month');
CALL snowid_create_partitions('forum.likes', '2026-01-01', '2026-06-01', '1 month');
SET LOCAL forum.open = true;
INSERT INTO forum.posts SELECT snowflake_min(format('2026-%s-05', month)::date), snowflake_min(format('2026-%s-05', parent)::date)
  FROM (VALUES (1, 2), (2, 1), (3, 3), (4, 3), (5, 5)) AS months (month, parent);
INSERT INTO forum.likes SELECT id FROM forum.posts;
CREATE FUNCTION pg_temp.take(name text, before text, detach boolean) RETURNS text LANGUAGE sql
AS $$SELECT left(error_of(format('CALL snowid_drop_partitions(%L, %L, %L)', 'forum.' || name, before, detach)), 8)$$;
SELECT pg_temp.take('posts', '2026-03-01', true) AS still_liked;
SELECT pg_temp.take('likes', '2026-05-01', true) AS likes;
SELECT pg_temp.take('posts', '2026-02-01', true) AS still_replied_to;
SELECT pg_temp.take('posts', '2026-03-01', true) AS both_ways;
SELECT pg_temp.take('posts', '2026-04-01', false) AS still_replied_to;
SELECT pg_temp.take('posts', '2026-05-01', false) AS dropped;
SELECT count(*) AS posts, (SELECT count(*) FROM forum.likes_20260101) AS archived,
       left(error_of('INSERT INTO forum.posts VALUES (snowflake_min(''2026-05-09''), 1)'), 5) AS key_holds
  FROM forum.posts;
SELECT obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE conrelid = 'forum.posts'::regclass AND conname = 'replies';
SELECT relname, relforcerowsecurity FROM pg_class WHERE relname ~ '^posts' AND relkind IN ('r', 'p') ORDER BY 1;
RESET ROLE;

SELECT step, error_of(format($$CALL snowid_create_partitions('bare', '2027-02-01', '2027-02-20', %L, 'js53')$$, step))
  FROM unnest('{1 month -29 days, 1 month -28 days, -1 month 31 days, 1 minute, 1 day -1 hour}'::text[]) AS step;
ROLLBACK;
