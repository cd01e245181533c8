-- Cursors read a table's new rows in the order of its key, and miss none.

CREATE FUNCTION @home@._snowid_refuse_cursor(relation regclass, cursor_name text) RETURNS void
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT CASE
           WHEN min(owner::text) IS NULL THEN @home@._snowid_fail(
             '42704', format('cursor %L of %s does not exist', left(cursor_name, 100),
                             _snowid_refuse_cursor.relation),
             hint => 'Add it with snowid_add_cursor.')
           ELSE @home@._snowid_fail(
             '42501', format('cursor %L of %s belongs to role %s', cursor_name,
                             _snowid_refuse_cursor.relation, min(owner::text)))
         END
    FROM @home@._snowid_positions AS place
   WHERE (place.relation, name) = (_snowid_refuse_cursor.relation, cursor_name);
END;

CREATE PROCEDURE @home@.snowid_add_cursor(
  relation regclass, cursor_name text, column_name text DEFAULT NULL)
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT CASE
           WHEN NOT EXISTS (SELECT FROM pg_class
                             WHERE oid = relation AND relkind IN ('r', 'p', 'f')) THEN
             @home@._snowid_fail('42809',
                                 format('%s is not a table', coalesce(relation::text, 'NULL')))
           WHEN NOT has_table_privilege(relation, 'SELECT') THEN
             @home@._snowid_fail('42501', format('permission denied for table %s', relation))
           WHEN (octet_length(cursor_name) BETWEEN 1 AND 200) IS NOT TRUE THEN
             @home@._snowid_fail('22023', 'a cursor''s name must have 1 to 200 bytes')
           WHEN column_name IS NOT NULL
            AND @home@._snowid_column_number(relation, column_name::name) IS NULL THEN
             @home@._snowid_fail(
               '42703', format('column %I of %s does not exist', left(column_name, 100), relation))
         END;

  -- Rows that were imported settle with the next commit of a Snowflake.
  SELECT CASE
           WHEN sequence IS NOT NULL THEN @home@._snowid_last_drawn(sequence)
           WHEN format = 'snowflake' THEN @home@.snowflake_generate(layout::@home@.snowflake_layout)
         END
    FROM @home@._snowid_polled_key(relation, column_name::name);

  -- A later table could get the OID of one that was dropped.
  DELETE FROM @home@._snowid_tables_positions
   WHERE relation::oid NOT IN (SELECT oid FROM pg_class);

  WITH added AS (
    INSERT INTO @home@._snowid_own_positions (relation, name, owner, column_name, moved_at)
    VALUES (relation, cursor_name, quote_ident(current_user)::regrole, column_name,
            clock_timestamp())
    ON CONFLICT DO NOTHING
    RETURNING name
  )
  SELECT @home@._snowid_fail('42710',
                             format('cursor %L of %s already exists', cursor_name, relation))
   WHERE NOT EXISTS (SELECT FROM added);
END;
COMMENT ON PROCEDURE @home@.snowid_add_cursor IS 'start a cursor before the first row of a table';

CREATE PROCEDURE @home@.snowid_drop_cursor(relation regclass, cursor_name text)
BEGIN ATOMIC
  WITH as_tables_owner AS (
    DELETE FROM @home@._snowid_tables_positions AS place
     WHERE (place.relation, name) = (snowid_drop_cursor.relation, cursor_name)
    RETURNING name
  ), as_owner AS (
    DELETE FROM @home@._snowid_own_positions AS place
     WHERE (place.relation, name) = (snowid_drop_cursor.relation, cursor_name)
       AND NOT EXISTS (TABLE as_tables_owner)
    RETURNING name
  )
  SELECT @home@._snowid_refuse_cursor(relation, cursor_name)
   WHERE NOT EXISTS (TABLE as_tables_owner UNION ALL TABLE as_owner);
END;
COMMENT ON PROCEDURE @home@.snowid_drop_cursor IS 'end a cursor';

-- It has no SET clause, so that the rows are read as the caller would read them.
CREATE FUNCTION @home@.snowid_poll(
  table_row anyelement, cursor_name text, max_rows integer DEFAULT 1000, wait interval DEFAULT '0')
RETURNS SETOF anyelement LANGUAGE plpgsql AS $$
DECLARE
  callers_path CONSTANT pg_catalog.text :=
    pg_catalog.current_setting('search_path'::pg_catalog.text);
  query pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  EXECUTE format('SELECT %s._snowid_advance($1, $2, $3, $4, $5)', @home_name@)
     INTO query USING pg_typeof(table_row), cursor_name, max_rows, wait, callers_path;
  PERFORM set_config('search_path', callers_path, true);
  IF query IS NOT NULL THEN RETURN QUERY EXECUTE query; END IF;
END
$$;
COMMENT ON FUNCTION @home@.snowid_poll IS
  'a table''s next committed rows in the order of its key; moves the cursor past them';
