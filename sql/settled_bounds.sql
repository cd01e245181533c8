-- A settled ID is never compared with a key that it does not cover.
\pset format unaligned
\pset tuples_only on
BEGIN;
CREATE FUNCTION own_id() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN snowflake_nextval(); END';
CREATE TABLE keys (
  counted bigserial, identity bigint GENERATED ALWAYS AS IDENTITY, random uuid DEFAULT gen_random_uuid(),
  ours bigint DEFAULT snowflake_nextval(), js bigint DEFAULT snowflake_nextval('js53'), v7 uuid DEFAULT uuidv7_generate(),
  ulid uuid DEFAULT ulid_generate(), wrapped bigint DEFAULT own_id(), last_id bigint DEFAULT -1, fetched bigint);
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nowhere;
CREATE TABLE sharded (id bigint DEFAULT snowflake_nextval()) PARTITION BY RANGE (id);
CREATE FOREIGN TABLE shard PARTITION OF sharded DEFAULT SERVER nowhere;
CREATE VIEW shown AS SELECT counted AS id FROM keys;

SELECT condition, error_of('SELECT FROM keys WHERE ' || condition) FROM (VALUES
  ('counted <= snowflake_settled()'), ('(SELECT snowflake_settled(''default'')) >= identity'),
  ('random <= uuidv7_settled()'), ('ulid <= uuidv7_settled()'), ('v7 <= ulid_settled()::uuid'),
  ('ours <= snowflake_settled(''js53'')'), ('EXISTS (SELECT FROM sharded WHERE id <= snowflake_settled())'),
  ('EXISTS (SELECT FROM shown WHERE id BETWEEN 0 AND snowflake_settled())'),
  ('ours <= snowflake_settled() AND js <= snowflake_settled(''js53'') AND v7 <= uuidv7_settled() AND ulid <= ulid_settled()'),
  ('wrapped <= snowflake_settled() AND last_id <= snowflake_settled() AND fetched <= snowflake_settled()')) AS tried (condition);
ROLLBACK;
