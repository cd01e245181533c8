-- The counters and the settings. generator.sql says how it uses them.
--
-- A host may grant every sequence to an anonymous role, and publish every function. So no function
-- stores a value that its caller has chosen, unless that caller is the installer.

CREATE FUNCTION @home@._snowid_own_sequences() RETURNS regclass[] IMMUTABLE
RETURN ARRAY[
  '@home@.snowid_counter_1', '@home@.snowid_counter_10', '@home@.snowid_counter_100',
  '@home@.snowid_counter_1000', '@home@.snowid_horizon', '@home@.snowid_horizon_kept',
  '@home@.snowid_floor', '@home@.snowid_worker_id', '@home@.snowid_writer',
  '@home@.snowid_lastval']::regclass[];

-- A host's default privileges give the right to set them unasked.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT DISTINCT format('REVOKE UPDATE, USAGE ON SEQUENCE %s FROM %s CASCADE', oid::regclass,
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
      FROM pg_class, aclexplode(relacl)
     WHERE oid = ANY (@home@._snowid_own_sequences()) AND privilege_type <> 'SELECT'
       AND grantee <> relowner
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;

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
  coalesce(nullif(current_setting(name, true), ''), otherwise), '^[0-9]+$', E'\\& ms')::interval);

CREATE FUNCTION @home@._snowid_max_drift() RETURNS interval STABLE
RETURN @home@._snowid_setting_ms('snowid.max_drift', '10s') * interval '1 ms';

CREATE FUNCTION @home@._snowid_worker_id() RETURNS bigint
RETURN coalesce(@home@._snowid_stored_worker_id(), @home@._snowid_picked_worker_id());

-- In a layout with fewer than 10 worker bits, the picked id keeps its top bit and its lowest ones.
CREATE FUNCTION @home@._snowid_worker_id_in(bits @home@._snowid_bits) RETURNS bigint
RETURN coalesce(
  @home@._snowid_stored_worker_id(),
  (@home@._snowid_picked_worker_id() >> 9 << least((bits).worker_bits, 10) >> 1)
  | (@home@._snowid_picked_worker_id() & ~(-1::bigint << (bits).worker_bits)));
