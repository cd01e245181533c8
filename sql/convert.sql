-- snowid_convert_plan, with nothing else running. retype_live.pl has the traffic.
\pset format unaligned
\pset null NULL
\set VERBOSITY terse
SET client_min_messages = warning;
CREATE SCHEMA c;
SET search_path = c, public;

-- As Laravel keeps them: char(26), in lower case.
CREATE TABLE users (id char(26) PRIMARY KEY DEFAULT lower(ulid_generate()::text), name text);
CREATE DOMAIN user_id AS varchar(26);
CREATE TABLE posts (author user_id NOT NULL REFERENCES users ON UPDATE CASCADE, editor char(26) REFERENCES users);
CREATE INDEX ON posts (author);
CREATE TABLE likes (liker text);
CREATE VIEW names AS SELECT id, name FROM users;
COMMENT ON COLUMN users.id IS 'the key';
INSERT INTO users VALUES ('01jfz3k8m2n4p6q8r0s2t4v6w8', 'first');
INSERT INTO posts SELECT id FROM users;
INSERT INTO likes VALUES ('01JFZ3K8M2N4P6Q8R0S2T4V6W8'), (' 01jfz3k8m2n4p6q8r0s2t4v6w8');

-- What cannot be converted stops the plan, with examples.
BEGIN;
INSERT INTO users VALUES ('guest'), ('81jfz3k8m2n4p6q8r0s2t4v6w8'), ('it''s');
SELECT error_of($$SELECT snowid_convert_plan('users', 'ulid')$$);
ROLLBACK;
BEGIN;
INSERT INTO users VALUES ('01JFZ3K8M2N4P6Q8R0S2T4V6W8');
SELECT error_of($$SELECT snowid_convert_plan('users', 'ulid')$$);
ROLLBACK;
BEGIN;
CREATE VIEW first_posts AS SELECT * FROM posts WHERE author = '01jfz3k8m2n4p6q8r0s2t4v6w8';
SELECT substring(error_of($$SELECT snowid_convert_plan('users', 'ulid')$$) FROM 'view c.first_posts reads[^,]*');
ROLLBACK;
BEGIN;
CREATE FUNCTION announce() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_notify(''users'', NEW.id); RETURN NEW; END';
CREATE TRIGGER announce AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION announce();
SELECT error_of($$SELECT snowid_convert_plan('users', 'uuid')$$) ~ 'passes c.users.id to pg_notify' AS refused;
ROLLBACK;
SELECT error_of(format('SELECT snowid_convert_plan(%s)', arguments))
  FROM (VALUES ($$'users', 'bigint'$$), ($$'users', NULL$$), ($$'pg_class', 'uuid', 'relpages'$$)) AS refused (arguments);

SELECT statement FROM snowid_convert_plan('users', 'ulid', also => '{likes.liker}');
\set ECHO none
SELECT statement FROM snowid_convert_plan('users', 'ulid', also => '{likes.liker}') WHERE statement ~ 'prepare' ORDER BY step \gexec
\set ECHO all
SELECT left(error_of($$INSERT INTO users VALUES ('guest')$$), 5) AS meanwhile;
SELECT substring(error_of($$SELECT snowid_convert_plan('users', 'uuid')$$) FROM 'c.users is changing.*?first');
CALL snowid_widen_abandon('users', also => '{likes.liker}');
SELECT count(*) AS findings FROM snowid_check();

\set ECHO none
SELECT statement FROM snowid_convert_plan('users', 'ulid', also => '{likes.liker}') ORDER BY step \gexec
\set ECHO all
SELECT DISTINCT names.*, pg_typeof(id), pg_typeof(author), pg_typeof(editor), pg_typeof(liker)
  FROM names JOIN posts ON author = id JOIN likes ON liker = id;
INSERT INTO users DEFAULT VALUES RETURNING length(id::text), col_description('users'::regclass, 4);
SELECT conname, convalidated FROM pg_constraint WHERE connamespace = 'c'::regnamespace AND contype <> 'n' ORDER BY 1;
SELECT count(*) AS steps_left FROM snowid_convert_plan('users', 'ulid');

-- The other types. A domain's default stays with the column.
CREATE DOMAIN token AS text DEFAULT gen_random_uuid()::text;
CREATE TABLE sessions (id token PRIMARY KEY);
CREATE TABLE events (id varchar(27) PRIMARY KEY);
INSERT INTO sessions VALUES ('{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}');
INSERT INTO events VALUES ('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
\set ECHO none
SELECT statement FROM snowid_convert_plan('sessions', 'uuid') ORDER BY step \gexec
SELECT statement FROM snowid_convert_plan('events', 'ksuid') ORDER BY step \gexec
\set ECHO all
SELECT id, pg_typeof(id) FROM sessions;
SELECT id, pg_typeof(id) FROM events;
INSERT INTO sessions DEFAULT VALUES RETURNING id IS NOT NULL AS has_default;

DROP SCHEMA c CASCADE;
