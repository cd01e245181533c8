-- Where a key is, and where its values go.

CREATE TYPE @home@.snowid_column AS (rel regclass, name name);
COMMENT ON TYPE @home@.snowid_column IS 'internal: a column of a table';

CREATE FUNCTION @home@.snowid_home() RETURNS text STABLE
RETURN (SELECT typnamespace::regnamespace::text FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid));
COMMENT ON FUNCTION @home@.snowid_home IS 'internal: our schema, quoted';

CREATE FUNCTION @home@.snowid_highest_of(type regtype) RETURNS bigint IMMUTABLE
RETURN CASE type WHEN 'smallint'::regtype THEN 32767 WHEN 'integer'::regtype THEN 2147483647 ELSE 9223372036854775807 END;
COMMENT ON FUNCTION @home@.snowid_highest_of IS 'internal: the highest value of an integer type';

-- Follows foreign keys to any depth, and inheritance both ways, since a family shares one type.
-- Each step goes through an index of the catalog, so the time does not grow with other tables.
CREATE FUNCTION @home@.snowid_reach(relation regclass, column_name name)
RETURNS TABLE (rel regclass, name name, number smallint, type regtype, inherited boolean)
STABLE ROWS 5 SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
BEGIN ATOMIC
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, column_name
    UNION
    SELECT next.rel, next.name
      FROM reached r
      JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name),
      LATERAL (
        SELECT c.conrelid, f.attname
          FROM (SELECT classid, objid FROM pg_depend
                 WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, r.rel, a.attnum) OFFSET 0) AS d
          JOIN pg_constraint c ON (c.tableoid, c.oid, c.confrelid) = (d.classid, d.objid, r.rel)
          JOIN pg_attribute f ON (f.attrelid, f.attnum) = (c.conrelid, c.conkey[array_position(c.confkey, a.attnum)])
        UNION ALL
        SELECT inhrelid, r.name FROM pg_inherits WHERE inhparent = r.rel
        UNION ALL
        SELECT inhparent, r.name FROM pg_inherits WHERE inhrelid = r.rel AND a.attinhcount > 0
      ) AS next (rel, name)
  )
  SELECT a.attrelid, a.attname, a.attnum, (@home@.snowid_key_info(a.attrelid, a.attname)).type, a.attinhcount > 0
    FROM reached r JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name);
END;
COMMENT ON FUNCTION @home@.snowid_reach IS 'internal: the columns that hold the values of a key';

-- The sequence of an identity, or the one that a default draws on.
CREATE FUNCTION @home@.snowid_sequence_of(relation regclass, column_number smallint) RETURNS regclass
STABLE SET enable_seqscan = off SET jit = off
RETURN coalesce(
  (SELECT min(seqrelid) FROM (
     SELECT classid, objid, deptype FROM pg_depend
      WHERE (refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, relation, column_number) OFFSET 0) AS d
     JOIN pg_sequence ON (classid, objid, deptype) = ('pg_class'::regclass, seqrelid, 'i')),
  (SELECT min(seqrelid) FROM (
     SELECT refclassid, refobjid FROM pg_depend
      WHERE classid = 'pg_attrdef'::regclass
        AND objid = (SELECT oid FROM pg_attrdef WHERE (adrelid, adnum) = (relation, column_number)) OFFSET 0) AS d
     JOIN pg_sequence ON (refclassid, refobjid) = ('pg_class'::regclass, seqrelid)));
COMMENT ON FUNCTION @home@.snowid_sequence_of IS 'internal: the sequence behind a column';

CREATE FUNCTION @home@.snowid_generated_columns()
RETURNS TABLE (rel regclass, name name, number smallint, type regtype, format text, layout @home@.snowflake_layout,
               inherited boolean)
STABLE SET jit = off
BEGIN ATOMIC
  WITH columns AS MATERIALIZED (
    SELECT a.attrelid, a.attname, a.attnum, a.attinhcount
      FROM pg_class c
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped AND a.attgenerated = ''
      JOIN pg_type t ON t.oid = a.atttypid
     WHERE c.relkind IN ('r', 'p', 'f') AND NOT pg_is_other_temp_schema(c.relnamespace)
       AND (a.atthasdef OR a.attidentity <> '' OR t.typdefaultbin IS NOT NULL)
  )
  SELECT attrelid, attname, attnum, info.type, info.format, info.layout, attinhcount > 0
    FROM columns, @home@.snowid_key_info(attrelid, attname) AS info;
END;
COMMENT ON FUNCTION @home@.snowid_generated_columns IS 'internal: every column with a default or an identity';
