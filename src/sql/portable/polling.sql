-- What cursors need of an edition. See cursors/poll.sql.

-- Every Snowflake below a stored one was drawn before it, under a lock on a counter. A key beyond
-- the horizon was not made here.
CREATE FUNCTION @home@._snowid_bounds(
  relation regclass, key name, format text, layout @home@.snowflake_layout,
  OUT settled text, OUT reached text, OUT counters regclass[])
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  ASSERT format = 'snowflake';
  settled := NULL;  -- there is no ledger
  counters := ARRAY[@home@._snowid_counter((@home@._snowid_parse_layout(layout)).tick_ms)];
  EXECUTE format('SELECT %I::text FROM %s AS polled WHERE polled.%1$I <= $1 '
                 'ORDER BY polled.%1$I DESC LIMIT 1', key, relation)
     INTO reached
    USING @home@.snowflake_max(
            to_timestamp((SELECT last_value FROM @home@.snowid_horizon) / 1000.0), layout);
END
$$;

-- pg_sequence_last_value() would take the lock that marks a writer.
CREATE FUNCTION @home@._snowid_last_drawn(sequence regclass) RETURNS bigint
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  drawn bigint;
BEGIN
  EXECUTE format('SELECT last_value - (NOT is_called)::integer FROM %s', sequence) INTO drawn;
  RETURN drawn;
END
$$;

-- This edition has no settled IDs, so nobody holds them back.
CREATE FUNCTION @home@._snowid_read_unsettled()
RETURNS TABLE (pid integer, transaction xid, since timestamptz)
BEGIN ATOMIC
  SELECT NULL::integer, NULL::xid, NULL::timestamptz WHERE false;
END;
