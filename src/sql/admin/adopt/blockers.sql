-- What keeps keys from being adopted.

CREATE FUNCTION @home@._snowid_lastval_blocker(key @home@._snowid_key, other_users text)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('keep_lastval puts Snowflakes into sequence %s, but ', sequence) || CASE
           WHEN other_users IS NOT NULL THEN
             format('%s uses it too. Give that a sequence of its own first.', other_users)
           WHEN (key).sequence IS NULL AND to_regclass(sequence) IS NOT NULL THEN
             'that name is taken. Give the column a sequence with OWNED BY first.'
           WHEN NOT pg_has_role(owner::oid, @home@._snowid_owner_of((key).sequence)::oid, 'USAGE')
             THEN 'it has another owner than the table. Change its owner first.'
         END || ' Or pass keep_lastval => false.'
    FROM @home@._snowid_lastval_sequence(key) AS sequence,
         @home@._snowid_owner_of((key).rel) AS owner
   WHERE (key).keeps_lastval;
END;

CREATE FUNCTION @home@._snowid_highest_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format('SELECT max(%I) FROM %s', (asked).columns[1], (asked).relation);

-- A row that row security hides could be the highest, so that is an error too. A default of the
-- user's own may put a shard's number where the layout has the worker id. Counted IDs all decode to
-- the layout's first day.
CREATE FUNCTION @home@._snowid_highest_value_blocker(key @home@._snowid_key) RETURNS text
BEGIN ATOMIC
  SELECT CASE
           WHEN error IS NOT NULL THEN
             format('the highest value of %s.%I cannot be read: %s.', (key).rel, (key).name, error)
           WHEN value::bigint >= (key).next_id THEN
             format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. Choose a '
                    'layout whose IDs are higher.', (key).rel, (key).name, value, (key).next_id)
           WHEN value::bigint > 0
            AND @home@._snowid_default_kind((key).rel, (key).name) = 'unknown' THEN (
             SELECT format('the highest ID of %s.%I has the shard or worker id %s, and new IDs '
                           'would have %s. Set snowid.worker_id to %3$s, or drop the column''s '
                           'default first.', (key).rel, (key).name, old.worker_id, server.worker_id)
               FROM @home@.snowflake_decode(value::bigint, (key).layout) AS old,
                    @home@._snowid_read_status() AS server
              WHERE old.worker_id <> server.worker_id
                AND old.created_at > @home@._snowid_epoch_of((key).layout) + interval '1 day')
         END
    FROM @home@._snowid_ask('highest', (key).rel, ARRAY[(key).name])
   WHERE NOT (key).is_ours AND (key).format = 'snowflake' AND (key).next_id
         <= @home@._snowid_highest_of((@home@.snowid_key_info((key).rel, (key).name)).type);
END;

CREATE FUNCTION @home@._snowid_key_blockers(key @home@._snowid_key, other_users text)
RETURNS SETOF text ROWS 1
BEGIN ATOMIC
  SELECT format('%s.%I takes its values from %s, through constraint %I. Adopt that table instead.',
                (key).rel, (key).name, confrelid::regclass, conname)
    FROM pg_constraint
   WHERE oid = (SELECT @home@._snowid_source_of((key).rel, (key).name))
  UNION ALL
  SELECT format('%s owns %s. Run this as a member of that role.',
                @home@._snowid_owner_of((key).rel), (key).rel)
   WHERE NOT @home@._snowid_caller_owns((key).rel)
  UNION ALL
  SELECT format('the identity''s sequence %s is also used by %s. Give that a sequence of its own '
                'first.', (key).sequence, pg_describe_object(classid, objid, objsubid))
    FROM pg_depend
   WHERE (refclassid, refobjid, deptype) = ('pg_class'::regclass, (key).sequence, 'n')
     AND (key).is_identity
  UNION ALL
  SELECT unnest(array_remove(ARRAY[@home@._snowid_lastval_blocker(key, other_users),
                                   @home@._snowid_highest_value_blocker(key)], NULL));
END;

CREATE FUNCTION @home@._snowid_layout_blockers(keys @home@._snowid_key[]) RETURNS SETOF text
BEGIN ATOMIC
  SELECT DISTINCT CASE
           WHEN NOT holds_today THEN
             format('the layout ''%s'' holds no ID of today. Choose another.', layout)
           ELSE format('this server has no worker id that fits the layout ''%s''. See '
                       'snowid_check().', layout)
         END
    FROM unnest(keys) AS key,
         @home@.snowflake_decode(@home@.snowflake_max('infinity', layout), layout) AS last,
         LATERAL (SELECT clock_timestamp() BETWEEN @home@._snowid_epoch_of(layout)
                                               AND last.created_at) AS clock (holds_today)
   WHERE NOT key.is_ours AND key.format = 'snowflake'
     AND (holds_today AND (SELECT worker_id <= last.worker_id OR worker_id_source = 'automatic'
                             FROM @home@._snowid_read_status())) IS NOT TRUE;
END;

CREATE FUNCTION @home@._snowid_blockers(
  keys @home@._snowid_key[], narrow @home@._snowid_column[], dependents @home@._snowid_dependent[])
RETURNS SETOF text
BEGIN ATOMIC
  SELECT @home@._snowid_key_blockers(key, other_users) FROM @home@._snowid_with_other_users(keys)
  UNION
  SELECT @home@._snowid_layout_blockers(keys)
  UNION
  SELECT format('%s %s. %s', label, problem, hint) FROM @home@._snowid_rejections(keys)
  UNION
  SELECT @home@._snowid_obstacles(
           narrow, dependents,
           ARRAY(SELECT DISTINCT @home@._snowid_owner_of(rel)::oid FROM unnest(keys)));
END;
