-- What depends on columns whose type changes. A column with no name stands for its whole table.

CREATE TYPE @home@._snowid_dependent AS (
  class oid,
  object oid,
  rank integer,          -- above that of all that it depends on
  kind text,             -- NULL if we cannot rebuild it
  is_view boolean,
  label text,
  host regclass,
  owner oid,
  uses oid[],            -- the relations that it names, its host first
  is_automatic boolean,  -- ALTER COLUMN TYPE rebuilds it
  dropping text,
  making text,
  making_wide text,
  properties text,
  refresh text,
  problem text           -- why the caller cannot rebuild it
);

-- What an object depends on. A view does so through its rule.
CREATE FUNCTION @home@._snowid_used_by(class oid, object oid, used_class regclass)
RETURNS SETOF oid STABLE ROWS 3
BEGIN ATOMIC
  SELECT DISTINCT dep.refobjid
    FROM (SELECT class, object
          UNION ALL
          SELECT tableoid, oid
            FROM pg_rewrite
           WHERE class = 'pg_class'::regclass AND (ev_class, rulename) = (object, '_RETURN')
         ) AS parts (class, object),
         LATERAL (SELECT refclassid, refobjid
                    FROM pg_depend
                   WHERE (classid, objid) = (parts.class, parts.object)
                  OFFSET 0) AS dep
   WHERE dep.refclassid = used_class;
END;

-- The objects that depend on a column; with no column, on any part of an object.
CREATE FUNCTION @home@._snowid_users_of(used_class oid, used oid, column_number integer)
RETURNS TABLE (class oid, object oid, part integer) STABLE ROWS 3
BEGIN ATOMIC
  SELECT CASE WHEN view.oid IS NULL THEN dep.classid ELSE 'pg_class'::regclass END,
         coalesce(view.oid, dep.objid),
         CASE WHEN dep.objsubid <> 0
               AND (SELECT relkind NOT IN ('v', 'm') FROM pg_class WHERE oid = dep.objid)
           THEN dep.objsubid ELSE 0
         END
    FROM (SELECT used_class, used
          UNION ALL
          SELECT tableoid, unnest(ARRAY[oid, typarray])
            FROM pg_type
           WHERE column_number IS NULL AND used_class = 'pg_class'::regclass
             AND oid = (SELECT reltype FROM pg_class WHERE oid = used)) AS parts (class, object),
         LATERAL (SELECT classid, objid, objsubid, refobjsubid, deptype
                    FROM pg_depend
                   WHERE (refclassid, refobjid) = (parts.class, parts.object)
                  OFFSET 0) AS dep
    LEFT JOIN LATERAL (SELECT ev_class
                         FROM pg_rewrite
                        WHERE (tableoid, oid, rulename) = (dep.classid, dep.objid, '_RETURN')
                       OFFSET 0) AS view (oid) ON true
   WHERE dep.deptype IN ('n', 'a')
     AND dep.refobjsubid = coalesce(column_number, dep.refobjsubid)
     AND view.oid IS DISTINCT FROM used
     -- These come and go with their column, or with the same object on a parent table.
     AND NOT CASE dep.classid
       WHEN 'pg_attrdef'::regclass THEN (
         SELECT adrelid = used AND dep.refobjsubid <> 0 AND adnum = coalesce(column_number, adnum)
           FROM pg_attrdef
          WHERE oid = dep.objid)
       WHEN 'pg_class'::regclass THEN (
         SELECT relkind = 'S' OR oid = used AND column_number IS NULL
             OR dep.objsubid = 0 AND EXISTS (SELECT FROM pg_inherits WHERE inhrelid = dep.objid)
           FROM pg_class
          WHERE oid = dep.objid)
       WHEN 'pg_trigger'::regclass THEN (
         SELECT tgparentid <> 0 FROM pg_trigger WHERE oid = dep.objid)
       WHEN 'pg_constraint'::regclass THEN (
         SELECT NOT conislocal OR conparentid <> 0 OR contype = 't'
           FROM pg_constraint
          WHERE oid = dep.objid)
       ELSE false
     END;
END;

CREATE FUNCTION @home@._snowid_why_not_rebuilt(
  class oid, object oid, made @home@._snowid_definition)
RETURNS text STABLE
RETURN coalesce(
  CASE WHEN (made).kind IS NULL THEN
    'it cannot be rebuilt. Drop it first, and make it again afterwards.'
  END,
  (SELECT format('it belongs to extension %I. Drop the extension first.', extname)
     FROM pg_depend
     JOIN pg_extension AS ext ON ext.oid = refobjid
    WHERE (classid, objid, deptype) = (class, object, 'e')),
  CASE
    WHEN pg_is_other_temp_schema((made).schema) THEN 'another session has it. End that session.'
    WHEN NOT pg_has_role((made).owner, 'USAGE') THEN
      format('%s owns it. Run this as a member of that role.', (made).owner::regrole)
    WHEN NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user)
     AND (made).schema <> pg_my_temp_schema()
     AND NOT has_schema_privilege((made).owner, (made).schema, 'CREATE') THEN
      format('its owner may not make it again. Grant %s CREATE on schema %s.',
             (made).owner::regrole, (made).schema::regnamespace)
  END,
  (SELECT format('you may not use %s. Run this as a role that may.',
                 min(pg_describe_object(refclassid, refobjid, 0)))
     FROM pg_depend
     JOIN pg_proc AS proc ON (proc.tableoid, proc.oid) = (refclassid, refobjid)
    WHERE (classid, objid) = (class, object)
      AND NOT (has_schema_privilege(pronamespace, 'USAGE')
               AND (class <> 'pg_trigger'::regclass OR has_function_privilege(proc.oid, 'EXECUTE')))
   HAVING count(*) > 0),
  (SELECT min(@home@._snowid_why_not_granted(acl, (made).owner))
     FROM (SELECT relacl FROM pg_class WHERE (tableoid, oid) = (class, object)
           UNION ALL
           SELECT attacl FROM pg_attribute WHERE attrelid = object AND class = 'pg_class'::regclass
           UNION ALL
           SELECT proacl FROM pg_proc WHERE (tableoid, oid) = (class, object)) AS acls (acl)
    WHERE acl IS NOT NULL));

-- Goes on through views and routines, which are dropped, and so take their own dependents along.
-- It prints no definition, and so takes no lock.
CREATE FUNCTION @home@._snowid_reached_from(columns @home@._snowid_column[])
RETURNS TABLE (class oid, object oid, part integer, rank integer, names name[]) STABLE
BEGIN ATOMIC
  WITH RECURSIVE reached (class, object, part, rank, name) AS (
    SELECT next.class, next.object, next.part, 1, col.name
      FROM unnest(columns) AS col,
           @home@._snowid_column_number(col.rel, col.name) AS number,
           @home@._snowid_users_of('pg_class'::regclass, col.rel, number) AS next
    UNION
    SELECT next.class, next.object, next.part, reached.rank + 1, NULL
      FROM reached, @home@._snowid_users_of(reached.class, reached.object, NULL) AS next
     WHERE reached.rank < 100
       AND (reached.class = 'pg_proc'::regclass
            OR reached.class = 'pg_class'::regclass AND reached.part = 0
               AND (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = reached.object))
  )
  SELECT class, object, part, max(rank), array_agg(DISTINCT name)
    FROM reached
   GROUP BY class, object, part;
END;

CREATE FUNCTION @home@._snowid_dependents(columns @home@._snowid_column[])
RETURNS SETOF @home@._snowid_dependent STABLE
BEGIN ATOMIC
  WITH objects AS MATERIALIZED (SELECT * FROM @home@._snowid_reached_from(columns))
  SELECT obj.class, obj.object, obj.rank, made.kind,
         made.kind IN ('view', 'materialized view'),
         pg_describe_object(obj.class, obj.object, obj.part), made.host, made.owner,
         made.host::oid || ARRAY(SELECT @home@._snowid_used_by(obj.class, obj.object, 'pg_class')),
         is_automatic, @home@._snowid_dropping(obj.class, obj.object),
         made.making, making_wide, made.properties,
         CASE WHEN made.kind = 'materialized view'
               AND (SELECT relispopulated FROM pg_class WHERE oid = obj.object) THEN
           format('REFRESH MATERIALIZED VIEW %s', made.host)
         END,
         CASE
           WHEN obj.rank = 100 THEN
             'it depends on itself. Drop it first, and make it again afterwards.'
           WHEN NOT is_automatic THEN @home@._snowid_why_not_rebuilt(obj.class, obj.object, made)
         END
    FROM objects AS obj
    LEFT JOIN LATERAL @home@._snowid_define(obj.class, obj.object) AS made ON obj.part = 0,
         LATERAL (SELECT CASE made.kind
                           WHEN 'index' THEN
                             @home@._snowid_with_wide_classes(made.making, obj.object, obj.names)
                           ELSE made.making
                         END
                  OFFSET 0) AS wide (making_wide),
         LATERAL (SELECT (obj.rank = 1 AND making_wide = made.making
                          AND (obj.class = 'pg_constraint'::regclass
                               OR made.kind IN ('index', 'statistics'))) IS TRUE
         ) AS how (is_automatic);
END;

-- The index that a dependent is, or that enforces it.
CREATE FUNCTION @home@._snowid_index_of(dependent @home@._snowid_dependent) RETURNS regclass STABLE
RETURN CASE
  WHEN (dependent).kind = 'index' THEN (dependent).object
  WHEN (dependent).kind IN ('primary key', 'unique', 'exclusion') THEN
    (SELECT conindid FROM pg_constraint WHERE oid = (dependent).object)
END;
