-- What a rewrite could change, but not a copy.

CREATE FUNCTION @home@._snowid_row_filter(relation regclass, publication name) RETURNS text STABLE
RETURN (
  SELECT to_jsonb(published) ->> 'rowfilter'
    FROM pg_publication_tables AS published
    JOIN pg_class
      ON relname = tablename AND relnamespace::regnamespace::text = quote_ident(schemaname)
   WHERE oid = relation AND pubname = publication
);

CREATE FUNCTION @home@._snowid_replication_obstacles(relation regclass) RETURNS SETOF text STABLE
BEGIN ATOMIC
  SELECT 'is filled by a subscription, which would not follow it to a copy. Use ALTER TABLE: the '
         'subscription waits for that, and then catches up.'
    FROM pg_subscription_rel
   WHERE srrelid = relation
  UNION
  SELECT format('is in the publication %I, %s', pubname, cause)
    FROM pg_class AS rel
    JOIN pg_publication AS pub ON relpersistence = 'p'
    LEFT JOIN pg_publication_rel AS entry ON (prpubid, prrelid) = (pub.oid, relation),
         LATERAL (SELECT CASE
           WHEN puballtables THEN
             'which is FOR ALL TABLES, and would send the copy to subscribers that lack it. Move '
             'them to one that names its tables or schemas first.'
           WHEN NOT has_database_privilege(current_database(), 'CREATE') AND EXISTS (
                  SELECT FROM pg_depend AS one JOIN pg_depend AS other USING (classid, objid)
                   WHERE (one.refclassid, one.refobjid) = (pub.tableoid, pub.oid)
                     AND (other.refclassid, other.refobjid)
                         = ('pg_namespace'::regclass, relnamespace)) THEN
             'which would send a copy in the same schema too. Get CREATE on the database first, so '
             'that the copy can have a schema of its own.'
           WHEN prrelid IS NOT NULL AND NOT pg_has_role(pubowner, 'USAGE') THEN
             format('which %s owns. Run this as a member of that role.', pubowner::regrole)
           WHEN to_jsonb(entry) ->> 'prqual' IS NOT NULL
            AND @home@._snowid_row_filter(relation, pubname) IS NULL THEN
             'with a row filter that is not in effect. Drop that first.'
         END) AS judged (cause)
   WHERE rel.oid = relation AND cause IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_table_obstacles(part @home@._snowid_part) RETURNS SETOF text STABLE
BEGIN ATOMIC
  SELECT format('%s %s', (part).rel, cause)
    FROM pg_class AS rel,
         LATERAL (
           SELECT 'is to be made again, and ' || @home@._snowid_why_not_rebuilt(
                    tableoid, oid, ('table', oid, relowner, relnamespace, NULL, NULL))
             FROM pg_class
            WHERE oid = rel.oid
           UNION ALL
           SELECT CASE
             WHEN relpersistence = 't' THEN 'is temporary. Use ALTER TABLE.'
             WHEN relkind <> 'p' AND NOT relispartition
              AND EXISTS (SELECT FROM pg_inherits WHERE rel.oid IN (inhrelid, inhparent)) THEN
               'inherits or is inherited from. Use snowid_adopt with allow_rewrite.'
             WHEN relrowsecurity AND relforcerowsecurity
              AND (SELECT NOT (rolsuper OR rolbypassrls) FROM pg_roles WHERE oid = relowner)
               OR row_security_active(rel.oid) THEN
               'forces row security on its owner, who must copy every row. Set NO FORCE ROW LEVEL '
               'SECURITY until the change is done.'
             WHEN EXISTS (SELECT FROM pg_trigger
                           WHERE tgrelid = rel.oid AND tgisinternal
                             AND tgconstraint = 0 AND tgparentid = 0) THEN
               'is managed by an extension, such as Citus, which would not follow it to a copy.'
             WHEN NOT (SELECT bool_and(has_table_privilege(relowner, rel.oid, needed))
                         FROM unnest('{SELECT, UPDATE, TRIGGER}'::text[]) AS needed) THEN
               'is locked, read and given triggers. Grant its owner SELECT, UPDATE and TRIGGER on '
               'it until the change is done.'
             WHEN (@home@._snowid_copy_of(part)).stage = 'other' THEN
               'is in the middle of another change of type. Finish or abandon that first.'
             WHEN @home@._snowid_stored_columns(rel.oid) = '{}' THEN
               'has only generated columns. Use ALTER TABLE.'
           END
           UNION ALL
           SELECT format('computes its column %I from others. Change that by hand.', attname)
             FROM pg_attribute
            WHERE attrelid = rel.oid AND attname = ANY ((part).names) AND attgenerated <> ''
              AND @home@._snowid_is_text(@home@._snowid_type_of(rel.oid, attname))
           UNION ALL
           SELECT format('has the index %s, which %s. Drop it first.', indexrelid::regclass, CASE
                    WHEN NOT indisvalid THEN 'is invalid'
                    WHEN indisexclusion AND NOT indimmediate THEN 'is a deferrable exclusion'
                    ELSE 'reads the whole row'
                  END)
             FROM pg_index
            WHERE indrelid = rel.oid
              AND (NOT indisvalid OR indisexclusion AND NOT indimmediate
                   OR concat(indexprs, indpred) ~ ':varattno 0 ')
           UNION ALL
           SELECT format('has the constraint %I, which %s', conname, CASE contype
                    WHEN 'n' THEN 'is not validated. Validate it first.'
                    ELSE 'reads the whole row. Drop it first.'
                  END)
             FROM pg_constraint
            WHERE conrelid = rel.oid
              AND (contype = 'n' AND NOT convalidated OR contype = 'c' AND 0 = ANY (conkey))
           UNION ALL
           SELECT @home@._snowid_replication_obstacles(rel.oid)
         ) AS found (cause)
   WHERE rel.oid = (part).rel AND cause IS NOT NULL
  UNION ALL
  SELECT @home@._snowid_writing_risks((part).rel, '{}');
END;

CREATE FUNCTION @home@._snowid_whole_tables(parts @home@._snowid_part[])
RETURNS @home@._snowid_column[] IMMUTABLE
RETURN ARRAY(SELECT (rel, NULL)::@home@._snowid_column FROM unnest(parts));

-- What the swap drops and makes again: all that depends on the tables, but for what the copies have
-- already, their publications, and our own triggers.
CREATE FUNCTION @home@._snowid_swapped_dependents(parts @home@._snowid_part[])
RETURNS @home@._snowid_dependent[] STABLE
RETURN ARRAY(
  SELECT dependent
    FROM @home@._snowid_dependents(@home@._snowid_whole_tables(parts)) AS dependent
   WHERE class <> 'pg_publication_rel'::regclass
     AND (rank = 1 AND host = ANY (@home@._snowid_tables_of(parts)) AND CASE kind
            WHEN 'check' THEN (SELECT convalidated FROM pg_constraint WHERE oid = object)
            WHEN 'trigger' THEN (SELECT tgname ^@ '!snowid' FROM pg_trigger WHERE oid = object)
            ELSE kind IN ('index', 'primary key', 'unique', 'exclusion', 'not null')
          END) IS NOT TRUE
);

-- What would be made again with another meaning, or only under a long lock.
CREATE FUNCTION @home@._snowid_dependent_obstacle(dependent @home@._snowid_dependent)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT label || CASE
           WHEN problem IS NOT NULL THEN ' depends on a table that is made again, and ' || problem
           WHEN refresh IS NOT NULL AND @home@._snowid_is_portable() THEN
             ' would be refreshed while the tables are locked.' || way_out
           WHEN refresh IS NOT NULL AND NOT has_database_privilege(current_database(), 'TEMP') THEN
             ' keeps its rows in a temporary table. Get TEMP on the database first.'
           WHEN refresh IS NOT NULL AND pg_total_relation_size(host) > 32 * 1024 * 1024 THEN
             ' is over 32 MB, too large to copy while the tables are locked.' || way_out
           WHEN kind IN ('index', 'exclusion')
            AND (SELECT relkind <> 'm' FROM pg_class WHERE oid = host) THEN
             ' would be built while the tables are locked.' || way_out
           WHEN kind = 'foreign key' AND @home@._snowid_is_partitioned(host)
            AND @home@._snowid_is_partition(host) THEN
             ' is on a partition that has partitions. Move it to the topmost table first.'
           WHEN @home@._snowid_goes_by_partitions(con.oid)
            AND ARRAY[confupdtype, confdeltype]::text[] && '{c, n, d}'
            AND EXISTS (SELECT FROM @home@._snowid_family(host)
                         WHERE EXISTS (SELECT FROM pg_rewrite WHERE ev_class = rel)
                            OR EXISTS (SELECT FROM pg_trigger
                                        WHERE tgrelid = rel AND tgtype & 1 = 0
                                          AND tgtype & 24 <> 0))
             THEN ' would for a while cascade to the partitions, past the table''s rules and '
                  'statement triggers. Drop those first, and make them again afterwards.'
           WHEN kind = 'foreign key' AND NOT (has_table_privilege(confrelid, 'UPDATE')
                                              AND has_table_privilege(confrelid, 'REFERENCES'))
             OR NOT pg_has_role(owner, 'USAGE') THEN
             ' involves a table of another role. Run this as a member of that role.'
         END
    FROM unnest(ARRAY[dependent])
    LEFT JOIN pg_constraint AS con ON (con.tableoid, con.oid) = (class, object),
         concat(' Drop it first, and make it again afterwards.') AS way_out;
END;

-- What the catalogs say against a swap. This is quick enough to ask again under its locks.
CREATE FUNCTION @home@._snowid_swap_obstacles(
  job @home@._snowid_job, dependents @home@._snowid_dependent[])
RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH causes (cause) AS (
    SELECT @home@._snowid_table_obstacles(part) FROM unnest((job).parts) AS part
    UNION
    SELECT @home@._snowid_dependent_obstacle(dependent) FROM unnest(dependents) AS dependent
    UNION
    SELECT @home@._snowid_code_obstacles('{}', dependents, '{}')
    UNION
    SELECT label || ' reads the column as text, which may then be spelt otherwise, and has no '
                    'index. Drop it first, and write it for the new type afterwards.'
      FROM @home@._snowid_dependents(CASE WHEN (job).converts THEN (job).columns END)
     WHERE EXISTS (SELECT FROM unnest((job).columns),
                               unnest('{%I)::text, %I)::bpchar}'::text[]) AS form
                    WHERE strpos(making, format(form, name)) > 0)
    UNION
    SELECT format('%s depends on %s, which is made anew. Drop it first, and make it again '
                  'afterwards.', pg_describe_object(class, object, part), sequence)
      FROM unnest((job).parts)
      JOIN pg_attribute ON attrelid = rel AND attidentity <> '',
           @home@._snowid_sequence_of(rel, attname) AS sequence,
           @home@._snowid_users_of('pg_class'::regclass, sequence, NULL)
  )
  SELECT cause FROM causes WHERE cause IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_checked_dependents(job @home@._snowid_job)
RETURNS @home@._snowid_dependent[]
BEGIN ATOMIC
  SELECT dependents
    FROM @home@._snowid_swapped_dependents((job).parts) AS dependents,
         @home@._snowid_refuse_change(
           (job).request.named[1].rel,
           ARRAY(SELECT @home@._snowid_swap_obstacles(job, dependents)));
END;

-- A check that reads the clock or a setting may no longer hold for rows that once passed it.
CREATE FUNCTION @home@._snowid_broken_check_query(asked @home@._snowid_question) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('SELECT true FROM ONLY %s WHERE NOT (%s) LIMIT 1',
                (asked).relation, pg_get_expr(conbin, conrelid))
    FROM pg_constraint
   WHERE (oid, conrelid, contype, convalidated) = ((asked).object, (asked).relation, 'c', true)
     AND @home@._snowid_is_mutable(conbin)
     AND NOT @home@._snowid_is_third_party(@home@._snowid_owner_of(conrelid));
END;

CREATE FUNCTION @home@._snowid_job_obstacles(
  job @home@._snowid_job, dependents @home@._snowid_dependent[])
RETURNS SETOF text
BEGIN ATOMIC
  SELECT @home@._snowid_obstacles(
           (job).columns, ARRAY(SELECT used FROM @home@._snowid_dependents((job).columns) AS used),
           '{}', (job).request.new_type)
  UNION
  SELECT @home@._snowid_swap_obstacles(job, dependents)
  UNION
  SELECT @home@._snowid_value_obstacles(part) FROM unnest((job).parts) AS part
  UNION
  SELECT format('%s has rows that do not pass its check %I today, and so cannot be copied. Make it '
                'again as NOT VALID first.', rel, conname)
    FROM (SELECT rel, con.oid, conname
            FROM unnest((job).parts)
            JOIN pg_constraint AS con ON (conrelid, contype) = (rel, 'c')
          OFFSET 0) AS checks,
         @home@._snowid_ask('broken_check', rel, object => checks.oid)
   WHERE value IS NOT NULL OR state NOT IN ('42501', '55P03')
  UNION
  SELECT @home@._snowid_call_obstacles(job)
  UNION
  SELECT format('%s owns the sequence %s, which must widen too. Run this as a member of that role.',
                @home@._snowid_owner_of(sequence), sequence)
    FROM @home@._snowid_sequence_changes(job)
   WHERE NOT @home@._snowid_caller_owns(sequence);
END;
