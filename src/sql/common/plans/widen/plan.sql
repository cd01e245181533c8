-- What is left to do to widen a key online. The user runs each of these statements by itself.

CREATE FUNCTION @home@._snowid_before_swap(
  job @home@._snowid_widening, batch_size integer, pause interval)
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
    SELECT index, twin, is_valid, making FROM @home@._snowid_twins(job) WHERE is_valid IS NOT TRUE
  )
  SELECT 1, format('CALL %s.snowid_widen_prepare(%L, %L)', @home@._snowid_home(), rel, unprepared),
         'ACCESS EXCLUSIVE',
         concat_ws(' ',
           'Adds a bigint shadow of each column, and a trigger that keeps it in step. The lock is '
           'brief.',
           CASE WHEN EXISTS (SELECT FROM @home@._snowid_publications_of(rel)) THEN
             'The table is published: its subscribers stall until they have the shadow too.'
           END)
    FROM tables
   WHERE unprepared IS NOT NULL
  UNION ALL
  SELECT 2, format('CALL %s.snowid_widen_backfill(%L, batch_size => %s, pause => %L)',
                   @home@._snowid_home(), rel, batch_size, pause),
         coalesce(quiet.lock, 'ROW EXCLUSIVE'),
         concat_ws(' ',
           'Fills the shadows, and commits after each batch.',
           CASE WHEN quiet.lock IS NOT NULL THEN
             'Each batch holds the lock, to keep the table''s triggers and rules out of it.'
           END)
    FROM tables, @home@._snowid_quiet_update(rel) AS quiet
   WHERE NOT is_filled
  UNION ALL
  SELECT 3, 'DROP INDEX CONCURRENTLY IF EXISTS ' || twin, 'SHARE UPDATE EXCLUSIVE',
         'An earlier build of it did not finish.'
    FROM unbuilt
   WHERE NOT is_valid
  UNION ALL
  SELECT 4, making, 'SHARE UPDATE EXCLUSIVE', format('Takes the place of %s.', index) FROM unbuilt;
END;

-- The constraints that the swap will leave to validate, or has left.
CREATE FUNCTION @home@._snowid_after_swap(job @home@._snowid_widening)
RETURNS TABLE (rel regclass, name name) STABLE
BEGIN ATOMIC
  SELECT host, conname
    FROM unnest((job).dependents)
    JOIN pg_constraint ON oid = object
   WHERE kind IN ('check', 'foreign key') AND convalidated
  UNION
  SELECT rel, name
    FROM @home@._snowid_unvalidated()
   WHERE ARRAY[rel, other] && ARRAY(
           SELECT holder.rel FROM @home@._snowid_holders((job).key.rel, (job).key.name) AS holder);
END;

CREATE FUNCTION @home@._snowid_widening_plan(
  job @home@._snowid_widening, batch_size integer, pause interval)
RETURNS TABLE (step integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_widening(job, ARRAY(SELECT @home@._snowid_widening_obstacles(job)));

  WITH steps (phase, statement, lock, note) AS (
    SELECT * FROM @home@._snowid_before_swap(job, batch_size, pause)
    UNION ALL
    SELECT 5, format('CALL %s.snowid_widen_swap(%L, %L)',
                     @home@._snowid_home(), (job).key.rel, (job).key.name),
           'ACCESS EXCLUSIVE',
           'Puts the shadows in the place of the columns, and rebuilds what depends on those. It '
           'reads no rows. Until this step, snowid_widen_abandon takes all of it back.'
     WHERE (job).columns <> '{}'
    UNION ALL
    SELECT 6, format('CALL %s.snowid_widen_validate(%L, %L)', @home@._snowid_home(), rel, name),
           'SHARE UPDATE EXCLUSIVE', 'Checks the old rows again. New rows are checked all along.'
      FROM @home@._snowid_after_swap(job)
  )
  SELECT (row_number() OVER (ORDER BY phase, statement COLLATE "C"))::integer, statement, lock, note
    FROM steps
   ORDER BY 1;
END;
