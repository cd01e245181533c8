-- Up to 0.2.0, only a comment told an internal routine or type. The reload knows them by name.
DO $$
DECLARE
  home CONSTANT text := current_setting('snowid_load.home');
  is_native CONSTANT boolean := home = '_snowid_loading';
  internal CONSTANT text := CASE WHEN is_native THEN 'internal: ' ELSE 'snowid: internal: ' END;
  command text;
BEGIN
  IF to_regprocedure(home || '.snowid_presets()') IS NULL THEN RETURN; END IF;
  FOR command IN
    SELECT format('ALTER ROUTINE %s RENAME TO %I', oid::regprocedure,
                  CASE WHEN proname ^@ 'snowid_' THEN '_' ELSE '_snowid_' END || proname)
      FROM pg_proc, obj_description(oid, 'pg_proc') AS comment
     WHERE pronamespace = home::regnamespace
       AND (proname ^@ 'snowid_' AND comment ^@ internal
            OR comment ^@ 'snowid: implements '
            OR is_native AND comment ~ '^(implements |I/O$)| support'
               AND proname !~ '^(ulid|ksuid)_(send|hash)')
       -- Plans and dumps have printed these.
       AND proname NOT IN ('snowid_widen_prepare', 'snowid_widen_backfill', 'snowid_widen_swap',
                           'snowid_widen_validate', 'snowid_name_partition_index',
                           'snowid_adopt_plan_0_1')
    UNION ALL
    SELECT format('COMMENT ON TYPE %s IS NULL; ALTER TYPE %1$s RENAME TO %I',
                  oid::regtype, '_' || typname)
      FROM pg_type
     WHERE typnamespace = home::regnamespace AND typname ^@ 'snowid_'
       AND obj_description(oid, 'pg_type') ^@ internal
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
