-- Online widening. Its steps wait for their locks for as long as it takes, and hold up no query.

CREATE FUNCTION @home@.snowid_widen_plan(
  relation regclass, column_name text DEFAULT NULL, batch_size integer DEFAULT 5000,
  pause interval DEFAULT '0')
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22023', 'batch_size must be positive, and pause must not be negative')
   WHERE (batch_size > 0 AND pause >= '0') IS NOT TRUE;

  SELECT *
    FROM @home@._snowid_widening_plan(
           @home@._snowid_widening_of(@home@._snowid_key_column(relation, column_name)),
           batch_size, pause);
END;
COMMENT ON FUNCTION @home@.snowid_widen_plan IS
  'the steps that make a key bigint while the application runs; changes nothing';

CREATE PROCEDURE @home@.snowid_widen_prepare(relation regclass, column_names name[])
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(relation);
  SELECT @home@._snowid_lock_gently(ARRAY[@home@._snowid_lock_on(relation, 'ACCESS EXCLUSIVE')]);
  SELECT @home@._snowid_run('_snowid_shadow_steps', ARRAY(
    SELECT DISTINCT (relation, name)::@home@._snowid_column FROM unnest(column_names) AS name));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_prepare IS
  'a step of snowid_widen_plan: add the shadow columns';

CREATE PROCEDURE @home@.snowid_widen_swap(relation regclass, column_name text)
SET lock_timeout = 0 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_read_committed('snowid_widen_swap');
  SELECT @home@._snowid_lock_gently(@home@._snowid_locks_for(job.columns, job.dependents))
    FROM @home@._snowid_require_ready(
           @home@._snowid_widening_of(@home@._snowid_key_column(relation, column_name))) AS job;
  -- The plan looks again, as anything may have changed while we waited. No more waits from here.
  SELECT @home@._snowid_run('_snowid_swap_steps', @home@._snowid_key_column(relation, column_name),
                            '100 ms', give_up_after => '100 ms');
END;
COMMENT ON PROCEDURE @home@.snowid_widen_swap IS
  'a step of snowid_widen_plan: put the shadows in the place of their columns';

CREATE PROCEDURE @home@.snowid_widen_validate(relation regclass, constraint_name name)
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(relation);
  SELECT @home@._snowid_run(
    '_snowid_validation_steps', (relation, constraint_name)::@home@._snowid_constraint);
END;
COMMENT ON PROCEDURE @home@.snowid_widen_validate IS
  'a step of snowid_widen_plan: check the old rows against a constraint';

CREATE PROCEDURE @home@.snowid_widen_abandon(relation regclass, column_name text DEFAULT NULL)
SET lock_timeout = 0 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_lock_gently(ARRAY(
    SELECT @home@._snowid_lock_on(rel, 'ACCESS EXCLUSIVE')
      FROM @home@._snowid_shadowed_holders(@home@._snowid_key_column(relation, column_name))));
  SELECT @home@._snowid_run(
    '_snowid_abandon_steps', @home@._snowid_key_column(relation, column_name));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_abandon IS
  'take back a widening that has not come to its swap';
