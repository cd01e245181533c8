-- Where adoption refuses, it says why and changes nothing.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

BEGIN;
CREATE FUNCTION pg_temp.refusal(arguments text) RETURNS text LANGUAGE sql
RETURN regexp_replace(error_of(format('CALL snowid_adopt(%s%s, accept_warnings => true)', arguments,
                                      CASE WHEN arguments !~ 'layout' THEN ', layout => ''default''' END)), '(about|such as) \d+', '\1 N', 'g');

CREATE TABLE small (id serial PRIMARY KEY);
SELECT pg_temp.refusal($$'small'$$);

CREATE TABLE child (small_id integer REFERENCES small, doubled bigint GENERATED ALWAYS AS (small_id * 2) STORED);
CREATE VIEW listed AS SELECT id FROM small;
CREATE MATERIALIZED VIEW counted AS SELECT count(small_id) FROM child;
CREATE POLICY positive ON small USING (id > 0);
CREATE TRIGGER watch BEFORE UPDATE OF id ON small FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
CREATE TABLE archive (old small);
CREATE DOMAIN small_id AS integer;
CREATE TABLE with_domain (id small_id REFERENCES small);
SELECT step, replace(note, 'default value for column', 'column') AS note FROM snowid_adopt_plan('small', layout => 'default', accept_warnings => true)
 WHERE step IS NULL ORDER BY replace(note, 'default value for column', 'column') COLLATE "C";
SELECT left(pg_temp.refusal($$'small', allow_rewrite => true$$), 44);

CREATE TABLE too_high (id bigint PRIMARY KEY);
INSERT INTO too_high VALUES (9000000000000000000);
CREATE TABLE checked (id bigserial PRIMARY KEY CHECK (id < 1000000));
CREATE TABLE ranged (id bigserial PRIMARY KEY) PARTITION BY RANGE (id);
CREATE TABLE ranged_low PARTITION OF ranged FOR VALUES FROM (1) TO (1000000);
CREATE TABLE hashed (id serial PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE follower (id bigint PRIMARY KEY REFERENCES checked);
CREATE TABLE lender (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE borrower (id bigint DEFAULT nextval('lender_id_seq'), name text);
SELECT pg_temp.refusal(arguments) FROM (VALUES
  ($$'too_high'$$), ($$'checked'$$), ($$'ranged'$$), ($$'ranged_low'$$), ($$'hashed', allow_rewrite => true$$),
  ($$'follower'$$), ($$'lender'$$), ($$'borrower'$$), ($$'borrower', 'name'$$), ($$'borrower', 'nope'$$),
  ($$'child', 'doubled'$$), ($$'listed'$$), ($$NULL$$)) AS cases (arguments);

-- Whatever would reject a Snowflake, anywhere that it will be stored.
CREATE DOMAIN modest AS bigint CHECK (VALUE < 1e12);
CREATE FUNCTION shard(integer) RETURNS integer IMMUTABLE RETURN $1 % 4;
CREATE TABLE tenants (id bigserial, tenant integer, legacy integer GENERATED ALWAYS AS (id) STORED, PRIMARY KEY (id, tenant))
  PARTITION BY LIST (tenant);
CREATE TABLE tenant_1 PARTITION OF tenants FOR VALUES IN (1) PARTITION BY RANGE (id, tenant);
CREATE TABLE tenant_1_low PARTITION OF tenant_1 FOR VALUES FROM (MINVALUE, MINVALUE) TO (1000, 0);
CREATE TABLE visits (id modest, tenant integer, FOREIGN KEY (id, tenant) REFERENCES tenants);
CREATE TABLE sharded (id integer CHECK (shard(id) >= tenant), tenant integer, FOREIGN KEY (id, tenant) REFERENCES tenants);
CREATE INDEX by_shard ON sharded (shard(id));
SELECT pg_temp.refusal($$'tenants', allow_rewrite => true$$);

-- Bounds that limit the key where it is a later part. A tenant whose range goes on is no obstacle.
CREATE TABLE orders (tenant text, id bigserial, PRIMARY KEY (tenant, id)) PARTITION BY RANGE (tenant, id);
CREATE TABLE orders_a PARTITION OF orders FOR VALUES FROM ('a), TO (''', 1) TO ('b', 1);
CREATE TABLE orders_c1 PARTITION OF orders FOR VALUES FROM ('c', MINVALUE) TO ('c', 1000);
CREATE TABLE orders_c2 PARTITION OF orders FOR VALUES FROM ('c', 1000) TO ('c', MAXVALUE);
CREATE TABLE orders_d PARTITION OF orders FOR VALUES FROM ('d', 0) TO ('d', 1000);
SELECT pg_temp.refusal($$'orders'$$);
CREATE TABLE orders_rest PARTITION OF orders FOR VALUES FROM ('d', 1000) TO ('e', 0);
SELECT count(*) FILTER (WHERE step IS NULL) AS blockers FROM snowid_adopt_plan('orders', layout => 'default', accept_warnings => true);

-- A generator of the user's own, whose IDs bear a shard's number.
CREATE FUNCTION next_id() RETURNS bigint RETURN snowflake_make(now() - interval '1 s', 5, 0, 'instagram');
CREATE TABLE photos (id bigint PRIMARY KEY DEFAULT next_id());
INSERT INTO photos DEFAULT VALUES;
SELECT pg_temp.refusal($$'photos', layout => 'instagram'$$);
SET LOCAL snowid.worker_id = 5;
SELECT step, split_part(note, '.', 1) AS note FROM snowid_adopt_plan('photos', layout => 'instagram');

-- A worker id that cannot make IDs shows now, not at the first insert.
SET LOCAL snowid.worker_id = 5000;
SELECT pg_temp.refusal($$'borrower', 'id'$$);
RESET snowid.worker_id;

CREATE ROLE regress_snowid_other;
CREATE TABLE hidden (id bigint PRIMARY KEY);
ALTER TABLE hidden OWNER TO regress_snowid_other, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE TABLE mine (id serial PRIMARY KEY);
ALTER TABLE mine OWNER TO regress_snowid_other;
CREATE TABLE theirs (id integer REFERENCES mine);
GRANT ALL ON borrower TO regress_snowid_other;
SET LOCAL ROLE regress_snowid_other;
SELECT pg_temp.refusal($$'borrower', 'id'$$), pg_temp.refusal($$'hidden'$$);
SELECT pg_temp.refusal($$'mine', allow_rewrite => true$$) ~ 'theirs.id cannot become bigint.* owns that table' AS named;
RESET ROLE;
SELECT count(*) AS adopted FROM pg_attrdef WHERE pg_get_expr(adbin, adrelid) ~ 'snowflake';
ROLLBACK;

BEGIN ISOLATION LEVEL REPEATABLE READ;
CREATE TABLE stale (id bigint PRIMARY KEY);
SELECT error_of($$CALL snowid_adopt('stale', layout => 'default')$$);
ROLLBACK;
