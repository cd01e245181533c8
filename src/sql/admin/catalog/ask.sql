-- Questions about a user's rows, asked with the caller's rights. Any role can ask one, so it holds
-- names and values and never SQL. Of the topic 'index_end', _snowid_index_end_query makes a query.

CREATE TYPE @home@._snowid_question AS (
  relation regclass,
  columns name[],
  object oid,
  low text,
  high text,
  id bigint,
  sample text
);

CREATE FUNCTION @home@._snowid_require_no_code(relation regclass, code text) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '42501', format('only %s may look, since that runs the code in %s', owner, code))
    FROM @home@._snowid_owner_of(relation) AS owner
   WHERE code IS NOT NULL AND @home@._snowid_is_third_party(owner);
END;

-- A partition or a child may have an owner of its own.
CREATE FUNCTION @home@._snowid_require_safe_look(relation regclass) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_require_no_code(rel, @home@._snowid_code_in_planning(rel))
    FROM @home@._snowid_family(relation)
   WHERE @home@._snowid_is_third_party(@home@._snowid_owner_of(rel));
END;

-- Gives the answer, or its error. The query's locks and changes go when it ends.
CREATE FUNCTION @home@._snowid_try_asking(
  topic text, question @home@._snowid_question, OUT value text, OUT state text, OUT error text)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET row_security = off SET jit = off
AS $$
DECLARE
  home CONSTANT text := @home_name@;
  query text;
BEGIN
  EXECUTE format('SELECT %s.%I($1)', home, '_snowid_' || topic || '_query')
     INTO query USING question;
  IF query IS NOT NULL THEN
    EXECUTE format('SELECT %s._snowid_require_safe_look($1)', home) USING question.relation;
    EXECUTE query INTO value;
  END IF;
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
  topic text, relation regclass, columns name[] DEFAULT NULL, object oid DEFAULT NULL,
  low text DEFAULT NULL, high text DEFAULT NULL, id bigint DEFAULT NULL, sample text DEFAULT NULL,
  OUT value text, OUT state text, OUT error text)
RETURN CASE WHEN (SELECT relkind IN ('r', 'p', 'f', 'S') FROM pg_class WHERE oid = relation) THEN
  @home@._snowid_try_asking(topic, (relation, columns, object, low, high, id, sample))
END;

CREATE FUNCTION @home@._snowid_last_value_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format('SELECT last_value FROM %s', (asked).relation);

-- The highest value up to `high`. No query unless an index can answer it; for a partition, that of
-- its parent does.
CREATE FUNCTION @home@._snowid_index_end_query(asked @home@._snowid_question) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('SELECT %1$I FROM %2$s%3$s WHERE %1$I %4$s ORDER BY 1 %5$s LIMIT 1',
                attname, CASE index.relkind WHEN 'i' THEN 'ONLY ' END, (asked).relation,
                coalesce('<= ' || quote_literal((asked).high), 'IS NOT NULL'),
                CASE WHEN indoption[0] IN (0, 3) THEN 'DESC' ELSE 'DESC NULLS LAST' END)
    FROM pg_index
    JOIN pg_class AS index ON index.oid = indexrelid AND NOT index.relispartition
    JOIN pg_attribute ON (attrelid, attnum, attcollation) = (indrelid, indkey[0], indcollation[0])
    JOIN pg_opclass AS opclass ON opclass.oid = indclass[0] AND opcdefault
    JOIN pg_am AS method ON method.oid = opcmethod AND amname = 'btree'
   WHERE indrelid = (asked).relation AND attname = (asked).columns[1]
     AND indisvalid AND indpred IS NULL
   LIMIT 1;
END;
