-- What would refuse a row once its key is a Snowflake.

-- Whether an expression fails, or is false in every sample, because of the ID. If it reads other
-- columns too, only samples count in which it holds for the ID 1.
CREATE FUNCTION @home@._snowid_try_id(
  relation regclass, holders name[], object oid, reads_others boolean, id bigint,
  OUT rejects boolean, OUT why_untried text)
BEGIN ATOMIC
  SELECT (bool_or(left(big.state, 2) IN ('22', '23', 'P0')) FILTER (WHERE counts)
          OR bool_and(big.value = 'false') FILTER (WHERE counts)) IS TRUE,
         min(big.error) FILTER (WHERE big.state = '42501' AND sample = 'emptiest')
    FROM unnest('{emptiest, ones, stored}'::@home@._snowid_sample[]) AS sample,
         @home@._snowid_ask(
           'trial', CASE WHEN reads_others OR sample = 'emptiest' THEN relation END,
           holders, object, id => id, sample => sample) AS big,
         @home@._snowid_ask(
           'trial', CASE WHEN reads_others THEN relation END,
           holders, object, id => 1, sample => sample) AS small,
         LATERAL (SELECT small.value = 'true' OR NOT reads_others) AS fair (counts);
END;

CREATE FUNCTION @home@._snowid_rejections(keys @home@._snowid_key[]) RETURNS SETOF text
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
  ), outcomes (rel, id, label, rejects, why_untried) AS (
    SELECT rel, id, 'every partition', bool_and(rejects), min(why_untried)
      FROM routes
     GROUP BY rel, id
    UNION ALL
    SELECT rel, id, label, rejects, why_untried
      FROM tables,
           @home@._snowid_expression_trials(rel, holders),
           @home@._snowid_try_id(rel, holders, object, reads_others, id)
  )
  SELECT CASE
           WHEN rejects THEN
             format('%s of %s would reject a Snowflake such as %s. Change it first, or choose '
                    'another layout.', label, rel, id)
           ELSE format('%s of %s cannot be tried with a Snowflake: %s. Run this as that role.',
                       label, rel, why_untried)
         END
    FROM outcomes
   WHERE (rejects OR why_untried IS NOT NULL)
     -- A partition that will get no new row may keep any rule.
     AND NOT ARRAY(SELECT relid FROM pg_partition_ancestors(rel))
             && ARRAY(SELECT partition FROM routes WHERE routes.rejects);
END;
