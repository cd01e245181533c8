-- Plain SQL cannot become another role for good: that role's code could reset it. So this asks as
-- the caller, and only where no code of the relation's owner would run.

CREATE FUNCTION @home@._snowid_code_in_asking(question @home@._snowid_question) RETURNS text STABLE
RETURN CASE
  WHEN @home@._snowid_is_third_party(@home@._snowid_owner_of((question).relation), '{}') THEN
    coalesce(
      @home@._snowid_code_in_planning((question).relation),
      @home@._snowid_code_in_parsing('pg_class'::regclass, (question).object),
      -- Only an index or a partition key is bound to call nothing but immutable functions.
      (SELECT 'its checks and generated columns'
        WHERE (question).object IS NOT NULL
          AND NOT EXISTS (SELECT FROM pg_class WHERE oid = (question).object)))
END;

CREATE FUNCTION @home@._snowid_ask_as_owner(question @home@._snowid_question) RETURNS text
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  query CONSTANT text := @home@._snowid_query_for(question);
  code text;
  answer text;
BEGIN
  IF query IS NULL THEN RETURN NULL; END IF;
  code := @home@._snowid_code_in_asking(question);
  IF code IS NOT NULL THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'only %s may ask, since that runs the code in %s',
      @home@._snowid_owner_of(question.relation), code);
  END IF;
  EXECUTE query INTO answer;
  RETURN answer;
END
$$;
