-- What depends on columns that are to become bigint. Adoption and online widening share this.

CREATE TYPE @home@.snowid_dependent AS (
  class oid,
  object oid,
  rank integer,        -- above that of all that it depends on
  kind text,           -- NULL if we cannot rebuild it
  label text,
  host regclass,
  uses oid[],          -- the relations that it names
  automatic boolean,   -- ALTER COLUMN TYPE rebuilds it
  dropping text,
  making text,
  making_wide text,
  rehearsal text,
  trimmings text,
  refresh text,
  problem text
);
COMMENT ON TYPE @home@.snowid_dependent IS 'internal: an object that must be rebuilt';

-- The objects that depend on a column; with no column, on any part of an object.
CREATE FUNCTION @home@.snowid_users_of(used_class oid, used oid, column_number integer)
RETURNS TABLE (class oid, object oid, part integer) STABLE ROWS 3
BEGIN ATOMIC
  SELECT CASE WHEN view.oid IS NULL THEN d.classid ELSE 'pg_class'::regclass END, coalesce(view.oid, d.objid), d.objsubid
    FROM (SELECT used_class, used
          UNION ALL
          SELECT t.tableoid, unnest(ARRAY[t.oid, t.typarray]) FROM pg_type t
           WHERE column_number IS NULL AND used_class = 'pg_class'::regclass
             AND t.oid = (SELECT reltype FROM pg_class WHERE oid = used)) AS parts (class, object),
         LATERAL (SELECT classid, objid, objsubid, refobjsubid, deptype FROM pg_depend
                   WHERE (refclassid, refobjid) = (parts.class, parts.object) OFFSET 0) AS d
         -- A view depends on what it reads through its rule.
         LEFT JOIN LATERAL (SELECT ev_class FROM pg_rewrite r
                             WHERE (r.tableoid, r.oid, r.rulename) = (d.classid, d.objid, '_RETURN') OFFSET 0) AS view (oid) ON true
   WHERE d.deptype IN ('n', 'a') AND d.refobjsubid = coalesce(column_number, d.refobjsubid) AND view.oid IS DISTINCT FROM used
     -- These come and go with their column, or with the same object on a parent table.
     AND NOT CASE d.classid
       WHEN 'pg_attrdef'::regclass THEN (SELECT adrelid = used AND adnum = d.refobjsubid FROM pg_attrdef WHERE oid = d.objid)
       WHEN 'pg_class'::regclass THEN (SELECT relkind = 'S' OR relkind IN ('i', 'I') AND relispartition FROM pg_class WHERE oid = d.objid)
       WHEN 'pg_trigger'::regclass THEN (SELECT tgparentid <> 0 FROM pg_trigger WHERE oid = d.objid)
       WHEN 'pg_constraint'::regclass THEN (SELECT NOT conislocal OR conparentid <> 0 OR contype = 't' FROM pg_constraint WHERE oid = d.objid)
       ELSE false END;
END;
COMMENT ON FUNCTION @home@.snowid_users_of IS 'internal: what depends on an object directly';

CREATE FUNCTION @home@.snowid_why_not_rebuilt(class oid, object oid, made @home@.snowid_definition) RETURNS text STABLE
RETURN coalesce(
  CASE WHEN (made).kind IS NULL THEN 'it cannot be rebuilt. Drop it first, and make it again afterwards.' END,
  (SELECT format('it belongs to extension %I. Drop the extension first.', extname)
     FROM pg_depend JOIN pg_extension e ON e.oid = refobjid WHERE (classid, objid, deptype) = (class, object, 'e')),
  CASE WHEN pg_is_other_temp_schema((made).schema) THEN 'another session has it. End that session.'
       WHEN NOT pg_has_role((made).owner, 'USAGE') THEN
         format('%s owns it. Run this as a member of that role.', (made).owner::regrole)
       WHEN NOT (SELECT rolsuper FROM pg_roles WHERE rolname = current_user) AND (made).schema <> pg_my_temp_schema()
        AND NOT has_schema_privilege((made).owner, (made).schema, 'CREATE') THEN
         format('its owner may not make it again. Grant %s CREATE on schema %s.', (made).owner::regrole, (made).schema::regnamespace)
  END,
  (SELECT format('%s has made grants on it. Run this as a member of that role.', min(grantor)::regrole)
     FROM (SELECT relacl FROM pg_class c WHERE (c.tableoid, c.oid) = (class, object)
           UNION ALL SELECT attacl FROM pg_attribute WHERE attrelid = object AND class = 'pg_class'::regclass
           UNION ALL SELECT proacl FROM pg_proc p WHERE (p.tableoid, p.oid) = (class, object)) AS acls (acl), aclexplode(acl)
    WHERE NOT pg_has_role(session_user, grantor, 'MEMBER') HAVING count(*) > 0));
COMMENT ON FUNCTION @home@.snowid_why_not_rebuilt IS 'internal: what keeps an object from being rebuilt';

CREATE FUNCTION @home@.snowid_dependents(columns @home@.snowid_column[]) RETURNS SETOF @home@.snowid_dependent STABLE
BEGIN ATOMIC
  WITH RECURSIVE reached (class, object, part, rank, name) AS (
    SELECT u.class, u.object, u.part, 1, c.name
      FROM unnest(columns) AS c, @home@.snowid_users_of('pg_class'::regclass, c.rel, (
             SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (c.rel, c.name))) AS u
    UNION
    SELECT u.class, u.object, u.part, r.rank + 1, NULL
      FROM reached r, @home@.snowid_users_of(r.class, r.object, NULL) AS u
     WHERE r.rank < 100 AND (r.class = 'pg_proc'::regclass OR r.class = 'pg_class'::regclass AND r.part = 0
                                                              AND (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = r.object))
  ), objects AS MATERIALIZED (
    SELECT class, object, part, max(rank) AS rank, array_agg(DISTINCT name) AS names FROM reached GROUP BY class, object, part
  )
  SELECT o.class, o.object, o.rank, d.kind, pg_describe_object(o.class, o.object, o.part), d.host,
         d.host::oid || ARRAY(
           SELECT DISTINCT refobjid FROM pg_depend
            WHERE (classid, objid) = (CASE WHEN d.kind ~ 'view' THEN 'pg_rewrite'::regclass ELSE o.class END, coalesce(
                    (SELECT oid FROM pg_rewrite WHERE d.kind ~ 'view' AND (ev_class, rulename) = (o.object, '_RETURN')), o.object))
              AND refclassid::regclass::text = 'pg_class'),
         automatic,
         CASE o.class WHEN 'pg_constraint'::regclass THEN
           format('ALTER TABLE %s DROP CONSTRAINT %I', d.host, (SELECT conname FROM pg_constraint WHERE oid = o.object))
         ELSE 'DROP ' || @home@.snowid_object_name(o.class, o.object) END,
         d.making, making_wide, d.rehearsal, d.trimmings,
         CASE WHEN d.kind = 'materialized view' AND (SELECT relispopulated FROM pg_class WHERE oid = o.object)
           THEN format('REFRESH MATERIALIZED VIEW %s', d.host) END,
         CASE WHEN o.rank = 100 THEN 'it depends on itself. Drop it first, and make it again afterwards.'
              WHEN NOT automatic THEN @home@.snowid_why_not_rebuilt(o.class, o.object, d) END
    FROM objects o
    LEFT JOIN LATERAL (
      SELECT * FROM @home@.snowid_define_view(o.object) WHERE o.class = 'pg_class'::regclass AND o.part = 0
      UNION ALL SELECT * FROM @home@.snowid_define_index(o.object) WHERE o.class = 'pg_class'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_constraint(o.object) WHERE o.class = 'pg_constraint'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_trigger(o.object) WHERE o.class = 'pg_trigger'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_rule(o.object) WHERE o.class = 'pg_rewrite'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_policy(o.object) WHERE o.class = 'pg_policy'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_routine(o.object) WHERE o.class = 'pg_proc'::regclass
      UNION ALL SELECT * FROM @home@.snowid_define_statistics(o.object) WHERE o.class = 'pg_statistic_ext'::regclass
    ) AS d ON true,
    LATERAL (SELECT CASE d.kind WHEN 'index' THEN @home@.snowid_widened_index(d.making, o.names, o.names) ELSE d.making END
             OFFSET 0) AS wide (making_wide),
    LATERAL (SELECT (o.rank = 1 AND making_wide = d.making AND (o.class = 'pg_constraint'::regclass OR d.kind IN ('index', 'statistics')))
                    IS TRUE) AS how (automatic);
END;
COMMENT ON FUNCTION @home@.snowid_dependents IS 'internal: all that must be rebuilt when columns become bigint';

-- Locks in one order, that of a query: views from the top down, then tables, then sequences. LOCK
-- would reach through a view, so a change of owner that changes nothing stands in for it.
CREATE FUNCTION @home@.snowid_locks(columns @home@.snowid_column[], dependents @home@.snowid_dependent[]) RETURNS text[] STABLE
BEGIN ATOMIC
  SELECT coalesce(array_agg(CASE WHEN c.relkind IN ('r', 'p') THEN format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', wanted.rel)
                                 ELSE format('ALTER TABLE %s OWNER TO %s', wanted.rel, c.relowner::regrole) END
                            ORDER BY c.relkind NOT IN ('v', 'm'), c.relkind = 'S',
                                     CASE WHEN c.relkind IN ('v', 'm') THEN wanted.rank END DESC, c.relispartition, c.oid), '{}')
    FROM (SELECT rel, max(rank) FROM (
            SELECT unnest(ARRAY[col.rel, @home@.snowid_sequence_of(col.rel, (
                     SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (col.rel, col.name)))]), 0
              FROM unnest(columns) AS col
            UNION ALL
            SELECT unnest(CASE d.kind WHEN 'foreign key' THEN d.uses ELSE ARRAY[d.host::oid] END),
                   CASE WHEN d.kind ~ 'view' THEN d.rank END
              FROM unnest(dependents) AS d) AS named (rel, rank) GROUP BY rel) AS wanted (rel, rank),
         LATERAL (SELECT oid, relkind, relowner, relispartition FROM pg_class WHERE oid = wanted.rel OFFSET 0) AS c
   WHERE CASE WHEN c.relkind IN ('r', 'p') THEN has_table_privilege(c.oid, 'UPDATE')
              ELSE c.relkind IN ('v', 'm', 'S') AND pg_has_role(c.relowner, 'USAGE') END;
END;
COMMENT ON FUNCTION @home@.snowid_locks IS 'internal: the statements that lock what a change touches';
