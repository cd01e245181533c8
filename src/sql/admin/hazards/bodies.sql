-- What the text of users' routines says. No catalog records what such a body uses, so these read
-- it, and what they find is likely at best.

CREATE TYPE @home@._snowid_routine AS (
  id oid,
  schema oid,
  name name,
  body text,  -- in lower case, with no comments and no quotes around names
  held @home@._snowid_carrier[]  -- in the tables that it names, or is a trigger of
);

CREATE FUNCTION @home@._snowid_users_routines(carriers @home@._snowid_carrier[])
RETURNS @home@._snowid_routine[] STABLE
SET enable_nestloop = off SET enable_seqscan = on SET jit = off
BEGIN ATOMIC
  WITH routines AS MATERIALIZED (
    SELECT proc.oid, pronamespace, proname,
           regexp_replace(lower(coalesce(pg_get_function_sqlbody(proc.oid), prosrc) COLLATE "C"),
                          $re$--[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/|"$re$, '', 'g') AS body
      FROM pg_proc AS proc
     WHERE proc.oid >= 16384 AND prokind IN ('f', 'p') AND carriers <> '{}'
       AND NOT pg_is_other_temp_schema(pronamespace)
       AND proc.oid NOT IN (SELECT objid
                              FROM pg_depend
                             WHERE (classid, deptype) = ('pg_proc'::regclass, 'e'))
       -- These marks tell the portable edition's routines.
       AND NOT proname ^@ '_snowid_' AND NOT @home@._snowid_is_work_name(proname)
       AND (obj_description(proc.oid, 'pg_proc') ^@ 'snowid: ') IS NOT TRUE
       AND NOT @home@._snowid_is_dismissed('pg_proc', proc.oid)
  ), words AS MATERIALIZED (
    SELECT DISTINCT oid, pronamespace, regexp_split_to_table(body, $re$\W+$re$) AS word
      FROM routines
  ), tables AS MATERIALIZED (
    SELECT carrier, carrier.rel::oid, relnamespace, lower(relname::text) AS word
      FROM unnest(carriers) AS carrier
      JOIN pg_class AS tab ON tab.oid = carrier.rel
  ), held (oid, carrier) AS (
    -- Of several tables with one name, a routine means the one in its own schema.
    SELECT oid, carrier
      FROM (SELECT oid, carrier,
                   rank() OVER (PARTITION BY oid, word ORDER BY relnamespace <> pronamespace)
              FROM words
              JOIN tables USING (word)) AS named
     WHERE rank = 1
    UNION
    SELECT tgfoid, carrier FROM pg_trigger JOIN tables ON rel = tgrelid WHERE NOT tgisinternal
  )
  SELECT coalesce(array_agg(
           (oid, pronamespace, proname, body, coalesce(found, '{}'))::@home@._snowid_routine), '{}')
    FROM routines
    LEFT JOIN (SELECT oid, array_agg(carrier) AS found FROM held GROUP BY oid) AS grouped
         USING (oid);
END;

-- The last name of each item in a list, if the item is no more than a column or a variable.
CREATE FUNCTION @home@._snowid_listed_names(list text) RETURNS text[] IMMUTABLE
RETURN ARRAY(
  SELECT substring(
           item FROM $re$^\s*(?:(?:array_agg|array|max|min)[(\[])?(?:\w+\.)?([\w$]+)[])\s]*$$re$)
    FROM unnest(string_to_array(list, ',')) AS item
);

-- Pairs of names that a body compares, or assigns one to the other. Its result is called "return".
CREATE FUNCTION @home@._snowid_links_in(body text) RETURNS TABLE (one text, other text) IMMUTABLE
BEGIN ATOMIC
  WITH lists (found) AS (
    SELECT regexp_matches(body, $re$([\w$]+)\s*(?::=|=|<>|!=|\min\M)\s*(?:any|array)?[\s(]*$re$
                                || $re$(?:select\s+(?:distinct\s+)?)?(?:\w+\.)?([\w$]+)$re$, 'g')
    UNION ALL
    SELECT regexp_matches(body, $re$\m(?:select|returning)\s+((?:[\w.()]+\s*,\s*)*[\w.()]+)\s+$re$
                                || $re$(?:from\s[^;]*\s)?into\s+(?:strict\s+)?$re$
                                || $re$((?:\w+\s*,\s*)*\w+)$re$, 'g')
    UNION ALL
    SELECT regexp_matches(body, $re$(\w+)\s+[\w.]+\.(\w+)%type$re$, 'g')
    UNION ALL
    SELECT regexp_matches(body, $re$\minto\s+[\w.]+\s*\(([^()]*)\)\s*values\s*\(([^;)]*)$re$, 'g')
    UNION ALL
    SELECT regexp_matches(body, $re$\m(return)\s+(?:next\s+|query\s+)?[\s(]*(?:select\s+)?$re$
                                || $re$((?:(?:max|min|array_agg)\()?[\w.$]+)$re$, 'g')
    UNION ALL
    SELECT 'return'::text || regexp_match(body,
             $re$(?:^\s*(?:begin atomic\s+)?select|\mreturning)\s+(?:distinct\s+)?([\w.()]+)$re$)
  ), pairs AS MATERIALIZED (
    SELECT one, other
      FROM lists,
           unnest(@home@._snowid_listed_names(found[1]), @home@._snowid_listed_names(found[2]))
             AS zipped (one, other)
  )
  SELECT one, other FROM pairs
  UNION
  SELECT other, one FROM pairs;
END;

-- The names that a body passes to other routines.
CREATE FUNCTION @home@._snowid_calls_in(body text)
RETURNS TABLE (callee text, place bigint, argument text) IMMUTABLE
BEGIN ATOMIC
  SELECT found[1], place, argument
    FROM regexp_matches(body, $re$(\w+)\s*\(([^()]*)(?=[()])$re$, 'g') AS found,
         unnest(@home@._snowid_listed_names(found[2])) WITH ORDINALITY AS listed (argument, place)
   WHERE argument IS NOT NULL;
END;

-- Where a routine keeps a value in 32 bits or fewer. `place` counts the arguments of a call.
CREATE FUNCTION @home@._snowid_narrow_slots(routine @home@._snowid_routine, narrow_types oid[])
RETURNS TABLE (label text, name text, place bigint) STABLE ROWS 3
BEGIN ATOMIC
  SELECT concat(CASE WHEN mode IN ('o', 't') THEN 'result ' ELSE 'argument ' END,
                coalesce(nullif(name, ''), '$' || place::text)),
         lower(name), CASE WHEN mode IS NULL OR mode NOT IN ('o', 't') THEN place END
    FROM pg_proc,
         unnest(coalesce(proallargtypes, proargtypes::oid[]), proargnames, proargmodes)
           WITH ORDINALITY AS listed (type, name, mode, place)
   WHERE oid = (routine).id AND type = ANY (narrow_types)
  UNION ALL
  SELECT 'result', 'return', NULL
    FROM pg_proc
   WHERE oid = (routine).id AND prorettype = ANY (narrow_types)
  UNION
  SELECT 'variable ' || found[1], found[1], NULL
    FROM regexp_matches(
           (routine).body,
           $re$(\w+)\s+(?:constant\s+(?!\w+\s*:?=\s*\d))?(?:integer|int[24]?|smallint)\M$re$, 'g'
         ) AS found
   WHERE found[1] NOT IN ('as', 'constant')
  UNION
  SELECT 'cast of ' || found[1], found[1], NULL
    FROM regexp_matches(
           (routine).body,
           $re$(?:(?:^|[^\w(])\(*|[(.])(\w+)(?:'\)|::\w+)?(?:\s*::\s*|\s+as\s+)$re$
           || $re$(?:integer|int[24]?|smallint)\M$re$, 'g') AS found;
END;
