  -- Empties our routines, views and domains, so that none holds another. Each keeps its OID, and
  -- with it users' columns, views and grants.
  FOR command IN
    SELECT format('CREATE OR REPLACE %s %s.%I(%s) %s LANGUAGE sql AS %L',
                  CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END, home, proname,
                  pg_get_function_arguments(oid), 'RETURNS ' || pg_get_function_result(oid), '')
      FROM pg_proc
     WHERE oid = ANY (old_routines) AND prosqlbody IS NOT NULL
    UNION ALL
    SELECT format('COMMENT ON ROUTINE %s IS NULL', routine::regprocedure)
      FROM unnest(old_routines) AS routine
    UNION ALL
    SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s', attrelid::regclass,
                  string_agg(format('NULL::%s %s AS %I', format_type(atttypid, atttypmod),
                                    'COLLATE ' || nullif(attcollation, 0)::regcollation, attname),
                             ', ' ORDER BY attnum))
      FROM pg_attribute
     WHERE attrelid = ANY (old_views)
     GROUP BY attrelid
    UNION ALL
    SELECT format('ALTER DOMAIN %s DROP CONSTRAINT %I', typ.oid::regtype, con.conname)
      FROM pg_type AS typ
      JOIN pg_constraint AS con ON (con.contypid, con.conname) = (typ.oid, typ.typname || '_check')
     WHERE typ.typnamespace = schema AND obj_description(typ.oid, 'pg_type') ^@ 'snowid: '
  LOOP
    EXECUTE command;
  END LOOP;
