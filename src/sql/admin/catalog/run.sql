-- The one runner. Any role can call it, so it takes no SQL. It takes a plan's name, such as 'lock'
-- for _snowid_lock_steps, and a request of names and values, and has that function make the steps.

-- When the caller wants us to give up.
CREATE FUNCTION @home@._snowid_lock_timeout() RETURNS interval STABLE
RETURN nullif(current_setting('lock_timeout'), '0')::interval;

-- Runs all steps or none. With `longest_wait` it is patient. An attempt then waits for `wait` in
-- all, so that no one queues behind it for long, and it gives way before a deadlock costs anyone
-- else a transaction. Each retry comes later and waits longer, up to `longest_wait`. It starts with
-- the lock that it missed, whose holder may have been waiting for one that we had taken.
--
-- The defaults are evaluated by the caller, so a command sets no search path of its own.
CREATE FUNCTION @home@._snowid_run(
  plan text, request anyelement, longest_wait interval DEFAULT NULL,
  give_up_after interval DEFAULT @home@._snowid_lock_timeout(), wait interval DEFAULT '100 ms',
  callers_path text DEFAULT current_setting('search_path'))
RETURNS void LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET check_function_bodies = off AS $$
DECLARE
  home CONSTANT text := @home_name@;
  planning CONSTANT text := format(
    'SELECT kind::text, statement, lock, note FROM %s.%I($1) WITH ORDINALITY '
    'WHERE statement IS NOT NULL ORDER BY array_position($2, statement), ordinality',
    home, '_snowid_' || plan || '_steps');
  own_timeout CONSTANT text := current_setting('lock_timeout');
  own_messages CONSTANT text := current_setting('client_min_messages');
  give_up_at CONSTANT timestamptz := clock_timestamp() + give_up_after;
  report_at timestamptz := clock_timestamp() + interval '2 s';
  pause interval := interval '50 ms';
  missed_locks text[] := ARRAY[]::text[];
  started_at timestamptz;
  deadline timestamptz;
  in_the_way text;
  step record;
BEGIN
  PERFORM 'PRAGMA:TYPE: step (kind text, statement text, lock text, note text)';  -- plpgsql_check
  LOOP
    deadline := NULL;
    BEGIN
      FOR step IN EXECUTE planning USING request, missed_locks LOOP
        IF step.kind = 'notice' AND step.note IS NULL THEN
          RAISE NOTICE '%', step.statement;
        ELSIF step.kind = 'notice' THEN
          RAISE NOTICE '%', step.statement USING DETAIL = step.note;
        END IF;
        CONTINUE WHEN step.kind = 'notice';

        IF longest_wait IS NOT NULL THEN
          IF deadline IS NULL THEN
            started_at := clock_timestamp();
            deadline := least(started_at + wait, give_up_at);
          ELSIF step.lock <> 'SHARE UPDATE EXCLUSIVE' THEN
            -- We hold a lock now. Whoever waits for it must not find us in a deadlock.
            deadline := least(
              deadline, started_at + current_setting('deadlock_timeout')::interval * 0.8);
          END IF;
          PERFORM set_config('lock_timeout', greatest(
            1000 * extract(epoch FROM deadline - clock_timestamp()), 5)::integer::text, true);
        END IF;
        SET LOCAL client_min_messages = warning;
        IF step.kind = 'compute' AND callers_path <> '' THEN
          PERFORM set_config('search_path', 'pg_catalog, ' || callers_path, true);
        END IF;
        EXECUTE step.statement;
        SET LOCAL search_path = pg_catalog, pg_temp;
        PERFORM set_config('client_min_messages', own_messages, true),
                set_config('lock_timeout', own_timeout, true);
      END LOOP;
      RETURN;
    EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
      IF deadline IS NULL OR clock_timestamp() >= give_up_at THEN RAISE; END IF;
    END;

    IF step.kind = 'lock' THEN
      missed_locks := step.statement || array_remove(missed_locks, step.statement);
    END IF;
    IF clock_timestamp() >= report_at THEN
      EXECUTE format('SELECT %s._snowid_in_the_way($1, $2)', home)
         INTO in_the_way
        USING to_regclass(CASE step.kind WHEN 'lock' THEN step.note END), step.lock;
      RAISE NOTICE 'still waiting for %, to run: %',
        coalesce(in_the_way, 'other transactions'), left(step.statement, 200);
      report_at := clock_timestamp() + interval '15 s';
    END IF;
    PERFORM pg_sleep_for(least(pause * (0.5 + random()), give_up_at - clock_timestamp()));
    wait := least(wait * 1.5, longest_wait);
    pause := least(pause * 2, '2 s');
  END LOOP;
END
$$;

-- Waits for locks that keep autovacuum out, and that no query minds. Autovacuum gives way only to a
-- wait of deadlock_timeout, and one against wraparound never does.
CREATE FUNCTION @home@._snowid_keep_vacuum_out(locks @home@._snowid_lock[]) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_run(
    'lock',
    ARRAY(SELECT @home@._snowid_lock_on(rel, 'SHARE UPDATE EXCLUSIVE', with_children)
            FROM unnest(locks)),
    '1 min', wait => current_setting('deadlock_timeout')::interval + '1 s');
END;

CREATE FUNCTION @home@._snowid_lock_gently(
  locks @home@._snowid_lock[], longest_wait interval DEFAULT '400 ms',
  give_up_after interval DEFAULT @home@._snowid_lock_timeout())
RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_keep_vacuum_out(locks);
  SELECT @home@._snowid_run('lock', locks, longest_wait, give_up_after);
END;
