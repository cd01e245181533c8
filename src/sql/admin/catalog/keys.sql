-- Which column of a table a caller means.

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

CREATE FUNCTION @home@._snowid_epoch_of(layout @home@.snowflake_layout) RETURNS timestamptz
IMMUTABLE
RETURN (@home@.snowflake_decode(0, layout)).created_at;
