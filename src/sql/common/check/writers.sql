-- The checks of the worker id and the clock.

-- How other servers write into this table, or into its partitions.
CREATE FUNCTION @home@.snowid_sharing_of(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE family (rel) AS (
    SELECT relation::oid UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = rel
  )
  SELECT CASE
    WHEN EXISTS (SELECT FROM family JOIN pg_subscription_rel ON srrelid = rel) THEN 'subscribes to'
    WHEN EXISTS (SELECT FROM family JOIN pg_foreign_table ON ftrelid = rel) THEN 'shards'
  END;
END;
COMMENT ON FUNCTION @home@.snowid_sharing_of IS 'internal: how other servers write into a table';

CREATE FUNCTION @home@.snowid_check_writers()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT found.*
    FROM @home@._snowid_read_status() AS status, @home@._snowid_read_writer() AS writer, LATERAL (
      SELECT 'error', 'snowid.worker_id', writer.problem, writer.hint WHERE writer.problem IS NOT NULL
      UNION ALL
      SELECT 'warning', 'snowid.worker_id',
             format('This database is an unconfirmed copy: it made IDs with worker id %s on another server or timeline.',
                    status.worker_id),
             'Give this server its own snowid.worker_id. If the old writer is gone, call snowid_confirm_worker_id().'
       WHERE writer.is_unconfirmed_copy
      UNION ALL
      SELECT 'warning', format('%s.%I', key.rel, key.name),
             format('This server %s the table and has the stock worker id, 0, as its other writers may.', sharing),
             'Give each server its own snowid.worker_id, as with the list ''host1=1, host2=2''.'
        FROM @home@.snowid_generated_columns() AS key, @home@.snowid_sharing_of(key.rel) AS sharing
       WHERE status.worker_id_source = 'default' AND key.format IN ('snowflake', 'shortid', 'flake') AND sharing IS NOT NULL
      UNION ALL
      SELECT 'warning', 'snowid.worker_id',
             format('This Citus node has worker id %s from a plain number (%s), which another node may have too.',
                    status.worker_id, status.worker_id_source),
             'Reset snowid.worker_id on every node, so that each uses its group id, or give all of them one list.'
       WHERE status.worker_id_source !~ 'citus|list entry' AND status.worker_id IS NOT NULL
         AND to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL
      UNION ALL
      SELECT CASE WHEN status.drift > @home@._snowid_max_drift() THEN 'error' ELSE 'warning' END, 'clock',
             format('The clock is %s behind earlier IDs.', justify_hours(status.drift)),
             'Correct the clock. If it is right and was once far ahead, see snowid_reset().'
       WHERE status.drift > interval '1 s'
    ) AS found (severity, object, problem, hint);
END;
COMMENT ON FUNCTION @home@.snowid_check_writers IS 'internal: a part of snowid_check';
