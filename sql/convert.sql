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
SELECT error_of($$SELECT snowid_convert_plan('users', 'ulid', respell => true)$$);
ROLLBACK;
SELECT error_of($$SELECT snowid_convert_plan('users', 'ulid')$$);
BEGIN;
ALTER TABLE likes ALTER liker SET DEFAULT '';
SELECT error_of($$SELECT snowid_convert_plan('users', 'ulid', also => '{likes.liker}', respell => true)$$);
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
CREATE FUNCTION pg_temp.verdict_on(condition text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  EXECUTE format('CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS %L', format('BEGIN IF %s THEN NULL; END IF; RETURN NEW; END', condition));
  CREATE TRIGGER fill BEFORE INSERT ON users FOR EACH ROW EXECUTE FUNCTION fill();
  RAISE '%', substring(error_of($q$SELECT snowid_convert_plan('users', 'ulid', respell => true)$q$) FROM 'NO ERROR|treats c.users.id as text');
EXCEPTION WHEN raise_exception THEN
  RETURN SQLERRM;
END
$$;
SELECT pg_temp.verdict_on(condition), condition FROM unnest(ARRAY[
  $$NEW.id IS NULL OR NEW.id = ''$$, $$'' <> NEW.id$$, $$NEW.id NOT LIKE 'tmp%'$$, $$nullif(NEW.id, '') IS NULL$$, 'NEW.id = NEW.name',
  'NEW.id IS DISTINCT FROM OLD.id', $$NEW.id::text = ''$$, 'EXISTS (SELECT FROM posts WHERE posts.author = NEW.id)']) AS condition;
SELECT error_of(format('SELECT snowid_convert_plan(%s)', arguments))
  FROM (VALUES ($$'users', 'integer'$$), ($$'users', NULL$$), ($$'pg_class', 'uuid', 'relpages'$$)) AS refused (arguments);

CREATE TEMP VIEW steps AS SELECT * FROM snowid_convert_plan('users', 'ulid', also => '{likes.liker}', respell => true);
SELECT statement FROM steps WHERE statement ~ 'users';
\set ECHO none
SELECT statement FROM steps WHERE statement !~ 'swap|validate' \gexec
\set ECHO all
SELECT substring(error_of($$SELECT snowid_convert_plan('users', 'uuid')$$) FROM 'c.users is in the middle.*?first');

-- The application can still write what cannot be converted. That stops the swap until it is mended.
\set swap 'CALL snowid_widen_step(''swap'', ''{c.users.id, c.likes.liker}'', ''ulid'', true)'
\set VERBOSITY sqlstate
INSERT INTO users VALUES ('guest');
:swap;
UPDATE users SET id = '01JFZ3K8M2N4P6Q8R0S2T4V6W8' WHERE id = 'guest';
:swap;
DELETE FROM users WHERE name IS NULL;
\set VERBOSITY terse
\set ECHO none
SELECT statement FROM steps \gexec
\set ECHO all
SELECT DISTINCT names.*, pg_typeof(id), pg_typeof(author), pg_typeof(editor), pg_typeof(liker)
  FROM names JOIN posts ON author = id JOIN likes ON liker = id;
INSERT INTO users DEFAULT VALUES RETURNING length(id::text), col_description('users'::regclass, 1);
SELECT conname, convalidated FROM pg_constraint WHERE connamespace = 'c'::regnamespace AND contype <> 'n' ORDER BY 1;
SELECT count(*) AS steps_left FROM snowid_convert_plan('users', 'ulid');

-- The other types. A domain's default stays with the column.
CREATE DOMAIN token AS text DEFAULT gen_random_uuid()::text;
CREATE TABLE sessions (id token PRIMARY KEY);
CREATE TABLE events (id varchar(27) PRIMARY KEY);
INSERT INTO sessions VALUES ('{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}');
INSERT INTO events VALUES ('0ujtsYcgvSTl8PAuAdqWYSMnLOv');
\set ECHO none
SELECT statement FROM snowid_convert_plan('sessions', 'uuid', respell => true) ORDER BY step \gexec
SELECT statement FROM snowid_convert_plan('events', 'ksuid') ORDER BY step \gexec
\set ECHO all
SELECT id, pg_typeof(id) FROM sessions;
SELECT id, pg_typeof(id) FROM events;
INSERT INTO sessions DEFAULT VALUES RETURNING id IS NOT NULL AS has_default;

-- A duplicate that stops an index can be mended.
CREATE TABLE twins (id text PRIMARY KEY);
CALL snowid_widen_step('prepare', '{c.twins.id}', 'uuid', true);
INSERT INTO twins VALUES (md5('a')), (upper(md5('a')));
\set VERBOSITY sqlstate
CALL snowid_widen_step('copy', '{c.twins.id}', 'uuid', true);
\set VERBOSITY terse
DELETE FROM twins WHERE id = md5('a');
\set ECHO none
SELECT statement FROM snowid_convert_plan('twins', 'uuid', respell => true) \gexec
\set ECHO all
TABLE twins;

-- Snowflakes as text. A key that would be respelt is refused when it comes late, too.
CREATE TABLE guilds (id varchar(20) PRIMARY KEY);
CREATE TABLE members (guild varchar(20) REFERENCES guilds);
CREATE TABLE bans (guild_id text);
CREATE TABLE channels (id text PRIMARY KEY);
INSERT INTO guilds VALUES ('900000000000000001');
INSERT INTO members TABLE guilds;
INSERT INTO channels VALUES ('9223372036854775807');
SELECT substring(note FROM 'These may.*?\}') FROM snowid_convert_plan('guilds', 'bigint') WHERE statement ~ 'swap';
\set ECHO none
SELECT statement FROM snowid_convert_plan('guilds', 'bigint') WHERE statement !~ 'swap|validate' \gexec
\set ECHO all
INSERT INTO guilds VALUES ('007');
CALL snowid_widen_step('swap', '{c.guilds.id}');
DELETE FROM guilds WHERE id = '007';
\set ECHO none
SELECT statement FROM snowid_convert_plan('guilds', 'bigint') \gexec
SELECT statement FROM snowid_convert_plan('channels', 'snowflake') \gexec
\set ECHO all
SELECT pg_typeof(guild), guild, pg_typeof(id), id FROM members, channels;

DROP SCHEMA c CASCADE;
