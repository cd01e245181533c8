-- A process of this database whose transaction has a snapshot now, and still has it after two
-- seconds. Those that wait for us are left out, and so is autovacuum, which has no user.
CREATE FUNCTION @home@._snowid_lasting_snapshot() RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  transactions text[];
  process integer;
BEGIN
  FOR look IN 1 .. 40 LOOP
    PERFORM pg_stat_clear_snapshot();
    SELECT array_agg(own.virtualxid), min(activity.pid)
      INTO transactions, process
      FROM pg_stat_activity AS activity
      JOIN pg_locks AS own ON own.pid = activity.pid AND own.virtualxid = own.virtualtransaction
     WHERE activity.datname = current_database() AND activity.usesysid IS NOT NULL
       AND activity.backend_xmin IS NOT NULL
       AND pg_backend_pid() <> ALL (activity.pid || pg_blocking_pids(activity.pid))
       AND (look = 1 OR own.virtualxid = ANY (transactions));
    EXIT WHEN process IS NULL;
    PERFORM pg_sleep(0.05);
  END LOOP;
  RETURN process;
END
$$;
