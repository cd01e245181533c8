-- A wide column is of no use while its sequence still ends where the narrow one did.

-- No catalog says which sequence a trigger draws on, so this looks for its name in the source.
CREATE FUNCTION @home@._snowid_trigger_sequences(relation regclass) RETURNS SETOF regclass STABLE
BEGIN ATOMIC
  SELECT DISTINCT seq.oid::regclass
    FROM pg_trigger
    JOIN pg_proc AS proc ON proc.oid = tgfoid,
         lower(replace(prosrc || pg_get_triggerdef(pg_trigger.oid), '"', '')) AS source,
         pg_class AS seq
    JOIN pg_namespace AS nsp ON nsp.oid = seq.relnamespace
   WHERE tgrelid = relation AND tgtype & 7 = 7  -- before each row's insert
     AND relkind = 'S'
     AND (strpos(source, lower(format('''%s.%s''', nspname, relname))) > 0
          OR strpos(source, lower(format('''%s''', relname))) > 0
             AND nsp.oid IN (SELECT relnamespace FROM pg_class WHERE oid = relation));
END;

-- A sequence that was restarted or has gone round would come to the old rows again. This gives its
-- first value past them, if it is not there yet. Below zero, it is taken to have used all above.
CREATE FUNCTION @home@._snowid_restart_value(sequence regclass, columns @home@._snowid_column[])
RETURNS bigint
BEGIN ATOMIC
  SELECT (next + seqincrement * ceil((highest + 1 - next) / seqincrement))::bigint
    FROM pg_sequence,
         LATERAL (SELECT (@home@._snowid_ask('last_value', sequence)).value::numeric + seqincrement
                       * (@home@._snowid_ask('is_called', sequence)).value::boolean::integer
         ) AS drawn (next),
         (SELECT max(value::bigint)
            FROM unnest(columns),
                 @home@._snowid_ask('index_end', rel, ARRAY[name],
                                    high => least(2 ^ 32, @home@._snowid_highest_of(
                                      @home@._snowid_type_of(rel, name)))::bigint::text)
         ) AS rows (stored),
         greatest(stored, CASE WHEN next < 0 AND (stored <= 0) IS NOT TRUE THEN 2147483647 END)
           AS highest
   WHERE seqrelid = sequence AND highest >= next;
END;

-- A trigger may draw on a sequence for another column, so such a one keeps a limit of its own. So
-- does a small ring, and one whose limit is beyond 32 bits, and therefore meant.
CREATE FUNCTION @home@._snowid_sequence_changes(job @home@._snowid_job)
RETURNS TABLE (sequence regclass, statement text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH drawn_on AS (
    SELECT sequence, array_agg(col) AS columns, bool_or(is_own) AS is_own,
           bool_or(col = ANY ((job).columns)) AS widens
      FROM unnest((job).holders) AS col,
           LATERAL (SELECT @home@._snowid_sequence_of(rel, name), true
                    UNION
                    SELECT @home@._snowid_owned_sequence(rel, name), true
                    UNION
                    SELECT @home@._snowid_trigger_sequences(rel), false
                     WHERE col = (job).request.named[1]
                       AND @home@._snowid_sequence_of(rel, name) IS NULL
           ) AS found (sequence, is_own)
     WHERE (job).request.new_type = 'bigint'::regtype AND sequence IS NOT NULL
       AND NOT (job).converts
     GROUP BY sequence
  )
  SELECT sequence, format('ALTER SEQUENCE %s AS bigint%s', sequence, clauses)
    FROM drawn_on
    JOIN pg_sequence ON seqrelid = sequence,
         LATERAL (SELECT is_own AND NOT (seqcycle AND greatest(seqmax, -(seqmin + 1))
                                                < least(2 ^ 30,
                                                        @home@._snowid_highest_of(seqtypid)))
         ) AS meant (to_grow),
         concat(
           CASE
             WHEN to_grow AND seqincrement > 0 AND seqmax <= 2 ^ 32 THEN ' NO MAXVALUE'
             WHEN to_grow AND seqincrement < 0 AND seqmin >= -(2 ^ 32) THEN ' NO MINVALUE'
           END,
           CASE WHEN to_grow AND seqincrement > 0 AND (widens OR seqmax <= 2 ^ 32) THEN
             ' RESTART WITH ' || @home@._snowid_restart_value(sequence, columns)::text
           END) AS clauses
   WHERE seqtypid <> 'bigint'::regtype OR clauses <> '';
END;
