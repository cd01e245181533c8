-- A routine with a body of text is not made again, so its calls must resolve with the new type. One
-- that does not would fail from the moment of the swap, whatever the values.

-- Whether some routine of that name takes the type at that place. NULL if none has the place.
CREATE FUNCTION @home@._snowid_takes(callee text, place bigint, wanted regtype) RETURNS boolean
STABLE
BEGIN ATOMIC
  SELECT bool_or(
           typtype = 'p' AND typname !~ 'range|enum'
           OR wanted::oid IN (typ.oid, typelem, typbasetype)
           OR EXISTS (SELECT FROM pg_cast
                       WHERE (castsource, castcontext) = (wanted, 'i')
                         AND casttarget IN (typ.oid, typelem, typbasetype)))
    FROM pg_proc
    JOIN pg_type AS typ ON typ.oid = proargtypes[place::integer - 1]
   WHERE proname = callee::name;
END;

-- The usual case needs no plpgsql_check: a trigger passes NEW.id or OLD.id on as it is.
CREATE FUNCTION @home@._snowid_trigger_calls(
  job @home@._snowid_job, routines @home@._snowid_routine[])
RETURNS TABLE (routine oid, problem text) STABLE
BEGIN ATOMIC
  SELECT DISTINCT routine.id,
         format('It passes %s.%I to %s(), which takes no %s there.',
                col.rel, col.name, callee, (job).request.new_type)
    FROM unnest((job).columns) AS col
    JOIN pg_trigger ON tgrelid = col.rel AND tgparentid = 0
    JOIN unnest(routines) AS routine ON routine.id = tgfoid,
         @home@._snowid_calls_in(regexp_replace(body, $re$\m(new|old)\.$re$, 'snowid_row_', 'g'))
   WHERE argument = 'snowid_row_' || lower(col.name)
     AND NOT @home@._snowid_takes(callee, place, (job).request.new_type);
END;

-- Where a trigger matches the key against a pattern, or sets it against a string that is no ID or a
-- name that is not converted with it.
CREATE FUNCTION @home@._snowid_trigger_texts(
  job @home@._snowid_job, routines @home@._snowid_routine[])
RETURNS TABLE (routine oid, problem text)
BEGIN ATOMIC
  SELECT DISTINCT routine.id,
         format('It treats %s.%I as text, in: %s.', col.rel, col.name,
                concat_ws(' ', VARIADIC found))
    FROM unnest((job).columns) AS col
    JOIN pg_trigger ON tgrelid = col.rel AND tgparentid = 0
    JOIN unnest(routines) AS routine ON routine.id = tgfoid,
         (VALUES ($re$('[^']*'|(?:\w+\.)?\w+)(?!\w|\s*[(.:|])$re$,
                  $re$\s*((?<!:)=|<>|!=|!?~\*?|\m(?:not\s+)?(?:i?like|similar to|in\s*\()$re$
                  || $re$|\mis (?:not )?distinct from)\s*$re$)) AS patterns (operand, operator),
         LATERAL (SELECT regexp_matches(body, operand || operator || operand, 'g')
                  UNION ALL
                  SELECT regexp_matches(
                           body, $re$(?:coalesce|nullif)\s*\(\s*([\w.]+)\s*(,)\s*('[^']*')$re$, 'g')
         ) AS uses (found),
         LATERAL (VALUES (found[1], found[3]), (found[3], found[1])) AS sides (own, other)
   WHERE (job).converts AND own IN ('new.' || lower(col.name), 'old.' || lower(col.name))
     AND CASE
           WHEN found[2] ~ '~|like|similar' THEN true
           WHEN other ^@ '''' THEN
             NOT @home@._snowid_is_id(btrim(other, ''''), (job).request.new_type)
           ELSE split_part(other, '.', -1)
                NOT IN (SELECT lower(name) FROM unnest((job).holders) UNION SELECT 'null')
         END;
END;

CREATE FUNCTION @home@._snowid_call_obstacles(job @home@._snowid_job) RETURNS SETOF text
BEGIN ATOMIC
  WITH read AS MATERIALIZED (
    SELECT @home@._snowid_users_routines(@home@._snowid_sure_carriers((job).columns)) AS routines
  ), broken (routine, problem, hint) AS (
    SELECT routine, problem, NULL FROM read, @home@._snowid_trigger_calls(job, routines)
    UNION ALL
    SELECT routine, problem, 'Write it so that it works with both types first.'
      FROM read, @home@._snowid_trigger_texts(job, routines)
    UNION ALL
    SELECT id, problem, CASE severity WHEN 'warning' THEN hint END
      FROM read, @home@._snowid_call_hazards(routines)
     WHERE NOT (job).converts AND severity <> 'info'
  )
  SELECT format('%s %s break. %s %s If it never runs for this table, put snowid-ignore into the '
                'function''s comment.', pg_describe_object('pg_proc'::regclass, routine, 0),
                CASE WHEN hint IS NULL THEN 'would' ELSE 'may' END, min(problem COLLATE "C"),
                coalesce(hint, 'Change the call, or what it calls, first.'))
    FROM broken
   GROUP BY routine, hint;
END;
