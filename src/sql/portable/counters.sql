-- What the generator stores, and its settings. generator.sql says how it uses them.
--
-- A host may grant every sequence to an anonymous role, and publish every function. So no function
-- stores a value that its caller has chosen, unless that caller is the installer.

CREATE SEQUENCE @home@.snowid_counter_1 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_10 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_100 MINVALUE 0;
CREATE SEQUENCE @home@.snowid_counter_1000 MINVALUE 0;
-- A horizon other than the one that we kept comes from a restore, and becomes the floor.
CREATE SEQUENCE @home@.snowid_horizon MINVALUE 0;
CREATE SEQUENCE @home@.snowid_horizon_kept MINVALUE 0;
CREATE SEQUENCE @home@.snowid_floor MINVALUE 0;
-- A copy of the worker id, for the dumps of a database that has this edition as an extension.
CREATE SEQUENCE @home@.snowid_worker_id MINVALUE 0;
GRANT SELECT ON @home@.snowid_worker_id TO PUBLIC;
-- Unused here, but a dump of the C extension sets it.
CREATE SEQUENCE @home@.snowid_writer MINVALUE 0;

CREATE FUNCTION @home@._snowid_own_sequences() RETURNS regclass[] IMMUTABLE
RETURN ARRAY[
  '@home@.snowid_counter_1', '@home@.snowid_counter_10', '@home@.snowid_counter_100',
  '@home@.snowid_counter_1000', '@home@.snowid_horizon', '@home@.snowid_horizon_kept',
  '@home@.snowid_floor', '@home@.snowid_worker_id', '@home@.snowid_writer']::regclass[];

CREATE FUNCTION @home@._snowid_counter(tick_ms integer) RETURNS regclass IMMUTABLE
RETURN CASE tick_ms
  WHEN 1 THEN '@home@.snowid_counter_1'::regclass
  WHEN 10 THEN '@home@.snowid_counter_10'::regclass
  WHEN 100 THEN '@home@.snowid_counter_100'::regclass
  WHEN 1000 THEN '@home@.snowid_counter_1000'::regclass
END;

-- For setting a counter or the horizon. Callers hold it in a subtransaction that they roll back.
-- That frees it at once, and so does a cancel.
CREATE FUNCTION @home@._snowid_lock_counters() RETURNS void
RETURN pg_advisory_xact_lock('pg_class'::regclass::oid::integer,
                             '@home@.snowid_horizon'::regclass::oid::integer);

CREATE FUNCTION @home@._snowid_clock_ms() RETURNS bigint
RETURN floor(date_part('epoch', clock_timestamp()) * 1000)::bigint;

-- Any role may set these for itself, which can make its IDs late or early but never repeat one.
CREATE FUNCTION @home@._snowid_setting_ms(name text, otherwise text) RETURNS bigint STABLE
RETURN 1000 * extract(EPOCH FROM regexp_replace(
  coalesce(nullif(current_setting(name, true), ''), otherwise), '^\d+$', '\& ms')::interval);

CREATE FUNCTION @home@._snowid_max_drift() RETURNS interval STABLE
RETURN @home@._snowid_setting_ms('snowid.max_drift', '10s') * interval '1 ms';

-- As a function, the worker id costs nothing to read. An update leaves it alone.
DO $$
BEGIN
  IF to_regprocedure('@home@._snowid_stored_worker_id()') IS NULL THEN
    CREATE FUNCTION @home@._snowid_stored_worker_id() RETURNS bigint STABLE RETURN NULL::bigint;
  END IF;
END
$$;
COMMENT ON FUNCTION @home@._snowid_stored_worker_id IS
  'internal: what snowid_set_worker_id has stored';

CREATE FUNCTION @home@._snowid_worker_id() RETURNS bigint
RETURN coalesce(@home@._snowid_stored_worker_id(), 0);
