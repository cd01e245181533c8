-- How each kind of object that can depend on a column is made.

CREATE TYPE @home@._snowid_definition AS (
  kind text,
  host regclass,  -- the table or view that it is, or is on
  owner oid,
  schema oid,     -- where making it needs CREATE
  making text,
  properties text
);

CREATE FUNCTION @home@._snowid_define_view(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT CASE rel.relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END,
         rel.oid::regclass, rel.relowner, rel.relnamespace,
         concat('CREATE ', @home@._snowid_object_name(rel.tableoid, rel.oid),
                @home@._snowid_storage_of(rel.oid),
                ' AS', rtrim(pg_get_viewdef(rel.oid), ';'),
                CASE rel.relkind WHEN 'm' THEN ' WITH NO DATA' END),
         @home@._snowid_script(
           format('ALTER TABLE %s OWNER TO %s', rel.oid::regclass, rel.relowner::regrole),
           @home@._snowid_comments(rel.tableoid, rel.oid),
           @home@._snowid_rights(rel.relacl, rel.relowner, rel.oid::regclass::text, 'r'),
           (SELECT string_agg(@home@._snowid_script(
                     @home@._snowid_column_clauses(rel.oid, attname),
                     @home@._snowid_column_properties(rel.oid, attname)), '; ' ORDER BY attnum)
              FROM pg_attribute
             WHERE attrelid = rel.oid AND attnum > 0))
    FROM pg_class AS rel
   WHERE rel.oid = object AND rel.relkind IN ('v', 'm');
END;

CREATE FUNCTION @home@._snowid_define_index(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'index', indrelid::regclass, rel.relowner, NULL::oid,
         @home@._snowid_index_definition(object, rel.relname, indrelid::regclass::text),
         @home@._snowid_index_properties(object)
    FROM pg_index
    JOIN pg_class AS rel ON rel.oid = indexrelid
   WHERE indexrelid = object;
END;

CREATE FUNCTION @home@._snowid_define_constraint(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT CASE contype
           WHEN 'c' THEN 'check' WHEN 'f' THEN 'foreign key' WHEN 'x' THEN 'exclusion'
           WHEN 'n' THEN 'not null' WHEN 'p' THEN 'primary key' WHEN 'u' THEN 'unique'
         END,
         conrelid::regclass, @home@._snowid_owner_of(conrelid)::oid, NULL::oid,
         format('ALTER TABLE %s ADD CONSTRAINT %I %s',
                conrelid::regclass, conname, pg_get_constraintdef(object)),
         @home@._snowid_comments(tableoid, object)
    FROM pg_constraint
   WHERE oid = object AND conrelid <> 0;
END;

CREATE FUNCTION @home@._snowid_firing(mode "char") RETURNS text IMMUTABLE
RETURN CASE mode
  WHEN 'D' THEN 'DISABLE'
  WHEN 'A' THEN 'ENABLE ALWAYS'
  WHEN 'R' THEN 'ENABLE REPLICA'
  ELSE 'ENABLE'
END;

-- Its copies on partitions come back with it, but each may have been set apart.
CREATE FUNCTION @home@._snowid_define_trigger(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'trigger', top.tgrelid::regclass, @home@._snowid_owner_of(top.tgrelid)::oid, NULL::oid,
         pg_get_triggerdef(object),
         (SELECT string_agg(@home@._snowid_script(
                   CASE WHEN copy.tgenabled <> 'O' OR top.tgenabled <> 'O' THEN
                     format('ALTER TABLE ONLY %s %s TRIGGER %I',
                            family.rel, @home@._snowid_firing(copy.tgenabled), copy.tgname)
                   END,
                   @home@._snowid_comments(top.tableoid, copy.oid)), '; ' ORDER BY copy.oid)
            FROM @home@._snowid_family(top.tgrelid) AS family
            JOIN pg_trigger AS copy ON (copy.tgrelid, copy.tgname) = (family.rel, top.tgname)
           WHERE copy.oid = object OR copy.tgparentid <> 0)
    FROM pg_trigger AS top
   WHERE top.oid = object;
END;

CREATE FUNCTION @home@._snowid_define_rule(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'rule', ev_class::regclass, @home@._snowid_owner_of(ev_class)::oid, NULL::oid,
         rtrim(pg_get_ruledef(object), ';'),
         @home@._snowid_script(
           @home@._snowid_comments(tableoid, object),
           CASE WHEN ev_enabled <> 'O' THEN
             format('ALTER TABLE %s %s RULE %I',
                    ev_class::regclass, @home@._snowid_firing(ev_enabled), rulename)
           END)
    FROM pg_rewrite
   WHERE oid = object;
END;

CREATE FUNCTION @home@._snowid_define_policy(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'policy', polrelid::regclass, @home@._snowid_owner_of(polrelid)::oid, NULL::oid,
         format('CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s', polname, polrelid::regclass,
                CASE WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                CASE polcmd
                  WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT'
                  WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL'
                END,
                (SELECT string_agg(@home@._snowid_role_name(role), ', ')
                   FROM unnest(polroles) AS role),
                ' USING (' || pg_get_expr(polqual, polrelid) || ')',
                ' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')'),
         @home@._snowid_comments(tableoid, object)
    FROM pg_policy
   WHERE oid = object;
END;

-- Without OR REPLACE, so that it never takes over a function that someone has put in its place.
CREATE FUNCTION @home@._snowid_define_routine(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'routine', NULL::regclass, proowner, pronamespace,
         'CREATE' || substr(pg_get_functiondef(proc.oid), length('CREATE OR REPLACE') + 1),
         @home@._snowid_script(
           format('ALTER %s OWNER TO %s', name, proowner::regrole),
           @home@._snowid_comments(proc.tableoid, object),
           @home@._snowid_rights(proacl, proowner, name, 'f'))
    FROM pg_proc AS proc, @home@._snowid_object_name(proc.tableoid, object) AS name
   WHERE proc.oid = object AND prokind IN ('f', 'p')
     AND (SELECT lanpltrusted FROM pg_language WHERE oid = prolang);
END;

CREATE FUNCTION @home@._snowid_define_statistics(object oid)
RETURNS SETOF @home@._snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'statistics', stxrelid::regclass, stxowner, stxnamespace, pg_get_statisticsobjdef(object),
         @home@._snowid_script(
           format('ALTER %s OWNER TO %s', name, stxowner::regrole),
           @home@._snowid_comments(stat.tableoid, object),
           'ALTER ' || name || ' SET STATISTICS ' || nullif(stxstattarget, -1)::text)
    FROM pg_statistic_ext AS stat, @home@._snowid_object_name(stat.tableoid, object) AS name
   WHERE stat.oid = object;
END;

-- No row for an object that we cannot make.
CREATE FUNCTION @home@._snowid_define(class oid, object oid)
RETURNS SETOF @home@._snowid_definition STABLE ROWS 1
BEGIN ATOMIC
  SELECT * FROM @home@._snowid_define_view(object) WHERE class = 'pg_class'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_index(object) WHERE class = 'pg_class'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_constraint(object) WHERE class = 'pg_constraint'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_trigger(object) WHERE class = 'pg_trigger'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_rule(object) WHERE class = 'pg_rewrite'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_policy(object) WHERE class = 'pg_policy'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_routine(object) WHERE class = 'pg_proc'::regclass
  UNION ALL
  SELECT * FROM @home@._snowid_define_statistics(object) WHERE class = 'pg_statistic_ext'::regclass;
END;

CREATE FUNCTION @home@._snowid_dropping(class oid, object oid) RETURNS text STABLE
RETURN CASE class
  WHEN 'pg_constraint'::regclass THEN (
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname)
      FROM pg_constraint
     WHERE oid = object)
  ELSE 'DROP ' || @home@._snowid_object_name(class, object)
END;
