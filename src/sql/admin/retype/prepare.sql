-- The first step makes the empty copies of a table and its partitions, and starts their logs.

-- Takes back what default privileges gave, and lets the table's owner change rows.
CREATE FUNCTION @home@._snowid_guarding(name text, original regclass) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           @home@._snowid_rights(NULL, caller, name, 'r'),
           CASE WHEN relowner <> caller THEN format(
             'GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON %s TO %s', name, relowner::regrole)
           END,
           CASE WHEN relrowsecurity THEN format(
             'ALTER TABLE %1$s ENABLE ROW LEVEL SECURITY; '
             'CREATE POLICY snowid ON %1$s TO %2$s USING (true)', name, relowner::regrole)
           END)
    FROM pg_class, (SELECT oid FROM pg_roles WHERE rolname = current_user) AS me (caller)
   WHERE oid = original;
END;

CREATE FUNCTION @home@._snowid_retyping(part @home@._snowid_part, copy text) RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(CASE
           WHEN @home@._snowid_is_text(@home@._snowid_type_of((part).rel, name)) THEN
             @home@._snowid_script(
               alter_column || 'DROP DEFAULT',
               format('%sTYPE %s USING NULL', alter_column, (part).new_type),
               alter_column || 'SET DEFAULT ' || @home@._snowid_conversion(
                 @home@._snowid_text_default((part).rel, name), (part).new_type, true))
           ELSE alter_column || 'TYPE bigint'
         END, '; ')
    FROM unnest((part).names) AS name,
         format('ALTER TABLE %s ALTER COLUMN %I ', copy, name) AS alter_column;
END;

-- The log starts with one empty key, so that the first replay leaves a dead row for catch_up.sql.
CREATE FUNCTION @home@._snowid_empty_copy(part @home@._snowid_part, copy text) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           CASE WHEN copy ^@ (name || '.') THEN format(
             'CREATE SCHEMA %1$s; GRANT ALL ON SCHEMA %1$s TO %2$s', name, relowner::regrole)
           END,
           format('%s %s (LIKE %s INCLUDING DEFAULTS INCLUDING GENERATED INCLUDING STORAGE '
                  'INCLUDING COMPRESSION)%s%s', creating, copy, (part).rel,
                  ' PARTITION BY ' || pg_get_partkeydef(oid), @home@._snowid_storage_of(oid)),
           @home@._snowid_retyping(part, copy),
           (SELECT string_agg(format('ALTER TABLE %s ADD CONSTRAINT %I %s',
                                     copy, conname, pg_get_constraintdef(con.oid)), '; ')
              FROM pg_constraint AS con
             WHERE conrelid = (part).rel AND contype = 'c' AND convalidated),
           @home@._snowid_guarding(copy, (part).rel),
           format('%1$s %2$s_log WITH (autovacuum_enabled = off) AS SELECT %3$s FROM %2$s AS '
                  'source; INSERT INTO %2$s_log SELECT (NULL::%2$s_log).*',
                  creating, copy, @home@._snowid_row_key(@home@._snowid_as_is(part), 'source')),
           @home@._snowid_guarding(copy || '_log', (part).rel),
           'CREATE ' || @home@._snowid_trigger_function(part, copy, false),
           format('ALTER FUNCTION %s() OWNER TO %s', copy, relowner::regrole),
           @home@._snowid_rights(ARRAY[makeaclitem(relowner, relowner, 'EXECUTE', false)], relowner,
                                 format('FUNCTION %s()', copy), 'f'))
    FROM pg_class,
         @home@._snowid_work_name(oid) AS name,
         concat('CREATE ', CASE relpersistence WHEN 'u' THEN 'UNLOGGED ' END, 'TABLE') AS creating
   WHERE oid = (part).rel;
END;

CREATE FUNCTION @home@._snowid_empty_copies_steps(parts @home@._snowid_part[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_empty_copy(part, @home@._snowid_new_copy(rel)))
    FROM unnest(parts) AS part
  UNION ALL
  SELECT @home@._snowid_change(format(
           'ALTER TABLE %s ATTACH PARTITION %s %s',
           @home@._snowid_new_copy(rel), @home@._snowid_new_copy(partition), bounds))
    FROM unnest(parts), @home@._snowid_partitions_of(rel);
END;

-- They fire under session_replication_role too, and before the table's own.
CREATE FUNCTION @home@._snowid_logging_steps(parts @home@._snowid_part[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(format(
           'CREATE TRIGGER %1$I AFTER %2$s ON %3$s FOR EACH %4$s EXECUTE FUNCTION %5$s; '
           'ALTER TABLE ONLY %3$s ENABLE ALWAYS TRIGGER %1$I', name, events, rel, scope, function))
    FROM unnest(parts),
         @home@._snowid_work_on(rel),
         (VALUES ('!snowid_rows', 'INSERT OR UPDATE OR DELETE', 'ROW'),
                 ('!snowid_truncate', 'TRUNCATE', 'STATEMENT')) AS triggers (name, events, scope)
   WHERE scope = 'STATEMENT' OR NOT @home@._snowid_is_partitioned(rel);
END;

CREATE FUNCTION @home@._snowid_signing_steps(parts @home@._snowid_part[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(format('COMMENT ON TABLE %s IS %L', log, concat_ws(
           ' ', @home@._snowid_change_tag(part), @home@._snowid_signature(rel),
           CASE WHEN @home@._snowid_is_partitioned(rel) THEN 'following' ELSE 'copying' END)))
    FROM unnest(parts) AS part, @home@._snowid_work_on(rel);
END;

-- With a function go its triggers, its log and its schema. The copy must be gone or moved by then.
CREATE FUNCTION @home@._snowid_clearing(function regprocedure) RETURNS text STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_script(
           format('DROP FUNCTION %s CASCADE', function),
           format('DROP TABLE IF EXISTS %s.%s_log', schema, proname),
           CASE WHEN schema::text = proname THEN format('DROP SCHEMA %s', schema) END)
    FROM pg_proc, CAST(pronamespace AS regnamespace) AS schema
   WHERE oid = function;
END;

-- The copy of a partition that was dropped or detached meanwhile still hangs on its parent's.
CREATE FUNCTION @home@._snowid_discard_steps(tables regclass[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  WITH work AS MATERIALIZED (
    SELECT function, copy FROM unnest(tables) AS rel, @home@._snowid_work_on(rel)
  ), functions (function) AS (
    SELECT function FROM work
    UNION
    SELECT proc.oid
      FROM work, @home@._snowid_family(copy)
      JOIN pg_class AS member ON member.oid = rel
      JOIN pg_proc AS proc ON (proname, pronamespace) = (relname, relnamespace)
     WHERE @home@._snowid_is_work_name(proname)
  )
  SELECT @home@._snowid_change('DROP TABLE ' || string_agg(copy::text, ', ')) FROM work
  UNION ALL
  SELECT @home@._snowid_change(@home@._snowid_clearing(function)) FROM functions;
END;

CREATE FUNCTION @home@._snowid_discard(tables regclass[]) RETURNS @home@._snowid_turn
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(rel) FROM unnest(tables) AS rel;
  SELECT @home@._snowid_lock_gently(ARRAY(
    SELECT unnest(ARRAY[@home@._snowid_lock_on(rel, 'ACCESS EXCLUSIVE', false),
                        @home@._snowid_lock_on(copy, 'ACCESS EXCLUSIVE'),
                        @home@._snowid_lock_on(log, 'ACCESS EXCLUSIVE')])
      FROM unnest(tables) AS rel, @home@._snowid_work_on(rel)));
  SELECT @home@._snowid_run('discard', tables);
  SELECT false, NULL::text[], NULL;
END;

-- Only the triggers need a lock that holds up writers, so it comes last.
CREATE FUNCTION @home@._snowid_start_copies(parts @home@._snowid_part[]) RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_run('empty_copies', parts);
  SELECT @home@._snowid_lock_gently(ARRAY(
    SELECT @home@._snowid_lock_on(rel, 'SHARE ROW EXCLUSIVE', false) FROM unnest(parts)));
  SELECT @home@._snowid_run('logging', parts);
  SELECT @home@._snowid_run('signing', parts);
  SELECT true, NULL::text[], NULL;
END;

CREATE FUNCTION @home@._snowid_family_parts(request @home@._snowid_retype)
RETURNS @home@._snowid_part[] STABLE
RETURN @home@._snowid_parts_for(
  ARRAY(SELECT (member.rel, name)::@home@._snowid_column
          FROM unnest((request).named) AS col, @home@._snowid_family(col.rel) AS member),
  request);

CREATE FUNCTION @home@._snowid_prepare_turn(request @home@._snowid_retype)
RETURNS @home@._snowid_turn
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(rel) FROM unnest((request).named);
  SELECT @home@._snowid_keep_vacuum_out(ARRAY(
    SELECT @home@._snowid_lock_on(rel, 'SHARE UPDATE EXCLUSIVE') FROM unnest((request).named)));
  SELECT @home@._snowid_refuse_change((request).named[1].rel, array_agg(cause))
    FROM unnest(@home@._snowid_family_parts(request)) AS part,
         @home@._snowid_table_obstacles(part) AS cause;

  SELECT CASE
           WHEN bool_or(stage IN ('absent', 'stale')) IS NOT TRUE THEN
             (true, NULL, NULL)::@home@._snowid_turn
           WHEN bool_and(stage = 'absent') THEN @home@._snowid_start_copies(array_agg(part))
           ELSE @home@._snowid_discard(array_agg(rel))
         END
    FROM unnest(@home@._snowid_family_parts(request)) AS part, @home@._snowid_copy_of(part);
END;
