-- Drops or detaches partitions. The server's own checks see to it that no row stays behind which
-- refers to one that goes.

CREATE TYPE @home@._snowid_removal AS (
  key @home@._snowid_partition_key,
  partitions regclass[],
  detach boolean
);

-- The foreign keys that refer to a table's rows. Its own count as such only if they are validated.
CREATE FUNCTION @home@._snowid_referrers_of_ranges(relation regclass)
RETURNS TABLE (foreign_key oid, referrer regclass, is_own boolean) STABLE
BEGIN ATOMIC
  SELECT oid, conrelid, conrelid = ANY (lineage) AND convalidated
    FROM pg_constraint,
         (SELECT array_agg(relid::oid) FROM pg_partition_ancestors(relation)) AS own (lineage)
   WHERE contype = 'f' AND conparentid = 0 AND confrelid = ANY (lineage);
END;

CREATE FUNCTION @home@._snowid_require_safe_removal(relation regclass) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(
           format('cannot take partitions from %s', relation), array_agg(risk))
    FROM @home@._snowid_referrers_of_ranges(relation),
         @home@._snowid_foreign_key_risks(
           foreign_key, ARRAY[@home@._snowid_owner_of(relation)::oid]) AS risk;
END;

-- A second look, under the lock. A client that still draws on the old sequence may have come since.
CREATE FUNCTION @home@._snowid_require_dated(key @home@._snowid_partition_key, relation regclass)
RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_read_committed('taking a partition that may hold counted IDs');
  SELECT @home@._snowid_fail('55000', format('%s now %s', relation, why))
    FROM @home@._snowid_why_undated(key, relation) AS why
   WHERE why IS NOT NULL;
END;

-- The foreign keys by which partitions that go would hold up the retention of a partitioned table,
-- their own or another. One that a partition inherits can be dropped only once that is detached.
CREATE FUNCTION @home@._snowid_leftover_keys(removal @home@._snowid_removal)
RETURNS TABLE (dropping text, is_inherited boolean) STABLE
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I', partition, con.conname),
         con.conparentid <> 0
    FROM unnest((removal).partitions) AS partition,
         LATERAL (SELECT * FROM pg_constraint WHERE conrelid = partition OFFSET 0) AS con
   WHERE con.contype = 'f' AND @home@._snowid_range_column_of(con.confrelid) IS NOT NULL
     AND (con.conparentid = 0 OR (removal).detach AND con.conrelid <> (
            SELECT conrelid FROM pg_constraint WHERE oid = con.conparentid));
END;

-- PostgreSQL reads all bounds again for each DETACH, so one DROP takes all partitions if it can.
-- DETACH takes even a partition's own rows for referrers. So a table's key to itself is dropped,
-- and checked when it is made again.
CREATE FUNCTION @home@._snowid_removal_steps(removal @home@._snowid_removal)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_removal((removal).key.rel);

  WITH doomed AS MATERIALIZED (
    SELECT partition, place, low,
           (SELECT relkind = 'f' FROM pg_class WHERE oid = partition) AS is_foreign
      FROM unnest((removal).partitions) WITH ORDINALITY AS listed (partition, place)
      JOIN @home@._snowid_id_ranges_of((removal).key.rel) USING (partition)
  ), referrers AS MATERIALIZED (
    SELECT * FROM @home@._snowid_referrers_of_ranges((removal).key.rel)
  ), forced AS MATERIALIZED (
    -- Forced row security would hide rows from the checks of foreign keys.
    SELECT DISTINCT rel
      FROM referrers,
           unnest(ARRAY[referrer, (removal).key.rel]) AS top,
           @home@._snowid_family(top)
     WHERE row_security_active(rel) AND @home@._snowid_caller_owns(rel)
  ), steps (phase, place, step) AS (
    SELECT 1, 0, @home@._snowid_lock_steps(
             ARRAY[@home@._snowid_lock_on((removal).key.rel, 'ACCESS EXCLUSIVE', false)])
    UNION ALL
    SELECT 2, place, @home@._snowid_change(@home@._snowid_script(
             CASE WHEN NOT is_foreign THEN format('LOCK TABLE %s', partition) END,
             format('SELECT %1$s._snowid_require_dated(%2$L::%1$s._snowid_partition_key, '
                    '%3$L::regclass)', @home@._snowid_home(), (removal).key, partition)))
      FROM doomed
     WHERE @home@._snowid_may_hold_counted(
             low, (SELECT @home@._snowid_counted_below((removal).key)))
    UNION ALL
    SELECT 3, 0, @home@._snowid_change(format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', rel))
      FROM forced
    UNION ALL
    SELECT 3, 0, @home@._snowid_change(
             @home@._snowid_dropping('pg_constraint'::regclass, foreign_key))
      FROM referrers
     WHERE is_own
    UNION ALL
    SELECT CASE WHEN is_inherited THEN 5 ELSE 3 END, 0, @home@._snowid_change(dropping)
      FROM @home@._snowid_leftover_keys(removal)
    UNION ALL
    SELECT 4, place, @home@._snowid_change(
             format('ALTER TABLE %s DETACH PARTITION %s', (removal).key.rel, partition))
      FROM doomed
     WHERE (removal).detach OR EXISTS (SELECT FROM referrers WHERE NOT is_own)
    UNION ALL
    SELECT 6, 0, @home@._snowid_change(format(
             'DROP %sTABLE %s', CASE WHEN is_foreign THEN 'FOREIGN ' END,
             string_agg(partition::text, ', ' ORDER BY place)))
      FROM doomed
     WHERE NOT (removal).detach
     GROUP BY is_foreign
    UNION ALL
    SELECT 7, 0, @home@._snowid_compute(@home@._snowid_script(making, properties))
      FROM referrers, @home@._snowid_define_constraint(foreign_key)
     WHERE is_own
    UNION ALL
    SELECT 8, 0, @home@._snowid_change(
             format('ALTER TABLE IF EXISTS %s FORCE ROW LEVEL SECURITY', rel))
      FROM forced
    UNION ALL
    -- Or its owner would archive it as an empty table.
    SELECT 9, 0, @home@._snowid_change(
             format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', partition))
      FROM doomed
     WHERE (removal).detach AND (SELECT relforcerowsecurity FROM pg_class WHERE oid = partition)
       AND NOT EXISTS (SELECT FROM pg_policy WHERE polrelid = partition)
    UNION ALL
    SELECT 10, 0, @home@._snowid_notice(
             CASE WHEN (removal).detach THEN 'detached ' ELSE 'dropped ' END
             || string_agg(partition::text, ', ' ORDER BY place))
      FROM doomed
  )
  SELECT step FROM steps ORDER BY phase, place;
END;
