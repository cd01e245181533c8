-- Routines that keep a key in a narrow argument, variable or result, or whose calls would no longer
-- resolve.

-- The functions that policies compare a carrier with, as in tenant_id = current_tenant().
CREATE FUNCTION @home@._snowid_policy_calls(carriers @home@._snowid_carrier[])
RETURNS TABLE (function oid, key text) STABLE
BEGIN ATOMIC
  SELECT DISTINCT called, key
    FROM pg_policy AS policy
    JOIN unnest(carriers) ON rel = polrelid,
         @home@._snowid_used_by(policy.tableoid, policy.oid, 'pg_proc') AS called,
         replace(concat(pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid)),
                 '( SELECT ', '') AS printed
   WHERE strpos(printed, format('%I = %s(', name, called::regproc)) > 0;
END;

-- The narrow slots that seem to carry a key: by their names, by what the body does with them, or by
-- what others pass to them.
CREATE FUNCTION @home@._snowid_slot_hazards(
  routines @home@._snowid_routine[], carriers @home@._snowid_carrier[], covered oid[])
RETURNS SETOF @home@._snowid_hazard STABLE SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
  WITH RECURSIVE slots AS MATERIALIZED (
    SELECT routine.id, routine.schema, lower(routine.name::text) AS routine_name, slot.*,
           CASE
             WHEN label = 'result' AND routine.name ~* '_ids?$' THEN lower(routine.name::text)
             ELSE regexp_replace(slot.name, '^(_+|[a-z]_|in_|arg_|old_|new_)|_+$', '', 'g')
           END AS bare
      FROM unnest(routines) AS routine,
           @home@._snowid_narrow_slots(routine, (SELECT @home@._snowid_narrow_types())) AS slot
  ), held AS MATERIALIZED (
    SELECT id, lower(carrier.name::text) AS name,
           CASE count(DISTINCT key) WHEN 1 THEN min(key) ELSE 'a key' END AS key
      FROM unnest(routines) AS routine, unnest(routine.held) AS carrier
     GROUP BY 1, 2
  ), named AS MATERIALIZED (
    SELECT *
      FROM @home@._snowid_keys_named(
             ARRAY(SELECT (schema, bare)::@home@._snowid_name FROM slots WHERE bare !~ '[^sd]s$'),
             carriers)
  ), flows (id, name, to_id, to_name) AS MATERIALIZED (
    SELECT id, one, id, other
      FROM unnest(routines), @home@._snowid_links_in(body)
     WHERE id IN (SELECT id FROM slots)
    UNION
    SELECT id, name, id, '$' || place::text FROM slots
    UNION
    SELECT id, '$' || place::text, id, name FROM slots
    UNION
    SELECT caller.id, source, slots.id, '$' || slots.place::text
      FROM unnest(routines) AS caller
     CROSS JOIN @home@._snowid_calls_in(caller.body) AS call
      JOIN slots ON (routine_name, slots.place) = (callee, call.place),
           LATERAL (SELECT argument
                    UNION
                    SELECT other FROM @home@._snowid_links_in(caller.body) WHERE one = argument
           ) AS passed (source)
  ), slot_names AS MATERIALIZED (
    SELECT id, label, unnest(ARRAY[name, '$' || place::text]) AS name FROM slots
  ), carrying (id, name, key) AS (
    (SELECT id, name, key FROM held
     UNION
     SELECT slots.id, slots.name, coalesce(named.key, held.key, 'a key')
       FROM slots
       LEFT JOIN named ON (named.schema, named.name) = (slots.schema, bare)
       LEFT JOIN held ON held.id = slots.id AND held.name IN (bare, rtrim(bare, 's'))
      WHERE coalesce(named.key, held.key) IS NOT NULL
         OR named.name IS NULL AND bare ~ '_ids?$' AND slots.schema = ANY (covered))
    UNION
    SELECT to_id, to_name, key
      FROM carrying
      JOIN flows USING (id, name)
     WHERE (to_id, to_name) IN (SELECT id, name FROM slot_names)
  ), found (id, label, key) AS (
    SELECT id, label, key FROM carrying JOIN slot_names USING (id, name)
    UNION ALL
    SELECT slots.id, label, key
      FROM @home@._snowid_policy_calls(carriers) AS called
      JOIN slots ON (slots.id, label) = (called.function, 'result')
  )
  SELECT 'warning', pg_describe_object('pg_proc'::regclass, id, 0),
         format('It probably keeps %s in a type that is too narrow: %s.',
                coalesce(min(nullif(key, 'a key') COLLATE "C"), 'a key'),
                string_agg(DISTINCT label COLLATE "C", ', ')),
         format(E'Make it again with bigint there: \\ef %s', id::regprocedure), id, false
    FROM found
   GROUP BY id;
END;

-- The bodies in SQL or PL/pgSQL that name a sure carrier, each with a table to check it for: every
-- one that it is a trigger of, or else one that it names.
CREATE FUNCTION @home@._snowid_bodies_to_check(routines @home@._snowid_routine[])
RETURNS TABLE (routine oid, language name, relation regclass, key text,
               narrow @home@._snowid_column[])
STABLE
BEGIN ATOMIC
  WITH mentioned AS MATERIALIZED (
    SELECT id, carrier.rel, carrier.name, key,
           @home@._snowid_is_narrow((@home@.snowid_key_info(carrier.rel, carrier.name)).type)
             AS is_narrow,
           lower((SELECT relname FROM pg_class WHERE oid = carrier.rel)) = ANY (words) AS is_named
      FROM unnest(routines) AS routine,
           regexp_split_to_array(body, $re$\W+$re$) AS words,
           unnest(held) AS carrier
     WHERE is_sure AND lower(carrier.name) = ANY (words)
  ), grouped AS (
    SELECT id, min(rel::oid) AS first, min(key) AS key,
           array_agg((rel, name)::@home@._snowid_column) FILTER (WHERE is_narrow AND is_named)
             AS narrow
      FROM mentioned
     GROUP BY id
  ), hosts AS (
    SELECT DISTINCT tgfoid, tgrelid
      FROM pg_trigger
     WHERE tgfoid IN (SELECT id FROM grouped) AND tgparentid = 0
  ), by_host AS (
    SELECT id, rel::oid, min(key) AS key,
           array_agg((rel, name)::@home@._snowid_column) FILTER (WHERE is_narrow) AS narrow
      FROM mentioned
     GROUP BY id, rel
  )
  SELECT grouped.id, lanname, coalesce(tgrelid, first), coalesce(by_host.key, grouped.key),
         ARRAY(SELECT DISTINCT col FROM unnest(grouped.narrow || by_host.narrow) AS col)
    FROM grouped
    JOIN pg_proc AS proc ON proc.oid = grouped.id
    JOIN pg_language AS lang ON lang.oid = prolang
    LEFT JOIN hosts ON tgfoid = grouped.id
    LEFT JOIN by_host ON (by_host.id, by_host.rel) = (grouped.id, tgrelid)
   WHERE lanname IN ('sql', 'plpgsql') AND prosqlbody IS NULL
     AND (prorettype <> 'trigger'::regtype OR tgrelid IS NOT NULL);
END;

-- Where columns are yet to widen, an error counts only if its line passes today.
CREATE FUNCTION @home@._snowid_call_hazards(routines @home@._snowid_routine[])
RETURNS SETOF @home@._snowid_hazard
BEGIN ATOMIC
  WITH bodies AS MATERIALIZED (
    SELECT *, language = 'sql' OR @home@._snowid_plpgsql_check_schema() IS NOT NULL AS can_check
      FROM @home@._snowid_bodies_to_check(routines)
  ), checked AS MATERIALIZED (
    SELECT routine, relation, key, narrow, errors, why_unchecked
      FROM (SELECT * FROM bodies WHERE can_check OFFSET 0) AS checkable,
           @home@._snowid_body_errors(routine, relation, narrow)
  ), broken AS (
    SELECT routine, checked.key, line, error
      FROM checked,
           LATERAL (SELECT CASE WHEN narrow <> '{}' AND checked.errors::text ~ 'bigint' THEN
                      (@home@._snowid_body_errors(routine, relation, '{}')).errors
                    END
                    OFFSET 0) AS today (errors),
           jsonb_each_text(checked.errors) AS found (line, error)
     WHERE error ~ 'bigint' AND (today.errors ? line) IS NOT TRUE
  )
  SELECT 'error', pg_describe_object('pg_proc'::regclass, routine, 0),
         format('It fails once %s is bigint: %s.', min(key COLLATE "C"),
                string_agg(DISTINCT concat('line ' || nullif(line, '0') || ', ', rtrim(error, '.')),
                           '; ')),
         format(E'Make what it calls take bigint, or change the call: \\ef %s',
                routine::regprocedure),
         routine, false
    FROM broken
   GROUP BY routine
  UNION ALL
  SELECT DISTINCT CASE WHEN owner_could THEN 'warning' ELSE 'info' END,
         pg_describe_object('pg_proc'::regclass, routine, 0),
         format('Its calls could not be checked: %s.', why_unchecked),
         format('Run the check as %s, in a transaction that may make temporary tables.', owner),
         routine, false
    FROM checked, @home@._snowid_owner_of(relation) AS owner,
         LATERAL (SELECT narrow <> '{}' AND @home@._snowid_is_third_party(owner))
           AS rights (owner_could)
   WHERE why_unchecked IS NOT NULL
  UNION ALL
  SELECT 'info', 'plpgsql_check',
         'It is not installed, so calls in PL/pgSQL were only read as text, and none is proven.',
         'CREATE EXTENSION plpgsql_check;', NULL, false
   WHERE EXISTS (SELECT FROM bodies WHERE NOT can_check);
END;
