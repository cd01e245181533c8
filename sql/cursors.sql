-- Cursors, with one session. The TAP tests cursors_* have the writers.
\pset format unaligned
\pset tuples_only on
\pset null NULL
SET client_min_messages = warning;
\set VERBOSITY terse
CREATE SCHEMA box;
SET search_path = box, public;

CREATE TABLE mail (id serial PRIMARY KEY, n integer, "to" name DEFAULT 'regress_snowid_mailer');
INSERT INTO mail (n) SELECT generate_series(1, 5);
CALL snowid_add_cursor('mail', 'mailer');
CREATE TEMP VIEW states AS SELECT relation, name, position, lag, held_back_by IS NOT NULL FROM snowid_cursors ORDER BY name;

-- It starts before the first row, and moves with the transaction.
SELECT n FROM snowid_poll(NULL::mail, 'mailer', max_rows => 2);
BEGIN;
SELECT n FROM snowid_poll(NULL::mail, 'mailer');
ROLLBACK;
TABLE states;
SELECT count(*) FROM snowid_poll(NULL::mail, 'mailer');
SELECT count(*) FROM snowid_poll(NULL::mail, 'mailer', wait => '10 ms');

-- Neither a row of the open transaction nor a key beyond the sequence carries it along.
INSERT INTO mail VALUES (1000, 0);
BEGIN;
INSERT INTO mail (n) VALUES (6);
SELECT count(*) FROM snowid_poll(NULL::mail, 'mailer');
TABLE states;
COMMIT;
SELECT n FROM snowid_poll(NULL::mail, 'mailer');
DELETE FROM mail WHERE id = 1000;

-- It comes through renames, a widening and an adoption.
INSERT INTO mail (n) VALUES (7);
ALTER TABLE mail RENAME TO "Out box";
ALTER TABLE "Out box" RENAME id TO "key";
\set ECHO none
SELECT statement FROM snowid_widen_plan('"Out box"') \gexec
\set ECHO all
CALL snowid_adopt('"Out box"', layout => 'js53');
INSERT INTO "Out box" (n) VALUES (8);
SELECT n, key > 2 ^ 40 FROM snowid_poll(NULL::"Out box", 'mailer');
ALTER TABLE "Out box" RENAME TO mail;

-- The caller's rights and row security apply, and no role moves another's cursor.
CREATE ROLE regress_snowid_mailer;
CREATE ROLE regress_snowid_owner;
GRANT USAGE ON SCHEMA box TO PUBLIC;
ALTER TABLE mail OWNER TO regress_snowid_owner, ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON mail USING ("to" = current_user);
UPDATE mail SET "to" = 'other' WHERE n < 7;
SET ROLE regress_snowid_mailer;
CALL snowid_add_cursor('mail', 'mine');
RESET ROLE;
GRANT SELECT ON mail TO regress_snowid_mailer;
SET ROLE regress_snowid_mailer;
CALL snowid_add_cursor('mail', 'mine');
SELECT n FROM snowid_poll(NULL::mail, 'mine');
SELECT left(error_of(statement), 70) FROM (VALUES
  ($$SELECT snowid_poll(NULL::mail, 'mailer')$$), ($$CALL snowid_drop_cursor('mail', 'mailer')$$),
  ($$UPDATE _snowid_positions SET position = NULL$$), ($$UPDATE _snowid_own_positions SET owner = 'regress_snowid_owner'$$)) AS tried (statement);
UPDATE _snowid_own_positions SET position = NULL WHERE name = 'mailer' RETURNING name;
SET ROLE regress_snowid_owner;
SELECT left(error_of($$SELECT snowid_poll(NULL::mail, 'mine')$$), 5);
CALL snowid_drop_cursor('mail', 'mine');
RESET ROLE;

-- Bad arguments.
SELECT error_of(statement) FROM (VALUES
  ($$SELECT snowid_poll(NULL::mail, 'x''; --')$$), ($$CALL snowid_drop_cursor('mail', 'mine')$$), ($$CALL snowid_add_cursor('mail', 'mailer')$$),
  ($$CALL snowid_add_cursor('mail', '')$$), ($$CALL snowid_add_cursor('mail', 'c', 'nope')$$), ($$SELECT snowid_poll(NULL::mail, 'mailer', 0)$$),
  ($$SELECT snowid_poll(1, 'mailer')$$)) AS tried (statement);
BEGIN ISOLATION LEVEL REPEATABLE READ;
SELECT snowid_poll(NULL::mail, 'mailer');
ROLLBACK;

-- A key that it cannot cover is refused, also when it becomes so later.
CREATE TABLE keys (id bigint GENERATED ALWAYS AS IDENTITY, random uuid DEFAULT gen_random_uuid(), given integer,
                   scaled bigint DEFAULT nextval('keys_id_seq') % 10, dated uuid DEFAULT uuidv7_generate(now()));
SELECT error_of(format('CALL snowid_add_cursor(''keys'', ''c'', %L)', name)) FROM unnest('{NULL, random, given, scaled, dated}'::text[]) AS name;
ALTER TABLE keys DROP scaled;
CALL snowid_add_cursor('keys', 'c', 'id');
INSERT INTO keys SELECT FROM generate_series(1, 3);
SELECT count(*) FROM snowid_poll(NULL::keys, 'c');
CREATE FUNCTION pg_temp.poll_after(change text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE 'ALTER SEQUENCE keys_id_seq ' || change;
  RAISE '%', error_of('SELECT snowid_poll(NULL::keys, ''c'')');
EXCEPTION WHEN raise_exception THEN
  RETURN SQLERRM;
END
$$;
SELECT pg_temp.poll_after(change) FROM unnest('{CACHE 2, CYCLE, INCREMENT -1, RESTART}'::text[]) AS change;

-- The check names a cursor that fails, and one that is stuck.
ALTER SEQUENCE keys_id_seq CACHE 2;
INSERT INTO mail DEFAULT VALUES;
UPDATE _snowid_positions SET moved_at = now() - interval '1 hour';
SELECT severity, object, left(problem, 30), hint FROM snowid_check() WHERE object ^@ 'cursor';

-- Retention waits for it.
CREATE TABLE logs (id bigint PRIMARY KEY DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CALL snowid_create_partitions('logs', '2026-01-01 UTC', '2026-01-03 UTC', '1 day');
INSERT INTO logs VALUES (snowflake_min('2026-01-01 12:00 UTC')), (snowflake_min('2026-01-02 12:00 UTC'));
CALL snowid_add_cursor('logs', 'archiver');
SELECT count(*) FROM snowid_poll(NULL::logs, 'archiver', 1);
ALTER TABLE logs OWNER TO regress_snowid_owner;
UPDATE _snowid_positions SET owner = 'regress_snowid_mailer' WHERE name = 'archiver';
CALL snowid_drop_partitions('logs', '2026-02-01');
SELECT tableoid::regclass FROM logs;

DROP SCHEMA box CASCADE;
SELECT count(*) FROM snowid_cursors;
DROP ROLE regress_snowid_mailer, regress_snowid_owner;
