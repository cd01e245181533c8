-- Narrow columns that seem to hold a key, with no foreign key to say so.

-- Leaves out those that have values of their own, or take them through a foreign key.
CREATE FUNCTION @home@._snowid_loose_columns(carriers @home@._snowid_carrier[], types oid[])
RETURNS TABLE (rel regclass, schema oid, table_stem text, name name, stem text, is_array boolean)
STABLE SET enable_nestloop = off SET enable_seqscan = on SET jit = off
BEGIN ATOMIC
  WITH narrow AS MATERIALIZED (
    SELECT attrelid, relnamespace, relname, attname, attnum, atttypid, atthasdef
      FROM pg_attribute
      JOIN pg_class AS tab ON tab.oid = attrelid
     WHERE atttypid = ANY (types) AND NOT @home@._snowid_is_work_name(relname)
       AND tab.oid >= 16384 AND relkind IN ('r', 'p', 'f', 'c') AND relpersistence <> 't'
       AND attnum > 0 AND attinhcount = 0 AND attidentity = '' AND attgenerated = ''
       AND NOT relname ^@ '_snowid_' AND carriers <> '{}'
       AND NOT EXISTS (SELECT FROM unnest(carriers) WHERE (rel::oid, name) = (attrelid, attname))
       AND NOT EXISTS (SELECT FROM pg_constraint
                        WHERE (conrelid, contype) = (attrelid, 'f') AND attnum = ANY (conkey))
       AND NOT EXISTS (SELECT FROM pg_depend
                        WHERE deptype = 'e'
                          AND (classid, objid) = CASE relkind
                            WHEN 'c' THEN ('pg_type'::regclass::oid, reltype)
                            ELSE (tab.tableoid, tab.oid)
                          END)
  )
  SELECT attrelid, relnamespace, @home@._snowid_stem(relname), attname,
         @home@._snowid_stem(attname), (SELECT typcategory = 'A' FROM pg_type WHERE oid = atttypid)
    FROM narrow
   WHERE NOT @home@._snowid_is_dismissed('pg_class', attrelid, attnum)
     AND (NOT atthasdef OR @home@._snowid_sequence_of(attrelid, attname) IS NULL);
END;

-- item_id beside item_type, or row_id beside table_name.
CREATE FUNCTION @home@._snowid_is_polymorphic(relation regclass, stem text) RETURNS boolean STABLE
RETURN stem ~ '_(id|pk)$' AND EXISTS (
  SELECT FROM pg_attribute, @home@._snowid_stem(attname) AS beside
   WHERE attrelid = relation AND attnum > 0
     AND (beside IN (SELECT left(stem, -2) || @home@._snowid_stem(word)
                       FROM unnest('{type, type_id, kind, table, class, model}'::text[]) AS word)
          OR stem ~ '^(row|record|object|entit)_'
             AND beside ~ '^(tabl|tabl_nam|model|content_typ_id)$')
);

-- In the `covered` schemas, an "_id" or a "_by" that names no key may hold any, unless most of its
-- values are too high for that. Any other name counts only if its values fit.
CREATE FUNCTION @home@._snowid_suspects(
  carriers @home@._snowid_carrier[], covered oid[],
  types oid[] DEFAULT @home@._snowid_narrow_types())
RETURNS TABLE (rel regclass, name name, key text, why text)
SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
  WITH loose AS MATERIALIZED (
    SELECT *, regexp_replace(
                table_stem,
                '^(old|deleted|archived)_|_(histor|hist|audit|audit_log|log|archiv|version)$', ''
              ) AS copied_stem,
           CASE WHEN name ~* '^(parent|root)_?id$' THEN table_stem || '_id' ELSE name END AS alias
      FROM @home@._snowid_loose_columns(carriers, types)
  ), named AS MATERIALIZED (
    -- A plural is a count, unless it is an array.
    SELECT *
      FROM @home@._snowid_keys_named(
             ARRAY(SELECT (schema, alias)::@home@._snowid_name
                     FROM loose
                    WHERE is_array OR name !~* '[^s]s$'),
             carriers)
  ), originals AS (
    SELECT @home@._snowid_stem((SELECT relname FROM pg_class WHERE oid = rel)) AS stem, name,
           min(key) AS key
      FROM unnest(carriers)
     GROUP BY 1, 2
  ), by_name AS MATERIALIZED (
    SELECT loose.*, coalesce(originals.key, named.key, 'a key') AS key,
           named.name IS NULL AND loose.schema = ANY (covered) AS is_unexplained,
           CASE
             WHEN originals.key IS NOT NULL THEN 'its table looks like a history of another'
             WHEN named.key IS NOT NULL THEN 'its name suggests so'
             WHEN @home@._snowid_is_polymorphic(loose.rel, loose.stem) THEN
               'another column says which table it refers to'
           END AS why
      FROM loose
      LEFT JOIN named ON (named.schema, named.name) = (loose.schema, alias)
      LEFT JOIN originals
        ON (originals.stem, originals.name) = (copied_stem, loose.name)
       AND copied_stem <> table_stem
  ), sampled AS MATERIALIZED (
    SELECT rel, name, schema, stem ~ '_(id|b|from|to|of)$' AS refers,
           @home@._snowid_sampled_values(rel, name) AS sample
      FROM by_name
     WHERE why IS NULL AND is_unexplained
  ), spans AS MATERIALIZED (
    SELECT *
      FROM @home@._snowid_counted_spans(
             CASE WHEN EXISTS (SELECT FROM sampled WHERE sample IS NOT NULL) THEN carriers END)
  )
  SELECT rel, name, key, why FROM by_name WHERE why IS NOT NULL
  UNION ALL
  SELECT rel, name, 'a key', 'its name suggests so'
    FROM sampled
   WHERE refers AND sample IS NULL
  UNION ALL
  SELECT rel, name, CASE count(*) WHEN 1 THEN min(key) ELSE 'a key' END, 'its values fit'
    FROM sampled
    JOIN spans USING (schema)
   WHERE sample IS NOT NULL AND CASE
           WHEN refers THEN sample[(cardinality(sample) + 1) / 2] <= highest IS NOT FALSE
           ELSE @home@._snowid_spreads_like(sample, lowest, highest)
         END
   GROUP BY rel, name;
END;

-- ALTER TABLE will do, unless a view, a policy or a foreign key rests on the column.
CREATE FUNCTION @home@._snowid_widening_hint(relation regclass, column_name name)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT CASE
           WHEN relkind = 'c' THEN
             format('ALTER TYPE %s ALTER ATTRIBUTE %I TYPE %s;', relation, attname, wide)
           WHEN attlen > 0 AND EXISTS (
                  SELECT FROM @home@._snowid_users_of(tab.tableoid, relation, attnum)
                   WHERE CASE class
                     WHEN 'pg_constraint'::regclass THEN
                       (SELECT contype = 'f' FROM pg_constraint WHERE oid = object)
                     ELSE NOT EXISTS (SELECT FROM pg_index WHERE indexrelid = object)
                   END) THEN
             format('SELECT * FROM %s.snowid_widen_plan(%L::regclass, %L::text);',
                    @home@._snowid_home(), relation, attname)
           ELSE format('ALTER TABLE %s ALTER COLUMN %I TYPE %s;', relation, attname, wide)
         END
    FROM pg_class AS tab
    JOIN pg_attribute ON (attrelid, attname) = (relation, column_name),
         concat('bigint', CASE attlen WHEN -1 THEN '[]' END) AS wide
   WHERE tab.oid = relation;
END;
