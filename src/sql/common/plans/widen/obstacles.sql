-- What a rewrite could widen, but not the application running.

CREATE FUNCTION @home@._snowid_online_table_obstacles(
  relation regclass, columns @home@._snowid_column[])
RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s %s', relation, cause)
    FROM pg_class AS rel,
         LATERAL (
           SELECT 'has partitions or children, or is one. Use snowid_adopt with allow_rewrite.'
            WHERE relkind = 'p'
               OR EXISTS (SELECT FROM pg_inherits WHERE rel.oid IN (inhrelid, inhparent))
           UNION ALL
           SELECT format('needs new indexes and a function. Grant %s CREATE on schema %s.',
                         relowner::regrole, relnamespace::regnamespace)
            WHERE NOT has_schema_privilege(relowner, relnamespace, 'CREATE')
           UNION ALL
           SELECT format('is being widened for column %I. Finish or abandon that first.', name)
             FROM @home@._snowid_shadows(relation)
            WHERE (relation, name)::@home@._snowid_column <> ALL (columns)
           UNION ALL
           SELECT format('has the trigger %I, which would fire after ours. Give it a name that '
                         'sorts before "~".', tgname)
             FROM pg_trigger
            WHERE tgrelid = relation AND tgtype & 3 = 3
              AND tgname >= '~' AND tgname NOT LIKE '%\_snowid\_%'
           UNION ALL
           SELECT format('has rows that break the check %I, so the backfill cannot update them. '
                         'Mend those first.', conname)
             FROM (SELECT oid, conname
                     FROM pg_constraint
                    WHERE conrelid = relation AND contype = 'c' AND NOT convalidated
                      AND conname NOT LIKE '%\_snowid\_%'
                   OFFSET 0) AS con,
                  @home@._snowid_ask('breaks check', relation, object => con.oid) AS answer
            WHERE answer.value IS NOT NULL
           UNION ALL
           SELECT 'is published with no replica identity, so the backfill cannot update it. Give '
                  'it one first.'
            WHERE relreplident <> 'f'
              AND NOT EXISTS (SELECT FROM pg_index
                               WHERE indrelid = relation
                                 AND (indisreplident OR indisprimary AND relreplident = 'd'))
              AND EXISTS (SELECT FROM pg_publication
                           WHERE pubupdate
                             AND pubname IN (SELECT @home@._snowid_publications_of(relation)))
         ) AS found (cause)
   WHERE rel.oid = relation;
END;

CREATE FUNCTION @home@._snowid_online_dependent_obstacle(dependent @home@._snowid_dependent)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT label || CASE
           WHEN refresh IS NOT NULL THEN
             ' would be refreshed while the tables are locked. Drop it first, and make it again '
             'afterwards.'
           WHEN kind IN ('exclusion', 'primary key', 'unique') AND indisexclusion
             OR kind IN ('primary key', 'unique') AND condeferrable THEN
             ' cannot be built concurrently. Drop it first, or use snowid_adopt with allow_rewrite.'
           WHEN kind = 'index' AND NOT indisvalid THEN ' is invalid. Drop it first.'
           WHEN kind = 'foreign key' AND (SELECT relkind = 'p' FROM pg_class WHERE oid = host) THEN
             ' is on a partitioned table, where it cannot be checked later. Use snowid_adopt with '
             'allow_rewrite.'
           WHEN kind = 'foreign key' AND NOT has_table_privilege(confrelid, 'UPDATE')
             OR NOT @home@._snowid_caller_owns(host) THEN
             ' involves a table of another role. Run this as a member of that role.'
         END
    FROM unnest(ARRAY[dependent])
    LEFT JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (class, object)
    LEFT JOIN pg_index ON indexrelid = @home@._snowid_index_of(dependent);
END;

-- What hangs on an index or a sequence that goes with the old column.
CREATE FUNCTION @home@._snowid_orphans(job @home@._snowid_widening) RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH gone (class, object) AS (
    SELECT 'pg_class'::regclass::oid, index::oid FROM @home@._snowid_narrow_indexes(job)
    UNION
    SELECT (dependent).class, (dependent).object FROM @home@._snowid_narrow_indexes(job)
    UNION
    SELECT 'pg_class'::regclass, @home@._snowid_sequence_of(rel, name)
      FROM unnest((job).columns)
      JOIN pg_attribute ON (attrelid, attname) = (rel, name) AND attidentity <> ''
  )
  SELECT format('%s depends on %s, which is made anew. Drop it first, and make it again '
                'afterwards.', pg_describe_object(orphan.class, orphan.object, orphan.part),
                pg_describe_object(gone.class, gone.object, 0))
    FROM gone, @home@._snowid_users_of(gone.class, gone.object, NULL) AS orphan
   WHERE (orphan.class, orphan.object) NOT IN (SELECT class, object FROM unnest((job).dependents));
END;

CREATE FUNCTION @home@._snowid_widening_obstacles(job @home@._snowid_widening) RETURNS SETOF text
BEGIN ATOMIC
  SELECT @home@._snowid_obstacles(
           (job).columns, (job).dependents, ARRAY[@home@._snowid_owner_of((job).key.rel)::oid])
  UNION
  SELECT @home@._snowid_online_table_obstacles(rel, (job).columns)
    FROM (SELECT DISTINCT rel FROM unnest((job).columns)) AS tables
  UNION
  SELECT cause
    FROM unnest((job).dependents) AS dependent,
         @home@._snowid_online_dependent_obstacle(dependent) AS cause
   WHERE cause IS NOT NULL
  UNION
  SELECT @home@._snowid_orphans(job)
  UNION
  SELECT format('%s owns the sequence %s, which must widen too. Run this as a member of that role.',
                @home@._snowid_owner_of(sequence), sequence)
    FROM unnest((job).columns), @home@._snowid_sequence_of(rel, name) AS sequence, pg_sequence
   WHERE seqrelid = sequence AND seqtypid <> 'bigint'::regtype
     AND NOT @home@._snowid_caller_owns(sequence);
END;
