-- Where a column gets its values when an insert gives none.

CREATE FUNCTION @home@._snowid_default_of(relation regclass, column_name name) RETURNS text STABLE
RETURN (
  SELECT pg_get_expr(adbin, adrelid)
    FROM pg_attrdef
    JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
   WHERE (attrelid, attname) = (relation, column_name)
);

-- The sequence of an identity, or the one that a default draws on.
CREATE FUNCTION @home@._snowid_sequence_of(relation regclass, column_name name) RETURNS regclass
STABLE SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT coalesce(
           (SELECT min(seqrelid)
              FROM (SELECT classid, objid, deptype
                      FROM pg_depend
                     WHERE (refclassid, refobjid) = ('pg_class'::regclass, relation)
                       AND refobjsubid = att.attnum
                    OFFSET 0) AS dep
              JOIN pg_sequence
                ON (classid, objid, deptype) = ('pg_class'::regclass, seqrelid, 'i')),
           (SELECT min(seqrelid)
              FROM (SELECT refclassid, refobjid
                      FROM pg_depend
                     WHERE classid = 'pg_attrdef'::regclass
                       AND objid = (SELECT oid
                                      FROM pg_attrdef
                                     WHERE (adrelid, adnum) = (relation, att.attnum))
                    OFFSET 0) AS dep
              JOIN pg_sequence ON (refclassid, refobjid) = ('pg_class'::regclass, seqrelid)))
    FROM pg_attribute AS att
   WHERE (att.attrelid, att.attname) = (relation, column_name);
END;

-- The sequence that is OWNED BY a column, whether or not its default draws on it.
CREATE FUNCTION @home@._snowid_owned_sequence(relation regclass, column_name name)
RETURNS regclass STABLE
RETURN (
  SELECT min(seqrelid)
    FROM (SELECT classid, objid
            FROM pg_depend
           WHERE (refclassid, refobjid) = ('pg_class'::regclass, relation) AND deptype IN ('a', 'i')
             AND refobjsubid = @home@._snowid_column_number(relation, column_name)
          OFFSET 0) AS dep
    JOIN pg_sequence ON (classid, objid) = ('pg_class'::regclass, seqrelid)
);

-- An adoption closes a key's old sequence: its next step overflows, so nextval fails where setval
-- works. Its start is then the last value that it counted.
CREATE FUNCTION @home@._snowid_is_closed(sequence regclass) RETURNS boolean STABLE
RETURN (SELECT seqincrement = 9223372036854775807 FROM pg_sequence WHERE seqrelid = sequence);

CREATE FUNCTION @home@._snowid_key_sequence(relation regclass, column_name name)
RETURNS regclass STABLE
RETURN coalesce(@home@._snowid_sequence_of(relation, column_name),
                @home@._snowid_owned_sequence(relation, column_name));

-- What a column's default, or else its domain's, is known to make. NULL if it has none.
--   'snowid'       a generator of ours
--   'counter'      an identity, or nextval() as it is
--   'random uuid'  UUIDs that do not start with their time
--   'uuidv7'       UUIDv7s, from PostgreSQL or another extension
--   'unknown'      anything else
CREATE FUNCTION @home@._snowid_default_kind(relation regclass, column_name name) RETURNS text STABLE
BEGIN ATOMIC
  SELECT CASE
           WHEN (@home@.snowid_key_info(relation, column_name)).format IS NOT NULL THEN 'snowid'
           WHEN att.attidentity <> '' OR printed ^@ 'nextval(' THEN 'counter'
           WHEN printed IS NOT NULL THEN coalesce(
             (SELECT min(known.kind)
                FROM (VALUES ('random uuid', '{gen_random_uuid, uuidv4, uuid_generate_v4}'::name[]),
                             ('random uuid', '{uuid_generate_v1, uuid_generate_v1mc}'),
                             ('uuidv7', '{uuidv7, uuid7, uuid_generate_v7}')
                     ) AS known (kind, names),
                     LATERAL (SELECT oid FROM pg_proc WHERE proname = ANY (names) OFFSET 0) AS proc
               WHERE printed IN (proc.oid::regprocedure::text,
                                 format('(%s)::%s', proc.oid::regprocedure, atttypid::regtype))),
             'unknown')
         END
    FROM pg_attribute AS att,
         coalesce(@home@._snowid_default_of(relation, column_name),
                  (SELECT pg_get_expr(typdefaultbin, 0) FROM pg_type WHERE oid = att.atttypid)
         ) AS printed
   WHERE (att.attrelid, att.attname) = (relation, column_name);
END;

-- Every column with a default or an identity.
CREATE FUNCTION @home@._snowid_generated_columns()
RETURNS TABLE (rel regclass, name name, type regtype, format text,
               layout @home@.snowflake_layout, inherited boolean)
STABLE SET jit = off
BEGIN ATOMIC
  WITH columns AS MATERIALIZED (
    SELECT att.attrelid, att.attname, att.attinhcount
      FROM pg_class AS rel
      JOIN pg_attribute AS att ON att.attrelid = rel.oid
      JOIN pg_type AS typ ON typ.oid = att.atttypid
     WHERE rel.relkind IN ('r', 'p', 'f') AND NOT pg_is_other_temp_schema(rel.relnamespace)
       AND NOT @home@._snowid_is_work_name(rel.relname)
       AND att.attnum > 0 AND NOT att.attisdropped AND att.attgenerated = ''
       AND (att.atthasdef OR att.attidentity <> '' OR typ.typdefaultbin IS NOT NULL)
  )
  SELECT attrelid, attname, info.type, info.format, info.layout, attinhcount > 0
    FROM columns, @home@.snowid_key_info(attrelid, attname) AS info;
END;
