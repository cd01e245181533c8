-- Whether the statements in a routine's body still resolve. The server can tell for a body in SQL,
-- and the extension plpgsql_check for one in PL/pgSQL. Both may evaluate parts of it, so this is a
-- question, about a table that the routine works on.

CREATE FUNCTION @home@._snowid_plpgsql_check_schema() RETURNS regnamespace STABLE
RETURN (SELECT extnamespace FROM pg_extension WHERE extname = 'plpgsql_check');

-- A body can name anything, so no routine, table or type may be a third party's.
CREATE FUNCTION @home@._snowid_require_safe_bodies() RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '42501', format('that could run code of %s with your rights', owner::regrole))
    FROM (SELECT proowner FROM pg_proc WHERE oid >= 16384
          UNION
          SELECT typowner FROM pg_type WHERE oid >= 16384
          OFFSET 0) AS owners (owner)
   WHERE @home@._snowid_is_third_party(owner);
END;

-- For PL/pgSQL the query gives the errors by line, as JSON. For SQL it fails with the first. It
-- takes a rehearsal's copy of the routine and stand-in for the table, if there are any.
CREATE FUNCTION @home@._snowid_body_query(asked @home@._snowid_question) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_bodies();

  SELECT CASE lanname
           WHEN 'sql' THEN format(
             'SELECT fmgr_sql_validator(CASE WHEN path || checking > '''' THEN %s::oid END) '
             'FROM set_config(''search_path'', %L, true) AS path, '
             'set_config(''check_function_bodies'', ''on'', true) AS checking', routine, path)
           WHEN 'plpgsql' THEN format(
             'SELECT jsonb_object_agg(coalesce(lineno, 0), concat_ws('': '', message, detail)) '
             'FROM set_config(''search_path'', %L, true) AS path, %s.plpgsql_check_function_tb('
             'CASE WHEN path IS NOT NULL THEN %s::regprocedure END, %s::regclass, false, '
             'oldtable => %L::name, newtable => %L::name) WHERE level = ''error''',
             path, @home@._snowid_plpgsql_check_schema(),
             coalesce(to_regproc('pg_temp.snowid_rehearsed')::oid, routine),
             CASE prorettype
               WHEN 'trigger'::regtype THEN
                 coalesce(to_regclass(format('pg_temp.%I', relname)), relation)::oid
               ELSE 0
             END,
             transitions.old, transitions.new)
         END
    FROM (SELECT (asked).object, (asked).relation) AS question (routine, relation)
    JOIN pg_proc AS proc ON proc.oid = routine
    JOIN pg_language AS lang ON lang.oid = prolang
    JOIN pg_class AS rel ON rel.oid = relation,
         coalesce((SELECT option_value
                     FROM pg_options_to_table(proconfig)
                    WHERE option_name = 'search_path'),
                  format('%s, %s, public', pronamespace::regnamespace, relnamespace::regnamespace)
         ) AS path,
         LATERAL (SELECT min(tgoldtable::text), min(tgnewtable::text)
                    FROM pg_trigger
                   WHERE (tgrelid, tgfoid) = (relation, routine)) AS transitions (old, new);
END;
