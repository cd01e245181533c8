-- What is left to do to change a key's type online. The user runs each statement by itself.

-- The arguments that a step needs beyond those of a plain widening.
CREATE FUNCTION @home@._snowid_more_arguments(new_type regtype, also @home@._snowid_column[])
RETURNS text STABLE
RETURN concat(
  ', to_type => ' || quote_literal(nullif(new_type::text, 'bigint')) || '::regtype',
  ', also => ' || quote_literal(
    (SELECT array_agg(format('%s.%I', rel, name)) FROM unnest(also))::text) || '::text[]');

CREATE FUNCTION @home@._snowid_before_swap(
  job @home@._snowid_job, batch_size integer, pause interval)
RETURNS TABLE (phase integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT col.rel, array_agg(col.name) FILTER (WHERE shadow IS NULL) AS unprepared,
           bool_and(is_filled IS TRUE) AS is_filled
      FROM unnest((job).columns) AS col
      LEFT JOIN LATERAL @home@._snowid_shadows(col.rel) AS shadowed ON shadowed.name = col.name
     GROUP BY col.rel
  ), unbuilt AS MATERIALIZED (
    SELECT * FROM @home@._snowid_twins(job) WHERE is_valid IS NOT TRUE
  )
  SELECT 1, format('CALL %s.snowid_widen_prepare(%L::regclass, %L::name[]%s)',
                   @home@._snowid_home(), rel, unprepared,
                   @home@._snowid_more_arguments((job).new_type, NULL)),
         'ACCESS EXCLUSIVE',
         concat_ws(' ',
           format('Adds a %s shadow of each column, and a trigger that keeps it in step. The lock '
                  'is brief.', (job).new_type),
           CASE WHEN EXISTS (SELECT FROM @home@._snowid_family(tables.rel) AS family,
                                         @home@._snowid_publications_of(family.rel)) THEN
             'The table is published: its subscribers stall until they have the shadow too.'
           END)
    FROM tables
   WHERE unprepared IS NOT NULL AND NOT @home@._snowid_is_partition(rel)
  UNION ALL
  SELECT CASE WHEN is_partitioned THEN 3 ELSE 2 END,
         format('CALL %s.snowid_widen_backfill(%L::regclass, batch_size => %s, '
                'pause => %L::interval)', @home@._snowid_home(), rel, batch_size, pause),
         CASE
           WHEN is_partitioned THEN 'SHARE UPDATE EXCLUSIVE'
           ELSE coalesce(quiet.lock, 'ROW EXCLUSIVE')
         END,
         CASE
           WHEN is_partitioned THEN 'Confirms that its partitions are filled.'
           WHEN quiet.lock IS NULL THEN 'Fills the shadows, and commits after each batch.'
           ELSE 'Fills the shadows, and commits after each batch. Each batch holds the lock, to '
                'keep the table''s triggers and rules out of it.'
         END
    FROM tables,
         @home@._snowid_is_partitioned(rel) AS is_partitioned,
         @home@._snowid_quiet_update(rel) AS quiet
   WHERE NOT is_filled
  UNION ALL
  SELECT 4, 'DROP INDEX CONCURRENTLY IF EXISTS ' || twin, 'SHARE UPDATE EXCLUSIVE',
         'An earlier build of it did not finish.'
    FROM unbuilt
   WHERE NOT is_valid
  UNION ALL
  SELECT CASE WHEN is_deferrable THEN 6 ELSE 5 END, making, 'SHARE UPDATE EXCLUSIVE',
         concat(format('Takes the place of %s.', index), CASE WHEN is_deferrable THEN
           ' From here to the swap, this key is checked at once, and cannot be deferred.'
         END)
    FROM unbuilt;
END;

CREATE FUNCTION @home@._snowid_around_swap(job @home@._snowid_job)
RETURNS TABLE (phase integer, statement text, lock text, note text)
BEGIN ATOMIC
  -- Replaying this ends the snapshots that still need the rows from before the backfill.
  SELECT DISTINCT 7, format('VACUUM (INDEX_CLEANUP off, TRUNCATE off) %s', rel),
         'SHARE UPDATE EXCLUSIVE', 'Keeps old snapshots on standbys from reading empty shadows.'
    FROM unnest((job).columns)
   WHERE NOT @home@._snowid_is_partition(rel) AND EXISTS (SELECT FROM pg_stat_replication)
  UNION ALL
  SELECT 8, format('CALL %s.snowid_widen_swap(%L::regclass, %L::text%s)',
                   @home@._snowid_home(), (job).key.rel, (job).key.name,
                   @home@._snowid_more_arguments((job).new_type, (job).also)),
         'ACCESS EXCLUSIVE',
         concat_ws(' ',
           'Puts the shadows in the place of the columns, and rebuilds what depends on those. It '
           'reads no rows. Until this step, snowid_widen_abandon takes all of it back.',
           'It runs ' || sequences.changes || '.',
           CASE WHEN (job).new_type = 'uuid'::regtype THEN
             'Statements that were prepared with the key as a parameter then fail, until the '
             'application reconnects.'
           END,
           (SELECT 'The columns move to the end of the rows that these return, so check that none '
                   'lists them one by one: ' || string_agg(routine::text, ', ') || '.'
              FROM @home@._snowid_row_returners((job).columns) AS routine))
    FROM (SELECT string_agg(statement, '; ' ORDER BY statement)
            FROM @home@._snowid_sequence_changes(job)) AS sequences (changes)
   WHERE (job).columns <> '{}' OR sequences.changes IS NOT NULL
  UNION ALL
  SELECT 9, format('CALL %s.snowid_widen_validate(%L::regclass, %L::name)',
                   @home@._snowid_home(), rel, name),
         'SHARE UPDATE EXCLUSIVE',
         concat('Checks the old rows again. New rows are checked all along.',
                CASE WHEN is_foreign AND @home@._snowid_is_partitioned(rel) THEN
                  ' It then locks both tables for a moment, to join the partitions'' foreign keys.'
                END)
    FROM (SELECT host, conname, contype = 'f'
            FROM unnest((job).dependents)
            JOIN pg_constraint ON oid = object
           WHERE kind IN ('check', 'foreign key') AND convalidated
          UNION
          SELECT rel, name, other <> 0
            FROM @home@._snowid_unvalidated()
           WHERE ARRAY[rel, other] && ARRAY(SELECT holder.rel FROM unnest((job).holders) AS holder)
         ) AS unvalidated (rel, name, is_foreign)
  UNION ALL
  SELECT DISTINCT 10, format('ANALYZE %s', host), 'SHARE UPDATE EXCLUSIVE',
         'Gathers the statistics that went with the old column.'
    FROM unnest((job).dependents)
   WHERE kind = 'statistics' OR refresh IS NOT NULL
      OR kind = 'index' AND rank = 1
         AND (SELECT indexprs IS NOT NULL FROM pg_index WHERE indexrelid = object);
END;

CREATE FUNCTION @home@._snowid_job_plan(job @home@._snowid_job, batch_size integer, pause interval)
RETURNS TABLE (step integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22023', 'batch_size must be positive, and pause must not be negative')
   WHERE (batch_size > 0 AND pause >= '0') IS NOT TRUE;
  SELECT @home@._snowid_refuse_job(job, ARRAY(SELECT @home@._snowid_job_obstacles(job)));

  SELECT (row_number() OVER (ORDER BY phase, statement COLLATE "C"))::integer, statement, lock, note
    FROM (SELECT * FROM @home@._snowid_before_swap(job, batch_size, pause)
          UNION ALL
          SELECT * FROM @home@._snowid_around_swap(job)) AS steps
   ORDER BY 1;
END;
