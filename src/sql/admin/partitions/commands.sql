-- Date-named range partitions on an ID key.

-- Two callers take turns, while reads and writes go on.
CREATE FUNCTION @home@._snowid_take_turn(relation regclass) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(relation);
  SELECT @home@._snowid_keep_vacuum_out(ARRAY[
    @home@._snowid_lock_on(relation, 'SHARE UPDATE EXCLUSIVE', with_children => false)]);
END;

CREATE FUNCTION @home@._snowid_create_partitions(creation @home@._snowid_creation) RETURNS void
SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_notify(
           (creation).key.why_timeless || ', so its values will not fall into partitions by time');
  SELECT @home@._snowid_take_turn((creation).key.rel);
  SELECT @home@._snowid_require_safe_attach((creation).key.rel);

  SELECT @home@._snowid_lock_gently(@home@._snowid_attach_locks((creation).key.rel), '800 ms',
                                    coalesce(@home@._snowid_lock_timeout(), '1 min'))
   WHERE CASE WHEN @home@._snowid_default_partition_of((creation).key.rel) IS NOT NULL THEN
           EXISTS (SELECT FROM @home@._snowid_free_periods(creation))
         END;

  SELECT @home@._snowid_run('creation', creation, '400 ms');

  SELECT @home@._snowid_warn(
           format('%s is not made, since %s has rows of its period', skipped.name, rest),
           'They stay there, and so do that period''s new rows. The manual''s page on partitions '
           'says how to move them in a quiet hour.')
    FROM @home@._snowid_default_partition_of((creation).key.rel) AS rest,
         unnest(CASE WHEN rest IS NOT NULL THEN @home@._snowid_missing_periods(creation) END)
           AS skipped;
END;

CREATE PROCEDURE @home@.snowid_create_partitions(
  relation regclass, start_at timestamptz, end_at timestamptz, step interval,
  layout @home@.snowflake_layout DEFAULT NULL)
BEGIN ATOMIC
  SELECT @home@._snowid_require_period(relation, start_at, end_at, step);
  SELECT @home@._snowid_create_partitions(
    (@home@._snowid_partition_key_of(relation, layout), start_at, end_at, step));
END;
COMMENT ON PROCEDURE @home@.snowid_create_partitions IS
  'make date-named range partitions on an ID key';

CREATE FUNCTION @home@.snowid_drop_partitions_plan(
  relation regclass, older_than timestamptz, detach boolean DEFAULT false,
  layout @home@.snowflake_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz,
               estimated_rows bigint)
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_removal(relation) WHERE relation IS NOT NULL;
  SELECT *, @home@._snowid_estimated_rows(partition)
    FROM @home@._snowid_old_partitions(
           @home@._snowid_retention_of(relation, older_than, detach, layout));
END;
COMMENT ON FUNCTION @home@.snowid_drop_partitions_plan IS
  'the partitions that snowid_drop_partitions would take; changes nothing';

-- With row security off, a check of a foreign key fails where it would miss rows.
CREATE FUNCTION @home@._snowid_drop_partitions(retention @home@._snowid_retention) RETURNS void
SET jit = off SET row_security = off
BEGIN ATOMIC
  SELECT @home@._snowid_take_turn((retention).key.rel);
  SELECT @home@._snowid_require_safe_removal((retention).key.rel);
  SELECT @home@._snowid_keep_vacuum_out(locks),
         @home@._snowid_run(
           'removal', ((retention).key, partitions, (retention).detach)::@home@._snowid_removal,
           '400 ms')
    FROM (SELECT array_agg(partition),
                 array_agg(@home@._snowid_lock_on(partition, 'SHARE UPDATE EXCLUSIVE'))
            FROM @home@._snowid_old_partitions(retention)
          HAVING count(*) > 0) AS old (partitions, locks);
END;

CREATE PROCEDURE @home@.snowid_drop_partitions(
  relation regclass, older_than timestamptz, detach boolean DEFAULT false,
  layout @home@.snowflake_layout DEFAULT NULL)
BEGIN ATOMIC
  SELECT @home@._snowid_drop_partitions(
    @home@._snowid_retention_of(relation, older_than, detach, layout));
END;
COMMENT ON PROCEDURE @home@.snowid_drop_partitions IS
  'drop or detach the partitions that lie wholly before a time';
