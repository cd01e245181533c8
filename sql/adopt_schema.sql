-- snowid_adopt_schema, and what adoption rebuilds.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SET client_min_messages = warning;
BEGIN;
CALL make_site();
SET LOCAL search_path = site, public;
CREATE MATERIALIZED VIEW filled AS SELECT id FROM users;
CREATE FUNCTION newest() RETURNS bigint RETURN (SELECT max(id) FROM filled);

-- A cycle, a key that is a foreign key, a free-standing sequence, partitions, and what is no generated key.
CREATE SEQUENCE loose AS integer MAXVALUE 1000;
CREATE TABLE stores (id integer PRIMARY KEY DEFAULT nextval('loose'), manager integer, position serial);
CREATE TABLE staff (id smallserial PRIMARY KEY, store integer REFERENCES stores);
ALTER TABLE stores ADD FOREIGN KEY (manager) REFERENCES staff;
CREATE TABLE profiles (id serial PRIMARY KEY REFERENCES users);
CREATE TABLE payments (id serial, region integer, payer integer REFERENCES users, PRIMARY KEY (id, region)) PARTITION BY LIST (region);
CREATE TABLE payments_all (LIKE payments, CONSTRAINT own_name PRIMARY KEY (id, region));
ALTER TABLE payments ATTACH PARTITION payments_all DEFAULT;
COMMENT ON INDEX own_name IS 'a partition''s';
CREATE TRIGGER paid BEFORE UPDATE OF payer ON payments FOR EACH ROW EXECUTE FUNCTION ignore();
ALTER TABLE payments_all DISABLE TRIGGER paid;
CREATE TABLE tokens (id uuid PRIMARY KEY DEFAULT gen_random_uuid());
CREATE TABLE countries (code integer PRIMARY KEY);
-- This check needs the caller's search path.
CREATE FUNCTION helper(text) RETURNS text IMMUTABLE RETURN $1;
CREATE FUNCTION folded(text) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN helper($1); END';
ALTER TABLE users ADD CHECK (folded(name) <> '' AND id > 0);

CREATE TEMP TABLE before AS SELECT facts_of('site') AS fact;
CREATE TEMP TABLE plan AS SELECT * FROM snowid_adopt_schema_plan('site');
SELECT count(*) FILTER (WHERE step IS NULL) AS blockers, (SELECT count(*) FROM (SELECT facts_of('site') EXCEPT TABLE before) AS d) AS changed FROM plan;
SELECT left(error_of($$CALL snowid_adopt_schema('site')$$), 50);

CREATE TEMP TABLE rewrites (rel text);
CREATE FUNCTION pg_temp.count_rewrite() RETURNS event_trigger LANGUAGE plpgsql
  AS 'BEGIN INSERT INTO pg_temp.rewrites SELECT relname FROM pg_class WHERE oid = pg_event_trigger_table_rewrite_oid(); END';
CREATE EVENT TRIGGER count_rewrite ON table_rewrite EXECUTE FUNCTION pg_temp.count_rewrite();
CALL snowid_adopt_schema('site', allow_rewrite => true);
SELECT string_agg(rel, ' ' ORDER BY rel) AS rewritten FROM rewrites;
DROP EVENT TRIGGER count_rewrite;

SELECT fact AS changed FROM facts_of('site') AS fact WHERE fact NOT IN (TABLE before) ORDER BY fact COLLATE "C";
SELECT split_part(fact, ':', 1) AS gone FROM before EXCEPT SELECT split_part(facts_of('site'), ':', 1);
SELECT count(*) AS second_plan FROM snowid_adopt_schema_plan('site');
SAVEPOINT adopted;
INSERT INTO "Top ""users""" DEFAULT VALUES RETURNING who > 2 ^ 53, name;
SELECT newest();
ROLLBACK TO adopted;

SELECT result_of(string_agg(undo, '; ' ORDER BY step DESC) || '; SELECT 1') AS undone FROM plan;
(SELECT facts_of('site') EXCEPT TABLE before) UNION ALL (TABLE before EXCEPT SELECT facts_of('site'));
INSERT INTO posts (title) VALUES ('next') RETURNING id;
ROLLBACK;

-- A default that means something stays, even if it draws on a sequence.
BEGIN;
CREATE SCHEMA own;
CREATE SEQUENCE own.numbers;
CREATE FUNCTION own.current_tenant() RETURNS uuid STABLE RETURN current_setting('app.tenant')::uuid;
CREATE TABLE own.settings (id uuid PRIMARY KEY DEFAULT own.current_tenant());
CREATE TABLE own.hashed (id uuid PRIMARY KEY DEFAULT md5(nextval('own.numbers')::text)::uuid);
CREATE TABLE own.sharded (id bigint PRIMARY KEY DEFAULT nextval('own.numbers') << 10 | 5);
SELECT count(*) AS steps FROM snowid_adopt_schema_plan('own');
SET LOCAL client_min_messages = notice;
CALL snowid_adopt_schema('own');
ROLLBACK;

-- The new arguments.
BEGIN;
CREATE SCHEMA "My App";
SET LOCAL search_path = "My App", public;
CREATE TABLE counted (id serial PRIMARY KEY);
CREATE TABLE identified (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE other (n serial);
CREATE ROLE regress_snowid_app;
GRANT USAGE ON SCHEMA "My App" TO regress_snowid_app;
GRANT SELECT, INSERT ON counted, identified TO regress_snowid_app;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA "My App" TO regress_snowid_app;
CALL snowid_adopt_schema('My App', true, 'js53', keep_lastval => true);
SELECT count(*) AS second_plan FROM snowid_adopt_schema_plan('"My App"', 'js53', true);
SET LOCAL ROLE regress_snowid_app;
INSERT INTO counted DEFAULT VALUES;
SELECT id = lastval() AND id = currval('counted_id_seq') AND id BETWEEN 2 ^ 40 AND 2 ^ 53 AS reported FROM counted;
INSERT INTO identified DEFAULT VALUES;
SELECT id = lastval() AND id = currval(pg_get_serial_sequence('identified', 'id')) AS reported FROM identified;
SELECT error_of($$SELECT snowflake_generate('default', 'other_n_seq')$$);
RESET ROLE;

CREATE TABLE edge (id bigint PRIMARY KEY);
INSERT INTO edge VALUES (snowflake_make(now(), 7, 0, 'pgedge'));
SELECT left(error_of($$CALL snowid_adopt('edge')$$), 5);
CALL snowid_adopt('edge', layout => 'pgedge');
CALL snowid_adopt('edge', keep_lastval => true);
INSERT INTO edge DEFAULT VALUES;
SELECT max(id) = lastval() AS reported, (snowid_key_info('edge', 'id')).layout FROM edge;
CREATE TABLE sharing (id bigint PRIMARY KEY DEFAULT nextval('other_n_seq'), token uuid);
SELECT error_of(statement) FROM (VALUES
  ($$CALL snowid_adopt('edge', layout => 'js53')$$), ($$CALL snowid_adopt('sharing', 'token', layout => 'js53')$$),
  ($$CALL snowid_adopt('sharing', keep_lastval => true)$$), ($$CALL snowid_adopt_schema('no; such')$$)) AS refused (statement);
ROLLBACK;
