-- SQL that was written against 0.1.0, with positional and with named arguments. Each adoption has the
-- layout that the changelog asks for.
CREATE TEMP TABLE a (id bigserial PRIMARY KEY);
CREATE TEMP TABLE b (id serial PRIMARY KEY);
CREATE TEMP TABLE c (id bigserial PRIMARY KEY);
CREATE TEMP TABLE d (id serial PRIMARY KEY);
SELECT step, statement, lock, rewrites_table, undo, note FROM snowid_adopt_plan('a', layout => 'default');
SELECT * FROM snowid_adopt_plan('b', 'id', layout => 'default');
SELECT * FROM snowid_adopt_plan(column_name => 'id', relation => 'c', layout => 'default');
CALL snowid_adopt('a', layout => 'default');
CALL snowid_adopt('b', 'id', true, layout => 'default');
CALL snowid_adopt('c', 'id', layout => 'default');
CALL snowid_adopt(allow_rewrite => true, relation => 'd', column_name => 'id', layout => 'default');
INSERT INTO b DEFAULT VALUES;

CREATE TABLE parted (id bigint) PARTITION BY RANGE (id);
CALL snowid_create_partitions('parted', '2025-01-01', '2025-02-01', '1 month');
CALL snowid_create_partitions('parted', '2025-02-01', '2025-03-01', '1 month', 'default');
CALL snowid_create_partitions(relation => 'parted', start_at => '2025-03-01', end_at => '2025-04-01',
                              step => '1 month', layout => 'default');
DROP TABLE parted_20250101, parted_20250201, parted_20250301, parted, a, b, c, d;

SET snowid.max_wait = '1s';
SET snowid.rewrite_time_filters = on;
INSERT INTO logs DEFAULT VALUES;
SELECT snowflake_advance(id => max(id)), snowflake_advance(max(js), layout => 'js53'), snowflake_currval(),
       coalesce(max(typed), 0::bigint), max(ulid) = max(ulid)::uuid, 'k:' || max(ksuid)
  FROM everything WHERE snowflake_timestamp(id) > now() - interval '1 day';
SELECT snowflake_make(t => now(), worker_id => 1, sequence => 2), snowflake_nextval(layout => 'js53'),
       ulid_generate(t => now()), ulid_timestamp('01K00000000123456789ABCDEF'), typeid_generate(prefix => 'a');
