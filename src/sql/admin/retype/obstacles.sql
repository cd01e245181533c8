-- What a rewrite could change, but not the application running.

CREATE FUNCTION @home@._snowid_publication_obstacle(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT CASE
           WHEN relreplident = 'f' THEN
             'is published with REPLICA IDENTITY FULL, so a subscriber would look for its rows by '
             'the shadow too, and lose updates. Use its primary key as the identity meanwhile.'
           WHEN NOT EXISTS (SELECT FROM pg_index
                             WHERE indrelid = relation
                               AND (indisreplident OR indisprimary AND relreplident = 'd')) THEN
             'is published with no replica identity, so the backfill cannot update it. Give it '
             'one first.'
         END
    FROM pg_class
   WHERE oid = relation AND relkind = 'r'
     AND EXISTS (SELECT FROM pg_publication
                  WHERE pubupdate
                    AND pubname IN (SELECT @home@._snowid_publications_of(relation)
                                    UNION ALL
                                    SELECT @home@._snowid_publications_of(relid)
                                      FROM pg_partition_ancestors(relation)));
END;

CREATE FUNCTION @home@._snowid_broken_check_query(asked @home@._snowid_question) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_require_no_code(
    (asked).relation, @home@._snowid_code_in_check((asked).object));

  SELECT format('SELECT true FROM %s WHERE NOT (%s) LIMIT 1',
                (asked).relation, pg_get_expr(conbin, conrelid))
    FROM pg_constraint
   WHERE (oid, conrelid, contype) = ((asked).object, (asked).relation, 'c');
END;

CREATE FUNCTION @home@._snowid_online_table_obstacles(relation regclass, job @home@._snowid_job)
RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s %s', relation, cause)
    FROM pg_class AS rel,
         LATERAL (
           SELECT 'inherits or is inherited from. Use snowid_adopt with allow_rewrite.'
            WHERE relkind <> 'p' AND NOT relispartition
              AND EXISTS (SELECT FROM pg_inherits WHERE rel.oid IN (inhrelid, inhparent))
           UNION ALL
           SELECT format('needs new indexes and a function. Grant %s CREATE on schema %s.',
                         relowner::regrole, relnamespace::regnamespace)
            WHERE NOT has_schema_privilege(relowner, relnamespace, 'CREATE')
           UNION ALL
           SELECT format('is changing its column %I to %s. Finish or abandon that first.',
                         name, new_type)
             FROM @home@._snowid_shadows(relation)
            WHERE (relation, name)::@home@._snowid_column <> ALL ((job).columns)
               OR new_type <> (job).new_type
           UNION ALL
           SELECT format('has the trigger %I, which would fire after ours. Give it a name that '
                         'sorts before "~".', tgname)
             FROM pg_trigger
            WHERE tgrelid = relation AND tgtype & 3 = 3
              AND tgname >= '~' AND NOT @home@._snowid_is_shadow_name(tgname)
           UNION ALL
           SELECT format('has rows that break the check %I, so the backfill cannot update them. '
                         'Mend those first.', conname)
             FROM (SELECT oid, conname
                     FROM pg_constraint
                    WHERE conrelid = relation AND contype = 'c' AND NOT convalidated
                      AND relkind = 'r' AND NOT @home@._snowid_is_shadow_name(conname)
                   OFFSET 0) AS con,
                  @home@._snowid_ask('broken_check', relation, object => con.oid) AS answer
            WHERE answer.value IS NOT NULL
           UNION ALL
           SELECT @home@._snowid_publication_obstacle(relation)
         ) AS found (cause)
   WHERE rel.oid = relation AND cause IS NOT NULL;
END;

-- A shadow is NOT NULL as the column of the topmost table is, and no scan is left to add more.
CREATE FUNCTION @home@._snowid_online_column_obstacle(col @home@._snowid_column) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('%s.%I would lose its NOT NULL, which %s.%2$I lacks. Set it there first.',
                (col).rel, (col).name, top.attrelid::regclass)
    FROM pg_attribute AS att
    JOIN pg_type AS typ ON typ.oid = att.atttypid
    JOIN pg_attribute AS top
      ON top.attrelid = coalesce(pg_partition_root((col).rel), (col).rel)
     AND top.attname = (col).name
   WHERE (att.attrelid, att.attname) = ((col).rel, (col).name)
     AND (att.attnotnull OR typnotnull) AND NOT top.attnotnull;
END;

-- Asked only until the shadow is filled. From then on its check and its twins stand guard.
CREATE FUNCTION @home@._snowid_value_obstacles(col @home@._snowid_column, new_type regtype)
RETURNS SETOF text ROWS 1
BEGIN ATOMIC
  SELECT format('%s.%I holds values that %s: ', (col).rel, (col).name,
                CASE topic WHEN 'no_ids' THEN 'are no ' ELSE 'would be the same ' END
                || @home@._snowid_id_type_name(new_type)) || value || '. Mend those first.'
    FROM unnest('{no_ids, equal_ids}'::text[]) AS topic,
         @home@._snowid_ask(topic, CASE
           WHEN topic = 'no_ids'
             OR EXISTS (SELECT FROM pg_index
                         WHERE indrelid = (col).rel AND indisunique
                           AND @home@._snowid_column_number((col).rel, (col).name) = ANY (indkey))
             THEN (col).rel
         END, ARRAY[(col).name], new_type)
   WHERE new_type <> 'bigint'::regtype AND value IS NOT NULL
     AND NOT EXISTS (SELECT FROM @home@._snowid_shadows((col).rel)
                      WHERE name = (col).name AND is_filled);
END;

-- The swap moves a column to the end of its table, and so of the table's row type.
CREATE FUNCTION @home@._snowid_row_returners(columns @home@._snowid_column[])
RETURNS SETOF regprocedure STABLE
BEGIN ATOMIC
  SELECT oid
    FROM pg_proc
   WHERE prorettype = ANY (ARRAY(SELECT reltype FROM unnest(columns) JOIN pg_class ON oid = rel));
END;

-- PostgreSQL 14 does not record which columns a view takes from the rows of a function.
CREATE FUNCTION @home@._snowid_untracked_views(job @home@._snowid_job) RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH sources (class, object) AS (
    SELECT 'pg_proc'::regclass, @home@._snowid_row_returners((job).columns)::oid
    UNION
    SELECT 'pg_type'::regclass, reltype FROM unnest((job).columns) JOIN pg_class ON oid = rel
  )
  SELECT pg_describe_object('pg_class'::regclass, ev_class, 0)
    FROM sources
    JOIN pg_depend ON (refclassid, refobjid) = (class, object)
    JOIN pg_rewrite AS rule ON (rule.tableoid, rule.oid) = (classid, objid)
   WHERE current_setting('server_version_num')::integer < 150000 AND rulename = '_RETURN'
     AND ev_class NOT IN (SELECT dependent.object FROM unnest((job).dependents) AS dependent);
END;

-- What would be made again with another meaning, or only under a long lock.
CREATE FUNCTION @home@._snowid_swap_obstacles(job @home@._snowid_job) RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT ARRAY(SELECT @home@._snowid_row_returners((job).columns)::oid) AS returners,
           ARRAY(SELECT DISTINCT shadow
                   FROM unnest((job).columns), @home@._snowid_shadows(rel)) AS shadows,
           ARRAY(SELECT DISTINCT format(form, name)
                   FROM unnest((job).columns), unnest('{%I)::text, %I)::bpchar}'::text[]) AS form
                  WHERE (job).new_type <> 'bigint'::regtype) AS casts
  )
  SELECT label || ' ' || cause
    FROM found, unnest((job).dependents) AS dependent,
         LATERAL (SELECT CASE
           WHEN object = ANY (returners)
             OR ARRAY(SELECT @home@._snowid_used_by(class, object, 'pg_proc')) && returners
             OR (is_view OR kind IN ('rule', 'policy', 'routine'))
                AND EXISTS (SELECT FROM unnest(shadows) AS shadow WHERE strpos(making, shadow) > 0)
             THEN 'takes columns by their position, which the swap changes. Drop it first, and '
                  'make it again afterwards.'
           WHEN EXISTS (SELECT FROM unnest(casts) AS ending WHERE strpos(making, ending) > 0) THEN
             'reads the column as text, which may then be spelt otherwise, and has no index. Drop '
             'it first, and write it for the new type afterwards.'
           WHEN refresh IS NOT NULL AND @home@._snowid_is_portable() THEN
             'would be refreshed while the tables are locked. Drop it first, and make it again '
             'afterwards.'
           WHEN refresh IS NOT NULL AND pg_total_relation_size(host) > 32 * 1024 * 1024 THEN
             'is over 32 MB, too large to copy while the tables are locked. Drop it first, and '
             'make it again afterwards.'
           WHEN kind IN ('exclusion', 'primary key', 'unique')
            AND (SELECT indisexclusion
                   FROM pg_index
                  WHERE indexrelid = @home@._snowid_index_of(dependent)) THEN
             'cannot be built concurrently. Drop it first, or use snowid_adopt with allow_rewrite.'
         END) AS judged (cause)
   WHERE cause IS NOT NULL
  UNION
  SELECT label || ' may take columns by their position, which the swap changes. Drop it first, and '
                  'make it again afterwards.'
    FROM @home@._snowid_untracked_views(job) AS label;
END;

CREATE FUNCTION @home@._snowid_online_dependent_obstacle(dependent @home@._snowid_dependent)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT label || CASE
           WHEN kind = 'index' AND NOT indisvalid THEN ' is invalid. Drop it first.'
           WHEN kind = 'foreign key' AND @home@._snowid_is_partitioned(host)
            AND @home@._snowid_is_partition(host) THEN
             ' is on a partition that has partitions. Move it to the topmost table first.'
           WHEN kind = 'foreign key' AND NOT has_table_privilege(confrelid, 'UPDATE')
             OR NOT @home@._snowid_caller_owns(host) THEN
             ' involves a table of another role. Run this as a member of that role.'
         END
    FROM unnest(ARRAY[dependent])
    LEFT JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (class, object)
    LEFT JOIN pg_index ON indexrelid = @home@._snowid_index_of(dependent);
END;

-- What hangs on an index or a sequence that goes with the old column.
CREATE FUNCTION @home@._snowid_orphans(job @home@._snowid_job) RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH gone (class, object) AS (
    SELECT unnest('{pg_class, pg_constraint}'::regclass[]), unnest(ARRAY[index::oid, enforced])
      FROM @home@._snowid_old_indexes(job)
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

CREATE FUNCTION @home@._snowid_job_obstacles(job @home@._snowid_job) RETURNS SETOF text
BEGIN ATOMIC
  WITH causes (cause) AS (
    SELECT @home@._snowid_obstacles((job).columns, (job).dependents, '{}', (job).new_type, true)
    UNION
    SELECT @home@._snowid_online_table_obstacles(rel, job)
      FROM (SELECT DISTINCT rel FROM unnest((job).columns)) AS tables
    UNION
    SELECT @home@._snowid_online_column_obstacle(col) FROM unnest((job).columns) AS col
    UNION
    SELECT @home@._snowid_value_obstacles(col, (job).new_type)
      FROM unnest((job).columns) AS col
     WHERE NOT @home@._snowid_is_partition(rel)
    UNION
    SELECT @home@._snowid_online_dependent_obstacle(dependent)
      FROM unnest((job).dependents) AS dependent
    UNION
    SELECT @home@._snowid_swap_obstacles(job)
    UNION
    SELECT @home@._snowid_call_obstacles(job)
    UNION
    SELECT @home@._snowid_orphans(job)
    UNION
    SELECT format('%s owns the sequence %s, which must widen too. Run this as a member of that '
                  'role.', @home@._snowid_owner_of(sequence), sequence)
      FROM @home@._snowid_sequence_changes(job)
     WHERE NOT @home@._snowid_caller_owns(sequence)
  )
  SELECT cause FROM causes WHERE cause IS NOT NULL;
END;
