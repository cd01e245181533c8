-- Snapshots that a change would leave with a wrong view of a table.

-- The transactions of this database that have a snapshot. Those that wait for us are left out, and
-- so are vacuums, which read no row for anyone.
CREATE FUNCTION @home@._snowid_snapshots()
RETURNS TABLE (process integer, transaction text, oldest xid)
BEGIN ATOMIC
  SELECT pg_stat_clear_snapshot();

  SELECT activity.pid, own.virtualxid, backend_xmin
    FROM pg_stat_activity AS activity
    JOIN pg_locks AS own ON own.pid = activity.pid AND own.virtualxid = own.virtualtransaction
   WHERE datname = current_database() AND usesysid IS NOT NULL AND backend_xmin IS NOT NULL
     AND pg_backend_pid() <> ALL (activity.pid || pg_blocking_pids(activity.pid))
     AND activity.pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum);
END;

-- Those that may not see a transaction, here or on a standby that reports its snapshots.
CREATE FUNCTION @home@._snowid_snapshots_before(unseen xid)
RETURNS TABLE (process integer, transaction text)
BEGIN ATOMIC
  SELECT process, transaction
    FROM (SELECT process, transaction, oldest FROM @home@._snowid_snapshots()
          UNION ALL
          SELECT pid, 'standby', backend_xmin FROM pg_stat_replication
          UNION ALL
          SELECT active_pid, 'standby', slot.xmin
            FROM pg_replication_slots AS slot
           WHERE active AND slot_type = 'physical') AS held
   WHERE age(oldest) >= age(unseen);
END;

-- A process that has such a snapshot now, and still has it after some time.
CREATE FUNCTION @home@._snowid_lasting_snapshot(patience interval, unseen xid)
RETURNS integer LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  looking CONSTANT text := format(
    'SELECT array_agg(transaction), min(process) FROM %s._snowid_snapshots_before($1) '
    'WHERE $2 IS NULL OR transaction = ANY ($2)', @home_name@);
  give_up_at CONSTANT timestamptz := clock_timestamp() + patience;
  transactions text[];
  process integer;
BEGIN
  LOOP
    EXECUTE looking INTO transactions, process USING unseen, transactions;
    EXIT WHEN process IS NULL OR clock_timestamp() > give_up_at;
    PERFORM pg_sleep(0.05);
  END LOOP;
  RETURN process;
END
$$;
