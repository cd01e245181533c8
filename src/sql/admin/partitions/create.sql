-- Makes the partitions that are missing. ATTACH needs only a weak lock on the table, where
-- PARTITION OF needs the strongest.

-- The index that stands for the table's replica identity has no name until its partition is there.
CREATE FUNCTION @home@._snowid_identity_index_steps(relation regclass)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', relation,
                                      (SELECT relname FROM pg_class WHERE oid = own.indexrelid)))
    FROM pg_index AS own
   WHERE indrelid = relation AND (
           SELECT indisreplident
             FROM pg_index
            WHERE indexrelid = (SELECT inhparent FROM pg_inherits WHERE inhrelid = own.indexrelid));
END;

-- What a partition does not inherit, with %1$s for its name and %2$s for ours. Row security with no
-- policy shows no row to one who names the partition, whatever the table's policies become.
CREATE FUNCTION @home@._snowid_partition_safeguards(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           CASE (SELECT relreplident FROM pg_class WHERE oid = relation)
             WHEN 'f' THEN 'ALTER TABLE %1$s REPLICA IDENTITY FULL'
             WHEN 'n' THEN 'ALTER TABLE %1$s REPLICA IDENTITY NOTHING'
             WHEN 'i' THEN 'SELECT %2$s._snowid_run(''identity_index''::text, %1$L::regclass)'
           END,
           CASE WHEN bool_or(relrowsecurity) THEN 'ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY' END,
           CASE WHEN bool_or(relrowsecurity AND relforcerowsecurity) THEN
             'ALTER TABLE %1$s FORCE ROW LEVEL SECURITY'
           END)
    FROM pg_partition_ancestors(relation)
    JOIN pg_class ON oid = relid;
END;

-- ATTACH checks a foreign key with a query, which runs the forced policies of the table that it
-- names. Those may need a setting that a nightly job lacks, so there it is PARTITION OF after all.
CREATE FUNCTION @home@._snowid_new_partition(
  relation regclass, period @home@._snowid_period, safeguards text)
RETURNS @home@._snowid_step STABLE
RETURN @home@._snowid_compute(format(
  @home@._snowid_script(
    CASE
      WHEN EXISTS (SELECT FROM pg_constraint
                    WHERE conrelid = relation AND contype = 'f' AND row_security_active(confrelid)
                      AND @home@._snowid_caller_owns(confrelid))
      THEN 'CREATE TABLE %1$s PARTITION OF %3$s FOR VALUES FROM (%4$L) TO (%5$L)'
      ELSE 'CREATE TABLE %1$s (LIKE %3$s INCLUDING DEFAULTS INCLUDING CONSTRAINTS '
           'INCLUDING GENERATED INCLUDING STORAGE INCLUDING COMPRESSION)%6$s%7$s; '
           'ALTER TABLE %3$s ATTACH PARTITION %1$s FOR VALUES FROM (%4$L) TO (%5$L)'
    END,
    'ALTER TABLE %1$s OWNER TO %8$s', safeguards),
  (period).name, @home@._snowid_home(), relation, (period).low, (period).high,
  @home@._snowid_access_method_of(relation), @home@._snowid_tablespace_of(relation),
  @home@._snowid_owner_of(relation)));

-- ATTACH checks the table's foreign keys, and simplifies the checks of the default partition.
CREATE FUNCTION @home@._snowid_require_safe_attach(relation regclass) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(format('cannot attach partitions to %s', relation), ARRAY(
           SELECT @home@._snowid_foreign_key_risks(oid, named_owners)
             FROM pg_constraint
            WHERE conrelid = relation AND contype = 'f'
           UNION
           SELECT format('checking %s would run the code in %s with your rights, and %s owns that. '
                         'Give the partition to the owner of the table.', rel, code, owner)
             FROM @home@._snowid_family(@home@._snowid_default_partition_of(relation)),
                  @home@._snowid_owner_of(rel) AS owner,
                  @home@._snowid_code_in_planning(rel) AS code
            WHERE code IS NOT NULL AND @home@._snowid_is_third_party(owner, named_owners)))
    FROM (VALUES (ARRAY[@home@._snowid_owner_of(relation)::oid])) AS trusted (named_owners);
END;

-- With a default partition, a writer that had chosen it for a row would fail once that row belongs
-- elsewhere. So the table is locked too, and with it the others that ATTACH needs.
CREATE FUNCTION @home@._snowid_attach_locks(relation regclass) RETURNS @home@._snowid_lock[] STABLE
RETURN @home@._snowid_lock_on(relation, 'ACCESS EXCLUSIVE', with_children => false) || ARRAY(
  SELECT @home@._snowid_lock_on(rel, mode)
    FROM (SELECT @home@._snowid_default_partition_of(relation),
                 'ACCESS EXCLUSIVE'::@home@._snowid_lock_mode
          UNION
          SELECT CASE conrelid WHEN relation THEN confrelid ELSE conrelid END, 'SHARE ROW EXCLUSIVE'
            FROM pg_constraint
           WHERE contype = 'f' AND conparentid = 0 AND conrelid <> confrelid
             AND relation IN (conrelid, confrelid)) AS wanted (rel, mode)
   WHERE has_table_privilege(rel, 'UPDATE')
   ORDER BY rel);

-- `sample` has the periods' lower bounds. The answer lists those with rows in the default.
CREATE FUNCTION @home@._snowid_early_rows_query(asked @home@._snowid_question) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('%sSELECT array_agg(DISTINCT width_bucket(%I::%s, %L::%3$s[])) FROM %5$s WHERE %s',
                @home@._snowid_unforcing((asked).relation), @home@._snowid_range_column_of(parent),
                @home@._snowid_range_type_of(parent), (asked).sample, (asked).relation,
                @home@._snowid_range_condition(parent, (asked).low, (asked).high))
    FROM CAST((asked).object AS regclass) AS parent;
END;

-- The missing periods that have no row in the default partition. Moving such a row would hide it
-- from older snapshots. Periods with the same `run` have none between them either.
CREATE FUNCTION @home@._snowid_free_periods(creation @home@._snowid_creation)
RETURNS TABLE (period @home@._snowid_period, place integer, run bigint)
BEGIN ATOMIC
  WITH missing AS MATERIALIZED (
    SELECT periods, (@home@._snowid_ask(
             'early_rows', @home@._snowid_default_partition_of((creation).key.rel),
             object => (creation).key.rel,
             low => periods[1].low, high => periods[cardinality(periods)].high,
             sample => ARRAY(SELECT low FROM unnest(periods))::text)).value::integer[] AS taken
      FROM @home@._snowid_missing_periods(creation) AS periods
     WHERE periods IS NOT NULL
  )
  SELECT periods[place], place, place - row_number() OVER (ORDER BY place)
    FROM missing, generate_subscripts(periods, 1) AS place
   WHERE array_position(taken, place) IS NULL;
END;

CREATE FUNCTION @home@._snowid_creation_steps(creation @home@._snowid_creation)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_attach((creation).key.rel);

  WITH free AS MATERIALIZED (
    SELECT * FROM @home@._snowid_free_periods(creation)
  ), runs (low, high) AS (
    SELECT (array_agg((period).low ORDER BY place))[1],
           (array_agg((period).high ORDER BY place DESC))[1]
      FROM free
     GROUP BY run
  ), fence AS MATERIALIZED (
    -- Each ATTACH would scan the default partition, unless a check proves that it need not.
    SELECT rest, string_agg(@home@._snowid_range_condition((creation).key.rel, low, high), ' OR ')
                 AS condition
      FROM runs, @home@._snowid_default_partition_of((creation).key.rel) AS rest
     WHERE (SELECT count(*) FROM free) > 1 AND @home@._snowid_caller_owns(rest)
     GROUP BY rest
  ), steps (phase, place, step) AS (
    SELECT 1, 0, @home@._snowid_change(
             format('ALTER TABLE %s ADD CONSTRAINT snowid_fence CHECK (NOT (%s))', rest, condition))
      FROM fence
    UNION ALL
    SELECT 2, place, @home@._snowid_new_partition(
             (creation).key.rel, period,
             (SELECT @home@._snowid_partition_safeguards((creation).key.rel)))
      FROM free
    UNION ALL
    SELECT 3, 0, @home@._snowid_change(format('ALTER TABLE %s DROP CONSTRAINT snowid_fence', rest))
      FROM fence
  )
  SELECT step FROM steps ORDER BY phase, place;
END;
