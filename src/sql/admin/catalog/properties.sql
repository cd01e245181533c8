-- An object's properties are what its printed definition leaves out: comments, grants, options.
-- Each function here gives the statements that set them again, or NULL if there are none.

CREATE FUNCTION @home@._snowid_script(VARIADIC statements text[]) RETURNS text STABLE
RETURN nullif(array_to_string(statements, '; '), '');

-- An object's kind and name, as DROP, ALTER and COMMENT ON take them.
CREATE FUNCTION @home@._snowid_object_name(class oid, object oid, column_number integer DEFAULT 0)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT CASE
           WHEN column_number <> 0 THEN 'COLUMN'
           WHEN class = 'pg_constraint'::regclass THEN 'CONSTRAINT'
           WHEN class = 'pg_statistic_ext'::regclass THEN 'STATISTICS'
           ELSE upper(type COLLATE "C")
         END || ' ' || identity
    FROM pg_identify_object(class, object, column_number);
END;

-- Options, as WITH takes them. Some minor releases keep a column's version among its options, and
-- no statement can set that.
CREATE FUNCTION @home@._snowid_options(options text[], prefix text DEFAULT '') RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format('%s%s=%L', prefix, option_name, option_value), ', ')
    FROM pg_options_to_table(options)
   WHERE option_name <> 'pg_attver';
END;

-- Where a table or an index is stored, as CREATE takes it.
CREATE FUNCTION @home@._snowid_tablespace_of(relation regclass) RETURNS text STABLE
RETURN (
  SELECT ' TABLESPACE ' || quote_ident(spcname)
    FROM pg_tablespace
   WHERE oid = (SELECT reltablespace FROM pg_class WHERE oid = relation)
);

CREATE FUNCTION @home@._snowid_access_method_of(relation regclass) RETURNS text STABLE
RETURN (
  SELECT ' USING ' || quote_ident(amname)
    FROM pg_am
   WHERE oid = (SELECT relam FROM pg_class WHERE oid = relation)
);

-- How and where a table or a view is stored, as CREATE takes it.
CREATE FUNCTION @home@._snowid_storage_of(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT concat(@home@._snowid_access_method_of(relation),
                ' WITH (' || nullif(concat_ws(', ',
                  @home@._snowid_options(rel.reloptions),
                  @home@._snowid_options(
                    (SELECT reloptions FROM pg_class WHERE oid = rel.reltoastrelid), 'toast.')
                ), '') || ')',
                @home@._snowid_tablespace_of(relation))
    FROM pg_class AS rel
   WHERE rel.oid = relation;
END;

-- Comments and security labels.
CREATE FUNCTION @home@._snowid_comments(class oid, object oid, column_number integer DEFAULT 0)
RETURNS text STABLE
BEGIN ATOMIC
  WITH remarks (form, words, provider) AS (
    SELECT 'COMMENT ON %s IS %L', description, NULL
      FROM pg_description
     WHERE (classoid, objoid, objsubid) = (class, object, column_number)
    UNION ALL
    SELECT 'SECURITY LABEL FOR %3$I ON %1$s IS %2$L', label, provider
      FROM pg_seclabel
     WHERE (classoid, objoid, objsubid) = (class, object, column_number)
  )
  SELECT string_agg(
           format(form, @home@._snowid_object_name(class, object, column_number), words, provider),
           '; ')
    FROM remarks;
END;

-- What a table's column has in its definition, and a view's only from ALTER.
CREATE FUNCTION @home@._snowid_column_clauses(relation regclass, column_name name)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           alter_column || ' SET DEFAULT ' || @home@._snowid_default_of(relation, column_name),
           alter_column || ' SET STORAGE '
             || CASE nullif(attstorage, (SELECT typstorage FROM pg_type WHERE oid = atttypid))
                  WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL'
                  WHEN 'm' THEN 'MAIN' WHEN 'x' THEN 'EXTENDED'
                END,
           alter_column || ' SET COMPRESSION '
             || CASE attcompression WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END)
    FROM pg_attribute,
         format('ALTER TABLE ONLY %s ALTER COLUMN %I', relation, column_name) AS alter_column
   WHERE (attrelid, attname) = (relation, column_name);
END;

CREATE FUNCTION @home@._snowid_column_properties(relation regclass, column_name name)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           alter_column || ' SET STATISTICS ' || nullif(attstattarget, -1)::text,
           alter_column || ' SET (' || @home@._snowid_options(attoptions) || ')',
           @home@._snowid_comments('pg_class'::regclass, relation, attnum),
           @home@._snowid_grants(
             attacl, @home@._snowid_owner_of(relation), relation::text, column_name))
    FROM pg_attribute,
         format('ALTER TABLE ONLY %s ALTER COLUMN %I', relation, column_name) AS alter_column
   WHERE (attrelid, attname) = (relation, column_name);
END;

CREATE FUNCTION @home@._snowid_sequence_properties(sequence regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           @home@._snowid_comments(tableoid, oid),
           @home@._snowid_rights(relacl, relowner, 'SEQUENCE ' || sequence::text, 's'))
    FROM pg_class
   WHERE oid = sequence;
END;

CREATE FUNCTION @home@._snowid_index_properties(index regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           @home@._snowid_comments(rel.tableoid, index),
           CASE WHEN indisclustered THEN
             format('ALTER TABLE %s CLUSTER ON %I', indrelid::regclass, relname)
           END,
           CASE WHEN indisreplident THEN
             format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I', indrelid::regclass, relname)
           END,
           (SELECT string_agg(format('ALTER INDEX %s ALTER COLUMN %s SET STATISTICS %s',
                                     index, attnum, attstattarget), '; ')
              FROM pg_attribute
             WHERE attrelid = index AND attstattarget >= 0),
           (SELECT string_agg(format('ALTER INDEX %s DEPENDS ON EXTENSION %I', index,
                                     (SELECT extname FROM pg_extension WHERE oid = refobjid)), '; ')
              FROM pg_depend
             WHERE (classid, objid, deptype) = (rel.tableoid, index, 'x')))
    FROM pg_index
    JOIN pg_class AS rel ON rel.oid = indexrelid
   WHERE indexrelid = index;
END;
