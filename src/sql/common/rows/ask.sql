-- Gives the answer to a question, or its error. The query's locks and changes go when it ends.
CREATE FUNCTION @home@._snowid_try_asking(
  question @home@._snowid_question, OUT value text, OUT state text, OUT error text)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET row_security = off SET jit = off
AS $$
BEGIN
  EXECUTE format('SELECT %s._snowid_ask_as_owner($1)', @home_name@) INTO value USING question;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION
  WHEN SQLSTATE 'SNOWD' THEN NULL;
  WHEN OTHERS THEN
    state := SQLSTATE;
    error := SQLERRM;
END
$$;

-- With a NULL relation it asks nothing, which spares a caller the query where it needs no answer.
CREATE FUNCTION @home@._snowid_ask(
  topic @home@._snowid_topic, relation regclass, columns name[] DEFAULT NULL,
  object oid DEFAULT NULL, low text DEFAULT NULL, high text DEFAULT NULL, id bigint DEFAULT NULL,
  sample @home@._snowid_sample DEFAULT NULL, OUT value text, OUT state text, OUT error text)
RETURN CASE WHEN relation IS NOT NULL THEN
  @home@._snowid_try_asking((topic, relation, columns, object, low, high, id, sample))
END;
