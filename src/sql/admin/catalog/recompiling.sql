-- After a change of type, open connections must forget what they have compiled. PL/pgSQL keeps the
-- type of NEW.id in its cached plans, and would fail on it for good.

-- Any change to an operator makes each session plan everything again, whoever owns the functions.
-- A variable of %TYPE or %ROWTYPE needs its function compiled again, by a change of nothing.
CREATE FUNCTION @home@._snowid_recompiling(columns @home@._snowid_column[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(format(
           'CREATE OPERATOR %1$s.#~# (FUNCTION = int4um, RIGHTARG = integer); '
           'DROP OPERATOR %1$s.#~# (NONE, integer)',
           CASE
             WHEN has_database_privilege(current_database(), 'TEMP') THEN 'pg_temp'
             ELSE relnamespace::regnamespace::text
           END))
    FROM pg_class
   WHERE oid = columns[1].rel
  UNION ALL
  SELECT @home@._snowid_change(
           format('ALTER ROUTINE %s SECURITY %s', oid::regprocedure,
                  CASE WHEN prosecdef THEN 'DEFINER' ELSE 'INVOKER' END))
    FROM pg_proc
   WHERE prosrc ~* '%(row)?type' AND pg_has_role(proowner, 'USAGE')
     AND prosrc ILIKE ANY (ARRAY(
           SELECT format('%%%s%%', relname) FROM unnest(columns) JOIN pg_class ON oid = rel))
     AND NOT pg_is_other_temp_schema(pronamespace) AND has_schema_privilege(pronamespace, 'USAGE')
     AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql');
END;
