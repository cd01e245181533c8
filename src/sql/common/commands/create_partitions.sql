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

  -- The wait for snapshots comes before the locks, so that it holds no one up.
  SELECT @home@._snowid_require_safe_move((creation).key.rel, waits_for_snapshots => true)
   WHERE @home@._snowid_has_rows_to_move(
           (creation).key.rel, @home@._snowid_missing_periods(creation));
  SELECT @home@._snowid_lock_gently(@home@._snowid_move_locks((creation).key.rel), '800 ms',
                                    coalesce(@home@._snowid_lock_timeout(), '1 min'))
   WHERE @home@._snowid_missing_periods(creation) IS NOT NULL;

  SELECT @home@._snowid_run('_snowid_creation_steps', creation, '400 ms');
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
