-- How each cursor is doing.

-- The key as JSON, or the reason why it cannot be polled as an error.
CREATE FUNCTION @home@._snowid_polled_key_query(asked @home@._snowid_question) RETURNS text
BEGIN ATOMIC
  SELECT format('SELECT %L', to_jsonb(polled))
    FROM @home@._snowid_polled_key((asked).relation, (asked).columns[1]) AS polled;
END;

-- Besides the writers, a transaction that has only fetched an ID holds every table back.
CREATE FUNCTION @home@._snowid_holding_back(relation regclass, key jsonb) RETURNS text[]
BEGIN ATOMIC
  SELECT array_agg(DISTINCT coalesce('process ' || process::text, 'a prepared transaction'))
    FROM (SELECT process
            FROM @home@._snowid_writers_of(CASE
                   WHEN key ->> 'sequence' IS NOT NULL THEN
                     ARRAY[(key ->> 'sequence')::regclass::oid]
                   WHEN @home@._snowid_is_portable() THEN ARRAY(
                     SELECT oid
                       FROM pg_class
                      WHERE relnamespace = @home@._snowid_home()::regnamespace
                        AND relname ^@ 'snowid_counter_')
                   ELSE @home@._snowid_kin_of(relation)
                 END)
          UNION ALL
          SELECT pid
            FROM @home@._snowid_read_unsettled()
           WHERE key ->> 'format' IS NOT NULL AND (pid IS NULL OR pid NOT IN (
                   SELECT process
                     FROM @home@._snowid_writers_of(
                            ARRAY(SELECT oid FROM pg_class WHERE relkind IN ('r', 'p')))
                    WHERE process IS NOT NULL))) AS holders;
END;

CREATE FUNCTION @home@._snowid_cursor_states()
RETURNS TABLE (relation regclass, name text, owner regrole, "position" text, moved_at timestamptz,
               lag bigint, held_back_by text[], state text, error text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT relation, name, owner, position, moved_at, unread.value::bigint,
         CASE WHEN unread.value IS DISTINCT FROM '0' AND key.value IS NOT NULL THEN
           @home@._snowid_holding_back(relation, key.value::jsonb)
         END,
         key.state, key.error
    FROM @home@._snowid_positions,
         @home@._snowid_ask('polled_key', relation, ARRAY[column_name]) AS key,
         @home@._snowid_ask('unread', CASE WHEN key.value IS NOT NULL THEN relation END,
                            ARRAY[key.value::jsonb ->> 'key']::name[], low => position) AS unread
   WHERE EXISTS (SELECT FROM pg_class WHERE oid = relation);
END;

\since 0.4.0
CREATE VIEW @home@.snowid_cursors AS
SELECT relation, name, owner, position, moved_at, lag, held_back_by
  FROM @home@._snowid_cursor_states();
COMMENT ON VIEW @home@.snowid_cursors IS 'each cursor, its unread rows, and what holds it back';
GRANT SELECT ON @home@.snowid_cursors TO PUBLIC;

CREATE FUNCTION @home@._snowid_check_cursors() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  SELECT CASE state WHEN '55000' THEN 'error' ELSE 'warning' END,
         format('cursor %L of %s', name, relation),
         CASE
           WHEN state = '55000' THEN format('Its polls fail: %s.', error)
           ELSE format('It has not moved for %s, and has %s unread rows.',
                       date_trunc('second', clock_timestamp() - moved_at), lag)
         END,
         CASE
           WHEN state = '55000' THEN 'Poll it to see why.'
           WHEN others <> '{}' THEN
             format('It may be waiting for %s.', array_to_string(others, ', '))
           ELSE 'Start its consumer, or end it with snowid_drop_cursor.'
         END
    FROM @home@._snowid_cursor_states(),
         array_remove(held_back_by, 'process ' || pg_backend_pid()::text) AS others
   WHERE state = '55000' OR lag > 0 AND moved_at < clock_timestamp() - interval '1 minute';
END;

CREATE FUNCTION @home@._snowid_check_position_rights() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT DISTINCT 'warning', 'role ' || role, 'It may move the cursors of other roles.',
         format('REVOKE UPDATE, DELETE, TRUNCATE ON %s FROM %s;', oid::regclass, role)
    FROM pg_class, aclexplode(relacl), @home@._snowid_role_name(grantee) AS role
   WHERE oid = '@home@._snowid_positions'::regclass AND grantee <> relowner
     AND privilege_type IN ('UPDATE', 'DELETE', 'TRUNCATE');
END;
