-- Widenings that were started and not finished.

CREATE FUNCTION @home@._snowid_check_widenings() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT 'warning', coalesce(tgrelid::regclass::text, copy),
         CASE
           WHEN tgrelid IS NULL THEN 'It is left from a widening whose table or trigger is gone.'
           ELSE format('Its widening is half done: it has the copy %s.', copy)
         END,
         CASE
           WHEN tgrelid IS NULL THEN
             format('DROP TABLE IF EXISTS %s; %s;', copy, @home@._snowid_clearing(proc.oid))
           ELSE 'Run the rest of its plan, or call snowid_widen_abandon.'
         END
    FROM pg_proc AS proc
    LEFT JOIN pg_trigger ON (tgfoid, tgname) = (proc.oid, '!snowid_truncate'),
         format('%s.%I', pronamespace::regnamespace, proname) AS copy
   WHERE proname ^@ 'snowid_copy_' AND @home@._snowid_is_work_name(proname)
  UNION ALL
  SELECT DISTINCT 'warning', rel::text,
         format('Its widening is half done: constraint %I is not validated yet.', name),
         format('CALL %s.snowid_widen_validate(%L::regclass, %L::name);',
                @home@._snowid_home(), rel, name)
    FROM @home@._snowid_unvalidated();
END;
