-- Checks a routine's body as it will be once some columns are bigint.

-- The session would keep what it compiled against the stand-ins, so it compiles a copy.
CREATE FUNCTION @home@._snowid_body_rehearsal(routine oid, columns @home@._snowid_column[])
RETURNS SETOF text STABLE
BEGIN ATOMIC
  SELECT DISTINCT ON (relname) @home@._snowid_stand_in(oid, (columns, 'bigint'))
    FROM pg_class
   WHERE oid = ANY (ARRAY(SELECT rel FROM unnest(columns)))
  UNION ALL
  SELECT concat('CREATE ', CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END,
                ' pg_temp.snowid_rehearsed(', pg_get_function_identity_arguments(routine), ')',
                ' RETURNS ' || pg_get_function_result(routine),
                ' LANGUAGE plpgsql AS ', quote_literal(prosrc))
    FROM pg_proc
   WHERE oid = routine AND columns <> '{}'
     AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql');
END;

CREATE FUNCTION @home@._snowid_body_errors(
  routine oid, relation regclass, columns @home@._snowid_column[],
  OUT errors jsonb, OUT why_unchecked text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
SET check_function_bodies = off SET client_min_messages = error AS $$
DECLARE
  home CONSTANT text := @home_name@;
  statement text;
  answer text;
  state text;
  error text;
BEGIN
  FOR statement IN
    EXECUTE format('SELECT %s._snowid_body_rehearsal($1, $2)', home) USING routine, columns
  LOOP
    EXECUTE statement;
  END LOOP;
  EXECUTE format('SELECT * FROM %s._snowid_ask($1, $2, $3, $4)', home)
     INTO answer, state, error
    USING 'body'::text, relation, NULL::name[], routine;
  IF state ^@ '42' AND state <> '42501' THEN
    errors := jsonb_build_object('0', error);
  ELSE
    errors := coalesce(nullif(answer, ''), '{}')::jsonb;
    why_unchecked := error;
  END IF;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION
  WHEN SQLSTATE 'SNOWD' THEN NULL;
  WHEN OTHERS THEN why_unchecked := SQLERRM;
END
$$;
