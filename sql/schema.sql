-- In a schema off the search path: all still works.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

BEGIN;
CREATE SCHEMA "Odd ""$$ home";
SELECT error_of('ALTER EXTENSION snowid SET SCHEMA "Odd ""$$ home"');
SET LOCAL client_min_messages = warning;
DROP EXTENSION snowid CASCADE;
CREATE EXTENSION snowid SCHEMA "Odd ""$$ home";
\set home '"Odd ""$$ home"'

CREATE TABLE away (s :home.snowflake PRIMARY KEY DEFAULT :home.snowflake_nextval(),
                   u :home.ulid UNIQUE DEFAULT :home.ulid_generate(),
                   k :home.ksuid UNIQUE DEFAULT :home.ksuid_generate(), n serial);
INSERT INTO away SELECT FROM generate_series(1, 1000);
CREATE TABLE away_child (u :home.ulid REFERENCES away (u));
INSERT INTO away_child SELECT u FROM away;

SELECT count(DISTINCT s) AS s, count(DISTINCT u) AS u, count(DISTINCT k) AS k,
       array_agg(n ORDER BY u) = array_agg(n ORDER BY s) AS sorts FROM away;
SELECT count(*) FROM away WHERE s = (SELECT max(s) FROM away) AND u OPERATOR(:home.=) (SELECT :home.max(u) FROM away);

-- Comparisons find our operators, and concatenation stays text.
SELECT bool_and((a.u < b.u, a.u = b.u, a.u IS DISTINCT FROM b.u) = (a.n < b.n, a.n = b.n, a.n <> b.n)) AS ulids,
       bool_and((a.k < b.k, a.k = b.k, NULLIF(a.k, b.k) IS NULL)
                = (a.k OPERATOR(:home.<) b.k, a.n = b.n, a.n = b.n)) AS ksuids,
       bool_and('k:' || a.u || a.k = concat('k:', a.u, a.k)) AS joined, pg_typeof(min('k:' || a.k))
  FROM away a, away b WHERE a.n <= 100 AND b.n <= 100;

SET LOCAL enable_seqscan = off;
SELECT in_plan('Index Cond', 'SELECT FROM away WHERE ' || condition) IS NOT NULL AS by_index, condition
  FROM unnest(ARRAY[$$u = '01K00000000123456789ABCDEF'$$, $$k < 'x'::varchar$$,
                    format($$u OPERATOR(%s.=) '01K00000000123456789ABCDEF'$$, :'home')]) AS condition;
SELECT in_plan('Index Name', format('SELECT FROM away WHERE %s.ulid_timestamp(u) < now()', :'home'));

CREATE TABLE away_parts (id :home.ulid) PARTITION BY RANGE (id);
CALL :home.snowid_create_partitions('away_parts', '2025-01-01', '2025-01-02', '1 day');
SELECT 'away_parts_20250101'::regclass;
CALL :home.snowid_adopt('away', 'n', allow_rewrite => true, layout => 'default');
ROLLBACK;
