-- The steps that end a widening, one way or the other.

CREATE FUNCTION @home@._snowid_require_ready(job @home@._snowid_widening)
RETURNS @home@._snowid_widening SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_widening(job, ARRAY(
    SELECT 'This step is still to be done: ' || statement
      FROM @home@._snowid_before_swap(job, 5000, '0')
    UNION
    SELECT label || ' depends on it, and ' || problem
      FROM unnest((job).dependents)
     WHERE problem IS NOT NULL
    UNION
    SELECT label || ' would have to be rebuilt under the lock.'
      FROM unnest((job).dependents)
     WHERE refresh IS NOT NULL OR kind = 'exclusion'
    UNION
    SELECT @home@._snowid_code_obstacles(
             (job).columns, (job).dependents, ARRAY[@home@._snowid_owner_of((job).key.rel)::oid])));
  SELECT job;
END;

-- Puts a shadow in the place of its column.
CREATE FUNCTION @home@._snowid_column_swap(relation regclass, column_name name) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           dropping_trigger,
           -- The validated check spares these a scan. From 18 on, NOT NULL has a name.
           CASE
             WHEN not_null.oid IS NOT NULL THEN
               format('%s ADD CONSTRAINT %I NOT NULL %I', alter_table, '~' || shadow, shadow)
             WHEN attnotnull THEN format('%s ALTER COLUMN %I SET NOT NULL', alter_table, shadow)
           END,
           (SELECT string_agg(format('ALTER SEQUENCE %s OWNED BY %s.%I',
                                     seqrelid::regclass, relation, shadow), '; ')
              FROM pg_depend
              JOIN pg_sequence ON (classid, objid, deptype) = ('pg_class'::regclass, seqrelid, 'a')
             WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, attrelid, attnum)),
           format('%s DROP COLUMN %I', alter_table, attname),
           format('%s RENAME COLUMN %I TO %I', alter_table, shadow, attname),
           format('%s RENAME CONSTRAINT %I TO ', alter_table, '~' || shadow)
             || quote_ident(not_null.conname),
           @home@._snowid_comments(not_null.tableoid, not_null.oid),
           @home@._snowid_column_properties(relation, attname),
           @home@._snowid_identity(relation, attname, true),
           (SELECT format('ALTER SEQUENCE %s AS bigint', seqrelid::regclass)
              FROM pg_sequence
             WHERE seqrelid = (SELECT @home@._snowid_sequence_of(relation, attname))
               AND seqtypid <> 'bigint'::regtype))
    FROM format('ALTER TABLE %s', relation) AS alter_table,
         @home@._snowid_shadows(relation)
    JOIN pg_attribute ON (attrelid, attname) = (relation, name)
    LEFT JOIN pg_constraint AS not_null
      ON (conrelid, contype, conkey) = (attrelid, 'n', ARRAY[attnum])
   WHERE name = column_name;
END;

-- The twins of indexes that have been dropped or changed since.
CREATE FUNCTION @home@._snowid_stale_twins(columns @home@._snowid_column[], twins regclass[])
RETURNS SETOF regclass STABLE
BEGIN ATOMIC
  SELECT DISTINCT indexrelid::regclass
    FROM unnest(columns)
    JOIN pg_index ON indrelid = rel
    JOIN pg_class ON oid = indexrelid
   WHERE relname ~ '_snowid_[0-9a-f]{8}$' AND oid::regclass <> ALL (twins);
END;

-- All steps are worked out before the first one runs, while the old objects still stand.
CREATE FUNCTION @home@._snowid_swap_steps(key @home@._snowid_column)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT @home@._snowid_require_ready(@home@._snowid_widening_of(key)) AS job
  ), twins AS MATERIALIZED (
    SELECT dependent, index, name, twin FROM found, @home@._snowid_twins(job)
  ), rebuilt AS MATERIALIZED (
    SELECT rank, object, host, dropping, making, properties, conname, convalidated
      FROM found, unnest((job).dependents)
      LEFT JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (class, object)
     WHERE kind <> 'not null' AND object NOT IN (SELECT (dependent).object FROM twins)
  ), steps (phase, rank, object, statement) AS (
    SELECT 1, -rank, object, dropping FROM rebuilt
    UNION ALL
    SELECT 1, 0, stale, format('DROP INDEX %s', stale)
      FROM found,
           @home@._snowid_stale_twins((job).columns, ARRAY(SELECT to_regclass(twin) FROM twins))
             AS stale
    UNION ALL
    SELECT 2, ordinality, rel, @home@._snowid_column_swap(rel, name)
      FROM found, unnest((job).columns) WITH ORDINALITY
    UNION ALL
    SELECT 3, 0, index, @home@._snowid_script(
             format('ALTER INDEX %s RENAME TO %I', twin, name),
             CASE WHEN (dependent).kind <> 'index' THEN @home@._snowid_script(
               format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I',
                      (dependent).host, name, (dependent).kind),
               (dependent).properties)
             END,
             @home@._snowid_index_properties(index))
      FROM twins
    UNION ALL
    SELECT 4, rank, object, CASE
             WHEN convalidated THEN format(
               '%s NOT VALID; COMMENT ON CONSTRAINT %I ON %s IS %L', making, conname, host,
               concat(@home@._snowid_unvalidated_mark(), obj_description(object, 'pg_constraint')))
             ELSE @home@._snowid_script(making, properties)
           END
      FROM rebuilt
  )
  SELECT @home@._snowid_change(statement) FROM steps ORDER BY phase, rank, object;
END;

CREATE TYPE @home@._snowid_constraint AS (rel regclass, name name);

CREATE FUNCTION @home@._snowid_validation_steps(wanted @home@._snowid_constraint)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT unnest(ARRAY[
           @home@._snowid_compute(format('ALTER TABLE %s VALIDATE CONSTRAINT %I', rel, name)),
           @home@._snowid_change(
             format('COMMENT ON CONSTRAINT %I ON %s IS %L', name, rel, own_comment))])
    FROM @home@._snowid_unvalidated()
   WHERE (rel::oid, name) = ((wanted).rel::oid, (wanted).name);
END;

-- The holders of a key that have a shadow.
CREATE FUNCTION @home@._snowid_shadowed_holders(key @home@._snowid_column)
RETURNS TABLE (rel regclass, shadow name, dropping_trigger text) STABLE
BEGIN ATOMIC
  SELECT holder.rel, shadowed.shadow, shadowed.dropping_trigger
    FROM @home@._snowid_holders((key).rel, (key).name) AS holder,
         @home@._snowid_shadows(holder.rel) AS shadowed
   WHERE shadowed.name = holder.name
   ORDER BY holder.rel, holder.number;
END;

-- A shadow takes its check and its indexes with it.
CREATE FUNCTION @home@._snowid_abandon_steps(key @home@._snowid_column)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_script(
           dropping_trigger, format('ALTER TABLE %s DROP COLUMN %I', rel, shadow)))
    FROM @home@._snowid_shadowed_holders(key);
END;
