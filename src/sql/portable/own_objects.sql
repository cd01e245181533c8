-- What is ours, with no extension to say so: a mark in the name or the comment tells.

CREATE FUNCTION @home@._snowid_own_objects()
RETURNS TABLE (classid oid, objid oid, name text) STABLE
BEGIN ATOMIC
  SELECT o.classid, o.objid, o.name::text
    FROM (SELECT tableoid, oid, proname, pronamespace FROM pg_proc
          UNION ALL
          SELECT tableoid, oid, oprname, oprnamespace FROM pg_operator
          UNION ALL
          SELECT tableoid, oid, relname, relnamespace FROM pg_class WHERE relkind IN ('r', 'v', 'S')
          UNION ALL
          SELECT t.tableoid, t.oid, typname, typnamespace
            FROM pg_type AS t
            LEFT JOIN pg_class AS c ON c.oid = t.typrelid
           WHERE t.typtype IN ('d', 'e') OR c.relkind = 'c') AS o (classid, objid, name, schema)
    LEFT JOIN pg_description AS d ON (d.classoid, d.objoid, d.objsubid) = (o.classid, o.objid, 0)
   WHERE o.schema = '@home@'::regnamespace
     AND (o.name ^@ '_snowid_' OR d.description ^@ 'snowid: '
          OR o.classid = 'pg_class'::regclass AND o.objid = ANY (@home@._snowid_own_sequences()));
END;
