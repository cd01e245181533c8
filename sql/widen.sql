-- snowid_widen_plan, with nothing else running. The TAP tests retype_* have the traffic and the crashes.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

SET client_min_messages = warning;
\set VERBOSITY terse
CALL make_site();
CREATE TABLE site.audit (op text);
CREATE FUNCTION site.audit() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO site.audit VALUES (TG_OP); RETURN NEW; END';
INSERT INTO site.users (boss) SELECT 1 FROM generate_series(1, 2000);
CREATE TRIGGER audit AFTER UPDATE ON site.users FOR EACH STATEMENT EXECUTE FUNCTION site.audit();
ALTER TABLE site.users ENABLE ALWAYS TRIGGER audit;
CREATE RULE audit AS ON UPDATE TO site.posts DO ALSO INSERT INTO site.audit VALUES ('rule');
CREATE TEMP TABLE before AS SELECT facts_of('site') AS fact;
CREATE TEMP VIEW changed AS SELECT fact FROM facts_of('site') AS fact WHERE fact NOT IN (TABLE before) ORDER BY fact COLLATE "C";
SELECT sum(id), sum(boss) FROM site.users;

SELECT step, statement, lock FROM snowid_widen_plan('site.users');
TABLE changed;

-- Abandoned just before the swap.
\set ECHO none
SELECT statement FROM snowid_widen_plan('site.users') WHERE statement !~ 'swap|validate' ORDER BY step \gexec
\set ECHO all
SELECT statement FROM snowid_widen_plan('site.users');
SELECT object, split_part(problem, ':', 1) FROM snowid_check();
CALL snowid_widen_abandon('site.users');
TABLE changed;

-- With the copying left out, the later steps do no harm.
\set ECHO none
SELECT statement FROM snowid_widen_plan('site.users') WHERE statement !~ 'copy' ORDER BY step \gexec
\set ECHO all
SELECT left(statement, 40) FROM snowid_widen_plan('site.users');

CREATE TEMP TABLE stale AS SELECT * FROM snowid_widen_plan('site.users', batch_size => 500, pause => '1 ms');
\set ECHO none
SELECT statement FROM stale WHERE statement !~ 'validate' ORDER BY step \gexec
\set ECHO all
SELECT object, problem FROM snowid_check();
\set ECHO none
SELECT statement FROM snowid_widen_plan('site.users') ORDER BY step \gexec
SELECT statement FROM stale ORDER BY step \gexec
SELECT statement FROM snowid_widen_plan('site.posts') ORDER BY step \gexec
\set ECHO all
TABLE changed;
SELECT split_part(fact, ':', 1) AS gone FROM before EXCEPT SELECT split_part(facts_of('site'), ':', 1);
SELECT sum(id), sum(boss), (SELECT count(*) FROM site.audit) AS audited, (SELECT count(*) FROM snowid_check()) AS findings FROM site.users;
INSERT INTO site.posts (title) VALUES ('next') RETURNING id;
SELECT error_of($$CALL snowid_widen_abandon('site.users')$$);
SELECT bool_or(rewrites_table) AS adoption_rewrites FROM snowid_adopt_schema_plan('site', 'default');

-- What it cannot do online is refused.
CREATE TABLE site.hard (id serial PRIMARY KEY, EXCLUDE (id WITH =) DEFERRABLE, code integer UNIQUE, twice bigint GENERATED ALWAYS AS (code * 2) STORED, n integer);
CREATE TABLE site.parted (code integer REFERENCES site.hard (code)) PARTITION BY LIST (code);
CREATE TABLE site.parent (id integer REFERENCES site.hard);
CREATE TABLE site.child () INHERITS (site.parent);
CREATE INDEX whole ON site.hard ((hard IS NULL));
CREATE TYPE site.change AS (was site.hard);
CREATE TABLE site.guarded (id serial PRIMARY KEY);
ALTER TABLE site.guarded OWNER TO regress_snowid_author, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE TABLE site.aged (id serial PRIMARY KEY, due timestamptz CHECK (due > now()));
INSERT INTO site.aged (due) VALUES (now() + '1 microsecond');
CREATE TABLE site.shared (id serial PRIMARY KEY);
GRANT SELECT ON site.shared TO regress_snowid_author, regress_snowid_reader WITH GRANT OPTION;
SET ROLE regress_snowid_author;
GRANT SELECT ON site.shared TO PUBLIC;
SET ROLE regress_snowid_reader;
GRANT SELECT ON site.shared TO regress_snowid_author WITH GRANT OPTION;
CREATE TABLE site.audited (id serial PRIMARY KEY);
CREATE TRIGGER audit AFTER INSERT ON site.audited EXECUTE FUNCTION site.audit();
RESET ROLE;
REVOKE SELECT ON site.shared FROM regress_snowid_author;
REVOKE EXECUTE ON FUNCTION site.audit FROM PUBLIC;
SET ROLE regress_snowid_reader;
SELECT error_of($$SELECT snowid_widen_plan('site.audited')$$);
RESET ROLE;
SELECT line FROM (VALUES
  ($$'site.hard'$$), ($$'site.hard', 'code'$$), ($$'site.guarded'$$), ($$'site.aged'$$), ($$'site.shared'$$),
  ($$'site.users', 'name'$$), ($$'site.users', batch_size => 0$$)) AS refused (arguments),
  string_to_table(error_of(format('SELECT snowid_widen_plan(%s)', arguments)), E'\n') AS raw, replace(trim(raw), 'default value for ', '') AS line
 ORDER BY arguments COLLATE "C", line COLLATE "C";

DROP SCHEMA site CASCADE;
DROP ROLE regress_snowid_author, regress_snowid_reader;
