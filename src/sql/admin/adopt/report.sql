-- The report on an adoption: what would break, what it leaves alone, and what it cannot see.

CREATE FUNCTION @home@._snowid_random_keys(schema text, excluded regclass[])
RETURNS @home@._snowid_hazard[]
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
RETURN ARRAY(
  SELECT ('info', format('%s.%I', rel, name),
          'It stays random. If it is no secret, adopt it by name.',
          format('CALL %s.snowid_adopt(%L::regclass, %L::text);', @home@._snowid_home(), rel, name),
          NULL, NULL)::@home@._snowid_hazard
    FROM @home@._snowid_schema_keys(schema, excluded)
   WHERE @home@._snowid_default_kind(rel, name) = 'random uuid'
     AND @home@._snowid_format_for((@home@.snowid_key_info(rel, name)).type) IS NOT NULL
);

-- All but what the plan itself finds.
CREATE FUNCTION @home@._snowid_doubts(keys @home@._snowid_key[])
RETURNS @home@._snowid_hazard[] SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_hazards_seen(@home@._snowid_snowflake_keys(keys)) || ARRAY(
  SELECT hazard
    FROM @home@._snowid_statement_hazards(@home@._snowid_snowflake_keys(keys)) AS hazard);

-- The doubts that stop an adoption. A database that could not be read counts as a warning.
CREATE FUNCTION @home@._snowid_objections(adoption @home@._snowid_adoption) RETURNS text[]
SET search_path = pg_catalog, pg_temp SET jit = off
RETURN ARRAY(
  SELECT format('%s: %s: %s', severity, object, problem)
    FROM @home@._snowid_as_findings(@home@._snowid_doubts(
           @home@._snowid_keys((adoption).columns, (adoption).layout, false)))
   WHERE severity = 'error'
      OR (severity = 'warning' OR object = 'database') AND (adoption).accept_warnings IS NOT TRUE
   ORDER BY severity, object COLLATE "C", problem COLLATE "C"
);

-- `widening` is the call of a plan that widens the keys, up to its last argument.
CREATE FUNCTION @home@._snowid_adoption_report(
  adoption @home@._snowid_adoption, widening text, left_alone @home@._snowid_hazard[] DEFAULT NULL)
RETURNS SETOF @home@._snowid_finding
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH found AS MATERIALIZED (
    SELECT keys, @home@._snowid_narrow_holders(keys) AS narrow,
           @home@._snowid_doubts(keys) AS doubts
      FROM @home@._snowid_keys((adoption).columns, (adoption).layout, false) AS listed (keys)
  ), findings AS (
    SELECT finding.* FROM found, @home@._snowid_as_findings(doubts || left_alone) AS finding
    UNION ALL
    SELECT 'info', (adoption).subject,
           'One plan widens the columns of this report while the application runs.',
           format('SELECT * FROM %s.%s, also => %L::text[]);', @home@._snowid_home(), widening,
                  array_agg(object ORDER BY object COLLATE "C"))
      FROM found, unnest(doubts)
     WHERE can_widen
    HAVING count(*) > 0
    UNION ALL
    SELECT CASE WHEN rejects THEN 'error' ELSE 'info' END, label, 'It ' || problem || '.', hint
      FROM found, @home@._snowid_rejections(keys)
     WHERE NOT EXISTS (SELECT FROM unnest(doubts) AS doubt WHERE doubt.id = tried)
    UNION ALL
    SELECT 'error', label, format('It would not work with bigint: %s.', error),
           'Make what it calls take bigint, or change or drop it.'
      FROM found,
           @home@._snowid_broken_by(
             (narrow, 'bigint'),
             ARRAY(SELECT dependent FROM @home@._snowid_dependents(narrow) AS dependent))
  )
  SELECT *
    FROM findings
   ORDER BY array_position(ARRAY['error', 'warning', 'info'], severity),
            object COLLATE "C", problem COLLATE "C";
END;
