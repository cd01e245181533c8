-- What is made once, since users' columns, grants and dumps hang on it. The views get their columns
-- and the domains their checks later, in every run. Those are NOT VALID, which spares a scan.
DO $$
BEGIN
  IF to_regclass('@home@.snowid_counter_1') IS NULL THEN
    CREATE DOMAIN @home@.snowflake AS bigint;
    CREATE DOMAIN @home@.snowflake_layout AS text;
    CREATE DOMAIN @home@.ulid AS text COLLATE "C";
    CREATE DOMAIN @home@.ksuid AS text COLLATE "C";
    CREATE TYPE @home@._snowid_bits AS (
      epoch_ms bigint, last_ms bigint, tick_ms integer,
      time_bits integer, worker_bits integer, sequence_bits integer,
      worker_shift integer, sequence_shift integer, time_shift integer
    );

    CREATE SEQUENCE @home@.snowid_counter_1 MINVALUE 0;
    CREATE SEQUENCE @home@.snowid_counter_10 MINVALUE 0;
    CREATE SEQUENCE @home@.snowid_counter_100 MINVALUE 0;
    CREATE SEQUENCE @home@.snowid_counter_1000 MINVALUE 0;
    -- A horizon other than the one that we kept comes from a restore, and becomes the floor.
    CREATE SEQUENCE @home@.snowid_horizon MINVALUE 0;
    CREATE SEQUENCE @home@.snowid_horizon_kept MINVALUE 0;
    CREATE SEQUENCE @home@.snowid_floor MINVALUE 0;
    -- Unused here, but a dump of the C extension sets it.
    CREATE SEQUENCE @home@.snowid_writer MINVALUE 0;
    -- As a function, the worker id costs nothing to read.
    CREATE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint STABLE RETURN NULL::bigint;

    CREATE VIEW @home@.snowflake_layouts AS SELECT;
    CREATE VIEW @home@.snowid_status AS SELECT;
    GRANT SELECT ON @home@.snowflake_layouts, @home@.snowid_status, @home@.snowid_horizon TO PUBLIC;
  END IF;

  -- These came with 0.3.0.
  IF to_regclass('@home@.snowid_worker_id') IS NULL THEN
    -- A copy of the worker id, for the dumps of a database that has this edition as an extension.
    CREATE SEQUENCE @home@.snowid_worker_id MINVALUE 0;
    GRANT SELECT ON @home@.snowid_worker_id TO PUBLIC;
    -- A function that runs as its owner cannot see who called it. This check runs as the caller,
    -- who so can pass no name but its own.
    CREATE DOMAIN @home@._snowid_caller AS name CHECK (VALUE = current_user);
  END IF;

  IF to_regclass('@home@.snowid_lastval') IS NULL THEN
    -- Holds what lastval() gave before a Snowflake was made, for the session alone.
    CREATE SEQUENCE @home@.snowid_lastval MINVALUE -9223372036854775808 START 0 CYCLE;
    GRANT SELECT ON @home@.snowid_lastval TO PUBLIC;
  END IF;

  -- The worker id until one is set: 512 to 1023, clear of those that people count from 0 up.
  IF to_regprocedure('@home@._snowid_picked_worker_id()') IS NULL THEN
    EXECUTE format($picked$
      CREATE FUNCTION @home@._snowid_picked_worker_id() RETURNS bigint IMMUTABLE RETURN %L::bigint
    $picked$, CASE current_setting('snowid.worker_id', true)
                WHEN '0' THEN 0
                ELSE 512 + ('x' || left(gen_random_uuid()::text, 3))::bit(9)::integer
              END);
  END IF;
END
$$;
