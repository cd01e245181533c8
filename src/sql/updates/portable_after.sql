-- A user's view holds a function by its OID, so one on a retired function is bound to today's.
-- One whose definition holds a third party's code stops the update.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT DISTINCT format('CREATE OR REPLACE RULE "_RETURN" AS ON SELECT TO %s DO INSTEAD %s',
                           ev_class::regclass, replace(pg_get_viewdef(ev_class),
                                                       '._snowid_retired_snowid_', '.snowid_'))
      FROM pg_proc AS retired
      JOIN pg_depend ON (refclassid, refobjid) = (retired.tableoid, retired.oid)
      JOIN pg_rewrite AS rule ON (rule.tableoid, rule.oid) = (classid, objid)
     WHERE pronamespace = '@home@'::regnamespace AND proname ^@ '_snowid_retired_snowid_'
       AND rulename = '_RETURN'
       AND @home@._snowid_code_in_types('pg_class'::regclass, ev_class, false) IS NULL
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;

-- Today's is a function.
DROP VIEW IF EXISTS @home@._snowid_own_objects;
