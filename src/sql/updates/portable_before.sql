-- These had fewer arguments in a past release, and the internal ones others in 0.2.0, which lacks
-- the sequence snowid_worker_id.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT format('ALTER ROUTINE %s RENAME TO %I', oid::regprocedure, '_snowid_retired_' || proname)
      FROM pg_proc
     WHERE pronamespace = '@home@'::regnamespace
       AND (proname ~ '^_snowid_(counter|generator_in|id_of|issue_slowly|open_tick)$'
            AND to_regclass('@home@.snowid_worker_id') IS NULL
            OR obj_description(oid, 'pg_proc') ^@ '@mark@' AND pronargs < CASE proname
                 WHEN 'snowid_adopt' THEN 6 WHEN 'snowid_adopt_plan' THEN 5
                 WHEN 'snowid_adopt_schema' THEN 6 WHEN 'snowid_adopt_schema_plan' THEN 5
                 WHEN 'snowid_widen_plan' THEN 5 WHEN 'snowid_convert_plan' THEN 7
                 WHEN 'snowid_widen_abandon' THEN 3
               END)
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
