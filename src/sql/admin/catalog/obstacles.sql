-- Why columns cannot change their type. Adoption and the online changes share this.

CREATE FUNCTION @home@._snowid_column_obstacles(col @home@._snowid_column, rebuilt oid[])
RETURNS SETOF text STABLE ROWS 1
BEGIN ATOMIC
  SELECT cause
    FROM pg_attribute AS att
    JOIN pg_class AS rel ON rel.oid = att.attrelid,
         LATERAL (
           SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
             FROM pg_depend
            WHERE (classid, objid, objsubid, deptype) = (rel.tableoid, rel.oid, attnum, 'i')
           UNION ALL
           SELECT format('%s stores rows of that table. Drop that first, and make it again '
                         'afterwards.', pg_describe_object(classid, objid, objsubid))
             FROM pg_type AS typ,
                  LATERAL (SELECT classid, objid, objsubid
                             FROM pg_depend
                            WHERE refclassid = typ.tableoid AND refobjid IN (typ.oid, typarray)
                           OFFSET 0) AS dep
            WHERE typ.oid = rel.reltype AND classid = rel.tableoid AND objid <> ALL (rebuilt)
              AND (SELECT relkind IN ('r', 'p', 'm', 'i') FROM pg_class WHERE oid = objid)
           UNION ALL
           SELECT CASE
             WHEN @home@._snowid_is_narrow((@home@.snowid_key_info(attrelid, attname)).type)
              AND NOT @home@._snowid_is_narrow(atttypid) THEN
               format('its type is %s, whose rules would be lost. Change it to a domain over '
                      'bigint first.', atttypid::regtype)
             WHEN NOT pg_has_role(relowner, 'USAGE') THEN
               format('%s owns that table. Run this as a member of that role.', relowner::regrole)
             WHEN relkind = 'f' THEN
               'its rows are on another server. Widen it there and here first.'
             WHEN reloftype <> 0 THEN
               'the table has its columns from a type. Run ALTER TABLE ... NOT OF first.'
             WHEN attinhcount > 1 THEN
               'it is inherited from several tables. Run ALTER TABLE ... NO INHERIT first.'
           END
         ) AS found (cause)
   WHERE (att.attrelid, att.attname) = ((col).rel, (col).name) AND cause IS NOT NULL;
END;

-- Where the change would run a third party's code with the caller's rights.
CREATE FUNCTION @home@._snowid_code_obstacles(
  columns @home@._snowid_column[], dependents @home@._snowid_dependent[], named_owners oid[])
RETURNS SETOF text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_writing_risks(rel, named_owners) FROM unnest(columns)
  UNION
  SELECT @home@._snowid_foreign_key_risks(object, named_owners)
    FROM unnest(dependents)
   WHERE kind = 'foreign key'
  UNION
  SELECT format('making %s again would run the checks of %s with your rights. Drop it first, and '
                'let its owner make it again afterwards.', label, code)
    FROM unnest(dependents),
         LATERAL (SELECT @home@._snowid_code_in_types(class, object, false)
                   WHERE @home@._snowid_is_third_party(owner, named_owners)
                  OFFSET 0) AS found (code)
   WHERE code IS NOT NULL;
END;

-- `named_owners` own the tables that the caller has named.
CREATE FUNCTION @home@._snowid_obstacles(
  columns @home@._snowid_column[], dependents @home@._snowid_dependent[], named_owners oid[],
  new_type regtype DEFAULT 'bigint')
RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s.%I cannot become %s, because %s', col.rel, col.name, new_type, cause)
    FROM unnest(columns) AS col,
         @home@._snowid_column_obstacles(col, ARRAY(SELECT object FROM unnest(dependents))) AS cause
  UNION
  SELECT format('%s depends on a column that must become %s, and %s', label, new_type, problem)
    FROM unnest(dependents)
   WHERE problem IS NOT NULL
  UNION
  SELECT format('%s must be refreshed, but reads %s, which is not populated. Refresh that first.',
                label, used::regclass)
    FROM unnest(dependents), unnest(uses) AS used
   WHERE refresh IS NOT NULL AND NOT (SELECT relispopulated FROM pg_class WHERE oid = used)
  UNION
  SELECT @home@._snowid_code_obstacles(columns, dependents, named_owners)
  UNION
  SELECT format('%s would not work with %s: %s. Change or drop it first.', label, new_type, error)
    FROM @home@._snowid_broken_by((columns, new_type), dependents);
END;
