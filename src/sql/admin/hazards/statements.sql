-- What pg_stat_statements has seen of the application's own SQL. It hides constants, and so the
-- name that a nextval takes.

CREATE FUNCTION @home@._snowid_statements_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN (
  SELECT format('SELECT coalesce(jsonb_agg(DISTINCT query), ''[]'') '
                'FROM %s.pg_stat_statements(true) '
                'WHERE toplevel AND query !~* %L '
                'AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())',
                extnamespace::regnamespace, $re$^\s*(create|alter|comment|do|explain)\M$re$)
    FROM pg_extension
   WHERE extname = 'pg_stat_statements'
);

-- The names that a statement casts to a narrow type, or compares with such a cast. An array of that
-- type can reach any name.
CREATE FUNCTION @home@._snowid_narrowed_names(statement text) RETURNS SETOF text IMMUTABLE
BEGIN ATOMIC
  SELECT unnest(regexp_matches(statement, pattern, 'g'))
    FROM concat($re$(?:\s*::\s*|\s+as\s+)(?:integer|int[24]?|smallint)\M$re$) AS narrow,
         unnest(ARRAY[
           $re$(\w+)$re$ || narrow,
           $re$(\w+)\s*(?:[<>!]?=|<>?|>|\min\M)\s*(?:any|all)?(?:[\s(]|cast|select|unnest)*$re$
             || $re$(?:array)?[\w$.,\s[\]]+\)?$re$ || narrow,
           CASE WHEN statement ~ ($re$unnest[\s(]+[^()]*$re$ || narrow) THEN
             $re$(\w+)\s*=\s*(?:\w+\.)?(\w+)$re$
           END
         ]) AS pattern;
END;

CREATE FUNCTION @home@._snowid_statement_hazards(keys @home@._snowid_column[])
RETURNS SETOF @home@._snowid_hazard SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
  WITH asked AS MATERIALIZED (
    SELECT value::jsonb AS queries, error
      FROM @home@._snowid_ask('statements', 'pg_extension')
     WHERE keys <> '{}'
  ), seen AS MATERIALIZED (
    SELECT 'statement ' || left(regexp_replace(btrim(query), $re$\s+$re$, ' ', 'g'), 300) AS label,
           lower(replace(query, '"', '') COLLATE "C") AS body
      FROM asked, jsonb_array_elements_text(queries) AS query
  ), held AS MATERIALIZED (
    SELECT lower((SELECT relname FROM pg_class WHERE oid = rel)) AS word, lower(name) AS name, key
      FROM unnest(CASE WHEN EXISTS (SELECT FROM seen) THEN @home@._snowid_sure_carriers(keys) END)
  )
  SELECT 'warning', label,
         format('It probably casts %s to a type that is too narrow.', min(key COLLATE "C")),
         'Cast to bigint there. Then call pg_stat_statements_reset(), or pass accept_warnings.',
         NULL::oid, false
    FROM seen
   CROSS JOIN @home@._snowid_narrowed_names(body) AS narrowed (name)
    JOIN held USING (name)
   WHERE word = ANY (regexp_split_to_array(body, $re$\W+$re$))
   GROUP BY label
  UNION ALL
  SELECT 'warning', label, 'It calls nextval, which fails on the sequence of an adopted key.',
         'If that is its sequence, leave the key to its default. Otherwise pass accept_warnings.',
         NULL, false
    FROM seen
   WHERE body ~ $re$\mnextval\s*\($re$
  UNION ALL
  SELECT 'info', 'application',
         format('Its SQL was not seen, since %s. A cast of a key to integer would fail there, and '
                'so would nextval.', why),
         'Search its code for those, or let pg_stat_statements watch it, and ask as its role.',
         NULL, false
    FROM asked,
         coalesce(error, CASE
           WHEN queries IS NULL THEN 'the extension pg_stat_statements is not installed'
           WHEN queries ? '<insufficient privilege>' THEN 'you may not read all roles'' statements'
         END) AS why
   WHERE why IS NOT NULL;
END;
