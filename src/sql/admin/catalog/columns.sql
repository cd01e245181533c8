-- Columns, and where their values go.
--
-- Here and in other files, OFFSET 0 and enable_seqscan keep a look-up on an index of the catalog,
-- whose statistics are often stale. Without them a plan's time grows with the square of the tables.

CREATE TYPE @home@._snowid_column AS (rel regclass, name name);

CREATE FUNCTION @home@._snowid_column_number(relation regclass, column_name name)
RETURNS smallint STABLE
RETURN (
  SELECT attnum
    FROM pg_attribute
   WHERE (attrelid, attname) = (relation, column_name) AND attnum > 0 AND NOT attisdropped
);

CREATE FUNCTION @home@._snowid_is_narrow(type regtype) RETURNS boolean IMMUTABLE
RETURN type IN ('smallint'::regtype, 'integer'::regtype);

CREATE FUNCTION @home@._snowid_is_text(type regtype) RETURNS boolean IMMUTABLE
RETURN type IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype);

-- An online change of type gives such names to its copies and logs, which hold no one's keys yet.
CREATE FUNCTION @home@._snowid_is_work_name(name name) RETURNS boolean IMMUTABLE
RETURN name ~ '^snowid_copy_[0-9]+(_log)?$';

CREATE FUNCTION @home@._snowid_highest_of(type regtype) RETURNS bigint IMMUTABLE
RETURN CASE type
  WHEN 'smallint'::regtype THEN 32767
  WHEN 'integer'::regtype THEN 2147483647
  ELSE 9223372036854775807
END;

-- The format that adoption gives a column of this type; NULL for a type that it cannot adopt.
CREATE FUNCTION @home@._snowid_format_for(type regtype) RETURNS text STABLE
RETURN CASE
  WHEN @home@._snowid_is_narrow(type) THEN 'snowflake'
  WHEN type IN ('bigint'::regtype, pg_typeof(NULL::@home@.snowflake)) THEN 'snowflake'
  WHEN type = 'uuid'::regtype THEN 'uuidv7'
  WHEN type = pg_typeof(NULL::@home@.ulid) THEN 'ulid'
  WHEN type = pg_typeof(NULL::@home@.ksuid) THEN 'ksuid'
END;

-- A table with its partitions or children, to any depth. Unlike pg_partition_tree, it locks none.
CREATE FUNCTION @home@._snowid_family(relation regclass)
RETURNS TABLE (rel regclass, depth integer) STABLE ROWS 5
BEGIN ATOMIC
  WITH RECURSIVE family (rel, depth) AS (
    SELECT relation::oid, 0
    UNION ALL
    SELECT child.inhrelid, depth + 1
      FROM family,
           LATERAL (SELECT inhrelid FROM pg_inherits WHERE inhparent = rel OFFSET 0) AS child
  )
  SELECT rel, depth FROM family;
END;

-- The columns that hold a key's values, itself among them. This follows foreign keys to any depth,
-- and inheritance both ways, since a family shares one type.
CREATE FUNCTION @home@._snowid_holders(relation regclass, column_name name)
RETURNS TABLE (rel regclass, name name, number smallint, type regtype, inherited boolean)
STABLE ROWS 5
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
BEGIN ATOMIC
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, column_name
    UNION
    SELECT next.rel, next.name
      FROM reached
      JOIN pg_attribute AS att ON (att.attrelid, att.attname) = (reached.rel, reached.name),
           LATERAL (
             SELECT con.conrelid, referrer.attname
               FROM (SELECT classid, objid
                       FROM pg_depend
                      WHERE (refclassid, refobjid) = ('pg_class'::regclass, reached.rel)
                        AND refobjsubid = att.attnum
                     OFFSET 0) AS dep
               JOIN pg_constraint AS con
                 ON (con.tableoid, con.oid, con.confrelid) = (dep.classid, dep.objid, reached.rel)
               JOIN pg_attribute AS referrer
                 ON referrer.attrelid = con.conrelid
                AND referrer.attnum = con.conkey[array_position(con.confkey, att.attnum)]
             UNION ALL
             SELECT inhrelid, reached.name FROM pg_inherits WHERE inhparent = reached.rel
             UNION ALL
             SELECT inhparent, reached.name
               FROM pg_inherits
              WHERE inhrelid = reached.rel AND att.attinhcount > 0
           ) AS next (rel, name)
  )
  SELECT att.attrelid, att.attname, att.attnum,
         (@home@.snowid_key_info(att.attrelid, att.attname)).type, att.attinhcount > 0
    FROM reached
    JOIN pg_attribute AS att ON (att.attrelid, att.attname) = (reached.rel, reached.name);
END;
