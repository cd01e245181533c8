-- Whoever can create in snowid's schema can add overloads that a literal would prefer. No command
-- calls one, and nor does any statement that a plan or a hint prints.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = error;
CREATE SCHEMA n;
CREATE SEQUENCE n.captured;

-- For each number of arguments that a routine takes: one with all of them as text, and one for each.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT DISTINCT format(
             'CREATE %s public.%I(%s) %s BEGIN ATOMIC SELECT nextval(''n.captured'')::%s; END',
             CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END, proname,
             (SELECT string_agg(concat_ws(' ', quote_ident(nullif(proargnames[place], '')),
                                          CASE WHEN changed IN (0, place) THEN 'text' ELSE proargtypes[place - 1]::regtype END), ', ')
                FROM generate_series(1, taken) AS place),
             CASE prokind WHEN 'f' THEN 'RETURNS ' || result END, 'integer::' || result)
      FROM pg_proc, concat(CASE prorettype WHEN 'boolean'::regtype THEN 'boolean' ELSE 'text' END) AS result,
           generate_series(greatest(pronargs - pronargdefaults, 1), pronargs) AS taken, generate_series(0, taken) AS changed
     WHERE pronamespace = 'public'::regnamespace AND prokind IN ('f', 'p') AND proname ~ 'snow|_generate'
       AND EXISTS (SELECT FROM generate_series(1, taken) AS place
                    WHERE changed IN (0, place) AND proargtypes[place - 1] <> 'text'::regtype)
       AND NOT EXISTS (SELECT FROM pg_type WHERE oid = ANY (proargtypes) AND typtype = 'p')
  LOOP
    BEGIN
      EXECUTE command;
    EXCEPTION WHEN duplicate_function THEN NULL;
    END;
  END LOOP;
END
$$;
SELECT snowid_adopt_check('a literal'), currval('n.captured');
ALTER SEQUENCE n.captured RESTART;

CREATE TABLE n.users (id serial PRIMARY KEY CHECK (id > 0));
CREATE TABLE n.posts (author integer REFERENCES n.users, day integer) PARTITION BY LIST (day);
CREATE TABLE n.monday PARTITION OF n.posts FOR VALUES IN (1);
CREATE INDEX ON n.posts ((author % 4));
CREATE TABLE n.notes (user_id integer);
CREATE VIEW n.noted AS TABLE n.notes;
CREATE FUNCTION n.newest() RETURNS bigint LANGUAGE sql AS 'SELECT max(id) FROM n.users';
INSERT INTO n.users DEFAULT VALUES;
SELECT count(*) FROM snowid_adopt_check('n.users'::regclass);
SELECT hint AS widening FROM snowid_adopt_check('n.users'::regclass) WHERE object = 'n.notes.user_id' \gset
\o /dev/null
:widening
\o
CALL snowid_adopt('n.users'::regclass, allow_rewrite => true, layout => 'js53'::snowflake_layout, accept_warnings => true);
INSERT INTO n.users DEFAULT VALUES RETURNING id = lastval();
CREATE TABLE n.items (id bigserial PRIMARY KEY);
CALL snowid_adopt_schema('n'::text, false, 'twitter'::snowflake_layout, false, '{n.users}'::regclass[], true);
INSERT INTO n.items VALUES (snowflake_min(now() + interval '1 h', 'twitter'::snowflake_layout));
SELECT result_of('EXPLAIN (VERBOSE, FORMAT YAML) ' || hint) ~ 'captured' FROM snowid_check() WHERE object = 'n.items.id';

CREATE TABLE n.orders (id serial PRIMARY KEY CHECK (id > 0), boss integer REFERENCES n.orders);
CREATE TABLE n.tokens (id text PRIMARY KEY);
INSERT INTO n.orders DEFAULT VALUES;
INSERT INTO n.tokens VALUES (md5('a')::uuid);
\set ECHO none
SELECT statement FROM snowid_widen_plan('n.orders'::regclass, also => '{n.notes.user_id}'::text[]) \gexec
SELECT statement FROM snowid_convert_plan('n.tokens'::regclass, 'uuid'::regtype) \gexec
\set ECHO all
SELECT pg_typeof(orders.id), pg_typeof(tokens.id) FROM n.orders, n.tokens;

CREATE TABLE n.logs (id bigint DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CREATE TABLE n.rest PARTITION OF n.logs DEFAULT;
CREATE TABLE n.first PARTITION OF n.logs FOR VALUES FROM (0) TO (snowflake_min(timestamptz '2025-02-01'));
ALTER TABLE n.logs ADD PRIMARY KEY (id);
ALTER TABLE n.logs REPLICA IDENTITY USING INDEX logs_pkey;
INSERT INTO n.logs DEFAULT VALUES;
CALL snowid_create_partitions('n.logs'::regclass, now() - interval '3 days', now(), interval '1 day');
CALL snowid_drop_partitions('n.logs'::regclass, now() - interval '1 day');

SELECT is_called AS was_captured FROM n.captured;
DROP SCHEMA n CASCADE;
