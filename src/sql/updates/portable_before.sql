-- These had other arguments in 0.2.0, which lacks the sequence snowid_worker_id.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT format('ALTER ROUTINE %s RENAME TO %I', oid::regprocedure, '_snowid_retired_' || proname)
      FROM pg_proc
     WHERE pronamespace = '@home@'::regnamespace AND to_regclass('@home@.snowid_worker_id') IS NULL
       AND (proname ~ '^_snowid_(counter|generator_in|id_of|issue_slowly|open_tick)$'
            OR proname ~ '^snowid_(adopt_schema|widen_(?!validate))'
               AND obj_description(oid, 'pg_proc') ^@ '@mark@')
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
