-- Which column a caller means, by a table or by a schema.

CREATE FUNCTION @home@._snowid_is_generated(relation regclass, column_name name)
RETURNS boolean STABLE
RETURN CASE @home@._snowid_default_kind(relation, column_name)
  WHEN 'unknown' THEN @home@._snowid_sequence_of(relation, column_name) IS NOT NULL
  ELSE @home@._snowid_default_kind(relation, column_name) IS NOT NULL
END;

-- The primary key, or of one with several columns, the one that is generated.
CREATE FUNCTION @home@._snowid_id_column_of(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT min(attname::text)
    FROM pg_constraint
    JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
   WHERE conrelid = relation AND contype = 'p'
     AND (cardinality(conkey) = 1 OR @home@._snowid_is_generated(relation, attname))
  HAVING count(*) = 1;
END;

CREATE FUNCTION @home@._snowid_key_column(relation regclass, column_name text)
RETURNS @home@._snowid_column SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_fail('42809', format('%s is not a table', coalesce(relation::text, 'NULL')))
   WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p'));

  SELECT CASE
           WHEN wanted IS NULL THEN @home@._snowid_fail(
             '22023', format('cannot tell which column of %s is its ID', relation),
             'It has no primary key with exactly one generated column.',
             'Give the column''s name as the second argument.')
           WHEN attname IS NULL THEN @home@._snowid_fail(
             '42703', format('column %I of %s does not exist', left(wanted, 100), relation))
           WHEN attinhcount > 0 THEN @home@._snowid_fail(
             '42809', format('column %I of %s is inherited', attname, relation),
             hint => 'Adopt the parent table, which changes all its partitions and children.')
           WHEN attgenerated <> '' THEN @home@._snowid_fail(
             '42809', format('column %I of %s is computed from other columns', attname, relation))
         END
    FROM coalesce(column_name, @home@._snowid_id_column_of(relation)) AS wanted
    LEFT JOIN pg_attribute
      ON attrelid = relation AND attname = wanted AND attnum > 0 AND NOT attisdropped;

  SELECT relation, coalesce(column_name, @home@._snowid_id_column_of(relation))::name;
END;

-- A schema's name as it is, or as SQL would spell it.
CREATE FUNCTION @home@._snowid_schema_named(schema text) RETURNS oid STABLE
BEGIN ATOMIC
  SELECT oid
    FROM pg_namespace
   WHERE schema = nspname OR lower(btrim(schema) COLLATE "C") = nspname
      OR btrim(schema) = '"' || replace(nspname, '"', '""') || '"'
   ORDER BY schema <> nspname
   LIMIT 1;
END;

-- The columns of a schema's primary keys. A table with none, as many partitioned ones are, shows
-- its key by a name or a unique index. The tables of extensions are left out.
CREATE FUNCTION @home@._snowid_schema_keys(schema text) RETURNS SETOF @home@._snowid_column
SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail('3F000', format('schema "%s" does not exist', left(schema, 100)))
   WHERE @home@._snowid_schema_named(schema) IS NULL;

  SELECT rel.oid, att.attname
    FROM pg_class AS rel,
         LATERAL (SELECT (SELECT conkey
                            FROM pg_constraint
                           WHERE conrelid = rel.oid AND contype = 'p')
                  OFFSET 0) AS primary_key (numbers),
         LATERAL (SELECT attname, attnum
                    FROM pg_attribute
                   WHERE attrelid = rel.oid AND attnum > 0 AND NOT attisdropped AND attinhcount = 0
                  OFFSET 0) AS att
   WHERE rel.relnamespace = (SELECT @home@._snowid_schema_named(schema))
     AND rel.relkind IN ('r', 'p')
     AND NOT EXISTS (SELECT FROM pg_depend
                      WHERE (classid, objid, deptype) = (rel.tableoid, rel.oid, 'e')
                     OFFSET 0)
     AND coalesce(
           att.attnum = ANY (primary_key.numbers),
           lower(att.attname) IN ('id', lower(rel.relname) || '_id')
           OR EXISTS (SELECT FROM pg_index
                       WHERE indrelid = rel.oid AND indisunique
                         AND indnkeyatts = 1 AND indkey[0] = att.attnum
                      OFFSET 0));
END;
