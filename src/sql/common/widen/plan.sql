-- What is left to do to widen a key online.

CREATE FUNCTION @home@.snowid_publications_of(relation regclass) RETURNS SETOF name STABLE
BEGIN ATOMIC
  SELECT t.pubname FROM pg_publication_tables t, pg_class c, pg_namespace n
   WHERE (c.oid, n.oid) = (relation, c.relnamespace) AND (t.schemaname, t.tablename) = (n.nspname, c.relname);
END;
COMMENT ON FUNCTION @home@.snowid_publications_of IS 'internal: the publications that send a table';

CREATE FUNCTION @home@.snowid_online_obstacles(job @home@.snowid_widening) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s %s', c.oid::regclass, cause)
    FROM pg_class c, LATERAL (
      SELECT 'has partitions or children, or is one. Use snowid_adopt with allow_rewrite.'
       WHERE c.relkind = 'p' OR EXISTS (SELECT FROM pg_inherits WHERE c.oid IN (inhrelid, inhparent))
      UNION ALL
      SELECT format('needs new indexes and a function. Grant %s CREATE on schema %s.', c.relowner::regrole, c.relnamespace::regnamespace)
       WHERE NOT has_schema_privilege(c.relowner, c.relnamespace, 'CREATE')
      UNION ALL
      SELECT format('is being widened for column %I. Finish or abandon that first.', s.name) FROM @home@.snowid_shadows(c.oid) AS s
       WHERE (c.oid, s.name)::@home@.snowid_column <> ALL ((job).columns)
      UNION ALL
      SELECT format('has the trigger %I, which would fire after ours. Give it a name that sorts before "~".', tgname)
        FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 3 = 3 AND tgname >= '~' AND tgname !~ '_snowid_'
      UNION ALL
      SELECT format('has rows that break the check %I, so the backfill cannot update them. Mend those first.', conname)
        FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c' AND NOT convalidated
         AND CASE WHEN conname !~ '_snowid_' THEN (@home@.snowid_try(format(
               'SELECT true FROM %s WHERE NOT (%s) LIMIT 1', c.oid::regclass, pg_get_expr(conbin, conrelid)))).value IS NOT NULL END
      UNION ALL
      SELECT 'is published with no replica identity, so the backfill cannot update it. Give it one first.'
       WHERE c.relreplident <> 'f' AND NOT EXISTS (
               SELECT FROM pg_index WHERE indrelid = c.oid AND (indisreplident OR indisprimary AND c.relreplident = 'd'))
         AND EXISTS (SELECT FROM pg_publication WHERE pubupdate AND pubname IN (SELECT @home@.snowid_publications_of(c.oid)))
    ) AS found (cause)
   WHERE c.oid IN (SELECT rel FROM unnest((job).columns))
  UNION
  SELECT format('%s %s', d.label, cause)
    FROM unnest((job).dependents) AS d
    LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (d.class, d.object), LATERAL (
      SELECT CASE
        WHEN d.refresh IS NOT NULL THEN 'would be refreshed while the tables are locked. Drop it first, and make it again afterwards.'
        WHEN d.kind = 'exclusion' OR d.kind IN ('primary key', 'unique') AND (k.condeferrable OR d.making ~ 'WITHOUT OVERLAPS') THEN
          'cannot be built concurrently. Drop it first, or use snowid_adopt with allow_rewrite.'
        WHEN d.kind = 'index' AND NOT (SELECT indisvalid FROM pg_index WHERE indexrelid = d.object) THEN 'is invalid. Drop it first.'
        WHEN d.kind = 'foreign key' AND (SELECT relkind = 'p' FROM pg_class WHERE oid = d.host) THEN
          'is on a partitioned table, where it cannot be checked later. Use snowid_adopt with allow_rewrite.'
        WHEN d.kind = 'foreign key' AND NOT has_table_privilege(k.confrelid, 'UPDATE')
          OR NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = d.host), 'USAGE') THEN
          'involves a table of another role. Run this as a member of that role.'
      END) AS found (cause)
   WHERE cause IS NOT NULL
  UNION
  -- What hangs on an index or a sequence that goes with the old column.
  SELECT format('%s depends on %s, which is made anew. Drop it first, and make it again afterwards.',
                pg_describe_object(u.class, u.object, u.part), pg_describe_object(gone.class, gone.object, 0))
    FROM (SELECT unnest(ARRAY['pg_class'::regclass, (dependent).class]), unnest(ARRAY[index, (dependent).object])
            FROM @home@.snowid_shadow_indexes(job)
          UNION
          SELECT 'pg_class'::regclass, @home@.snowid_sequence_of(a.attrelid, a.attnum)
            FROM unnest((job).columns) AS c JOIN pg_attribute a ON (a.attrelid, a.attname) = (c.rel, c.name) AND a.attidentity <> ''
         ) AS gone (class, object), @home@.snowid_users_of(gone.class, gone.object, NULL) AS u
   WHERE (u.class, u.object) NOT IN (SELECT class, object FROM unnest((job).dependents))
  UNION
  SELECT format('%s owns the sequence %s, which must widen too. Run this as a member of that role.', relowner::regrole, seqrelid::regclass)
    FROM unnest((job).columns) AS c JOIN pg_attribute a ON (a.attrelid, a.attname) = (c.rel, c.name),
         @home@.snowid_sequence_of(a.attrelid, a.attnum) AS sequence, pg_sequence JOIN pg_class s ON s.oid = seqrelid
   WHERE seqrelid = sequence AND seqtypid <> 'bigint'::regtype AND NOT pg_has_role(relowner, 'USAGE');
END;
COMMENT ON FUNCTION @home@.snowid_online_obstacles IS 'internal: what cannot be widened online';

CREATE FUNCTION @home@.snowid_steps_before_swap(job @home@.snowid_widening, batch_size integer, pause interval)
RETURNS TABLE (phase integer, statement text, lock text, note text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT c.rel, array_agg(c.name) FILTER (WHERE s.shadow IS NULL) AS unprepared, bool_and(s.is_filled IS TRUE) AS is_filled
      FROM unnest((job).columns) AS c LEFT JOIN LATERAL @home@.snowid_shadows(c.rel) AS s ON s.name = c.name GROUP BY c.rel
  ), indexes AS MATERIALIZED (
    SELECT * FROM @home@.snowid_shadow_indexes(job) WHERE is_valid IS NOT TRUE
  )
  SELECT 1, format('CALL %s.snowid_widen_prepare(%L, %L)', @home@.snowid_home(), rel, unprepared), 'ACCESS EXCLUSIVE',
         concat_ws(' ', 'Adds a bigint shadow of each column, and a trigger that keeps it in step. The lock is brief.',
           CASE WHEN EXISTS (SELECT FROM @home@.snowid_publications_of(rel)) THEN
             'The table is published: its subscribers stall until they have the shadow too.' END)
    FROM tables WHERE unprepared IS NOT NULL
  UNION ALL
  SELECT 2, format('CALL %s.snowid_widen_backfill(%L, batch_size => %s, pause => %L)', @home@.snowid_home(), rel, batch_size, pause),
         coalesce(hushed.lock, 'ROW EXCLUSIVE'),
         concat_ws(' ', 'Fills the shadows, and commits after each batch.',
                   CASE WHEN hushed.lock IS NOT NULL THEN 'Each batch holds the lock, to keep the table''s triggers and rules out of it.' END)
    FROM tables, @home@.snowid_hushing(rel, true) AS hushed WHERE NOT is_filled
  UNION ALL
  SELECT 3, 'DROP INDEX CONCURRENTLY IF EXISTS ' || twin, 'SHARE UPDATE EXCLUSIVE', 'An earlier build of it did not finish.'
    FROM indexes WHERE NOT is_valid
  UNION ALL
  SELECT 4, making, 'SHARE UPDATE EXCLUSIVE', format('Takes the place of %s.', index) FROM indexes;
END;
COMMENT ON FUNCTION @home@.snowid_steps_before_swap IS 'internal: what the swap still waits for';

CREATE FUNCTION @home@.snowid_refuse_widening(job @home@.snowid_widening, causes text[]) RETURNS boolean
SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN causes <> '{}' THEN
  @home@.snowid_fail('55000', format('cannot widen column %I of %s online', (job).key.name, (job).key.rel),
                     (SELECT string_agg(cause, E'\n' ORDER BY cause COLLATE "C") FROM unnest(causes) AS cause)) ELSE false END;
COMMENT ON FUNCTION @home@.snowid_refuse_widening IS 'internal: fails if there is a cause';

CREATE FUNCTION @home@.snowid_widen_plan(relation regclass, column_name text DEFAULT NULL,
                                         batch_size integer DEFAULT 5000, pause interval DEFAULT '0')
RETURNS TABLE (step integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('22023', 'batch_size must be positive, and pause must not be negative')
   WHERE (batch_size > 0 AND pause >= '0') IS NOT TRUE;

  WITH found AS MATERIALIZED (
    SELECT job FROM @home@.snowid_widening_of(relation, column_name) AS job
     WHERE NOT @home@.snowid_refuse_widening(job, ARRAY(SELECT @home@.snowid_obstacles(job.columns, job.dependents)
                                                        UNION SELECT @home@.snowid_online_obstacles(job)))
  ), to_validate (rel, name) AS (
    SELECT d.host, k.conname FROM found, unnest((job).dependents) AS d, pg_constraint k
     WHERE d.kind IN ('check', 'foreign key') AND k.oid = d.object AND k.convalidated
    UNION
    SELECT u.rel, u.name FROM found, @home@.snowid_unvalidated() AS u
     WHERE ARRAY[u.rel, u.other] && ARRAY(SELECT r.rel FROM @home@.snowid_reach((job).key.rel, (job).key.name) AS r)
  ), steps (phase, statement, lock, note) AS (
    SELECT s.* FROM found, @home@.snowid_steps_before_swap(job, batch_size, pause) AS s
    UNION ALL
    SELECT 5, format('CALL %s.snowid_widen_swap(%L, %L)', @home@.snowid_home(), relation, (job).key.name), 'ACCESS EXCLUSIVE',
           'Puts the shadows in the place of the columns, and rebuilds what depends on those. It reads no rows. '
           'Until this step, snowid_widen_abandon takes all of it back.'
      FROM found WHERE (job).columns <> '{}'
    UNION ALL
    SELECT 6, format('CALL %s.snowid_widen_validate(%L, %L)', @home@.snowid_home(), rel, name), 'SHARE UPDATE EXCLUSIVE',
           'Checks the old rows again. New rows are checked all along.'
      FROM to_validate
  )
  SELECT (row_number() OVER (ORDER BY phase, statement COLLATE "C"))::integer, statement, lock, note FROM steps ORDER BY 1;
END;
COMMENT ON FUNCTION @home@.snowid_widen_plan IS 'the steps that make a key bigint while the application runs; changes nothing';

CREATE FUNCTION @home@.snowid_check_widenings()
RETURNS TABLE (severity text, object text, problem text, hint text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT 'warning', format('%s.%I', rel, s.name), format('Its widening is half done: it has the shadow column %I.', s.shadow),
         'Run the rest of snowid_widen_plan for the key, or call snowid_widen_abandon.'
    FROM (SELECT DISTINCT conrelid::regclass FROM pg_constraint WHERE conname ~ '_snowid_') AS tables (rel), @home@.snowid_shadows(rel) AS s
  UNION ALL
  SELECT 'warning', rel::text, format('Its widening is half done: constraint %I is not validated yet.', name),
         format('CALL %s.snowid_widen_validate(%L, %L);', @home@.snowid_home(), rel, name)
    FROM @home@.snowid_unvalidated();
END;
COMMENT ON FUNCTION @home@.snowid_check_widenings IS 'internal: a part of snowid_check';
