-- The definition of an index, in two parts, so that it can go on another table or other columns.

-- Up to the name of its table.
CREATE FUNCTION @home@._snowid_index_head(index regclass, index_name text, relation text)
RETURNS text STABLE
RETURN (
  SELECT format('CREATE %sINDEX %s ON %s',
                CASE WHEN indisunique THEN 'UNIQUE ' END, index_name, relation)
    FROM pg_index
   WHERE indexrelid = index
);

-- From USING on. The server leaves the tablespace out, which goes before the predicate.
CREATE FUNCTION @home@._snowid_index_body(index regclass, stored_like regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT concat(left(body, length(body) - length(predicate)),
                @home@._snowid_tablespace_of(stored_like), predicate)
    FROM pg_index
    JOIN pg_class AS rel ON rel.oid = indrelid,
         pg_get_indexdef(index) AS printed,
         format('.%I', rel.relname) AS table_name,
         substr(printed, strpos(printed, table_name || ' USING ') + length(table_name)) AS body,
         concat(' WHERE ' || pg_get_expr(indpred, indrelid)) AS predicate
   WHERE indexrelid = index;
END;

-- Gives the columns that widen the 64-bit kin of each 32-bit operator class that a definition
-- names. `printed_names` are what the definition calls those columns.
CREATE FUNCTION @home@._snowid_with_wide_classes(
  definition text, index regclass, names name[], printed_names name[])
RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE changes (place, narrow, wide) AS (
    SELECT row_number() OVER (),
           format('%I %I', printed_names[array_position(names, attname)], opcname),
           format('%I %I', printed_names[array_position(names, attname)],
                  'int8' || substr(opcname, length('int4') + 1))
      FROM pg_index,
           generate_series(0, indnkeyatts - 1) AS place,
           LATERAL (SELECT attname
                      FROM pg_attribute
                     WHERE (attrelid, attnum) = (indrelid, indkey[place])) AS att,
           LATERAL (SELECT opcname FROM pg_opclass WHERE oid = indclass[place]) AS opclass
     WHERE indexrelid = index AND attname = ANY (names)
       AND (opcname ^@ 'int2_' OR opcname ^@ 'int4_')
  ), changed (place, result) AS (
    SELECT 0::bigint, definition COLLATE "C"
    UNION ALL
    SELECT changes.place, replace(result, narrow, wide)
      FROM changed
      JOIN changes ON changes.place = changed.place + 1
  )
  SELECT result FROM changed ORDER BY place DESC LIMIT 1;
END;
