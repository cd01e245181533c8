-- Where another role's code would run as the caller. SECURITY.md has the rules that these serve.
-- Each _snowid_code_in function describes one such object, or gives NULL.

-- A command trusts the owners of the tables that it is given, as ALTER TABLE does, and no one else.
CREATE FUNCTION @home@._snowid_is_third_party(role oid, named_owners oid[] DEFAULT '{}')
RETURNS boolean STABLE
RETURN role <> ALL (named_owners) AND role <> @home@._snowid_installer()
   AND NOT @home@._snowid_is_trusted(role);

-- Reading a literal of an array, a row or a range runs the checks of the domains inside it, and so
-- does parsing a definition that holds one. Evaluating it runs those of every domain that it names.
CREATE FUNCTION @home@._snowid_code_in_types(class oid, object oid, is_evaluated boolean)
RETURNS text STABLE
BEGIN ATOMIC
  WITH RECURSIVE types (type, is_checked) AS (
    SELECT @home@._snowid_used_by(class, object, 'pg_type'), is_evaluated
    UNION
    SELECT part.type, types.is_checked OR typ.typtype <> 'd'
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
   WHERE is_checked AND EXISTS (SELECT FROM pg_constraint WHERE contypid = typ.oid)
     AND @home@._snowid_is_third_party(typowner);
END;

-- PostgreSQL's own functions leave no row in pg_depend.
CREATE FUNCTION @home@._snowid_calls_third_party(class oid, object oid) RETURNS boolean STABLE
RETURN @home@._snowid_code_in_types(class, object, true) IS NOT NULL OR EXISTS (
  SELECT FROM (SELECT @home@._snowid_used_by(class, object, 'pg_proc')
               UNION ALL
               SELECT (SELECT oprcode::oid FROM pg_operator WHERE oid = used)
                 FROM @home@._snowid_used_by(class, object, 'pg_operator') AS used
              ) AS called (function)
   WHERE (SELECT @home@._snowid_is_third_party(proowner) FROM pg_proc WHERE oid = called.function)
);

-- Planning any query on a table evaluates the constant parts of its indexes, statistics, checks and
-- partition keys. A foreign table's owner chooses what the other server runs.
CREATE FUNCTION @home@._snowid_code_in_planning(relation regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT min(pg_describe_object(planned.class, planned.object, 0))
    FROM @home@._snowid_family(relation) AS family,
         LATERAL (SELECT 'pg_class'::regclass::oid, ftrelid, true
                    FROM pg_foreign_table
                   WHERE ftrelid = family.rel
                  UNION ALL
                  SELECT 'pg_class'::regclass, partrelid, false
                    FROM pg_partitioned_table
                   WHERE partrelid = family.rel AND partexprs IS NOT NULL
                  UNION ALL
                  SELECT 'pg_class'::regclass, indexrelid, false
                    FROM pg_index
                   WHERE indrelid = family.rel AND num_nonnulls(indexprs, indpred) > 0
                  UNION ALL
                  SELECT tableoid, oid, false FROM pg_statistic_ext WHERE stxrelid = family.rel
                  UNION ALL
                  SELECT tableoid, oid, false
                    FROM pg_constraint
                   WHERE conrelid = family.rel AND contype = 'c'
         ) AS planned (class, object, is_foreign)
   WHERE is_foreign OR @home@._snowid_calls_third_party(planned.class, planned.object);
END;

-- Only an expression's tree lists those of PostgreSQL's own functions that it calls.
CREATE FUNCTION @home@._snowid_is_mutable(tree pg_node_tree) RETURNS boolean STABLE
RETURN strpos(tree::text, 'SQLVALUEFUNCTION') > 0 OR EXISTS (
  SELECT FROM regexp_matches(tree::text, 'funcid ([0-9]+)', 'g') AS called
   WHERE (SELECT provolatile <> 'i' FROM pg_proc WHERE oid = called[1]::oid));

-- Unlike an index, a check may call what is not immutable, such as query_to_xml, which runs any
-- query.
CREATE FUNCTION @home@._snowid_code_in_check(object oid) RETURNS text STABLE
BEGIN ATOMIC
  SELECT pg_describe_object(tableoid, oid, 0)
    FROM pg_constraint
   WHERE oid = object AND contype = 'c'
     AND (@home@._snowid_calls_third_party(tableoid, oid) OR @home@._snowid_is_mutable(conbin));
END;

-- Writing a row evaluates its checks and generated columns.
CREATE FUNCTION @home@._snowid_code_in_writing(relation regclass) RETURNS text STABLE
RETURN coalesce(
  (SELECT min(@home@._snowid_code_in_check(oid)) FROM pg_constraint WHERE conrelid = relation),
  (SELECT min(pg_describe_object('pg_class'::regclass, relation, attnum))
     FROM pg_attribute
    WHERE attrelid = relation AND attgenerated <> '' AND NOT attisdropped));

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
