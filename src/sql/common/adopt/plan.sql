-- The plan of an adoption: what blocks it, and then its steps in order.

CREATE FUNCTION @home@.snowid_key_blockers(key @home@.snowid_key, other_users text) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s.%I takes its values from %s, through constraint %I. Adopt that table instead.',
                (key).rel, (key).name, confrelid::regclass, conname)
    FROM pg_constraint WHERE oid = (SELECT @home@.snowid_source_of((key).rel, (key).name))
  UNION ALL
  SELECT format('%s owns %s. Run this as a member of that role.', relowner::regrole, (key).rel)
    FROM pg_class WHERE oid = (key).rel AND NOT pg_has_role(relowner, 'USAGE')
  UNION ALL
  SELECT format('the identity''s sequence %s is also used by %s. Give that a sequence of its own first.', (key).sequence,
                pg_describe_object(classid, objid, objsubid))
    FROM pg_depend WHERE (refclassid, refobjid, deptype) = ('pg_class'::regclass, (key).sequence, 'n') AND (key).is_identity
  UNION ALL
  SELECT 'keep_lastval puts Snowflakes into sequence ' || @home@.snowid_lastval_sequence(key) || ', but ' || cause
    FROM pg_class c, CAST(CASE
           WHEN other_users IS NOT NULL THEN format('%s uses it too. Give that a sequence of its own first.', other_users)
           WHEN (key).sequence IS NULL AND to_regclass(@home@.snowid_lastval_sequence(key)) IS NOT NULL THEN
             'that name is taken. Give the column a sequence with OWNED BY first.'
           WHEN NOT pg_has_role(c.relowner, (SELECT relowner FROM pg_class WHERE oid = (key).sequence), 'USAGE') THEN
             'it has another owner than the table. Change its owner first.'
           WHEN NOT pg_has_role((SELECT proowner FROM pg_proc WHERE oid = (@home@.snowid_home() || '.snowid_home')::regproc), c.relowner, 'USAGE') THEN
             'the role that installed snowid may not set it. Make that role a member of the table''s owner.'
         END AS text) AS cause
   WHERE c.oid = (key).rel AND (key).keeps_lastval AND cause IS NOT NULL
  UNION ALL
  -- Row security is off, since a hidden row could be the highest.
  SELECT coalesce(format('the highest value of %s.%I cannot be read: ', (key).rel, (key).name) || highest.error || '.',
                  format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. Choose a layout whose IDs are higher.',
                         (key).rel, (key).name, highest.value, (key).next_id))
    FROM @home@.snowid_try(CASE
           WHEN NOT (key).is_ours AND (key).format = 'snowflake'
            AND (key).next_id <= @home@.snowid_highest_of((@home@.snowid_key_info((key).rel, (key).name)).type)
           THEN format('SELECT max(%I) FROM %s', (key).name, (key).rel) END) AS highest
   WHERE highest.error IS NOT NULL OR highest.value::bigint >= (key).next_id;
END;
COMMENT ON FUNCTION @home@.snowid_key_blockers IS 'internal: what keeps a key from being adopted';

CREATE FUNCTION @home@.snowid_layout_blockers(keys @home@.snowid_key[]) RETURNS SETOF text
BEGIN ATOMIC
  SELECT DISTINCT CASE
           WHEN clock_timestamp() NOT BETWEEN @home@.snowflake_timestamp(0, k.layout) AND last.created_at THEN
             format('the layout ''%s'' holds no ID of today. Choose another.', k.layout)
           ELSE format('this server has no worker id that fits the layout ''%s''. See snowid_check().', k.layout) END
    FROM unnest(keys) AS k, @home@.snowflake_decode(@home@.snowflake_max('infinity', k.layout), k.layout) AS last
   WHERE NOT k.is_ours AND k.format = 'snowflake'
     AND (clock_timestamp() BETWEEN @home@.snowflake_timestamp(0, k.layout) AND last.created_at
          AND (SELECT worker_id FROM @home@._snowid_read_status()) <= last.worker_id) IS NOT TRUE;
END;
COMMENT ON FUNCTION @home@.snowid_layout_blockers IS 'internal: the layouts that make no IDs here';

CREATE FUNCTION @home@.snowid_adoption(keys @home@.snowid_key[])
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH narrow AS MATERIALIZED (
    SELECT columns, ARRAY(SELECT d FROM @home@.snowid_dependents(columns) AS d) AS dependents
      FROM (SELECT ARRAY(SELECT col FROM @home@.snowid_holders(keys) WHERE is_narrow) OFFSET 0) AS found (columns)
  ), each_key AS MATERIALIZED (
    SELECT key, @home@.snowid_other_users(key.sequence, sharing) AS other_users
      FROM (SELECT array_agg(k) FROM unnest(keys) AS k GROUP BY coalesce(k.sequence, k.rel)) AS grouped (sharing), unnest(sharing) AS key
  ), each_sequence AS MATERIALIZED (
    -- A key that follows another through a foreign key may have a sequence too.
    SELECT DISTINCT ON (coalesce((key).sequence, (key).rel), CASE WHEN (key).sequence IS NULL THEN (key).name END) key, is_shared
      FROM (SELECT key, other_users IS NOT NULL, 1 FROM each_key WHERE (key).format = 'snowflake'
            UNION ALL
            SELECT key, true, 2 FROM narrow, unnest(@home@.snowid_survey(columns, NULL, false)) AS key
             WHERE key.sequence IS NOT NULL) AS found (key, is_shared, place)
     ORDER BY coalesce((key).sequence, (key).rel), CASE WHEN (key).sequence IS NULL THEN (key).name END, place
  ), each_table AS MATERIALIZED (
    SELECT rel, array_agg(name) AS names, string_agg(mending, '; ' ORDER BY mending) AS mending
      FROM (SELECT c.rel, c.name, NULL FROM narrow, unnest(columns) AS c
            UNION ALL
            SELECT coalesce(pg_partition_root(d.host), d.host), NULL, @home@.snowid_mending(d)
              FROM narrow, unnest(dependents) AS d WHERE d.automatic) AS found (rel, name, mending)
     GROUP BY rel
  ), rebuilt AS MATERIALIZED (
    SELECT d.rank, d.label, d.dropping, d.refresh, d.making, d.making_wide,
           nullif(concat_ws('; ', d.trimmings, CASE d.kind WHEN 'index' THEN @home@.snowid_partition_index_trimmings(d.object) END), '') AS trimmings
      FROM narrow, unnest(dependents) AS d WHERE NOT d.automatic AND d.kind IS NOT NULL
  ), steps (phase, rank, label, step) AS MATERIALIZED (
    SELECT 1, 0, (key).rel::text, s FROM each_key, @home@.snowid_identity_step(key) AS s
    UNION ALL
    SELECT 2, -rank, label, (dropping, 'ACCESS EXCLUSIVE', false, concat_ws('; ', making, trimmings, refresh),
                             'It depends on a column that widens, and is made again below.')::@home@.snowid_step FROM rebuilt
    UNION ALL
    SELECT 3, CASE WHEN rel = ANY (ARRAY(SELECT k.rel FROM unnest(keys) AS k)) THEN 0 ELSE 1 END, rel::text, s
      FROM each_table, @home@.snowid_rewrite_step(rel, names, mending) AS s
    UNION ALL
    SELECT 4, 2 * rank, label, (concat_ws('; ', making_wide, trimmings), 'ACCESS EXCLUSIVE', false, dropping,
                                'With its owner, options, comments and grants.')::@home@.snowid_step FROM rebuilt
    UNION ALL
    SELECT 4, 2 * rank + 1, label, (refresh, 'ACCESS EXCLUSIVE', true, refresh || ' WITH NO DATA',
                                    'Runs its query, so it then shows the rows of today.')::@home@.snowid_step
      FROM rebuilt WHERE refresh IS NOT NULL
    UNION ALL
    SELECT 5, 0, (key).rel::text, s FROM each_sequence, @home@.snowid_sequence_step(key, is_shared) AS s
    UNION ALL
    SELECT 6, 0, (key).rel::text, s FROM each_key, @home@.snowid_default_step(key, other_users) AS s
  ), blockers (cause) AS (
    SELECT @home@.snowid_key_blockers(key, other_users) FROM each_key
    UNION SELECT @home@.snowid_layout_blockers(keys)
    UNION SELECT @home@.snowid_rejections(keys)
    UNION SELECT @home@.snowid_obstacles(columns, dependents) FROM narrow
  )
  (SELECT NULL::integer, NULL::text, NULL::text, NULL::boolean, NULL::text, 'Blocked: ' || cause
     FROM blockers WHERE EXISTS (SELECT FROM steps) ORDER BY cause COLLATE "C")
  UNION ALL
  (SELECT (row_number() OVER (ORDER BY phase, rank, label COLLATE "C", (s.step).statement COLLATE "C"))::integer, (s.step).*
     FROM steps s ORDER BY 1);
END;
COMMENT ON FUNCTION @home@.snowid_adoption IS 'internal: the plan for some keys';
