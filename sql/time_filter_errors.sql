-- The rewrite computes no value that could fail where the query would have skipped it.
SET timezone = 'UTC';
SET datestyle = 'ISO';
SET intervalstyle = 'postgres';
\pset format unaligned
\pset null NULL

BEGIN;
CREATE TABLE parted (id bigint PRIMARY KEY, n integer) PARTITION BY RANGE (id);
CALL snowid_create_partitions('parted', '2025-01-01', '2025-04-01', '1 month');
INSERT INTO parted SELECT snowflake_make('2025-02-01', 0, n), n FROM generate_series(1, 100) AS n;
CREATE TABLE marks (name text PRIMARY KEY, typed text, at timestamptz, step interval);
INSERT INTO marks VALUES ('sane', '2025-01-15', '2025-01-15', '1 day'), ('wild', 'junk', '294276-12-31', '170000000 years');
ANALYZE parted, marks;
SET LOCAL plan_cache_mode = force_generic_plan;
SET LOCAL enable_seqscan = off;
SET LOCAL jit = off;
SET LOCAL max_parallel_workers_per_gather = 0;  -- a Gather runs subqueries early by itself

-- No row reaches the filter. $1 is junk, and $2 to $4 overflow.
CREATE FUNCTION pg_temp.try(value text, OUT outcome text, OUT uses_key boolean) LANGUAGE plpgsql AS $$
DECLARE
  call CONSTANT text := $call$EXECUTE tried ('junk', '294276-12-31', '170000000 years', 1e300)$call$;
BEGIN
  EXECUTE format('PREPARE tried (text, timestamptz, interval, float8) AS
                  SELECT (SELECT count(*) FROM parted WHERE n < 0 AND snowflake_timestamp(id) > %s) FROM marks m', value);
  outcome := error_of(call);
  uses_key := in_plan('Index Cond', call) ~ 'id >=' OR in_plan('Subplans Removed', call) <> '0';
  DEALLOCATE tried;
END
$$;
SELECT outcome, uses_key IS TRUE AS uses_key, value FROM (VALUES
  ('$1::timestamptz'), ('m.typed::timestamptz'), ('(SELECT at FROM marks)'),
  ($$(SELECT typed::timestamptz FROM marks WHERE name = 'wild')$$), ($$(SELECT max(at + step) FROM marks)$$),
  ('$2'), ('m.at'), ($$$2 + interval '1 year'$$), ('now() - $3'), ($$now() - $4 * interval '1 day'$$),
  ('m.at + m.step - m.step'), ($$(SELECT now() - interval '1 hour')$$), ('(SELECT max(at) FROM marks)'),
  ('(SELECT at FROM marks ORDER BY name LIMIT 1)'), ($$(SELECT at FROM marks WHERE name = 'sane')$$)) AS tried (value),
  pg_temp.try(value);

-- A shifted bound keeps its rows.
SELECT count(*) FROM marks JOIN parted ON snowflake_timestamp(id) = at + 17 * step WHERE name = 'sane';
SELECT count(*) FROM marks JOIN parted ON snowflake_timestamp(id) > at - step * 400000 WHERE name = 'sane';

-- The planner leaves a domain's check for the rows.
CREATE DOMAIN future AS timestamptz CHECK (VALUE > '3000-01-01');
SELECT * FROM pg_temp.try('now()::future');

-- An empty name is not the session's zone. Whether it is a zone at all depends on the version.
CREATE FUNCTION pg_temp.in_empty_zone(rewrite text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
  PERFORM set_config('snowid.rewrite_time_filters', rewrite, true);
  RETURN result_of($query$SELECT count(*) FROM parted
                           WHERE snowflake_timestamp(id) AT TIME ZONE '' < '2025-02-01 01:00'$query$);
EXCEPTION WHEN invalid_parameter_value THEN
  RETURN SQLERRM;
END
$$;
SET LOCAL timezone = 'Asia/Tokyo';
SELECT pg_temp.in_empty_zone('off') = pg_temp.in_empty_zone('on') AS same;
SET LOCAL timezone = 'UTC';

-- A cached plan meets a setting that is no longer a time.
SET LOCAL app.since = '2025-01-15';
PREPARE since AS SELECT count(*) FROM parted
 WHERE current_setting('app.since') <> '' AND snowflake_timestamp(id) > current_setting('app.since')::timestamptz;
EXECUTE since;
SET LOCAL app.since = '';
EXECUTE since;
ROLLBACK;
