-- The report on what an adoption would break. adopt_bodies.pl has what plpgsql_check adds.
\pset format unaligned
\pset null NULL
\pset tuples_only on

BEGIN;
CREATE SCHEMA app;
SET LOCAL search_path = app, public;
CREATE TABLE users (id serial PRIMARY KEY, logins integer, num_users integer);
CREATE TABLE teams (id bigserial PRIMARY KEY, created_by integer REFERENCES users);
CREATE TABLE team_users (id serial PRIMARY KEY);

-- Columns with no foreign key. Those of "innocent" hold something else, which stripe_id's name does not show.
CREATE DOMAIN small AS smallint;
CREATE TABLE "Notes" ("ownerUserId" integer, "user" small, user_ids integer[], created_by integer);
CREATE VIEW noted AS SELECT created_by FROM "Notes";
CREATE TABLE seats (user_id integer UNIQUE);
CREATE TABLE tickets (seat integer REFERENCES seats (user_id));
CREATE TABLE versions (item_type text, item_id integer);
CREATE TABLE users_history (id integer, logins integer);
CREATE TYPE mention AS (user_id integer);
CREATE TABLE innocent (users integer, team_user_id integer, user_id bigint, stripe_id integer, fax_user_id integer);
COMMENT ON COLUMN innocent.fax_user_id IS 'Another system''s. snowid-ignore';
SELECT * FROM snowid_adopt_check('users') WHERE severity <> 'info';
SELECT count(result_of(hint || 'SELECT 1')) FROM snowid_adopt_check('users') WHERE hint ^@ 'ALTER';
SELECT object FROM snowid_adopt_check('users') WHERE severity <> 'info';
DROP TABLE "Notes", seats, tickets, versions, innocent CASCADE;

-- Casts. Each hint mends its object, and leaves the other casts alone.
CREATE VIEW narrow AS SELECT id::bigint::integer AS id, (logins * 1.5)::integer AS score FROM users;
CREATE VIEW shown AS SELECT id FROM teams;
CREATE VIEW behind AS SELECT max(id)::integer FROM shown;
CREATE VIEW harmless AS SELECT count(id)::integer, (id % 10)::integer AS shard, length(id::text)::smallint FROM teams GROUP BY id;
CREATE FUNCTION newest() RETURNS bigint RETURN (SELECT abs(id::integer) FROM teams);
CREATE TABLE docs (team bigint REFERENCES teams DEFAULT current_setting('app.team')::integer);
CREATE INDEX by_team ON docs ((team::integer));
CREATE POLICY ours ON docs USING (team = (SELECT nullif(current_setting('app.team'), '')::integer));
SELECT severity, object, problem FROM snowid_adopt_schema_check('app') WHERE severity <> 'info';
SELECT count(result_of(hint || 'SELECT 1')) FROM snowid_adopt_schema_check('app') WHERE severity <> 'info' AND hint !~ '\\ef';
SELECT count(*) FROM snowid_adopt_schema_check('app') WHERE severity <> 'info';
SELECT pg_typeof(max(id)), pg_typeof(max(score)) FROM narrow;

-- Calls that would no longer resolve, and what only a body's text tells.
SAVEPOINT routines;
CREATE FUNCTION touch(n integer, times integer) RETURNS integer LANGUAGE sql AS 'SELECT times';
CREATE VIEW touched AS SELECT touch(id, 1) FROM users;
CREATE FUNCTION touch_all() RETURNS void LANGUAGE sql AS 'SELECT touch(id, 1) FROM users';
CREATE FUNCTION find(wanted integer, OUT total integer) LANGUAGE plpgsql AS $$
DECLARE
  found_one int; -- user_id integer
  p_user_id smallint;
  root_user_id CONSTANT integer := 1;
BEGIN
  SELECT u.id, logins INTO found_one, total FROM users AS u WHERE u.id = wanted;
END
$$;
CREATE FUNCTION register() RETURNS integer LANGUAGE sql AS 'INSERT INTO users DEFAULT VALUES RETURNING id';
CREATE FUNCTION next_user_id() RETURNS integer LANGUAGE plpgsql AS 'BEGIN RETURN 1 + 1; END';
CREATE FUNCTION greet(n integer) RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION added() RETURNS trigger LANGUAGE plpgsql AS 'DECLARE who users.id%TYPE; BEGIN PERFORM greet(who); END';
CREATE FUNCTION tally(days integer) RETURNS integer LANGUAGE sql AS 'SELECT count(id)::int FROM users WHERE logins > days';
CREATE FUNCTION current_user_number() RETURNS integer RETURN 1;
CREATE POLICY mine ON teams USING (created_by = current_user_number());
ALTER TABLE teams ALTER created_by SET DEFAULT current_user_number();
SELECT * FROM snowid_adopt_check('users') WHERE severity <> 'info';
ROLLBACK TO routines;

-- An error or a warning stops an adoption. Warnings can be accepted, and then stay on the list.
CREATE POLICY even ON teams WITH CHECK (id::integer % 2 = 0);
ALTER TABLE teams ENABLE ROW LEVEL SECURITY;
SELECT error_of($$CALL snowid_adopt('teams', layout => 'default', accept_warnings => true)$$);
DROP POLICY even ON teams;
CREATE VIEW narrow_teams AS SELECT id::integer FROM teams;
SELECT count(result_of(format('CREATE TABLE log_%s (team_id integer); SELECT 1', n))) FROM generate_series(1, 6) AS n;
COMMENT ON VIEW narrow_teams IS 'snowid-ignore';
SELECT error_of($$CALL snowid_adopt('teams', layout => 'default')$$);
SELECT note FROM snowid_adopt_plan('teams', layout => 'default') WHERE step IS NULL;
SELECT hint FROM snowid_adopt_check('teams') WHERE problem ^@ 'One plan';
SET LOCAL client_min_messages = warning;
CALL snowid_adopt('teams', layout => 'default', accept_warnings => true);
SELECT severity, object, problem, CASE severity WHEN 'warning' THEN hint END FROM snowid_check() WHERE object ~ 'app';

-- A schema's adoption leaves random keys alone, and lists them.
CREATE SCHEMA choice;
CREATE TABLE choice.magic_links (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
CREATE TABLE choice.orders (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
CREATE TABLE choice.statuses (id bigserial PRIMARY KEY);
CREATE TABLE choice.invoices (id uuid PRIMARY KEY REFERENCES choice.orders);
CREATE TABLE choice.codes (id text PRIMARY KEY DEFAULT nextval('users_id_seq'));
CREATE TABLE choice.years (id integer PRIMARY KEY);
SELECT * FROM snowid_adopt_schema_check('choice', exclude => '{choice.statuses}');
SELECT error_of($$CALL snowid_adopt_schema('choice', exclude => '{users}')$$);
CALL snowid_adopt_schema('choice', exclude => '{choice.statuses}');
CALL snowid_adopt('choice.orders');
SELECT rel, (snowid_key_info(rel, 'id')).format FROM unnest('{choice.magic_links, choice.orders, choice.statuses}'::regclass[]) AS rel;
ROLLBACK;

-- One table's report finds what the schema's does: by name, and where that says nothing, by the data.
BEGIN;
CREATE SCHEMA tracker
  CREATE TABLE people (id serial PRIMARY KEY)
  CREATE TABLE issues (id serial PRIMARY KEY, parent_id integer, root_id integer, author_id integer)
  CREATE TABLE relations (issue_from_id integer, origin integer, quantity integer, year integer, price integer, stripe_id integer);
CREATE TEMP VIEW finds AS
  SELECT rel, object, substring(problem FROM 'holds (.*), and')
    FROM unnest('{tracker.issues, tracker.people}'::regclass[]) AS rel, snowid_adopt_check(rel) WHERE severity = 'warning';
TABLE finds;
INSERT INTO tracker.people SELECT FROM generate_series(1, 200);
INSERT INTO tracker.issues (author_id) SELECT 100 + n % 3 FROM generate_series(1, 5000) AS n;
INSERT INTO tracker.relations SELECT n, n * 16, 1 + n % 10, 2020 + n % 5, n * 100, 1e8 + n FROM generate_series(1, 300) AS n;
ANALYZE tracker.people, tracker.issues, tracker.relations;
TABLE finds;
ROLLBACK;
