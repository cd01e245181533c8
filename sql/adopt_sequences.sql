-- After an adoption the old sequence cannot mislead.
\pset format unaligned
\pset tuples_only on
SET client_min_messages = warning;
CREATE SCHEMA old;
SET search_path = old, public;

CREATE TABLE orders (id bigserial PRIMARY KEY);
CREATE TABLE lines (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE unused (id bigserial PRIMARY KEY);
CREATE TABLE typed (id snowflake PRIMARY KEY);
CREATE TABLE log (id serial);
INSERT INTO orders DEFAULT VALUES;

-- The caller chooses the layout, and gives up GENERATED ALWAYS.
SELECT error_of(statement) FROM (VALUES
  ($$CALL snowid_adopt('orders')$$), ($$SELECT snowid_adopt_schema_plan('old')$$), ($$CALL snowid_adopt('typed')$$),
  ($$CALL snowid_adopt('lines', layout => 'default')$$)) AS tried (statement);
SELECT hint FROM snowid_adopt_check('lines') WHERE severity = 'error' \gexec

-- The report names what calls nextval.
BEGIN;
CREATE SEQUENCE elsewhere;
CREATE FUNCTION by_name() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.n := NEXTVAL ('"old".orders_id_seq'); RETURN NEW; END$$;
CREATE FUNCTION by_table() RETURNS bigint LANGUAGE sql AS $$SELECT nextval(pg_get_serial_sequence('orders', 'id'))$$;
CREATE FUNCTION atomic() RETURNS bigint RETURN nextval('orders_id_seq');
CREATE FUNCTION overriding() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.id := nextval(TG_ARGV[0]); RETURN NEW; END$$;
CREATE FUNCTION harmless() RETURNS bigint LANGUAGE sql AS $$SELECT nextval('elsewhere') + currval('orders_id_seq')$$;
CREATE VIEW drawing AS SELECT nextval('orders_id_seq');
CREATE TRIGGER numbering BEFORE INSERT ON log FOR EACH ROW EXECUTE FUNCTION by_name();
CREATE TRIGGER overriding BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION overriding('elsewhere');
ALTER SEQUENCE orders_id_seq INCREMENT 50;
SELECT severity, object, hint FROM snowid_adopt_check('orders') WHERE severity <> 'info';
ROLLBACK;

CALL snowid_adopt('orders', layout => 'default');
CALL snowid_adopt('lines', layout => 'js53');
CALL snowid_adopt('unused', layout => 'default', keep_lastval => false);
INSERT INTO log DEFAULT VALUES;
INSERT INTO orders SELECT FROM generate_series(1, 100);
SELECT lastval() = max(id), currval('orders_id_seq') = max(id) FROM orders;
INSERT INTO lines DEFAULT VALUES;
SELECT lastval() = id, currval(pg_get_serial_sequence('lines', 'id')) = id FROM lines;

-- nextval fails, also after a framework has reset the sequence.
SELECT setval('orders_id_seq', max(id)) = max(id) FROM orders;
SELECT left(error_of(format('SELECT nextval(%L)', name)), 5) FROM unnest('{orders_id_seq, lines_id_seq, unused_id_seq}'::text[]) AS name;
SELECT count(*) AS findings FROM snowid_check() WHERE object ^@ 'old.';

-- An earlier release left the sequence open, and a second adoption closes it.
ALTER SEQUENCE orders_id_seq INCREMENT 1 CACHE 20;
ALTER SEQUENCE unused_id_seq INCREMENT 1;
INSERT INTO orders SELECT FROM generate_series(1, 3);
SELECT lastval() = max(id) FROM orders;
SELECT severity, object, problem FROM snowid_check() WHERE object ^@ 'old.';
SELECT hint FROM snowid_check() WHERE object ^@ 'old.' \gexec
SELECT count(*) AS findings FROM snowid_check() WHERE object ^@ 'old.';

-- A migration puts a counter back: a new one, the old one, or one that goes on from the highest key.
CREATE SEQUENCE again;
CREATE SEQUENCE onward;
INSERT INTO unused DEFAULT VALUES;
ALTER TABLE orders ALTER id SET DEFAULT nextval('again');
ALTER TABLE lines ALTER id SET DEFAULT nextval('lines_id_seq');
ALTER TABLE unused ALTER id SET DEFAULT nextval('onward');
SELECT setval('onward', max(id)) > 0 FROM unused;
SELECT severity, object, problem FROM snowid_check() WHERE object ^@ 'old.';
CALL snowid_adopt('lines', layout => 'js53');
INSERT INTO lines DEFAULT VALUES RETURNING id = lastval();

DROP SCHEMA old CASCADE;
