-- Transactions that have held the settled IDs back for long.

CREATE FUNCTION @home@._snowid_check_unsettled() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  SELECT 'warning',
         coalesce('process ' || holder.pid, format('prepared transaction %L', prepared.gid)),
         format('It has held the settled IDs back for %s, and pollers get no later rows.',
                date_trunc('second', held_for)),
         CASE WHEN holder.pid IS NULL
              THEN 'End it with COMMIT PREPARED or ROLLBACK PREPARED.'
              ELSE 'Look it up in snowid_unsettled. Have it end its transaction, or call '
                   'pg_terminate_backend().'
         END
    FROM @home@._snowid_read_unsettled() AS holder
         LEFT JOIN pg_catalog.pg_prepared_xacts AS prepared
           ON prepared.transaction = holder.transaction,
         LATERAL (SELECT clock_timestamp() - holder.since) AS age (held_for)
   WHERE held_for > interval '1 minute';
END;
