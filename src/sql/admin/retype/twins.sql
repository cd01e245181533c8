-- Each index on the old columns has a twin on their shadows, which takes its place at the swap.

-- The indexes on the old columns, with those of partitions, and the constraint that each enforces.
CREATE FUNCTION @home@._snowid_old_indexes(job @home@._snowid_job)
RETURNS TABLE (dependent oid, index regclass, depth integer, host regclass, enforced oid) STABLE
BEGIN ATOMIC
  SELECT dependent.object, rel, depth, indrelid,
         (SELECT oid
            FROM pg_constraint
           WHERE (conrelid, conindid) = (indrelid, rel) AND contype IN ('p', 'u'))
    FROM unnest((job).dependents) AS dependent,
         @home@._snowid_family(@home@._snowid_index_of(dependent))
    JOIN pg_index ON indexrelid = rel
   WHERE rank = 1 AND kind IN ('index', 'primary key', 'unique');
END;

-- A twin's name follows from its definition, so one that was built for an index that has since
-- changed is not taken. A partitioned index holds no rows, and needs none.
CREATE FUNCTION @home@._snowid_twins(job @home@._snowid_job)
RETURNS TABLE (index regclass, twin text, is_valid boolean, is_deferrable boolean, making text)
BEGIN ATOMIC
  SELECT index, twin, (SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(twin)),
         (SELECT NOT indimmediate FROM pg_index WHERE indexrelid = index),
         @home@._snowid_index_head(
           index, format('CONCURRENTLY IF NOT EXISTS %I', twin_name), host::text) || body
    FROM (SELECT index, host, relname, relnamespace
            FROM @home@._snowid_old_indexes(job)
            JOIN pg_class ON oid = index AND relkind = 'i'
          OFFSET 0) AS stored,
         LATERAL (SELECT array_agg(col.name),
                         array_agg(coalesce(shadow, @home@._snowid_shadow_name(col.name)))
                    FROM unnest((job).columns) AS col
                    LEFT JOIN @home@._snowid_shadows(host) AS made ON made.name = col.name
                   WHERE col.rel = host) AS changed (names, shadows),
         @home@._snowid_renamed_index_body(index, names, shadows) AS renamed,
         @home@._snowid_with_wide_classes(renamed, index, names, shadows) AS body,
         @home@._snowid_shadow_name(
           relname, @home@._snowid_index_head(index, quote_ident(relname), host::text) || body
         ) AS twin_name,
         format('%s.%I', relnamespace::regnamespace, twin_name) AS twin;
END;

-- The twins of indexes that have been dropped or changed since.
CREATE FUNCTION @home@._snowid_stale_twins(columns @home@._snowid_column[], twins regclass[])
RETURNS SETOF regclass STABLE
BEGIN ATOMIC
  SELECT DISTINCT indexrelid::regclass
    FROM unnest(columns)
    JOIN pg_index ON indrelid = rel
    JOIN pg_class ON oid = indexrelid
   WHERE @home@._snowid_is_shadow_name(relname) AND oid::regclass <> ALL (twins);
END;

-- Puts a twin in the place of its index. A partitioned index is made again, and takes over those of
-- its partitions, which come first.
CREATE FUNCTION @home@._snowid_index_swap(index regclass, enforced oid, twin text, names name[])
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           CASE
             WHEN twin IS NOT NULL THEN format('ALTER INDEX %s RENAME TO %I', twin, relname)
             WHEN enforced IS NULL THEN @home@._snowid_with_wide_classes(
               (SELECT making FROM @home@._snowid_define_index(index)), index, names, names)
             ELSE made.making
           END,
           CASE WHEN twin IS NOT NULL AND enforced IS NOT NULL THEN concat(
             format('ALTER TABLE %s ADD CONSTRAINT %I %s USING INDEX %2$I', host, relname, kind),
             CASE WHEN condeferrable THEN ' DEFERRABLE' END,
             CASE WHEN condeferred THEN ' INITIALLY DEFERRED' END)
           END,
           made.properties,
           @home@._snowid_index_properties(index))
    FROM pg_class AS rel
    LEFT JOIN pg_constraint AS con ON con.oid = enforced
    LEFT JOIN @home@._snowid_define_constraint(enforced) AS made ON true
   WHERE rel.oid = index;
END;
