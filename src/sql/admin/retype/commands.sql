-- Widening and conversion, online. The steps wait for their locks for as long as it takes, and hold
-- up no query.

CREATE FUNCTION @home@.snowid_widen_plan(
  relation regclass, column_name text DEFAULT NULL, batch_size integer DEFAULT 5000,
  pause interval DEFAULT '0', also text[] DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_job_plan(
           @home@._snowid_job_for(@home@._snowid_retype_of(relation, column_name, 'bigint', also)),
           batch_size, pause);
END;
COMMENT ON FUNCTION @home@.snowid_widen_plan IS
  'the steps that make a key bigint while the application runs; changes nothing';

CREATE FUNCTION @home@.snowid_convert_plan(
  relation regclass, to_type regtype, column_name text DEFAULT NULL,
  batch_size integer DEFAULT 5000, pause interval DEFAULT '0', also text[] DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22023', 'to_type must be ulid, uuid or ksuid')
   WHERE @home@._snowid_id_type_name(to_type) IS NULL;
  SELECT @home@._snowid_fail(
           '0A000', format('the portable edition cannot convert a key to %s', typname),
           detail => 'That type is a domain over text here. It would save no space, and adding a '
                     'column of it rewrites the table under a lock.')
    FROM pg_type
   WHERE oid = to_type AND typtype = 'd';

  SELECT *
    FROM @home@._snowid_job_plan(
           @home@._snowid_job_for(@home@._snowid_retype_of(relation, column_name, to_type, also)),
           batch_size, pause);
END;
COMMENT ON FUNCTION @home@.snowid_convert_plan IS
  'the steps that give a key of text a real type while the application runs; changes nothing';

CREATE PROCEDURE @home@.snowid_widen_prepare(
  relation regclass, column_names name[], to_type regtype DEFAULT 'bigint')
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(relation);
  SELECT @home@._snowid_lock_gently(ARRAY[@home@._snowid_lock_on(relation, 'ACCESS EXCLUSIVE')]);
  SELECT @home@._snowid_run(
    'shadow', (relation, column_names, to_type)::@home@._snowid_shadowing);
END;
COMMENT ON PROCEDURE @home@.snowid_widen_prepare IS
  'a step of snowid_widen_plan: add the shadow columns';

CREATE FUNCTION @home@._snowid_lock_for_swap(job @home@._snowid_job) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_ready(job);
  SELECT @home@._snowid_outwait_snapshots(job);
  SELECT @home@._snowid_lock_gently(@home@._snowid_swap_locks(job));
END;

CREATE PROCEDURE @home@.snowid_widen_swap(
  relation regclass, column_name text, to_type regtype DEFAULT 'bigint', also text[] DEFAULT NULL)
SET lock_timeout = 0 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_read_committed('snowid_widen_swap');
  SELECT @home@._snowid_lock_for_swap(
    @home@._snowid_job_for(@home@._snowid_retype_of(relation, column_name, to_type, also)));
  -- The plan looks again, as anything may have changed while we waited. No more waits from here.
  SELECT @home@._snowid_run(
    'swap', @home@._snowid_retype_of(relation, column_name, to_type, also),
    '100 ms', give_up_after => '100 ms');
END;
COMMENT ON PROCEDURE @home@.snowid_widen_swap IS
  'a step of snowid_widen_plan: put the shadows in the place of their columns';

CREATE FUNCTION @home@._snowid_validate(wanted @home@._snowid_constraint) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner((wanted).rel);
  SELECT @home@._snowid_keep_vacuum_out(
    ARRAY[@home@._snowid_lock_on((wanted).rel, 'SHARE UPDATE EXCLUSIVE')]);
  SELECT @home@._snowid_run('validation', wanted);
  SELECT @home@._snowid_lock_gently(@home@._snowid_attachment_locks(wanted));
  SELECT @home@._snowid_run('attachment', wanted);
END;

CREATE PROCEDURE @home@.snowid_widen_validate(relation regclass, constraint_name name)
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_validate((relation, constraint_name));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_validate IS
  'a step of snowid_widen_plan: check the old rows against a constraint';

CREATE PROCEDURE @home@.snowid_widen_abandon(
  relation regclass, column_name text DEFAULT NULL, also text[] DEFAULT NULL)
SET lock_timeout = 0 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_lock_gently(ARRAY(
    SELECT @home@._snowid_lock_on(rel, 'ACCESS EXCLUSIVE')
      FROM @home@._snowid_shadowed_holders(
             @home@._snowid_retype_of(relation, column_name, NULL, also))));
  SELECT @home@._snowid_run(
    'abandon', @home@._snowid_retype_of(relation, column_name, NULL, also));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_abandon IS
  'take back a widening or a conversion that has not come to its swap';
