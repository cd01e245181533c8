-- The checks of each key.

-- The query for a column's highest value that passes a condition, if an index can answer it. For a
-- partition, the index of its parent does.
CREATE FUNCTION @home@.snowid_highest_query(relation regclass, column_number smallint, condition text) RETURNS text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('SELECT %1$I FROM %2$s%3$s WHERE %1$I %4$s ORDER BY 1 %5$s LIMIT 1', a.attname,
                CASE i.relkind WHEN 'i' THEN 'ONLY ' END, relation, condition,
                CASE WHEN x.indoption[0] IN (0, 3) THEN 'DESC' ELSE 'DESC NULLS LAST' END)
    FROM pg_index x
    JOIN pg_class i ON i.oid = x.indexrelid AND NOT i.relispartition
    JOIN pg_attribute a ON (a.attrelid, a.attnum, a.attcollation) = (x.indrelid, x.indkey[0], x.indcollation[0])
    JOIN pg_opclass c ON c.oid = x.indclass[0] AND c.opcdefault
    JOIN pg_am m ON m.oid = c.opcmethod AND m.amname = 'btree'
   WHERE x.indrelid = relation AND a.attnum = column_number AND x.indisvalid AND x.indpred IS NULL
   LIMIT 1;
END;
COMMENT ON FUNCTION @home@.snowid_highest_query IS 'internal: reads the end of a key''s index';

CREATE FUNCTION @home@.snowid_check_layouts()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT found.*
    FROM @home@._snowid_read_status() AS status, @home@.snowid_generated_columns() AS key,
         format('%s.%I', key.rel, key.name) AS label,
         @home@.snowflake_decode(@home@.snowflake_max('infinity', key.layout), key.layout) AS last, LATERAL (
      SELECT 'error', label,
             format('Worker id %s is too wide for the layout ''%s'', which holds 0 to %s.',
                    status.worker_id, key.layout, last.worker_id),
             'Use a lower snowid.worker_id, or a layout with more worker bits.'
       WHERE status.worker_id > last.worker_id
      UNION ALL
      SELECT CASE WHEN last.created_at < now() THEN 'error' ELSE 'warning' END, label,
             format('The layout ''%s'' has its last date on %s.', key.layout, last.created_at::date),
             'Move the default to a layout that lasts longer, and whose IDs are above the old ones.'
       WHERE last.created_at < now() + interval '5 years'
      UNION ALL
      SELECT 'error', format('%s.%I', holder.rel, holder.name),
             format('The type %s is too narrow for the Snowflakes of %s.', holder.type, label),
             format('Make it bigint, as snowid_adopt(%L, %L, allow_rewrite => true) does.', key.rel, key.name)
        FROM @home@.snowid_reach(key.rel, key.name) AS holder
       WHERE key.format = 'snowflake' AND NOT holder.inherited
         AND @home@.snowid_highest_of(holder.type) < @home@.snowflake_max('infinity', key.layout)
    ) AS found (severity, object, problem, hint)
   WHERE key.layout IS NOT NULL AND NOT key.inherited;
END;
COMMENT ON FUNCTION @home@.snowid_check_layouts IS 'internal: a part of snowid_check';

CREATE FUNCTION @home@.snowid_check_horizon()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH highest AS MATERIALIZED (
    SELECT key.rel, format('%s.%I', key.rel, key.name) AS label, coalesce(key.layout, 'default') AS layout, tried.error,
           CASE key.format
             WHEN 'snowflake' THEN tried.value::bigint
             WHEN 'shortid' THEN (@home@.snowid_try(format('SELECT %s.shortid_decode(%L, %L)', @home@.snowid_home(),
                                                           tried.value, key.layout))).value::bigint
             ELSE @home@.snowflake_min(to_timestamp(('x' || replace(tried.value, '-', ''))::bit(64)::bigint / 1000.0))
           END AS id
      FROM @home@.snowid_generated_columns() AS key, @home@.snowflake_max('infinity', key.layout) AS last_id,
           @home@.snowid_try(@home@.snowid_highest_query(key.rel, key.number, format('<= %L', CASE key.format
             WHEN 'snowflake' THEN last_id::text
             WHEN 'shortid' THEN @home@.shortid_encode(last_id, key.layout)
             ELSE '00000400000000000000000000000000'  -- the Flakes of this century are below random UUIDs
           END))) AS tried
     WHERE CASE key.format
             WHEN 'snowflake' THEN key.layout IS NOT NULL AND key.type IN ('bigint'::regtype, pg_typeof(NULL::@home@.snowflake))
             WHEN 'shortid' THEN key.layout IS NOT NULL
             WHEN 'flake' THEN key.type = 'uuid'::regtype
           END
  ), status AS MATERIALIZED (
    -- Read after the keys, or an ID that was just made could seem to be above it.
    SELECT (@home@._snowid_read_status()).horizon, done.keys FROM (SELECT count(*) FROM highest) AS done (keys)
  )
  SELECT 'info', label, 'Its highest ID could not be read: ' || error, 'Run the check as a role that reads all its rows, or later.'
    FROM highest WHERE error IS NOT NULL
  UNION ALL
  SELECT CASE
           WHEN stored.created_at > clock_timestamp() + @home@._snowid_max_drift() THEN 'error'
           -- The newest rows of other writers are usually above the horizon.
           WHEN @home@.snowid_sharing_of(rel) IS NOT NULL OR to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL THEN 'info'
           ELSE 'warning'
         END, label,
         format('It holds an ID of %s, above the horizon, so new IDs may come before it or repeat it.', stored.created_at),
         format('SELECT %s.snowflake_advance(%s, %L);', @home@.snowid_home(), id, layout)
    FROM highest, status, @home@.snowflake_decode(id, layout) AS stored
   WHERE stored.created_at >= coalesce(status.horizon, '-infinity')
     -- Old serial values decode to the first minutes of a layout.
     AND stored.created_at > @home@.snowflake_timestamp(0, layout) + interval '1 day';
END;
COMMENT ON FUNCTION @home@.snowid_check_horizon IS 'internal: a part of snowid_check';

-- A counted key ends where its sequence does, or the narrowest column that holds it.
CREATE FUNCTION @home@.snowid_check_counters()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH counted AS MATERIALIZED (
    SELECT key.rel, key.name, key.number, s.seqrelid, sign(s.seqincrement::numeric) AS direction, narrowest.label,
           least(narrowest.highest, CASE WHEN s.seqincrement > 0 THEN s.seqmax ELSE -s.seqmin::numeric END) AS room
      FROM @home@.snowid_generated_columns() AS key, @home@.snowid_sequence_of(key.rel, key.number) AS sequence,
           pg_sequence s, LATERAL (
             SELECT format('%s.%I', holder.rel, holder.name), @home@.snowid_highest_of(holder.type)
               FROM @home@.snowid_reach(key.rel, key.name) AS holder
              ORDER BY 2, holder.rel <> key.rel LIMIT 1) AS narrowest (label, highest)
     WHERE s.seqrelid = sequence AND NOT s.seqcycle AND key.format IS NULL AND NOT key.inherited
       AND key.type IN ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype)
  )
  SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, label,
         format('The integer key %s.%I is near its end: it has used %s%% of the %s values that fit.',
                rel, name, floor(100 * used), room),
         format('Widen it with snowid_widen_plan(%L, %L), and then call snowid_adopt.', rel, name)
    FROM counted,
         @home@.snowid_try(format('SELECT last_value FROM %s', seqrelid::regclass)) AS drawn,
         @home@.snowid_try(@home@.snowid_highest_query(rel, number, 'IS NOT NULL')) AS stored,
         LATERAL (SELECT greatest(drawn.value::numeric * direction, CASE direction WHEN 1 THEN stored.value::numeric END)
                         / nullif(room, 0)) AS share (used)
   WHERE used >= 0.75 AND room > 0;
END;
COMMENT ON FUNCTION @home@.snowid_check_counters IS 'internal: a part of snowid_check';
