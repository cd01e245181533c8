-- What makes keys beside the column's default. It would go on counting, or fail once the adoption
-- has closed the sequence.

CREATE FUNCTION @home@._snowid_sequence_hazards(
  keys @home@._snowid_column[], routines @home@._snowid_routine[])
RETURNS SETOF @home@._snowid_hazard STABLE SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
  WITH counted AS MATERIALIZED (
    SELECT rel, name, format('%s.%I', rel, name) AS key, sequence
      FROM unnest(keys), @home@._snowid_key_sequence(rel, name) AS sequence
  ), spellings AS MATERIALIZED (
    SELECT key, is_table, lower(unnest(ARRAY[relname::text, nspname || '.' || relname])) AS spelling
      FROM counted,
           LATERAL (VALUES (sequence, false), (rel, true)) AS named (object, is_table),
           LATERAL (SELECT relname, (SELECT nspname FROM pg_namespace WHERE oid = relnamespace)
                      FROM pg_class
                     WHERE oid = object
                    OFFSET 0) AS names
     WHERE sequence IS NOT NULL
  ), callers AS MATERIALIZED (
    SELECT id, body FROM unnest(routines) WHERE strpos(body, 'nextval') > 0
  ), sources (class, object, body) AS MATERIALIZED (
    SELECT 'pg_proc'::regclass::oid, id, body FROM callers
    UNION ALL
    SELECT class, object, lower(replace(making, '"', ''))
      FROM counted,
           @home@._snowid_users_of('pg_class'::regclass, sequence, NULL),
           @home@._snowid_define(class, object)
     WHERE class <> 'pg_proc'::regclass
  ), by_name (class, object, key) AS MATERIALIZED (
    SELECT class, object, key
      FROM sources
     CROSS JOIN regexp_matches(
             body, $re$nextval[\s(]+((?:pg_catalog\.)?pg_get_serial_sequence[\s(]+)?'+([^']+)'$re$,
             'g') AS call
      JOIN spellings ON (is_table, spelling) = (call[1] IS NOT NULL, call[2])
  ), found (class, object, key) AS (
    TABLE by_name
    UNION
    SELECT tgr.tableoid, tgr.oid, key
      FROM by_name
      JOIN pg_trigger AS tgr ON (class, object, tgparentid) = ('pg_proc'::regclass, tgfoid, 0)
    UNION
    -- A trigger of the key's own table may work out the name, or use any other sequence.
    SELECT tgr.tableoid, tgr.oid, key
      FROM counted
      JOIN pg_trigger AS tgr ON tgrelid = rel AND tgtype & 7 = 7
      JOIN callers ON id = tgfoid
     WHERE lower(name) IN (
             SELECT unnest(regexp_matches(
               body, $re$new\.(\w+)\s*:?=[^;]*nextval|nextval[^;]*\minto\s+new\.(\w+)$re$, 'g')))
  )
  SELECT 'error', pg_describe_object(class, object, 0),
         format('It makes values of %s with nextval, which gives no Snowflake.', key),
         'Leave that to the column''s default, or call snowflake_generate with the key''s layout.',
         object, false
    FROM found
   WHERE NOT @home@._snowid_is_dismissed(class, object)
  UNION ALL
  SELECT 'warning', format('sequence %s', sequence),
         format('It has INCREMENT %s, so an application may take IDs from it in blocks, as '
                'Hibernate''s pooled allocation does.', seqincrement),
         'Have the application use the column''s default.', sequence, false
    FROM counted
    JOIN pg_sequence ON seqrelid = sequence
   WHERE seqincrement > 1 AND NOT @home@._snowid_is_closed(sequence)
     AND NOT @home@._snowid_is_dismissed('pg_class', sequence);
END;
