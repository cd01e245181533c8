-- The checks of the worker id and the clock.

CREATE FUNCTION @home@._snowid_check_writers() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH status AS MATERIALIZED (
    SELECT worker_id, worker_id_source, drift, problem, hint, is_unconfirmed_copy
      FROM @home@._snowid_read_status(), @home@._snowid_read_writer()
  )
  SELECT 'error', 'snowid.worker_id', problem, hint FROM status WHERE problem IS NOT NULL
  UNION ALL
  SELECT 'warning', 'snowid.worker_id',
         format('This database is an unconfirmed copy: it made IDs with worker id %s on another '
                'server or timeline.', worker_id),
         'Give this server its own snowid.worker_id. If the old writer is gone, call '
         'snowid_confirm_worker_id().'
    FROM status
   WHERE is_unconfirmed_copy
  UNION ALL
  SELECT 'warning', format('%s.%I', key.rel, key.name),
         format('This server %s the table and has the stock worker id, 0, as its other writers '
                'may.', sharing),
         'Give each server its own snowid.worker_id, as with the list ''host1=1, host2=2''.'
    FROM status,
         @home@._snowid_generated_columns() AS key,
         @home@._snowid_sharing_of(key.rel) AS sharing
   WHERE worker_id_source = 'default' AND key.format IN ('snowflake', 'shortid', 'flake')
     AND sharing IS NOT NULL
  UNION ALL
  SELECT 'warning', 'snowid.worker_id',
         format('This Citus node has worker id %s from a plain number (%s), which another node may '
                'have too.', worker_id, worker_id_source),
         'Reset snowid.worker_id on every node, so that each uses its group id, or give all of '
         'them one list.'
    FROM status
   WHERE worker_id_source !~ 'citus|list entry' AND worker_id IS NOT NULL
     AND @home@._snowid_has_citus()
  UNION ALL
  SELECT CASE WHEN drift > @home@._snowid_max_drift() THEN 'error' ELSE 'warning' END, 'clock',
         format('The clock is %s behind earlier IDs.', justify_hours(drift)),
         'Correct the clock. If it is right and was once far ahead, see snowid_reset().'
    FROM status
   WHERE drift > interval '1 s';
END;
