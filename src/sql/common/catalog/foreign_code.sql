-- Where another role's code would run as the caller. SECURITY.md has the rules that these serve.
-- Each function describes one such object, or gives NULL.

-- Planning any query on a table evaluates the constant parts of its indexes, statistics, checks and
-- partition keys. PostgreSQL's own functions leave no row in pg_depend.
CREATE FUNCTION @home@._snowid_code_in_planning(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT min(pg_describe_object(planned.class, planned.object, 0))
    FROM @home@._snowid_family(relation) AS family,
         LATERAL (SELECT 'pg_class'::regclass::oid, family.rel::oid
                  UNION ALL
                  SELECT 'pg_class'::regclass, indexrelid FROM pg_index WHERE indrelid = family.rel
                  UNION ALL
                  SELECT tableoid, oid FROM pg_statistic_ext WHERE stxrelid = family.rel
                  UNION ALL
                  SELECT tableoid, oid FROM pg_constraint WHERE conrelid = family.rel
         ) AS planned (class, object),
         LATERAL (SELECT @home@._snowid_used_by(planned.class, planned.object, 'pg_proc')
                  UNION ALL
                  SELECT (SELECT oprcode::oid FROM pg_operator WHERE oid = used)
                    FROM @home@._snowid_used_by(planned.class, planned.object, 'pg_operator')
                         AS used
         ) AS called (function)
   WHERE (SELECT NOT @home@._snowid_is_trusted(proowner) AND proowner <> @home@._snowid_installer()
            FROM pg_proc
           WHERE oid = called.function);
END;

-- Writing a row evaluates its checks and generated columns. A check needs no function of its own
-- to do harm, since PostgreSQL's query_to_xml runs any query.
CREATE FUNCTION @home@._snowid_code_in_writing(relation regclass) RETURNS text STABLE
RETURN coalesce(
  (SELECT min(pg_describe_object(tableoid, oid, 0))
     FROM pg_constraint
    WHERE conrelid = relation AND contype = 'c' AND conname NOT LIKE '%\_snowid\_%'),
  (SELECT min(pg_describe_object('pg_class'::regclass, relation, attnum))
     FROM pg_attribute
    WHERE attrelid = relation AND attgenerated <> '' AND NOT attisdropped));

-- Reading a literal of an array, a row or a range runs the checks of the domains inside it. So
-- does parsing a definition that holds one.
CREATE FUNCTION @home@._snowid_code_in_parsing(class oid, object oid) RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE types (type, is_inside) AS (
    SELECT @home@._snowid_used_by(class, object, 'pg_type'), false
    UNION
    SELECT part.type, types.is_inside OR typ.typtype <> 'd'
      FROM types
      JOIN pg_type AS typ ON typ.oid = types.type,
           LATERAL (SELECT @home@._snowid_used_by(typ.tableoid, typ.oid, 'pg_type')
                    UNION ALL
                    SELECT atttypid FROM pg_attribute WHERE attrelid = typ.typrelid AND attnum > 0
           ) AS part (type)
  )
  SELECT min(pg_describe_object(typ.tableoid, typ.oid, 0))
    FROM types
    JOIN pg_type AS typ ON typ.oid = types.type
   WHERE is_inside AND EXISTS (SELECT FROM pg_constraint WHERE contypid = typ.oid)
     AND NOT @home@._snowid_is_trusted(typowner) AND typowner <> @home@._snowid_installer();
END;

-- A command trusts the owners of the tables that it is given, as ALTER TABLE does, and no one else.
CREATE FUNCTION @home@._snowid_is_third_party(role oid, named_owners oid[]) RETURNS boolean STABLE
RETURN role <> ALL (named_owners) AND role <> @home@._snowid_installer()
   AND NOT @home@._snowid_is_trusted(role);

-- Checking a foreign key plans a query on both its tables.
CREATE FUNCTION @home@._snowid_foreign_key_risks(foreign_key oid, named_owners oid[])
RETURNS SETOF text STABLE
BEGIN ATOMIC
  SELECT format('checking the foreign key %I of %s would run the code in %s with your rights, and '
                '%s owns that. Drop the foreign key first, or run this as a role that is less '
                'privileged.', conname, conrelid::regclass, code, owner)
    FROM pg_constraint,
         unnest(ARRAY[conrelid, confrelid]) AS rel,
         @home@._snowid_owner_of(rel) AS owner,
         LATERAL (SELECT @home@._snowid_code_in_planning(rel)
                   WHERE @home@._snowid_is_third_party(owner, named_owners)
                  OFFSET 0) AS found (code)
   WHERE oid = foreign_key AND code IS NOT NULL;
END;

-- A rewrite or an update plans a query on its table, and checks the rows.
CREATE FUNCTION @home@._snowid_writing_risks(relation regclass, named_owners oid[])
RETURNS SETOF text STABLE ROWS 1
BEGIN ATOMIC
  SELECT format('changing the rows of %s would run the code in %s with your rights, and %s owns '
                'that. Drop it first, or run this as a role that is less privileged.',
                relation, code, owner)
    FROM @home@._snowid_owner_of(relation) AS owner,
         LATERAL (SELECT coalesce(@home@._snowid_code_in_planning(relation),
                                  @home@._snowid_code_in_writing(relation))
                   WHERE @home@._snowid_is_third_party(owner, named_owners)
                  OFFSET 0) AS found (code)
   WHERE code IS NOT NULL;
END;
