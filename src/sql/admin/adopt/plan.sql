-- The plan of an adoption: what blocks it, and then its steps in order.

-- Drops what PostgreSQL cannot rebuild by itself, rewrites the tables, and makes the rest again.
CREATE FUNCTION @home@._snowid_rewriting(
  key_tables regclass[], narrow @home@._snowid_column[], dependents @home@._snowid_dependent[])
RETURNS TABLE (phase integer, rank integer, label text, step @home@._snowid_step) STABLE
BEGIN ATOMIC
  WITH rebuilt AS MATERIALIZED (
    SELECT rank, label, dropping, refresh, making, making_wide,
           @home@._snowid_script(properties, CASE kind WHEN 'index' THEN
             @home@._snowid_partition_index_properties(object)
           END) AS properties
      FROM unnest(dependents)
     WHERE NOT is_automatic AND kind IS NOT NULL
  ), by_table (rel, name, lost) AS (
    SELECT rel, name, NULL FROM unnest(narrow)
    UNION ALL
    SELECT coalesce(pg_partition_root(host), host), NULL, @home@._snowid_lost_properties(dependent)
      FROM unnest(dependents) AS dependent
     WHERE is_automatic
  )
  SELECT 1, -rank, label, @home@._snowid_change(
           dropping, 'ACCESS EXCLUSIVE', @home@._snowid_script(making, properties, refresh),
           'It depends on a column that widens, and is made again below.')
    FROM rebuilt
  UNION ALL
  SELECT 2, (rel <> ALL (key_tables))::integer, rel::text,
         @home@._snowid_rewrite(rel, array_agg(name), string_agg(lost, '; ' ORDER BY lost))
    FROM by_table
   GROUP BY rel
  UNION ALL
  SELECT 3, 2 * rank, label, @home@._snowid_change(
           @home@._snowid_script(making_wide, properties), 'ACCESS EXCLUSIVE', dropping,
           'With its owner, options, comments and grants.')
    FROM rebuilt
  UNION ALL
  SELECT 3, 2 * rank + 1, label, @home@._snowid_compute(
           refresh, 'ACCESS EXCLUSIVE', refresh || ' WITH NO DATA',
           'Runs its query, so it then shows the rows of today.')
    FROM rebuilt
   WHERE refresh IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_adoption_changes(
  keys @home@._snowid_key[], narrow @home@._snowid_column[], dependents @home@._snowid_dependent[])
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  WITH each_key AS MATERIALIZED (
    SELECT key, other_users FROM @home@._snowid_with_other_users(keys)
  ), counted (key, is_shared, is_adopted) AS (
    SELECT key, other_users IS NOT NULL, true FROM each_key WHERE (key).format = 'snowflake'
    UNION ALL
    -- A column that follows a key through a foreign key may have a sequence too.
    SELECT key, true, false FROM unnest(@home@._snowid_keys(narrow, NULL, false)) AS key
  ), each_sequence AS (
    SELECT DISTINCT ON (@home@._snowid_lastval_sequence(key)) key, is_shared
      FROM counted
     WHERE (key).sequence IS NOT NULL OR is_adopted
     ORDER BY @home@._snowid_lastval_sequence(key), NOT is_adopted
  ), steps (phase, rank, label, step) AS (
    SELECT 0, 0, (key).rel::text, @home@._snowid_drop_identity(key) FROM each_key
    UNION ALL
    SELECT phase, rank, label, step
      FROM @home@._snowid_rewriting(ARRAY(SELECT rel FROM unnest(keys)), narrow, dependents)
    UNION ALL
    SELECT 4, 0, (key).rel::text, @home@._snowid_make_lastval_sequence(key) FROM each_key
    UNION ALL
    SELECT 4, 0, (key).rel::text, @home@._snowid_widen_sequence(key, is_shared) FROM each_sequence
    UNION ALL
    SELECT 4, 1, (key).rel::text, @home@._snowid_entrust_sequence(key) FROM each_sequence
    UNION ALL
    SELECT 5, 0, (key).rel::text, @home@._snowid_set_default(key, other_users) FROM each_key
    UNION ALL
    SELECT 6, 0, (key).rel::text, @home@._snowid_close_sequence(key)
      FROM each_sequence
     WHERE NOT is_shared
  )
  SELECT step FROM steps ORDER BY phase, rank, label COLLATE "C", (step).statement COLLATE "C";
END;

CREATE FUNCTION @home@._snowid_adoption_plan(adoption @home@._snowid_adoption)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text,
               note text)
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT keys, narrow,
           ARRAY(SELECT dependent FROM @home@._snowid_dependents(narrow) AS dependent) AS dependents
      FROM @home@._snowid_keys((adoption).columns, (adoption).layout, (adoption).keep_lastval)
             AS keys,
           @home@._snowid_narrow_holders(keys) AS narrow
  ), changes AS MATERIALIZED (
    SELECT ordinality::integer, statement, lock, kind = 'compute', undo, note
      FROM found, @home@._snowid_adoption_changes(keys, narrow, dependents) WITH ORDINALITY
  )
  (SELECT NULL::integer, NULL::text, NULL::text, NULL::boolean, NULL::text, 'Blocked: ' || cause
     FROM found, @home@._snowid_blockers(keys, narrow, dependents) AS cause
    WHERE EXISTS (SELECT FROM changes)
    ORDER BY cause COLLATE "C")
  UNION ALL
  (SELECT * FROM changes ORDER BY 1);
END;

-- Each attempt works these out anew, since another command may have made a view again meanwhile.
CREATE FUNCTION @home@._snowid_adoption_lock_steps(adoption @home@._snowid_adoption)
RETURNS SETOF @home@._snowid_step SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_lock_steps(@home@._snowid_locks_for(
           narrow, ARRAY(SELECT (rel, name)::@home@._snowid_column
                           FROM unnest(keys)
                          WHERE NOT is_ours OR keeps_lastval)))
    FROM @home@._snowid_keys((adoption).columns, (adoption).layout, (adoption).keep_lastval)
           AS keys,
         @home@._snowid_narrow_holders(CASE WHEN (adoption).allow_rewrite THEN keys END) AS narrow;
END;

-- Takes the rows of the plan, as steps. A blocker has no statement.
CREATE FUNCTION @home@._snowid_unless_blocked(
  adoption @home@._snowid_adoption, steps @home@._snowid_step[])
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for('cannot adopt ' || (adoption).subject, array_agg(note))
    FROM unnest(steps)
   WHERE statement IS NULL;

  SELECT @home@._snowid_fail(
           '55000', format('adopting %s would rewrite tables', (adoption).subject),
           string_agg(statement, E'\n' ORDER BY ordinality),
           'Pass allow_rewrite => true, and reads and writes of those tables wait until it is '
           'done. Or widen them first, with the application running: see snowid_widen_plan.')
    FROM unnest(steps) WITH ORDINALITY
   WHERE kind = 'compute' AND (adoption).allow_rewrite IS NOT TRUE
  HAVING count(*) > 0;

  SELECT unnest(steps);
END;

-- What snowid_adopt runs: the plan, and around it what needs no undo.
CREATE FUNCTION @home@._snowid_adoption_steps(adoption @home@._snowid_adoption)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  WITH planned AS MATERIALIZED (
    SELECT ordinality AS place, (kind, statement, lock, undo, note)::@home@._snowid_step AS step
      FROM @home@._snowid_unless_blocked(adoption, ARRAY(
             SELECT CASE
                      WHEN rewrites_table THEN @home@._snowid_compute(statement, lock, undo, note)
                      ELSE @home@._snowid_change(statement, lock, undo, note)
                    END
               FROM @home@._snowid_adoption_plan(adoption))) WITH ORDINALITY
  ), found AS MATERIALIZED (
    SELECT @home@._snowid_keys((adoption).columns, (adoption).layout, false) AS keys
  ), steps (phase, place, step) AS (
    -- An ID of the next tick moves the horizon above the old rows for good.
    (SELECT 1, 0, @home@._snowid_change(format(
              'SELECT pg_sleep_for(%L); SELECT %s.snowflake_generate(%L::%2$s.snowflake_layout)',
              least(@home@.snowflake_timestamp(next_id, layout) - clock_timestamp(), '1 s'),
              @home@._snowid_home(), layout))
       FROM found, unnest(keys)
      WHERE format = 'snowflake' AND NOT is_ours
      ORDER BY next_id DESC
      LIMIT 1)
    UNION ALL
    SELECT 2, place, step FROM planned
    UNION ALL
    -- A change of type has cost these columns their statistics.
    SELECT DISTINCT 3, 0, @home@._snowid_compute(
             format('ANALYZE %s', coalesce(pg_partition_root(rel), rel)))
      FROM found, unnest(@home@._snowid_narrow_holders(keys))
    UNION ALL
    SELECT 3, 0, @home@._snowid_recompiling(@home@._snowid_narrow_holders(keys)) FROM found
    UNION ALL
    SELECT 4, 0, @home@._snowid_notice(
             format('%s %s', (adoption).subject, CASE
                      WHEN (adoption).columns = '{}' THEN 'has no key to adopt'
                      WHEN count(*) = 0 THEN 'already uses snowid'
                      ELSE 'now uses snowid'
                    END),
             E'To undo:\n' || string_agg((step).undo, E';\n' ORDER BY place DESC) || ';')
      FROM planned
  )
  SELECT step FROM steps ORDER BY phase, place;
END;

CREATE TYPE @home@._snowid_index_naming AS (top_index regclass, partition regclass, name name);

CREATE FUNCTION @home@._snowid_index_naming_steps(naming @home@._snowid_index_naming)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_change(format('ALTER INDEX %s RENAME TO %I', relid, (naming).name))
    FROM pg_partition_tree((naming).top_index)
    JOIN pg_index ON indexrelid = relid
    JOIN pg_class AS rel ON rel.oid = relid
   WHERE indrelid = (naming).partition AND relname <> (naming).name;
END;
