-- Moving rows out of a default partition, into the new partitions that cover them.
--
-- The rows are deleted, and inserted again through the table, where a publication sees them. Their
-- triggers do not fire. The table is locked meanwhile, so a statement that waits for it plans with
-- the new partitions, and takes its snapshot after the move.

-- A foreign key to the table would delete or refuse, and one of its own that is deferred would
-- leave events that no ALTER TABLE may follow. They are dropped for the move.
CREATE FUNCTION @home@._snowid_foreign_keys_in_the_way(relation regclass) RETURNS SETOF oid STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_foreign_keys_to(@home@._snowid_default_partition_of(relation))
  UNION
  SELECT oid
    FROM pg_constraint
   WHERE contype = 'f' AND conparentid = 0 AND condeferrable
     AND conrelid::regclass IN (SELECT relid FROM pg_partition_ancestors(relation));
END;

-- A writer that held one of these and waited for another would keep the move from ever finishing,
-- so they are taken together. A table with no default partition needs none.
CREATE FUNCTION @home@._snowid_move_locks(relation regclass) RETURNS @home@._snowid_lock[] STABLE
BEGIN ATOMIC
  WITH linked (rel, mode) AS (
    SELECT unnest(ARRAY[conrelid, confrelid]), 'ACCESS EXCLUSIVE'::@home@._snowid_lock_mode
      FROM pg_constraint
     WHERE oid IN (SELECT @home@._snowid_foreign_keys_in_the_way(relation))
    UNION ALL
    SELECT confrelid, 'SHARE ROW EXCLUSIVE'
      FROM pg_constraint
     WHERE conrelid = relation AND contype = 'f'
  )
  SELECT @home@._snowid_lock_on(relation, 'ACCESS EXCLUSIVE', with_children => false) || ARRAY(
           SELECT @home@._snowid_lock_on(rel, max(mode))
             FROM (TABLE linked UNION ALL SELECT rest, 'ACCESS EXCLUSIVE') AS wanted
            WHERE has_table_privilege(rel, 'UPDATE')
            GROUP BY rel
            ORDER BY rel)
    FROM @home@._snowid_default_partition_of(relation) AS rest
   WHERE rest IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_default_rows_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN 'SELECT true FROM ' || @home@._snowid_default_partition_of((asked).relation)::text
    || ' WHERE ' || @home@._snowid_range_condition((asked).relation, (asked).low, (asked).high)
    || ' LIMIT 1';

-- If the default partition cannot be read, it may have some.
CREATE FUNCTION @home@._snowid_has_rows_to_move(relation regclass, periods @home@._snowid_period[])
RETURNS boolean
BEGIN ATOMIC
  SELECT num_nonnulls(value, error) > 0
    FROM @home@._snowid_ask(
           'default_rows', CASE WHEN periods IS NOT NULL THEN relation END,
           low => periods[1].low, high => periods[cardinality(periods)].high)
   WHERE @home@._snowid_default_partition_of(relation) IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_move_obstacles(relation regclass) RETURNS SETOF text
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT ARRAY(SELECT rel
                   FROM @home@._snowid_family(@home@._snowid_default_partition_of(relation)))
             AS sources,
           ARRAY(SELECT relid FROM pg_partition_ancestors(relation)) AS roots,
           ARRAY[@home@._snowid_owner_of(relation)::oid] AS named_owners
  )
  SELECT format('publication %I would send the move as %s.', pubname, CASE
           WHEN NOT pubdelete THEN 'new rows, which its subscribers have already'
           WHEN NOT pubinsert THEN 'deletes alone'
           ELSE 'deletes, and as inserts into partitions that its subscribers do not have'
         END)
    FROM found,
         unnest(sources || roots) AS rel,
         @home@._snowid_publications_of(rel) AS publication
    JOIN pg_publication ON pubname = publication
   WHERE (pubinsert OR pubdelete) AND NOT (pubinsert AND pubdelete AND rel = ANY (roots))
  UNION
  SELECT format('the foreign key %I of %s must be dropped meanwhile, and %s owns that table.',
                conname, conrelid::regclass, @home@._snowid_owner_of(conrelid))
    FROM pg_constraint
   WHERE oid IN (SELECT @home@._snowid_foreign_keys_in_the_way(relation))
     AND NOT @home@._snowid_caller_owns(conrelid)
  UNION
  SELECT @home@._snowid_foreign_key_risks(foreign_key, named_owners)
    FROM found, @home@._snowid_foreign_keys_in_the_way(relation) AS foreign_key
  UNION
  SELECT @home@._snowid_writing_risks(source, named_owners) FROM found, unnest(sources) AS source;
END;

-- An older snapshot would look for the rows in their new partitions, where it cannot see them.
CREATE FUNCTION @home@._snowid_require_safe_move(relation regclass, waits_for_snapshots boolean)
RETURNS void SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_require_read_committed('moving rows out of a default partition');
  SELECT @home@._snowid_refuse_for(
    format('cannot move rows out of the default partition of %s', relation),
    ARRAY(SELECT @home@._snowid_move_obstacles(relation)
          UNION ALL
          SELECT format('process %s has an older snapshot, which would miss the moved rows. Try '
                        'again when its transaction has ended.', process)
            FROM @home@._snowid_lasting_snapshot('2 s') AS process
           WHERE waits_for_snapshots AND process IS NOT NULL));
END;

-- The steps before the new partitions are made (phases 1 to 3), and those after it (5 to 8).
CREATE FUNCTION @home@._snowid_move_steps(relation regclass, periods @home@._snowid_period[])
RETURNS TABLE (phase integer, step @home@._snowid_step)
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_move(relation, waits_for_snapshots => false);

  WITH source AS MATERIALIZED (
    SELECT @home@._snowid_default_partition_of(relation) AS rest,
           @home@._snowid_range_condition(
             relation, periods[1].low, periods[cardinality(periods)].high) AS condition,
           string_agg(quote_ident(attname), ', ' ORDER BY attnum) AS columns
      FROM pg_attribute
     WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
  ), foreign_keys AS MATERIALIZED (
    SELECT @home@._snowid_dropping('pg_constraint'::regclass, object) AS dropping,
           @home@._snowid_script(making, properties) AS making
      FROM @home@._snowid_foreign_keys_in_the_way(relation) AS object,
           @home@._snowid_define_constraint(object)
  ), effects (alter_table, pausing, resuming) AS MATERIALIZED (
    SELECT format('ALTER TABLE ONLY %s ', rel), pausing, resuming
      FROM source,
           unnest(relation || ARRAY(SELECT rel FROM @home@._snowid_family(rest))) AS rel,
           @home@._snowid_side_effects(rel)
    UNION ALL
    -- A new partition copies the table's triggers as they are then, which is paused.
    SELECT format('ALTER TABLE %s ', name), NULL, resuming
      FROM unnest(periods), @home@._snowid_side_effects(relation)
     WHERE on_partitions
  )
  SELECT 1, @home@._snowid_change(dropping) FROM foreign_keys
  UNION ALL
  SELECT 1, @home@._snowid_change(alter_table || pausing) FROM effects
  UNION ALL
  SELECT 2, @home@._snowid_compute(format(
           'CREATE TEMP TABLE snowid_moved AS '
           'WITH moved AS (DELETE FROM %s WHERE %s RETURNING %s) TABLE moved',
           rest, condition, columns))
    FROM source
  UNION ALL
  SELECT 5, @home@._snowid_compute(format(
           'INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE TABLE pg_temp.snowid_moved',
           relation, columns))
    FROM source
  UNION ALL
  SELECT 6, @home@._snowid_change(alter_table || resuming) FROM effects
  UNION ALL
  SELECT 7, @home@._snowid_compute(making) FROM foreign_keys
  UNION ALL
  SELECT 8, @home@._snowid_change('DROP TABLE pg_temp.snowid_moved');
END;
