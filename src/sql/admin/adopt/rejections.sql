-- What would refuse a row once its key is a Snowflake.

-- Where the ID is a later part of a range's key, as in (tenant, id): the partitions that end at an
-- ID below `id`, while no other takes `id` for the same tenant.
CREATE FUNCTION @home@._snowid_outgrown_partitions(relation regclass, holders name[], id bigint)
RETURNS SETOF regclass STABLE ROWS 1
BEGIN ATOMIC
  WITH ranges AS MATERIALIZED (
    SELECT partition, place, lows[:place - 1] AS low_start, highs[:place - 1] AS high_start,
           btrim(lows[place], '''') AS low, btrim(highs[place], '''') AS high
      FROM pg_partitioned_table,
           unnest(partattrs::smallint[]) WITH ORDINALITY AS part (number, place),
           pg_attribute,
           @home@._snowid_partitions_of(relation),
           @home@._snowid_range_values(bounds)
     WHERE (partrelid, partstrat, partdefid) = (relation, 'r', 0) AND place > 1
       AND (attrelid, attnum) = (relation, number) AND attname = ANY (holders)
  ), numbered AS (
    SELECT partition, place, low_start, high_start,
           replace(replace(low, 'MINVALUE', '-inf'), 'MAXVALUE', 'inf')::numeric AS low,
           replace(replace(high, 'MINVALUE', '-inf'), 'MAXVALUE', 'inf')::numeric AS high
      FROM ranges
  )
  SELECT partition
    FROM numbered AS ending
   WHERE high > 1 AND high <= id
     AND NOT EXISTS (SELECT FROM numbered AS later
                      WHERE (later.place, later.low_start) = (ending.place, ending.high_start)
                        AND later.low <= id
                        AND (later.high > id OR later.high_start <> later.low_start));
END;

CREATE FUNCTION @home@._snowid_rejections(keys @home@._snowid_key[])
RETURNS TABLE (tried oid, label text, rejects boolean, problem text, hint text)
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT (col).rel, array_agg((col).name) AS holders, max(next_id) AS id
      FROM @home@._snowid_snowflake_holders(keys)
     GROUP BY (col).rel
  ), routes AS MATERIALIZED (
    SELECT rel, id, object::regclass AS partition, rejects, why_untried
      FROM tables,
           @home@._snowid_partition_trials(rel, holders),
           @home@._snowid_try_id(rel, holders, object, reads_others, id)
  ), outcomes (rel, id, object, label, rejects, why_untried) AS (
    SELECT rel, id, NULL::oid, 'every partition', bool_and(rejects), min(why_untried)
      FROM routes
     GROUP BY rel, id
    UNION ALL
    SELECT rel, id, NULL, format('partition %s', partition), true, NULL
      FROM tables, @home@._snowid_outgrown_partitions(rel, holders, id) AS partition
    UNION ALL
    SELECT rel, id, object, label, rejects, why_untried
      FROM tables,
           @home@._snowid_expression_trials(rel, holders),
           @home@._snowid_try_id(rel, holders, object, reads_others, id)
  )
  SELECT object, format('%s of %s', label, rel), rejects,
         CASE
           WHEN rejects THEN format('would reject a Snowflake such as %s', id)
           ELSE format('cannot be tried with a Snowflake: %s', why_untried)
         END,
         CASE
           WHEN rejects THEN 'Change it first, or choose another layout.'
           ELSE 'Run this as that role.'
         END
    FROM outcomes
   WHERE (rejects OR why_untried IS NOT NULL)
     -- A partition that will get no new row may keep any rule.
     AND NOT ARRAY(SELECT relid FROM pg_partition_ancestors(rel))
             && ARRAY(SELECT partition FROM routes WHERE routes.rejects);
END;
