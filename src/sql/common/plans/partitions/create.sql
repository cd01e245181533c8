-- Makes the partitions that are missing. ATTACH needs only a weak lock on the table, where
-- PARTITION OF needs the strongest.

CREATE FUNCTION @home@._snowid_new_partition(relation regclass, period @home@._snowid_period)
RETURNS @home@._snowid_step STABLE
RETURN @home@._snowid_compute(@home@._snowid_script(
  format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED '
         'INCLUDING STORAGE INCLUDING COMPRESSION)%s%s', (period).name, relation,
         @home@._snowid_access_method_of(relation), @home@._snowid_tablespace_of(relation)),
  format('ALTER TABLE %s OWNER TO %s', (period).name, @home@._snowid_owner_of(relation)),
  format('ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM (%L) TO (%L)',
         relation, (period).name, (period).low, (period).high)));

CREATE FUNCTION @home@._snowid_creation_steps(creation @home@._snowid_creation)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  WITH missing AS MATERIALIZED (
    SELECT (creation).key.rel, @home@._snowid_missing_periods(creation) AS periods
  ), moving AS MATERIALIZED (
    SELECT rel, periods FROM missing WHERE @home@._snowid_has_rows_to_move(rel, periods)
  ), fence AS MATERIALIZED (
    -- Each ATTACH would scan the default partition, unless a check proves that it need not.
    SELECT rest,
           @home@._snowid_range_condition(rel, periods[1].low, periods[cardinality(periods)].high)
             AS condition
      FROM missing, @home@._snowid_default_partition_of(rel) AS rest
     WHERE cardinality(periods) > 1 AND @home@._snowid_caller_owns(rest)
  ), steps (phase, place, step) AS (
    SELECT phase, 0, step FROM moving, @home@._snowid_move_steps(rel, periods)
    UNION ALL
    SELECT 3, 0, @home@._snowid_change(
             format('ALTER TABLE %s ADD CONSTRAINT snowid_fence CHECK (NOT (%s))', rest, condition))
      FROM fence
    UNION ALL
    SELECT 4, place, @home@._snowid_new_partition(rel, periods[place])
      FROM missing, generate_subscripts(periods, 1) AS place
    UNION ALL
    SELECT 8, 0, @home@._snowid_change(format('ALTER TABLE %s DROP CONSTRAINT snowid_fence', rest))
      FROM fence
  )
  SELECT step FROM steps ORDER BY phase, place, (step).statement COLLATE "C";
END;
