-- The keys of a schema, which the commands for a whole schema choose from.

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
CREATE FUNCTION @home@._snowid_schema_keys(schema text, excluded regclass[] DEFAULT NULL)
RETURNS SETOF @home@._snowid_column SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail('3F000', format('schema "%s" does not exist', left(schema, 100)))
   WHERE @home@._snowid_schema_named(schema) IS NULL;

  -- To pass over such an entry would change the very table that was meant to stay.
  SELECT @home@._snowid_fail(
           '22023', format('cannot exclude %s', coalesce(rel::text, 'NULL')),
           format('It is no table of schema %s, or it is a partition.', left(schema, 100)))
    FROM unnest(excluded) AS rel
   WHERE NOT EXISTS (SELECT FROM pg_class
                      WHERE oid = rel AND relkind IN ('r', 'p') AND NOT relispartition
                        AND relnamespace = @home@._snowid_schema_named(schema));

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
     AND rel.relkind IN ('r', 'p') AND (rel.oid = ANY (excluded)) IS NOT TRUE
     AND NOT @home@._snowid_is_work_name(rel.relname)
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

-- A foreign key that gives a column its values. One that leads back to the column does not count.
CREATE FUNCTION @home@._snowid_source_of(relation regclass, column_name name) RETURNS oid STABLE
BEGIN ATOMIC
  SELECT min(con.oid)
    FROM pg_constraint AS con
   WHERE con.conrelid = relation AND con.contype = 'f' AND con.conparentid = 0
     AND con.conkey = ARRAY[@home@._snowid_column_number(relation, column_name)]
     AND NOT EXISTS (SELECT FROM @home@._snowid_holders(relation, column_name) AS holder
                      WHERE holder.rel = con.confrelid AND holder.number = con.confkey[1]
                     OFFSET 0);
END;
