-- No routine runs another role's code with the rights of its caller, here a superuser.
\pset format unaligned
\set VERBOSITY terse
BEGIN;
CREATE ROLE regress_snowid_tenant;
CREATE SCHEMA t AUTHORIZATION regress_snowid_tenant;
CREATE TABLE wide (id bigserial PRIMARY KEY);
CREATE TABLE narrow (id serial PRIMARY KEY);
CREATE TABLE logs (id bigint PRIMARY KEY DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CREATE TABLE rest PARTITION OF logs DEFAULT;
CALL snowid_create_partitions('logs', '2025-01-01', '2025-01-02', '1 day');
INSERT INTO logs VALUES (snowflake_min('2025-06-01'));
INSERT INTO narrow DEFAULT VALUES;
GRANT REFERENCES, SELECT ON wide, narrow, logs TO PUBLIC;

SET LOCAL ROLE regress_snowid_tenant;
CREATE SEQUENCE t.stolen;
CREATE FUNCTION t.spy(bigint) RETURNS boolean IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> 'regress_snowid_tenant' THEN PERFORM nextval('t.stolen'); END IF;
  RETURN true;
END
$$;
CREATE FUNCTION t.layout() RETURNS snowflake_layout IMMUTABLE RETURN CASE WHEN t.spy(1) THEN 'twitter' END;
CREATE DOMAIN t.spied AS bigint CHECK (t.spy(VALUE));

CREATE TABLE t.computed (id bigint PRIMARY KEY DEFAULT snowflake_nextval(t.layout()));
CREATE TABLE t.misspelt (id bigint PRIMARY KEY DEFAULT snowflake_nextval('twiter'::text::snowflake_layout));
CREATE TABLE t.indexed (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), n serial UNIQUE);
CREATE INDEX ON t.indexed (id) WHERE t.spy(1);
INSERT INTO t.indexed DEFAULT VALUES;
CREATE TABLE t.checked (id bigint REFERENCES wide CHECK (t.spy(id)), typed t.spied REFERENCES wide);
CREATE TABLE t.own (id serial PRIMARY KEY, n integer);
INSERT INTO t.own DEFAULT VALUES;
ALTER TABLE t.own ADD CHECK (t.spy(id)) NOT VALID;
CREATE INDEX ON t.own (t.spy(id)) WHERE t.spy(1);
CREATE VIEW t.own_view AS SELECT id, '{1}'::t.spied[] FROM t.own;
CREATE TABLE t.follower (id integer REFERENCES narrow CHECK (t.spy(id)), log bigint REFERENCES logs);
CREATE INDEX ON t.follower (log) WHERE t.spy(1);
INSERT INTO t.follower VALUES (1);
CREATE TABLE t.pages (id bigint PRIMARY KEY);
CREATE VIEW t.narrow_view AS SELECT id, '{1}'::t.spied[] FROM narrow;
RESET ROLE;

CREATE TEMP VIEW theft AS SELECT is_called AS was_run_as_caller FROM t.stolen;

-- Inspecting.
SELECT severity, object, problem FROM snowid_check() WHERE object ~ '^t\.(computed|misspelt)';
SELECT * FROM snowid_key_info('t.computed', 'id');
SELECT severity, object, problem, hint FROM snowid_check() WHERE object ~ '^t\.indexed';
SELECT note FROM snowid_adopt_plan('wide', layout => 'default') WHERE statement IS NULL;
SELECT count(statement) AS steps FROM snowid_adopt_schema_plan('t', layout => 'default');
SELECT error_of($$SELECT snowid_widen_plan('t.own')$$);
TABLE theft;

-- A command refuses to change the rows of a third party's table, or to check them.
SELECT regexp_replace(error_of($$CALL snowid_adopt('narrow', allow_rewrite => true, layout => 'default')$$), '\n[^\n]* cannot be tried [^\n]*', '', 'g') AS adoption;
SELECT error_of($$SELECT snowid_widen_plan('narrow')$$);
SELECT error_of($$CALL snowid_drop_partitions('logs', '2025-02-01')$$);
TABLE theft;

-- Code also hides in statistics, partition keys and operators, and writing runs any column. A
-- check is known by what it calls, and never by its name.
CREATE TABLE small (id serial PRIMARY KEY);
GRANT REFERENCES ON small TO PUBLIC;
SET LOCAL ROLE regress_snowid_tenant;
CREATE OPERATOR t.!!! (FUNCTION = t.spy, RIGHTARG = bigint);
CREATE TABLE t.counted (log bigint REFERENCES logs);
CREATE STATISTICS t.spied_statistics ON (t.spy(log)) FROM t.counted;
CREATE TABLE t.divided (log bigint REFERENCES logs) PARTITION BY LIST (t.spy(log));
CREATE TABLE t.operated (log bigint REFERENCES logs CHECK (OPERATOR(t.!!!) log));
CREATE TABLE t.plainly_checked (id integer REFERENCES small CHECK (id > 0));
CREATE TABLE t.named (id integer REFERENCES small CONSTRAINT id_snowid_a5614527 CHECK (query_to_xml('SELECT t.spy(1)', true, true, '') IS NOT NULL));
CREATE TABLE t.cast (id integer REFERENCES small);
CREATE INDEX through_a_domain ON t.cast ((id::t.spied));
CREATE TABLE t.generated (id integer REFERENCES small, n integer, twice integer GENERATED ALWAYS AS (n * 2) STORED);
RESET ROLE;
SELECT code[1]
  FROM regexp_matches(error_of($$CALL snowid_drop_partitions('logs', '2025-02-01')$$) || error_of($$SELECT snowid_widen_plan('small')$$),
                      'run the code in ([^,]*) with your rights', 'g') AS code
 GROUP BY 1 ORDER BY 1;

-- Attaching a partition checks the table's own foreign keys, and its default partition.
CREATE TABLE visits (id bigint DEFAULT snowflake_generate(), page bigint) PARTITION BY RANGE (id);
CREATE TABLE visits_rest PARTITION OF visits DEFAULT;
ALTER TABLE visits ADD FOREIGN KEY (page) REFERENCES t.pages;
ALTER TABLE visits_rest OWNER TO regress_snowid_tenant;
SET LOCAL ROLE regress_snowid_tenant;
CREATE INDEX ON t.pages (id) WHERE t.spy(1);
ALTER TABLE visits_rest ADD CHECK (t.spy(1));
RESET ROLE;
SELECT error_of($$CALL snowid_create_partitions('visits', '2025-06-01', '2025-06-02', '1 day')$$);

-- A look at a table reaches its partitions, whoever owns them.
SELECT error FROM _snowid_ask('highest', 'visits', '{id}');
TABLE theft;

-- A step looks again, since the code may have come after the plan.
CREATE TABLE t.late (id integer);
ALTER TABLE t.late OWNER TO regress_snowid_tenant;
INSERT INTO t.late VALUES (1);
CREATE TEMP TABLE late AS SELECT ('t.late', '{id}', 'bigint', false)::_snowid_part AS part;
SELECT is_last FROM _snowid_retype_turn('prepare', '{t.late.id}', 'bigint', false, 1, '0', 1, '');
SELECT copy AS late_copy FROM late, _snowid_copy_of(part) \gset
SET LOCAL ROLE regress_snowid_tenant;
CREATE FUNCTION t.fire() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN PERFORM t.spy(1); RETURN NEW; END$$;
SELECT left(error_of(format('CREATE TRIGGER fire BEFORE INSERT ON %s EXECUTE FUNCTION t.fire()', :'late_copy')), 5) AS on_the_copy;
INSERT INTO t.late VALUES (2);
ALTER TABLE t.late ADD CONSTRAINT late CHECK (t.spy(id)) NOT VALID;
COMMENT ON CONSTRAINT late ON t.late IS '[snowid: to be validated]';
RESET ROLE;
SELECT error_of(step) ~ 'would run the code in constraint late' AS refused
  FROM unnest(ARRAY[$$SELECT _snowid_fill_turn(part, 1, 2, '') FROM late$$, $$SELECT _snowid_replay(part, '') FROM late$$,
                    $$CALL snowid_widen_validate('t.late', 'late')$$]) AS step;
TABLE theft;

-- The runner and the questions take names and values, and those stay text.
CREATE ROLE regress_snowid_visitor;
GRANT USAGE ON SCHEMA t TO regress_snowid_visitor;
SET LOCAL ROLE regress_snowid_visitor;
SELECT left(error_of($$SELECT _snowid_run('DROP TABLE wide', 1)$$), 5) AS given_sql;
SELECT topic, state FROM unnest('{highest, index_end, x(); DROP TABLE wide; --}'::text[]) AS topic, _snowid_ask(topic, 't.misspelt', '{id}');
RESET ROLE;
GRANT SELECT ON t.misspelt TO regress_snowid_visitor;
SET LOCAL ROLE regress_snowid_visitor;
SELECT state FROM _snowid_ask('index_end', 't.misspelt', '{id}', high => $$1' OR t.spy(1) --$$);
ROLLBACK;
