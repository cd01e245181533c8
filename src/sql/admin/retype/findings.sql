-- Widenings that were started and not finished.

CREATE FUNCTION @home@._snowid_check_widenings() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT 'warning', format('%s.%I', rel, name),
         format('Its widening is half done: it has the shadow column %I.', shadow),
         'Run the rest of snowid_widen_plan for the key, or call snowid_widen_abandon.'
    FROM (SELECT DISTINCT conrelid::regclass
            FROM pg_constraint
           WHERE @home@._snowid_is_shadow_name(conname)) AS tables (rel),
         @home@._snowid_shadows(rel)
  UNION ALL
  SELECT DISTINCT 'warning', rel::text,
         format('Its widening is half done: constraint %I is not validated yet.', name),
         format('CALL %s.snowid_widen_validate(%L::regclass, %L::name);',
                @home@._snowid_home(), rel, name)
    FROM @home@._snowid_unvalidated();
END;
