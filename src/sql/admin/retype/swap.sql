-- The swap puts the shadows in the place of their columns, in one short transaction.

CREATE FUNCTION @home@._snowid_require_ready(job @home@._snowid_job)
RETURNS @home@._snowid_job SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_job(job, ARRAY(
    SELECT 'This step is still to be done: ' || statement
      FROM @home@._snowid_before_swap(job, 5000, '0')
    UNION
    SELECT label || ' depends on it, and ' || problem
      FROM unnest((job).dependents)
     WHERE problem IS NOT NULL
    UNION
    SELECT @home@._snowid_swap_obstacles(job)
    UNION
    SELECT @home@._snowid_code_obstacles((job).columns, (job).dependents, '{}')));
  SELECT job;
END;

-- A snapshot from before the backfill sees the shadows empty, and would then read NULL keys.
CREATE FUNCTION @home@._snowid_outwait_snapshots(job @home@._snowid_job) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_job(job, array_agg(format(
           'process %s has a snapshot from before the backfill, which would read NULL keys. Run '
           'this step again when its transaction has ended.', process)))
    FROM (SELECT filled_by
            FROM unnest((job).columns), @home@._snowid_shadows(rel)
           ORDER BY age(filled_by)
           LIMIT 1) AS last,
         @home@._snowid_lasting_snapshot('30 s', filled_by) AS process
   WHERE process IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_swap_locks(job @home@._snowid_job) RETURNS @home@._snowid_lock[]
RETURN @home@._snowid_locks_for((job).columns) || ARRAY(
  SELECT @home@._snowid_lock_on(sequence, 'ACCESS EXCLUSIVE')
    FROM @home@._snowid_sequence_changes(job));

-- A sequence would go with the column that owns it.
CREATE FUNCTION @home@._snowid_sequence_handover(relation regclass, name name, shadow name)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(
           format('ALTER SEQUENCE %s OWNED BY %s.%I', seqrelid::regclass, relation, shadow), '; ')
    FROM pg_depend
    JOIN pg_sequence ON (classid, objid, deptype) = ('pg_class'::regclass, seqrelid, 'a')
   WHERE (refclassid, refobjid) = ('pg_class'::regclass, relation)
     AND refobjsubid = @home@._snowid_column_number(relation, name);
END;

-- These statements reach the table's partitions too.
CREATE FUNCTION @home@._snowid_column_swap(relation regclass, name name, shadow name) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           -- The validated check spares these a scan. From 18 on, NOT NULL has a name.
           CASE
             WHEN not_null.oid IS NOT NULL THEN
               format('%s ADD CONSTRAINT %I NOT NULL %I', alter_table, '~' || shadow, shadow)
             WHEN attnotnull THEN format('%s ALTER COLUMN %I SET NOT NULL', alter_table, shadow)
           END,
           format('%s DROP COLUMN %I', alter_table, name),
           format('%s RENAME COLUMN %I TO %I', alter_table, shadow, name),
           format('%s RENAME CONSTRAINT %I TO ', alter_table, '~' || shadow)
             || quote_ident(not_null.conname),
           @home@._snowid_comments(not_null.tableoid, not_null.oid),
           @home@._snowid_identity(relation, name))
    FROM format('ALTER TABLE %s', relation) AS alter_table,
         pg_attribute
    LEFT JOIN pg_constraint AS not_null
      ON (conrelid, contype, conkey) = (attrelid, 'n', ARRAY[attnum])
   WHERE (attrelid, attname) = (relation, name);
END;

-- Makes a check or a foreign key again, without reading the rows that it held for.
CREATE FUNCTION @home@._snowid_unvalidated_again(object oid) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(
           format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s NOT VALID; '
                  'COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L',
                  rel, conname, pg_get_constraintdef(object),
                  concat(@home@._snowid_unvalidated_mark(for_root),
                         obj_description(object, 'pg_constraint'))), '; ')
    FROM pg_constraint,
         LATERAL (SELECT contype = 'f' AND @home@._snowid_is_partitioned(conrelid))
           AS how (for_root),
         @home@._snowid_family(conrelid)
   WHERE oid = object AND convalidated
     AND CASE WHEN for_root THEN NOT @home@._snowid_is_partitioned(rel) ELSE depth = 0 END;
END;

-- Only the extension can put rows into a materialized view.
CREATE FUNCTION @home@._snowid_refilling(view regclass, kept_rows text) RETURNS text STABLE STRICT
RETURN format('SELECT %s._snowid_refill_view(%L::regclass, %L::regclass); DROP TABLE %3$s',
              @home@._snowid_home(), view, kept_rows);

-- All steps are worked out before the first one runs, while the old objects still stand.
CREATE FUNCTION @home@._snowid_swap_steps(request @home@._snowid_retype)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT @home@._snowid_require_ready(@home@._snowid_job_for(request)) AS job
  ), columns AS MATERIALIZED (
    SELECT place, col.rel, col.name, shadow, dropping_trigger
      FROM found,
           unnest((job).columns) WITH ORDINALITY AS col (rel, name, place),
           @home@._snowid_shadows(col.rel) AS shadowed
     WHERE shadowed.name = col.name
  ), indexes AS MATERIALIZED (
    SELECT dependent, index, depth, host, enforced, twin
      FROM found,
           LATERAL (SELECT *
                      FROM @home@._snowid_old_indexes(job)
                      LEFT JOIN @home@._snowid_twins(job) USING (index)) AS twinned
  ), rebuilt AS MATERIALIZED (
    SELECT rank, object, kind, host, dropping, making, properties,
           CASE WHEN refresh IS NOT NULL THEN format('pg_temp.snowid_kept_%s', object) END AS kept
      FROM found, unnest((job).dependents)
     WHERE kind <> 'not null' AND object NOT IN (SELECT dependent FROM indexes)
  ), steps (phase, rank, object, statement) AS (
    SELECT 1, 0::bigint, object, 'CREATE TABLE ' || kept || ' AS TABLE ' || host::text FROM rebuilt
    UNION ALL
    SELECT 2, -rank, object, dropping FROM rebuilt
    UNION ALL
    SELECT 2, 0, stale, format('DROP INDEX %s', stale)
      FROM found,
           @home@._snowid_stale_twins((job).columns, ARRAY(
             SELECT to_regclass(twin) FROM indexes WHERE twin IS NOT NULL)) AS stale
    UNION ALL
    SELECT 3, place, rel, @home@._snowid_script(
             dropping_trigger, @home@._snowid_sequence_handover(rel, name, shadow))
      FROM columns
    UNION ALL
    SELECT 4, place, rel, @home@._snowid_column_swap(rel, name, shadow)
      FROM columns
     WHERE NOT @home@._snowid_is_partition(rel)
    UNION ALL
    SELECT 5, place, rel, @home@._snowid_column_properties(rel, name, (request).new_type)
      FROM columns
    UNION ALL
    SELECT 6, 0, sequence, statement FROM found, @home@._snowid_sequence_changes(job)
    UNION ALL
    SELECT 7, -depth, index, @home@._snowid_index_swap(
             index, enforced, twin, ARRAY(SELECT name FROM columns WHERE rel = host))
      FROM indexes
    UNION ALL
    SELECT 8, rank, object, coalesce(
             CASE WHEN kind IN ('check', 'foreign key') THEN
               @home@._snowid_unvalidated_again(object)
             END,
             @home@._snowid_script(
               making, properties, @home@._snowid_refilling(host, kept)))
      FROM rebuilt
    UNION ALL
    SELECT 9, 0, 0, statement FROM found, @home@._snowid_recompiling((job).columns)
  )
  SELECT @home@._snowid_change(statement) FROM steps ORDER BY phase, rank, object;
END;
