-- The definition of an index, which can go on another table or on wider columns.

-- The server leaves the tablespace out, which goes before the predicate.
CREATE FUNCTION @home@._snowid_index_definition(index regclass, index_name name, relation text)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT concat('CREATE ', CASE WHEN indisunique THEN 'UNIQUE ' END,
                format('INDEX %I ON %s', index_name, relation),
                left(body, length(body) - length(predicate)),
                @home@._snowid_tablespace_of(index), predicate)
    FROM pg_index
    JOIN pg_class AS rel ON rel.oid = indrelid,
         pg_get_indexdef(index) AS printed,
         format('.%I', rel.relname) AS table_name,
         substr(printed, strpos(printed, table_name || ' USING ') + length(table_name)) AS body,
         concat(' WHERE ' || pg_get_expr(indpred, indrelid)) AS predicate
   WHERE indexrelid = index;
END;

-- Gives the columns that widen the 64-bit kin of each 32-bit operator class that a definition
-- names.
CREATE FUNCTION @home@._snowid_with_wide_classes(definition text, index regclass, names name[])
RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE changes (place, narrow, wide) AS (
    SELECT row_number() OVER (), format('%I %I', attname, opcname),
           format('%I %I', attname, 'int8' || substr(opcname, length('int4') + 1))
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
