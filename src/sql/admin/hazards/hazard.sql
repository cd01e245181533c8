-- A hazard is an object that could not take a 64-bit key. It is an error where the catalogs or the
-- server prove it, and a warning where a name or a body's text suggests it.

CREATE TYPE @home@._snowid_hazard AS (
  severity text,
  object text,
  problem text,  -- does not name the object, so that the same problem of many makes one row
  hint text,
  id oid,
  can_widen boolean  -- it is a column that a widening's `also` can take
);

-- The columns that are sure to hold the keys' Snowflakes.
CREATE FUNCTION @home@._snowid_sure_carriers(keys @home@._snowid_column[])
RETURNS @home@._snowid_carrier[] STABLE
RETURN ARRAY(
  SELECT (holder.rel, holder.name, min(format('%s.%I', key.rel, key.name)), true)
           ::@home@._snowid_carrier
    FROM unnest(keys) AS key, @home@._snowid_holders(key.rel, key.name) AS holder
   GROUP BY holder.rel, holder.name
);

CREATE FUNCTION @home@._snowid_as_findings(hazards @home@._snowid_hazard[])
RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  WITH counted AS (
    SELECT severity, object COLLATE "C", problem, hint,
           count(*) OVER (PARTITION BY severity, problem) AS alike
      FROM unnest(hazards)
  )
  SELECT severity, object, problem, hint FROM counted WHERE alike <= 5
  UNION ALL
  SELECT severity, format('%s and %s more', min(object), count(*) - 1), problem,
         CASE count(DISTINCT hint)
           WHEN count(*) THEN string_agg(hint, E'\n' ORDER BY object)
           ELSE concat_ws(E'\n', min(hint), 'They are:', string_agg(object, E'\n' ORDER BY object))
         END
    FROM counted
   WHERE alike > 5
   GROUP BY severity, problem;
END;
