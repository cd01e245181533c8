-- The steps that end a widening, one way or the other.

CREATE FUNCTION @home@.snowid_column_swap(col @home@.snowid_column) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ', s.removal,
           -- The validated check spares these a scan. From 18 on, NOT NULL is a constraint with a name.
           CASE WHEN k.oid IS NOT NULL THEN format('%s ADD CONSTRAINT %I NOT NULL %I', alter_table, '~' || s.shadow, s.shadow)
                WHEN a.attnotnull THEN format('%s ALTER COLUMN %I SET NOT NULL', alter_table, s.shadow) END,
           (SELECT string_agg(format('ALTER SEQUENCE %s OWNED BY %s.%I', seqrelid::regclass, (col).rel, s.shadow), '; ')
              FROM pg_depend JOIN pg_sequence ON (classid, objid) = ('pg_class'::regclass, seqrelid)
             WHERE (refclassid, refobjid, refobjsubid, deptype) = ('pg_class'::regclass, a.attrelid, a.attnum, 'a')),
           format('%s DROP COLUMN %I', alter_table, a.attname),
           format('%s RENAME COLUMN %I TO %I', alter_table, s.shadow, a.attname),
           format('%s RENAME CONSTRAINT %I TO ', alter_table, '~' || s.shadow) || quote_ident(k.conname),
           CASE WHEN k.oid IS NOT NULL THEN @home@.snowid_comments(k.tableoid, k.oid) END,
           @home@.snowid_column_trimmings(a.attrelid, a.attnum),
           @home@.snowid_identity(a.attrelid, a.attnum, true),
           (SELECT format('ALTER SEQUENCE %s AS bigint', seqrelid::regclass) FROM pg_sequence
             WHERE seqrelid = (SELECT @home@.snowid_sequence_of(a.attrelid, a.attnum)) AND seqtypid <> 'bigint'::regtype))
    FROM @home@.snowid_shadows((col).rel) AS s
    JOIN pg_attribute a ON (a.attrelid, a.attname) = ((col).rel, s.name)
    LEFT JOIN pg_constraint k ON (k.conrelid, k.contype, k.conkey) = (a.attrelid, 'n', ARRAY[a.attnum]),
    format('ALTER TABLE %s', (col).rel) AS alter_table
   WHERE s.name = (col).name;
END;
COMMENT ON FUNCTION @home@.snowid_column_swap IS 'internal: puts a shadow in the place of its column';

-- All statements are worked out before the first one runs, while the old objects still stand.
CREATE FUNCTION @home@.snowid_swap_statements(job @home@.snowid_widening) RETURNS text[]
BEGIN ATOMIC
  WITH indexes AS MATERIALIZED (
    SELECT * FROM @home@.snowid_shadow_indexes(job)
  ), rebuilt AS MATERIALIZED (
    SELECT d.*, k.conname, k.convalidated
      FROM unnest((job).dependents) AS d LEFT JOIN pg_constraint k ON (k.tableoid, k.oid) = (d.class, d.object)
     WHERE d.kind <> 'not null' AND d.object NOT IN (SELECT (dependent).object FROM indexes)
  )
  SELECT array_agg(statement ORDER BY phase, rank, object) FROM (
    SELECT 1, -rank, object, dropping FROM rebuilt
    UNION ALL
    -- Twins of indexes that have been dropped or changed since.
    SELECT DISTINCT 1, 0, x.indexrelid, format('DROP INDEX %s', x.indexrelid::regclass)
      FROM unnest((job).columns) AS c JOIN pg_index x ON x.indrelid = c.rel JOIN pg_class i ON i.oid = x.indexrelid
     WHERE i.relname ~ '_snowid_[0-9a-f]{8}$' AND i.oid NOT IN (SELECT to_regclass(twin)::oid FROM indexes)
    UNION ALL
    SELECT 2, 0, row_number() OVER ()::oid, @home@.snowid_column_swap(c) FROM unnest((job).columns) AS c
    UNION ALL
    SELECT 3, 0, index, concat_ws('; ', format('ALTER INDEX %s RENAME TO %I', twin, name),
             CASE WHEN (dependent).kind <> 'index' THEN concat_ws('; ',
               format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I', (dependent).host, name, (dependent).kind),
               (dependent).trimmings) END,
             @home@.snowid_index_trimmings(index))
      FROM indexes
    UNION ALL
    SELECT 4, rank, object, CASE WHEN convalidated THEN
             format('%s NOT VALID; COMMENT ON CONSTRAINT %I ON %s IS %L', making, conname, host,
                    concat(@home@.snowid_unvalidated_mark(), obj_description(object, 'pg_constraint')))
           ELSE concat_ws('; ', making, trimmings) END
      FROM rebuilt
  ) AS statements (phase, rank, object, statement);
END;
COMMENT ON FUNCTION @home@.snowid_swap_statements IS 'internal: the statements of a swap';

CREATE FUNCTION @home@.snowid_require_ready(job @home@.snowid_widening) RETURNS @home@.snowid_widening
BEGIN ATOMIC
  SELECT @home@.snowid_refuse_widening(job, ARRAY(
    SELECT 'This step is still to be done: ' || statement FROM @home@.snowid_steps_before_swap(job, 5000, '0')
    UNION SELECT label || ' depends on it, and ' || problem FROM unnest((job).dependents) WHERE problem IS NOT NULL
    UNION SELECT label || ' would have to be rebuilt under the lock.' FROM unnest((job).dependents)
           WHERE refresh IS NOT NULL OR kind = 'exclusion'));
  SELECT job;
END;
COMMENT ON FUNCTION @home@.snowid_require_ready IS 'internal: fails unless only the swap is left';

CREATE PROCEDURE @home@.snowid_widen_swap(relation regclass, column_name text)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  -- An older snapshot would hide what was made while this waited for its locks.
  SELECT @home@.snowid_fail('25000', 'snowid_widen_swap needs the isolation level READ COMMITTED')
   WHERE current_setting('transaction_isolation') IN ('repeatable read', 'serializable');
  SELECT @home@.snowid_lock_gently(@home@.snowid_locks(job.columns, job.dependents))
    FROM @home@.snowid_require_ready(@home@.snowid_widening_of(relation, column_name)) AS job;
  -- Asked again under the locks, as anything may have changed while we waited. No more waits from here.
  SELECT @home@.snowid_run_patiently(ARRAY['SET LOCAL check_function_bodies = off', 'SET LOCAL client_min_messages = warning']
                                       || @home@.snowid_swap_statements(job), '100 ms', give_up_after => '100 ms')
    FROM @home@.snowid_require_ready(@home@.snowid_widening_of(relation, column_name)) AS job WHERE job.columns <> '{}';
END;
COMMENT ON PROCEDURE @home@.snowid_widen_swap IS 'internal: a step of snowid_widen_plan';

CREATE PROCEDURE @home@.snowid_widen_validate(relation regclass, constraint_name name) SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('ALTER TABLE %s VALIDATE CONSTRAINT %I; COMMENT ON CONSTRAINT %2$I ON %1$s IS %3$L',
                                  (pg_identify_object('pg_class'::regclass, rel, 0)).identity, name, own_comment),
                           current_setting('search_path'))
    FROM @home@.snowid_unvalidated() WHERE (rel::oid, name) = (relation::oid, constraint_name);
END;
COMMENT ON PROCEDURE @home@.snowid_widen_validate IS 'internal: a step of snowid_widen_plan';

CREATE PROCEDURE @home@.snowid_widen_abandon(relation regclass, column_name text DEFAULT NULL)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  -- A shadow takes its check and its indexes with it.
  SELECT @home@.snowid_lock_gently(array_agg(format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', r.rel) ORDER BY r.rel)),
         @home@.snowid_run(string_agg(concat_ws('; ', s.removal, format('ALTER TABLE %s DROP COLUMN %I', r.rel, s.shadow)), '; '))
    FROM @home@.snowid_key_column(relation, column_name) AS key, @home@.snowid_reach(key.rel, key.name) AS r,
         @home@.snowid_shadows(r.rel) AS s
   WHERE s.name = r.name HAVING count(*) > 0;
END;
COMMENT ON PROCEDURE @home@.snowid_widen_abandon IS 'take back a widening that has not come to its swap';
