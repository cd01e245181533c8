-- How each kind of object that can depend on a column is made.

CREATE TYPE @home@.snowid_definition AS (
  kind text,
  host regclass,   -- the table or view that it is, or is on
  owner oid,
  schema oid,      -- where making it needs CREATE
  making text,
  rehearsal text,  -- makes it among temporary tables; NULL if no change of type can break it
  trimmings text
);
COMMENT ON TYPE @home@.snowid_definition IS 'internal: how to make an object';

CREATE FUNCTION @home@.snowid_define_view(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT kind, c.oid::regclass, c.relowner, c.relnamespace,
         concat('CREATE ', @home@.snowid_object_name(c.tableoid, c.oid),
                ' USING ' || (SELECT quote_ident(amname) FROM pg_am WHERE oid = c.relam),
                ' WITH (' || nullif(concat_ws(', ', @home@.snowid_options(c.reloptions), (
                  SELECT @home@.snowid_options(array_agg('toast.' || option))
                    FROM pg_class toast, unnest(toast.reloptions) AS option WHERE toast.oid = c.reltoastrelid)), '') || ')',
                ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace),
                query),
         concat('CREATE ', CASE c.relkind WHEN 'm' THEN 'TABLE ' ELSE 'VIEW ' END, c.oid::regclass, query),
         concat_ws('; ', format('ALTER TABLE %s OWNER TO %s', c.oid::regclass, c.relowner::regrole),
                   @home@.snowid_comments(c.tableoid, c.oid),
                   @home@.snowid_rights(c.relacl, c.relowner, c.oid::regclass::text, 'r'),
                   (SELECT string_agg(@home@.snowid_column_trimmings(c.oid, attnum), '; ' ORDER BY attnum)
                      FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0))
    FROM pg_class c,
         CAST(CASE c.relkind WHEN 'm' THEN 'materialized view' ELSE 'view' END AS text) AS kind,
         concat(' AS', rtrim(pg_get_viewdef(c.oid), ';'), CASE c.relkind WHEN 'm' THEN ' WITH NO DATA' END) AS query
   WHERE c.oid = object AND c.relkind IN ('v', 'm');
END;
COMMENT ON FUNCTION @home@.snowid_define_view IS 'internal: a view or a materialized view';

CREATE FUNCTION @home@.snowid_define_index(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'index', x.indrelid::regclass, i.relowner, NULL::oid, making,
         CASE WHEN x.indexprs IS NOT NULL OR x.indpred IS NOT NULL OR m.amname <> 'btree'
                OR EXISTS (SELECT FROM pg_opclass WHERE oid = ANY (x.indclass) AND NOT opcdefault) THEN making END,
         @home@.snowid_index_trimmings(object)
    FROM pg_index x JOIN pg_class i ON i.oid = x.indexrelid JOIN pg_am m ON m.oid = i.relam,
         concat(' WHERE ' || pg_get_expr(x.indpred, x.indrelid)) AS predicate,
         replace(pg_get_indexdef(object), format('%I ON ONLY ', i.relname), format('%I ON ', i.relname)) AS printed,
         concat(left(printed, length(printed) - length(predicate)),
                ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = i.reltablespace), predicate) AS making
   WHERE x.indexrelid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_index IS 'internal: an index';

CREATE FUNCTION @home@.snowid_define_constraint(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT CASE k.contype WHEN 'c' THEN 'check' WHEN 'f' THEN 'foreign key' WHEN 'x' THEN 'exclusion' WHEN 'n' THEN 'not null'
                        WHEN 'p' THEN 'primary key' WHEN 'u' THEN 'unique' END,
         k.conrelid::regclass, c.relowner, NULL::oid, making, CASE WHEN k.contype IN ('c', 'x') THEN making END,
         @home@.snowid_comments(k.tableoid, object)
    FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid,
         format('ALTER TABLE %s ADD CONSTRAINT %I %s', k.conrelid::regclass, k.conname, pg_get_constraintdef(object)) AS making
   WHERE k.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_constraint IS 'internal: a constraint';

CREATE FUNCTION @home@.snowid_firing(mode "char") RETURNS text IMMUTABLE
RETURN CASE mode WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE' END;
COMMENT ON FUNCTION @home@.snowid_firing IS 'internal: when a trigger or a rule fires';

CREATE FUNCTION @home@.snowid_define_trigger(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'trigger', t.tgrelid::regclass, c.relowner, NULL::oid, pg_get_triggerdef(object),
         CASE WHEN t.tgqual IS NOT NULL THEN pg_get_triggerdef(object) END,
         -- Its copies on partitions come back with it, but each may have been set apart.
         (SELECT string_agg(nullif(concat_ws('; ',
                   CASE WHEN copy.tgenabled <> 'O' OR t.tgenabled <> 'O' THEN format('ALTER TABLE ONLY %s %s TRIGGER %I',
                     copy.tgrelid::regclass, @home@.snowid_firing(copy.tgenabled), copy.tgname) END,
                   @home@.snowid_comments(t.tableoid, copy.oid)), ''), '; ' ORDER BY copy.oid)
            FROM pg_trigger copy
           WHERE copy.tgname = t.tgname AND (copy.oid = object OR copy.tgparentid <> 0)
             AND copy.tgrelid = ANY (t.tgrelid || ARRAY(SELECT relid::oid FROM pg_partition_tree(t.tgrelid))))
    FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid WHERE t.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_trigger IS 'internal: a trigger';

CREATE FUNCTION @home@.snowid_define_rule(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'rule', r.ev_class::regclass, c.relowner, NULL::oid, making, making,
         nullif(concat_ws('; ', @home@.snowid_comments(r.tableoid, object), CASE WHEN r.ev_enabled <> 'O' THEN
           format('ALTER TABLE %s %s RULE %I', r.ev_class::regclass, @home@.snowid_firing(r.ev_enabled), r.rulename) END), '')
    FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class, rtrim(pg_get_ruledef(object), ';') AS making
   WHERE r.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_rule IS 'internal: a rule';

CREATE FUNCTION @home@.snowid_define_policy(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'policy', p.polrelid::regclass, c.relowner, NULL::oid, making, making, @home@.snowid_comments(p.tableoid, object)
    FROM pg_policy p JOIN pg_class c ON c.oid = p.polrelid,
         format('CREATE POLICY %I ON %s AS %s FOR %s TO %s%s%s', p.polname, p.polrelid::regclass,
                CASE WHEN p.polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
                CASE p.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
                (SELECT string_agg(@home@.snowid_role_name(role), ', ') FROM unnest(p.polroles) AS role),
                ' USING (' || pg_get_expr(p.polqual, p.polrelid) || ')',
                ' WITH CHECK (' || pg_get_expr(p.polwithcheck, p.polrelid) || ')') AS making
   WHERE p.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_policy IS 'internal: a row security policy';

CREATE FUNCTION @home@.snowid_define_routine(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'routine', NULL::regclass, p.proowner, p.pronamespace, making,
         CASE WHEN p.prosqlbody IS NOT NULL THEN regexp_replace(making, '^(CREATE \w+) ("([^"]|"")*"|[^.]*)', '\1 pg_temp') END,
         concat_ws('; ', format('ALTER %s OWNER TO %s', name, p.proowner::regrole), @home@.snowid_comments(p.tableoid, object),
                   @home@.snowid_rights(p.proacl, p.proowner, name, 'f'))
    FROM pg_proc p, @home@.snowid_object_name(p.tableoid, object) AS name,
         regexp_replace(pg_get_functiondef(p.oid), '^CREATE OR REPLACE', 'CREATE') AS making
   WHERE p.oid = object AND p.prokind IN ('f', 'p')
     AND (SELECT lanpltrusted FROM pg_language WHERE oid = p.prolang);
END;
COMMENT ON FUNCTION @home@.snowid_define_routine IS 'internal: a function or a procedure';

CREATE FUNCTION @home@.snowid_define_statistics(object oid) RETURNS SETOF @home@.snowid_definition STABLE
BEGIN ATOMIC
  SELECT 'statistics', s.stxrelid::regclass, s.stxowner, s.stxnamespace, pg_get_statisticsobjdef(object),
         CASE WHEN s.stxexprs IS NOT NULL THEN
           replace(pg_get_statisticsobjdef(object), name, 'STATISTICS pg_temp.' || quote_ident(s.stxname)) END,
         concat_ws('; ', format('ALTER %s OWNER TO %s', name, s.stxowner::regrole), @home@.snowid_comments(s.tableoid, object),
                   'ALTER ' || name || ' SET STATISTICS ' || nullif(s.stxstattarget, -1)::text)
    FROM pg_statistic_ext s, @home@.snowid_object_name(s.tableoid, object) AS name WHERE s.oid = object;
END;
COMMENT ON FUNCTION @home@.snowid_define_statistics IS 'internal: extended statistics';

-- An index's definition once some of its table's columns are bigint, and perhaps have other names.
CREATE FUNCTION @home@.snowid_widened_index(making text, names name[], new_names name[]) RETURNS text IMMUTABLE
BEGIN ATOMIC
  WITH tokens AS (
    SELECT place, token[1] AS word, lag(token[1]) OVER w AS before, lead(token[1]) OVER w AS after,
           lag(token[1], 2) OVER w AS word_before, bool_or(token[1] = '(') OVER w AS in_columns
      FROM regexp_matches(making, $re$'(?:[^']|'')*'|"(?:[^"]|"")*"|[\w$]+|::|.$re$, 'g') WITH ORDINALITY AS t (token, place)
    WINDOW w AS (ORDER BY place)
  ), columns AS (
    SELECT quote_ident(name) AS name, quote_ident(new_name) AS new_name FROM unnest(names, new_names) AS c (name, new_name)
  )
  SELECT string_agg(CASE
           WHEN word ~ '^int[24]_\w*ops$' AND word_before IN (SELECT name FROM columns) THEN overlay(word PLACING '8' FROM 4)
           WHEN in_columns AND before NOT IN ('.', '::') AND after NOT IN ('.', '(', '=') AND word_before <> 'COLLATE'
             THEN coalesce(new_name, word)
           ELSE word END, '' ORDER BY place)
    FROM tokens LEFT JOIN columns ON name = word;
END;
COMMENT ON FUNCTION @home@.snowid_widened_index IS 'internal: an index for bigint columns';
