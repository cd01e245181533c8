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

  -- The wait for snapshots comes before the locks, so that it holds no one up.
  SELECT @home@._snowid_require_safe_move((creation).key.rel, waits_for_snapshots => true)
   WHERE @home@._snowid_has_rows_to_move(
           (creation).key.rel, @home@._snowid_missing_periods(creation));
  SELECT @home@._snowid_lock_gently(@home@._snowid_move_locks((creation).key.rel), '800 ms',
                                    coalesce(@home@._snowid_lock_timeout(), '1 min'))
   WHERE @home@._snowid_missing_periods(creation) IS NOT NULL;

  SELECT @home@._snowid_run('creation', creation, '400 ms');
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

CREATE FUNCTION @home@._snowid_tell_assumption(key @home@._snowid_partition_key) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_notify(format(
           'key %I of %s has no default, so it is assumed to hold %s', (key).name, (key).rel,
           coalesce('Snowflakes of the layout ' || quote_literal((key).layout::text),
                    'UUIDv7s or ULIDs')))
   WHERE (key).is_assumed AND (key).format IN ('snowflake', 'uuidv7');
END;

CREATE FUNCTION @home@._snowid_show_retention(retention @home@._snowid_retention)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz,
               estimated_rows bigint)
BEGIN ATOMIC
  SELECT @home@._snowid_tell_assumption((retention).key);
  SELECT * FROM @home@._snowid_retention_plan(retention);
END;

CREATE FUNCTION @home@.snowid_drop_partitions_plan(
  relation regclass, older_than timestamptz, detach boolean DEFAULT false,
  layout @home@.snowflake_layout DEFAULT NULL)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz,
               estimated_rows bigint)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_show_retention(
           @home@._snowid_retention_of(relation, older_than, detach, layout));
END;
COMMENT ON FUNCTION @home@.snowid_drop_partitions_plan IS
  'the partitions that snowid_drop_partitions would take; changes nothing';

CREATE FUNCTION @home@._snowid_drop_partitions(retention @home@._snowid_retention) RETURNS void
SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_tell_assumption((retention).key);
  SELECT @home@._snowid_take_turn((retention).key.rel);
  SELECT @home@._snowid_keep_vacuum_out(ARRAY(
    SELECT @home@._snowid_lock_on(partition, 'SHARE UPDATE EXCLUSIVE')
      FROM @home@._snowid_old_partitions(retention)));
  SELECT @home@._snowid_run('retention', retention, '400 ms');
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
