-- The third step replays the logs until they are short, has the triggers follow, replays the rest,
-- and waits until no snapshot sees a logged key.

CREATE FUNCTION @home@._snowid_backlog_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format('SELECT count(*) FROM (SELECT FROM %s LIMIT 1000) AS logged', (asked).relation);

-- The parts with at least so many keys in their logs, up to 1000.
CREATE FUNCTION @home@._snowid_behind(parts @home@._snowid_part[], keys integer) RETURNS text[]
BEGIN ATOMIC
  SELECT array_agg(part::text)
    FROM unnest(parts) AS part, @home@._snowid_work_on(rel), @home@._snowid_ask('backlog', log)
   WHERE NOT @home@._snowid_is_partitioned(rel) AND coalesce(value::integer >= keys, true);
END;

-- With no key, the trigger needs an index to find a row by. The swap drops it.
CREATE FUNCTION @home@._snowid_following_steps(parts @home@._snowid_part[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT unnest(ARRAY[
           @home@._snowid_compute(CASE WHEN @home@._snowid_unique_columns(rel) IS NULL THEN
             format('CREATE INDEX %s ON %s ((%s))', @home@._snowid_work_name(copy), copy,
                    @home@._snowid_row_key(@home@._snowid_as_is(part), NULL))
           END),
           @home@._snowid_compute(format('ANALYZE %s', copy)),
           @home@._snowid_change(
             'CREATE OR REPLACE ' || @home@._snowid_trigger_function(part, copy::text, true)),
           @home@._snowid_change(@home@._snowid_marking(state, 'following'))])
    FROM unnest(parts) AS part, @home@._snowid_copy_of(part) AS state
   WHERE stage = 'replayed';
END;

-- A writer whose snapshot is from before the rows were copied would not find its row in the copy.
CREATE FUNCTION @home@._snowid_follow(parts @home@._snowid_part[], callers_path text)
RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_outwait_snapshots(parts);
  SELECT @home@._snowid_run('following', parts, callers_path => callers_path);
  SELECT false, NULL::text[], NULL;
END;

CREATE FUNCTION @home@._snowid_settle(parts @home@._snowid_part[]) RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_outwait_snapshots(parts);
  SELECT behind IS NULL, behind, NULL FROM @home@._snowid_behind(parts, 1) AS behind;
END;

-- A long replay would meet the writers who follow, so they start only once the logs are short, or
-- do not get shorter.
CREATE FUNCTION @home@._snowid_catch_up_turn(
  parts @home@._snowid_part[], turn integer, callers_path text)
RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_claim(parts);
  SELECT @home@._snowid_refuse_change(parts[1].rel, array_agg(format(CASE
           WHEN turn > 200 THEN 'the copy of %s cannot follow its writers. Run the plan again in a '
                                'quieter hour.'
           ELSE '%s is not copied yet. Run the plan again.'
         END, rel)))
    FROM unnest(parts) AS part
   WHERE NOT @home@._snowid_is_filled(part)
      OR turn > 200 AND @home@._snowid_behind(ARRAY[part], 1) IS NOT NULL;

  SELECT CASE
           WHEN behind IS NOT NULL AND (follow OR turn < 10) THEN
             (false, behind, 'replaying the logs')::@home@._snowid_turn
           WHEN NOT follow THEN @home@._snowid_follow(parts, callers_path)
           ELSE @home@._snowid_settle(parts)
         END
    FROM (SELECT coalesce(bool_and(stage = 'following'), true)
            FROM unnest(parts) AS part, @home@._snowid_copy_of(part)) AS triggers (follow),
         @home@._snowid_behind(parts, CASE WHEN follow THEN 1 ELSE 1000 END) AS behind;
END;
