-- A table whose columns change gets a copy with the new types, a log of the rows that have changed
-- since they were copied, and a function for the triggers that write that log.
--
-- Invariant, once the rows are copied: in every snapshot, the table and its copy agree on each key
-- that is not in the log. So the copy can take the table's place once no snapshot sees a logged
-- key.
--
-- The copy and the log belong to the role that runs the plan, so no other can put code on them.

-- The copy and the function have this name, in a schema of the same name if the caller can make
-- one.
CREATE FUNCTION @home@._snowid_work_name(relation regclass) RETURNS name IMMUTABLE
RETURN 'snowid_copy_' || relation::oid::text;

CREATE FUNCTION @home@._snowid_new_copy(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('%s.%s', CASE
                  WHEN has_database_privilege(current_database(), 'CREATE') THEN name::text
                  ELSE relnamespace::regnamespace::text
                END, name)
    FROM pg_class, @home@._snowid_work_name(relation) AS name
   WHERE oid = relation;
END;

-- What stands for a table. A restore changes its OID, and a user can drop a trigger, so this goes
-- by both.
CREATE FUNCTION @home@._snowid_work_on(relation regclass)
RETURNS TABLE (function regprocedure, copy regclass, log regclass) STABLE ROWS 1
BEGIN ATOMIC
  SELECT proc.oid,
         (SELECT oid FROM pg_class WHERE (relname, relnamespace) = (proname, pronamespace)),
         (SELECT oid
            FROM pg_class
           WHERE (relname, relnamespace) = ((proname || '_log')::name, pronamespace))
    FROM pg_proc AS proc
   WHERE proc.oid = ANY (ARRAY(
           SELECT tgfoid FROM pg_trigger WHERE tgrelid = relation
           UNION
           SELECT oid
             FROM pg_proc
            WHERE proname = @home@._snowid_work_name(relation)
              AND proowner = @home@._snowid_owner_of(relation)))
     AND @home@._snowid_is_work_name(proname);
END;

-- Differs after any change that a copy does not follow. A row's xmin also shows what leaves no
-- other trace: a rewrite of a column's values, or a trigger that was off for a while.
CREATE FUNCTION @home@._snowid_signature(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT encode(sha256(convert_to(concat_ws('/',
           relpersistence, relowner, relrowsecurity, relforcerowsecurity, relispartition,
           @home@._snowid_storage_of(relation),
           (SELECT xmin FROM pg_type WHERE oid = reltype),
           ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = relation ORDER BY attnum),
           ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = relation ORDER BY 1),
           ARRAY(SELECT xmin
                   FROM pg_constraint
                  WHERE conrelid = relation AND contype IN ('c', 'n')
                  ORDER BY oid),
           ARRAY(SELECT concat(indexrelid, @home@._snowid_storage_of(indexrelid))
                   FROM pg_index
                  WHERE indrelid = relation
                  ORDER BY indexrelid),
           ARRAY(SELECT xmin
                   FROM pg_trigger
                  WHERE tgrelid = relation AND tgname ^@ '!snowid'
                  ORDER BY oid)), 'UTF8')), 'hex')
    FROM pg_class
   WHERE oid = relation;
END;

CREATE FUNCTION @home@._snowid_change_tag(part @home@._snowid_part) RETURNS text STABLE
RETURN concat_ws(
  '/',
  ARRAY(SELECT @home@._snowid_column_number((part).rel, unnest((part).names)) ORDER BY 1),
  (SELECT typname FROM pg_type WHERE oid = (part).new_type), (part).respell);

-- The log's comment holds the state. The stages:
--   absent     there is no copy
--   other      the copy serves another change
--   stale      it cannot be used, and must be made again
--   copying    the rows up to `page` of `file` are copied
--   copied     all are, though some may be twice
--   replayed   the invariant holds. The indexes are built in this stage
--   following  the trigger keeps the copy up to date, and logs only where it cannot
CREATE TYPE @home@._snowid_copy AS (
  function regprocedure,
  copy regclass,
  log regclass,
  stage text,
  file oid,
  page bigint,
  mark text,     -- the start of the comment, which never changes
  marked_by xid
);

CREATE FUNCTION @home@._snowid_copy_of(part @home@._snowid_part) RETURNS @home@._snowid_copy STABLE
BEGIN ATOMIC
  SELECT function, copy, log,
         CASE
           WHEN function IS NULL THEN 'absent'
           WHEN words[1] <> @home@._snowid_change_tag(part) THEN 'other'
           WHEN words[2] = @home@._snowid_signature((part).rel)
            AND NOT @home@._snowid_is_third_party(@home@._snowid_owner_of(copy))
            AND NOT @home@._snowid_is_third_party(@home@._snowid_owner_of(log)) THEN words[3]
           ELSE 'stale'
         END,
         words[4]::oid, words[5]::bigint, words[1] || ' ' || words[2], remark.xmin
    FROM (SELECT) AS one
    LEFT JOIN @home@._snowid_work_on((part).rel) ON true
    LEFT JOIN pg_description AS remark
      ON (objoid, classoid, objsubid) = (log::oid, 'pg_class'::regclass::oid, 0),
         string_to_array(description, ' ') AS words;
END;

CREATE FUNCTION @home@._snowid_marking(state @home@._snowid_copy, stage text) RETURNS text STABLE
RETURN format('COMMENT ON TABLE %s IS %L', (state).log, (state).mark || ' ' || stage);

-- Each index of a table has a twin on the copy, which takes its name at the swap. A partitioned
-- index holds no rows, and needs none. Making them in this order keeps the order of their errors.
CREATE FUNCTION @home@._snowid_unbuilt_indexes(relation regclass, copy regclass)
RETURNS SETOF regclass STABLE ROWS 3
BEGIN ATOMIC
  SELECT indexrelid
    FROM pg_index
   WHERE indrelid = relation AND NOT @home@._snowid_is_partitioned(relation)
     AND @home@._snowid_work_name(indexrelid) NOT IN (
           SELECT (SELECT relname FROM pg_class WHERE oid = twin.indexrelid)
             FROM pg_index AS twin
            WHERE twin.indrelid = copy)
   ORDER BY indexrelid;
END;

CREATE FUNCTION @home@._snowid_is_filled(part @home@._snowid_part) RETURNS boolean STABLE
BEGIN ATOMIC
  SELECT stage IN ('replayed', 'following')
     AND NOT EXISTS (SELECT FROM @home@._snowid_unbuilt_indexes((part).rel, copy))
    FROM @home@._snowid_copy_of(part);
END;

-- A turn's first act. No second run of the plan gets in between, and no rewrite of the table. The
-- plan has looked for another role's code too, but its owner can add some between two turns.
CREATE FUNCTION @home@._snowid_claim(parts @home@._snowid_part[]) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(rel) FROM unnest(parts);

  SELECT @home@._snowid_run('lock', ARRAY(
    SELECT unnest(ARRAY[@home@._snowid_lock_on(rel, 'ACCESS SHARE', false),
                        @home@._snowid_lock_on(log, 'SHARE UPDATE EXCLUSIVE')])
      FROM unnest(parts), @home@._snowid_work_on(rel)
     WHERE @home@._snowid_caller_owns(log)));

  SELECT @home@._snowid_refuse_change(parts[1].rel, array_agg(cause))
    FROM unnest(parts) AS part,
         LATERAL (SELECT @home@._snowid_writing_risks(part.rel, '{}')
                  UNION ALL
                  SELECT format('%s has no copy, or was altered after it got one. Run the plan '
                                'again.', part.rel)
                    FROM @home@._snowid_copy_of(part)
                   WHERE stage IN ('absent', 'other', 'stale')) AS found (cause);
END;
