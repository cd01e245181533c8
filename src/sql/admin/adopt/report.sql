-- The report on an adoption: what would break, what it leaves alone, and what it had better leave.

-- The key of a table that looks like a list of secrets, or like a list of constants.
CREATE FUNCTION @home@._snowid_doubtful_keys(keys @home@._snowid_key[])
RETURNS SETOF @home@._snowid_hazard STABLE
BEGIN ATOMIC
  WITH named AS MATERIALIZED (
    SELECT rel, format, is_ours, format('%s.%I', rel, name) AS label,
           (@home@.snowid_key_info(rel, name)).type, @home@._snowid_stem(name) AS stem,
           @home@._snowid_stem((SELECT relname FROM pg_class WHERE oid = rel)) AS table_stem
      FROM unnest(keys)
  )
  SELECT 'warning', label,
         'It may serve as a secret, and a UUIDv7 is a weaker one: it shows its time, and has fewer '
         'random bits.',
         format('If so, keep it random: put %s into exclude.', rel), NULL::oid, false
    FROM named
   WHERE format = 'uuidv7'
     AND (table_stem ~ '(^|_)(token|session|secret|invit|invitation|reset|nonc|api_k|access_k)$'
          OR stem ~ '(^|_)(token|secret|nonc)$')
  UNION ALL
  SELECT 'info', label,
         'It looks like the key of a lookup table, whose IDs an application may know by heart.',
         format('If so, put %s into exclude.', rel), NULL, false
    FROM named
   WHERE format = 'snowflake' AND NOT is_ours
     AND (type = 'smallint'::regtype
          OR table_stem
             ~ '(^|_)(typ|kind|statu|rol|categor|languag|countr|currenc|gender|format)$');
END;

-- One row for each table: of a key with several columns, the one that is nearest to being adopted.
CREATE FUNCTION @home@._snowid_keys_left_alone(schema text, adoption @home@._snowid_adoption)
RETURNS @home@._snowid_hazard[]
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
RETURN ARRAY(
  SELECT DISTINCT ON (rel) (
           'info', format('%s.%I', rel, name),
           format('The plan leaves it alone, since %s.',
                  coalesce(@home@._snowid_why_left_alone(col), 'it is excluded')),
           'If it should make IDs of its own, name it in a call of snowid_adopt.', NULL, false
         )::@home@._snowid_hazard
    FROM @home@._snowid_schema_keys(schema) AS col
   WHERE rel NOT IN (SELECT taken.rel FROM unnest((adoption).columns) AS taken)
   ORDER BY rel, @home@._snowid_default_kind(rel, name) IS NULL,
            @home@._snowid_source_of(rel, name) IS NOT NULL, @home@._snowid_column_number(rel, name)
);

-- What an adoption warns of: all but what the plan itself finds.
CREATE FUNCTION @home@._snowid_doubts(keys @home@._snowid_key[])
RETURNS @home@._snowid_hazard[] SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_hazards_seen(@home@._snowid_snowflake_keys(keys))
    || ARRAY(SELECT doubt FROM @home@._snowid_doubtful_keys(keys) AS doubt);

CREATE FUNCTION @home@._snowid_adoption_report(
  adoption @home@._snowid_adoption, left_alone @home@._snowid_hazard[] DEFAULT NULL)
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
