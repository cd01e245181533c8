-- Time order on partitions, inheritance trees and UNION ALL, whose paths the planner goes on to change.
SET timezone = 'UTC';
SET datestyle = 'ISO';
\pset format unaligned
\pset null NULL
BEGIN;

-- A partition's pieces are not pruned as if they were partitions.
CREATE TABLE parted (id bigint PRIMARY KEY, kind integer) PARTITION BY RANGE (id);
CALL snowid_create_partitions('parted', '2026-01-01', '2026-01-05', '1 day');
INSERT INTO parted
SELECT snowflake_min(timestamptz '2026-01-03' + n * interval '1 s'), n % 3
  FROM generate_series(1, 3000) AS n;
ANALYZE parted;
PREPARE newest AS
SELECT snowflake_timestamp(id) FROM parted WHERE kind = 1 ORDER BY 1 DESC LIMIT 3;
EXECUTE newest;
SELECT in_plan('Index Name', 'EXECUTE newest') IS NOT NULL AS uses_key;

-- A join keeps its condition where only some of the tables have an index for it.
CREATE TABLE parent (id bigint PRIMARY KEY, n integer);
CREATE TABLE child (PRIMARY KEY (id), UNIQUE (n)) INHERITS (parent);
INSERT INTO parent
SELECT snowflake_min(timestamptz '2026-01-01' + n * interval '1 s'), n
  FROM generate_series(1, 6) AS n;
INSERT INTO child
SELECT snowflake_min(timestamptz '2026-01-01' + n * interval '1 s'), n
  FROM generate_series(7, 3000) AS n;
CREATE TABLE wanted (n integer PRIMARY KEY);
INSERT INTO wanted VALUES (2), (70), (700);
ANALYZE parent, child, wanted;
SET LOCAL enable_seqscan = off;
SET LOCAL enable_hashjoin = off;
SET LOCAL enable_mergejoin = off;
SELECT parent.n FROM wanted LEFT JOIN parent USING (n) ORDER BY snowflake_timestamp(id);

-- A branch's layout is NULL.
SELECT snowflake_timestamp(id, layout)
  FROM (SELECT id, NULL::snowflake_layout FROM child
        UNION ALL SELECT id, 'default' FROM ONLY parent) AS both_tables (id, layout)
 ORDER BY 1 LIMIT 1;
ROLLBACK;
