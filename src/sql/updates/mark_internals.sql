-- Up to 0.2.0, only a comment told an internal routine or type. The reload knows them by their names.
DO $$
DECLARE
  schema CONSTANT oid := current_setting('snowid_load.home')::regnamespace;
  mark CONSTANT text :=
    CASE schema::regnamespace::text WHEN '_snowid_loading' THEN '' ELSE 'snowid: ' END;
  command text;
BEGIN
  FOR command IN
    SELECT format('ALTER ROUTINE %s RENAME TO %I', oid::regprocedure,
                  CASE WHEN proname ^@ 'snowid_' THEN '_' ELSE '_snowid_' END || proname)
      FROM pg_proc, obj_description(oid, 'pg_proc') AS comment
     WHERE pronamespace = schema
       AND (proname ^@ 'snowid_' AND comment ^@ (mark || 'internal: ')
            OR proname ^@ 'snowid_' AND comment LIKE mark || '% support%' AND mark = ''
            OR proname ~ '^snowflake_(lt|le|eq|ge|gt|cmp|extreme|m.._step|m.._combine)$' AND mark = '')
       -- Plans have printed these.
       AND proname NOT IN ('snowid_widen_prepare', 'snowid_widen_backfill', 'snowid_widen_swap',
                           'snowid_widen_validate', 'snowid_name_partition_index')
    UNION ALL
    SELECT format('COMMENT ON TYPE %s IS NULL; ALTER TYPE %1$s RENAME TO %I',
                  oid::regtype, '_' || typname)
      FROM pg_type
     WHERE typnamespace = schema AND typname ^@ 'snowid_'
       AND obj_description(oid, 'pg_type') ^@ (mark || 'internal: ')
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
