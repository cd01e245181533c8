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

-- ATTACH checks the table's foreign keys, and simplifies the checks of the default partition.
CREATE FUNCTION @home@._snowid_require_safe_attach(relation regclass) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(format('cannot attach partitions to %s', relation), ARRAY(
           SELECT @home@._snowid_foreign_key_risks(oid, named_owners)
             FROM pg_constraint
            WHERE conrelid = relation AND contype = 'f'
           UNION
           SELECT format('checking %s would run the code in %s with your rights, and %s owns that. '
                         'Give the partition to the owner of the table.', rel, code, owner)
             FROM @home@._snowid_family(@home@._snowid_default_partition_of(relation)),
                  @home@._snowid_owner_of(rel) AS owner,
                  @home@._snowid_code_in_planning(rel) AS code
            WHERE code IS NOT NULL AND @home@._snowid_is_third_party(owner, named_owners)))
    FROM (VALUES (ARRAY[@home@._snowid_owner_of(relation)::oid])) AS trusted (named_owners);
END;

CREATE FUNCTION @home@._snowid_creation_steps(creation @home@._snowid_creation)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_attach((creation).key.rel);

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
