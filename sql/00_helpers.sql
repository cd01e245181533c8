-- Functions that the other files share.

-- Runs a statement that must fail, and shows how.
CREATE FUNCTION error_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  detail text;
BEGIN
  EXECUTE statement;
  RETURN 'NO ERROR';
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL;
  RETURN concat_ws(E'\n    ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''));
END
$$;

CREATE FUNCTION plan_of(statement text) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
  plan jsonb;
BEGIN
  EXECUTE 'EXPLAIN (FORMAT JSON) ' || statement INTO plan;
  RETURN plan -> 0 -> 'Plan';
END
$$;

-- One property of every node that has it. Unlike whole plans, this reads alike in every version.
CREATE FUNCTION in_plan(property text, statement text) RETURNS text LANGUAGE sql AS $$
  SELECT string_agg(value #>> '{}', ', ')
    FROM jsonb_path_query(plan_of(statement), format('strict $.**."%s"', property)::jsonpath) AS value
$$;

CREATE FUNCTION result_of(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  result text;
BEGIN
  EXECUTE query INTO result;
  RETURN result;
END
$$;
