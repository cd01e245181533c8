-- The swap puts the copies in the place of their tables, in one short transaction.

CREATE FUNCTION @home@._snowid_owned_sequences(relation regclass)
RETURNS TABLE (sequence regclass, name name, is_identity boolean) STABLE ROWS 1
BEGIN ATOMIC
  SELECT seqrelid, attname, deptype = 'i'
    FROM (SELECT classid, objid, refobjsubid, deptype
            FROM pg_depend
           WHERE (refclassid, refobjid) = ('pg_class'::regclass, relation) AND deptype IN ('a', 'i')
          OFFSET 0) AS dep
    JOIN pg_sequence ON (classid, objid) = ('pg_class'::regclass, seqrelid)
    JOIN pg_attribute ON (attrelid, attnum) = (relation, refobjsubid);
END;

CREATE FUNCTION @home@._snowid_swap_locks(job @home@._snowid_job) RETURNS @home@._snowid_lock[]
RETURN @home@._snowid_locks_for(@home@._snowid_whole_tables((job).parts)) || ARRAY(
  SELECT @home@._snowid_lock_on(locked, 'ACCESS EXCLUSIVE', false)
    FROM (SELECT sequence FROM @home@._snowid_sequence_changes(job)
          UNION
          SELECT sequence FROM unnest((job).parts), @home@._snowid_owned_sequences(rel)
          UNION
          SELECT unnest(ARRAY[copy, log]) FROM unnest((job).parts), @home@._snowid_work_on(rel)
         ) AS others (locked));

-- Gives a copy the name, the owner and the properties of its table, which is gone by then.
CREATE FUNCTION @home@._snowid_succession(relation regclass, copy regclass) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           format('DROP INDEX IF EXISTS %s.%s', made.relnamespace::regnamespace,
                  @home@._snowid_work_name(copy)),
           CASE WHEN old.relrowsecurity THEN format('DROP POLICY snowid ON %s', copy) END,
           format('ALTER TABLE %s OWNER TO %s', copy, old.relowner::regrole),
           (SELECT format('REVOKE ALL ON %s FROM %s CASCADE', copy,
                          string_agg(DISTINCT @home@._snowid_role_name(grantee), ', '))
              FROM aclexplode(made.relacl)
             WHERE grantee NOT IN (old.relowner, made.relowner)
            HAVING count(*) > 0),
           format('ALTER TABLE %s SET SCHEMA %s', copy, old.relnamespace::regnamespace),
           format('ALTER TABLE %s.%I RENAME TO %I',
                  old.relnamespace::regnamespace, made.relname, old.relname),
           CASE WHEN old.relforcerowsecurity THEN altering || 'FORCE ROW LEVEL SECURITY' END,
           altering || 'REPLICA IDENTITY '
             || CASE old.relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' END,
           @home@._snowid_comments(old.tableoid, relation),
           @home@._snowid_rights(old.relacl, old.relowner, relation::text, 'r'),
           (SELECT string_agg(@home@._snowid_column_properties(relation, attname), '; '
                              ORDER BY attnum)
              FROM pg_attribute
             WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped))
    FROM pg_class AS old, pg_class AS made, format('ALTER TABLE ONLY %s ', relation) AS altering
   WHERE (old.oid, made.oid) = (relation, copy);
END;

-- A twin takes the name of its index. A partitioned index is made again, and takes those of its
-- partitions, which come first.
CREATE FUNCTION @home@._snowid_index_succession(index regclass, part @home@._snowid_part)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           CASE relkind
             WHEN 'I' THEN @home@._snowid_index_again(index, part, relname, (part).rel::text, true)
             ELSE format('ALTER INDEX %s.%s RENAME TO %I',
                         relnamespace::regnamespace, @home@._snowid_work_name(index), relname)
           END,
           CASE WHEN relkind = 'i' AND con.oid IS NOT NULL AND NOT indisexclusion THEN concat(
             format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I', (part).rel, relname,
                    CASE contype WHEN 'p' THEN 'PRIMARY KEY' ELSE 'UNIQUE' END),
             CASE WHEN condeferrable THEN ' DEFERRABLE' END,
             CASE WHEN condeferred THEN ' INITIALLY DEFERRED' END)
           END,
           (SELECT string_agg(
                     format('ALTER INDEX %s ATTACH PARTITION %s', index, inhrelid::regclass), '; ')
              FROM pg_inherits
             WHERE inhparent = index),
           @home@._snowid_index_properties(index))
    FROM pg_class AS rel
    JOIN pg_index ON indexrelid = rel.oid
    LEFT JOIN pg_constraint AS con ON con.oid = @home@._snowid_enforced_by(index)
   WHERE rel.oid = index;
END;

-- Column lists and row filters came with PostgreSQL 15, so they are read through JSON.
CREATE FUNCTION @home@._snowid_publishing(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(concat(
           format('ALTER PUBLICATION %I ADD TABLE ONLY %s', pubname, relation),
           (SELECT ' (' || string_agg(quote_ident(attname), ', ') || ')'
              FROM pg_attribute
             WHERE attrelid = relation AND to_jsonb(entry) -> 'prattrs' @> to_jsonb(attnum)),
           ' WHERE (' || @home@._snowid_row_filter(relation, pubname) || ')'), '; ')
    FROM pg_publication_rel AS entry
    JOIN pg_publication AS pub ON pub.oid = prpubid
   WHERE prrelid = relation;
END;

CREATE FUNCTION @home@._snowid_sequence_steps(job @home@._snowid_job)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_change(statement) FROM @home@._snowid_sequence_changes(job);
END;

-- All steps are worked out before the first one runs, while the old objects still stand. Only the
-- extension can put rows into a materialized view.
CREATE FUNCTION @home@._snowid_swap_steps(job @home@._snowid_job)
RETURNS SETOF @home@._snowid_step SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT part, rel, function, copy,
           (SELECT count(*) FROM pg_partition_ancestors(rel)) AS depth
      FROM unnest((job).parts) AS part, @home@._snowid_work_on(rel)
  ), rebuilt AS MATERIALIZED (
    SELECT dependent.*, CASE WHEN refresh IS NOT NULL THEN
             format('pg_temp.snowid_kept_%s', object)
           END AS kept
      FROM @home@._snowid_checked_dependents(job) AS listed (dependents),
           unnest(dependents) AS dependent
  ), steps (phase, rank, object, statement) AS (
    SELECT 1, 0::bigint, object, 'CREATE TABLE ' || kept || ' AS TABLE ' || host::text FROM rebuilt
    UNION ALL
    SELECT 2, -rank, object, dropping FROM rebuilt
    UNION ALL
    SELECT phase, 0, sequence, CASE
             WHEN NOT is_identity THEN format('ALTER SEQUENCE %s OWNED BY %s', sequence, owner)
             WHEN phase > 3 THEN @home@._snowid_identity(rel, name)
           END
      FROM tables,
           @home@._snowid_owned_sequences(rel),
           LATERAL (VALUES (3, 'NONE'), (7, format('%s.%I', rel, name))) AS owners (phase, owner)
    UNION ALL
    SELECT 4, 0, 0, 'DROP TABLE ' || string_agg(rel::text, ', ') FROM tables
    UNION ALL
    SELECT 5, depth, rel, @home@._snowid_succession(rel, copy) FROM tables
    UNION ALL
    SELECT 6, 0, rel, @home@._snowid_clearing(function) FROM tables
    UNION ALL
    SELECT 8, -depth, indexrelid, @home@._snowid_index_succession(indexrelid, part)
      FROM tables
      JOIN pg_index ON indrelid = rel
    UNION ALL
    SELECT 9, 0, con.oid, @home@._snowid_comments(con.tableoid, con.oid)
      FROM tables
      JOIN pg_constraint AS con ON conrelid = rel AND convalidated AND contype NOT IN ('f', 't')
    UNION ALL
    SELECT 10, rank, object, coalesce(
             CASE WHEN kind IN ('check', 'foreign key') THEN
               @home@._snowid_unvalidated_again(object)
             END,
             @home@._snowid_script(making, properties, CASE WHEN kept IS NOT NULL THEN
               format('SELECT %s._snowid_refill_view(%L::regclass, %L::regclass); DROP TABLE %3$s',
                      @home@._snowid_home(), host, kept)
             END))
      FROM rebuilt
    UNION ALL
    SELECT 11, 0, rel, @home@._snowid_publishing(rel) FROM tables
    UNION ALL
    SELECT 11, 1, rel, format(
             'UPDATE %s._snowid_tables_positions SET relation = %s::oid '
             'WHERE relation::oid = %s::oid',
             @home@._snowid_home(), copy::oid, rel::oid)
      FROM tables
     WHERE rel IN (SELECT relation FROM @home@._snowid_positions)
    UNION ALL
    SELECT 12, 0, 0, statement FROM @home@._snowid_recompiling((job).columns)
  )
  SELECT @home@._snowid_change(statement) FROM steps ORDER BY phase, rank, object;
END;

-- No more waits from here. A foreign key may have brought in another column while we waited.
CREATE FUNCTION @home@._snowid_swap(job @home@._snowid_job) RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_change((job).request.named[1].rel, array_agg(cause))
    FROM (SELECT format('%s was altered while the swap waited. Run the plan again.', rel)
            FROM unnest((job).parts) AS part, @home@._snowid_copy_of(part)
           WHERE stage <> 'following'
          UNION ALL
          SELECT format('a standby without hot_standby_feedback could still read old rows of %s. '
                        'Run the plan again, with its VACUUM.', rel)
            FROM unnest((job).parts), @home@._snowid_work_on(rel)
           WHERE (SELECT @home@._snowid_has_silent_standby()) AND pg_relation_size(log) > 0
             AND NOT @home@._snowid_is_partitioned(rel)) AS found (cause);

  SELECT @home@._snowid_run('sequence', job, '100 ms', give_up_after => '100 ms');
  SELECT @home@._snowid_run('swap', job, '100 ms', give_up_after => '100 ms');
  SELECT true, NULL::text[], NULL;
END;

-- A key that was logged while we waited for the locks needs another round, without them.
CREATE FUNCTION @home@._snowid_lock_and_swap(job @home@._snowid_job) RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_lock_gently(@home@._snowid_swap_locks(job));
  SELECT CASE
           WHEN behind IS NULL THEN @home@._snowid_swap(@home@._snowid_job_for((job).request))
           ELSE (false, behind, NULL)::@home@._snowid_turn
         END
    FROM @home@._snowid_behind((job).parts, 1) AS behind;
END;

CREATE FUNCTION @home@._snowid_swap_turn(job @home@._snowid_job, turn integer, callers_path text)
RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT CASE WHEN is_last THEN @home@._snowid_lock_and_swap(job) ELSE caught_up END
    FROM @home@._snowid_catch_up_turn((job).parts, turn, callers_path) AS caught_up;
END;
