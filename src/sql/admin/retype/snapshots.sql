-- The snapshots that still see a logged key, and so would read an old row after the swap.

-- Such a standby tells us nothing of its snapshots. But once VACUUM has emptied a log, the standby
-- replays no further until those that saw its rows have ended.
CREATE FUNCTION @home@._snowid_has_silent_standby() RETURNS boolean
RETURN EXISTS (
  SELECT FROM pg_stat_replication AS sender
    JOIN pg_stat_activity USING (pid)
   WHERE datid IS NULL AND sender.backend_xmin IS NULL
     AND pid NOT IN (SELECT active_pid
                       FROM pg_replication_slots AS slot
                      WHERE active AND slot.xmin IS NOT NULL)
);

-- The transactions that may not see `unseen`, here or on a standby that reports its snapshots.
-- Those that wait for us are left out, and so are vacuums, which read no row for anyone. With
-- `for_vacuum` it adds all else that would keep VACUUM from removing a row of that age.
CREATE FUNCTION @home@._snowid_snapshots_before(unseen xid, for_vacuum boolean)
RETURNS TABLE (process integer, transaction text)
BEGIN ATOMIC
  SELECT pg_stat_clear_snapshot();

  SELECT process, transaction
    FROM (SELECT activity.pid, own.virtualxid,
                 unnest(ARRAY[backend_xmin, CASE WHEN for_vacuum THEN backend_xid END])
            FROM pg_stat_activity AS activity
            JOIN pg_locks AS own
              ON own.pid = activity.pid AND own.virtualxid = own.virtualtransaction
           WHERE datname = current_database() AND usesysid IS NOT NULL
             AND pg_backend_pid() <> ALL (activity.pid || pg_blocking_pids(activity.pid))
             AND activity.pid NOT IN (SELECT pid FROM pg_stat_progress_vacuum)
          UNION ALL
          SELECT pid, 'standby', backend_xmin FROM pg_stat_replication
          UNION ALL
          SELECT active_pid, 'standby', slot.xmin
            FROM pg_replication_slots AS slot
           WHERE active AND slot_type = 'physical') AS held (process, transaction, oldest)
   WHERE age(oldest) >= age(unseen);
END;

-- A process that has such a snapshot now, and still has it after some time.
CREATE FUNCTION @home@._snowid_lasting_snapshot(patience interval, unseen xid, for_vacuum boolean)
RETURNS integer LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  looking CONSTANT text := format(
    'SELECT array_agg(transaction), min(process) FROM %s._snowid_snapshots_before($1, $2) '
    'WHERE $2 OR $3 IS NULL OR transaction = ANY ($3)', @home_name@);
  give_up_at CONSTANT timestamptz := clock_timestamp() + patience;
  transactions text[];
  process integer;
BEGIN
  LOOP
    EXECUTE looking INTO transactions, process USING unseen, for_vacuum, transactions;
    EXIT WHEN process IS NULL OR clock_timestamp() > give_up_at;
    PERFORM pg_sleep(0.05);
  END LOOP;
  RETURN process;
END
$$;

CREATE FUNCTION @home@._snowid_outwait_snapshots(parts @home@._snowid_part[]) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_change(parts[1].rel, array_agg(format(
           'process %s has a transaction from before the copy caught up, which would read old '
           'rows. Run the plan again when it has ended.', process)))
    FROM (SELECT marked_by
            FROM unnest(parts) AS part, @home@._snowid_copy_of(part)
           ORDER BY age(marked_by)
           LIMIT 1) AS last,
         @home@._snowid_lasting_snapshot('30 s', marked_by, @home@._snowid_has_silent_standby())
           AS process
   WHERE process IS NOT NULL;
END;
