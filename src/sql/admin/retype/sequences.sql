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

-- A sequence that was restarted below zero, to buy time, would come to the old rows again.
CREATE FUNCTION @home@._snowid_restart_value(sequence regclass, col @home@._snowid_column)
RETURNS bigint
BEGIN ATOMIC
  SELECT greatest(stored.value::bigint + 1, 2147483648)
    FROM @home@._snowid_ask('last_value', sequence) AS drawn,
         @home@._snowid_ask('index_end',
                            CASE WHEN drawn.value::bigint < 0 THEN (col).rel END,
                            ARRAY[(col).name]) AS stored
   WHERE drawn.value::bigint < 0 AND coalesce(stored.value::bigint > 0, true);
END;

-- A trigger may draw on a sequence for another column, so such a one keeps a limit of its own. So
-- does one that cycles, or whose limit is beyond 32 bits, and therefore meant.
CREATE FUNCTION @home@._snowid_sequence_changes(job @home@._snowid_job)
RETURNS TABLE (sequence regclass, statement text) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  WITH drawn_on AS (
    SELECT DISTINCT ON (sequence) sequence, col, is_own
      FROM unnest((job).holders) AS col,
           LATERAL (SELECT @home@._snowid_sequence_of(rel, name), true
                    UNION ALL
                    SELECT @home@._snowid_owned_sequence(rel, name), true
                    UNION ALL
                    SELECT @home@._snowid_trigger_sequences(rel), false
                     WHERE col = (job).key AND @home@._snowid_sequence_of(rel, name) IS NULL
           ) AS found (sequence, is_own)
     WHERE (job).new_type = 'bigint'::regtype AND sequence IS NOT NULL
     ORDER BY sequence, NOT is_own, @home@._snowid_is_partition(rel)
  )
  SELECT sequence, format('ALTER SEQUENCE %s AS bigint%s', sequence, clauses)
    FROM drawn_on
    JOIN pg_sequence ON seqrelid = sequence,
         concat(
           CASE
             WHEN seqcycle OR NOT is_own THEN NULL
             WHEN seqincrement > 0 AND seqmax <= 2 ^ 32 THEN ' NO MAXVALUE'
             WHEN seqincrement < 0 AND seqmin >= -(2 ^ 32) THEN ' NO MINVALUE'
           END,
           CASE WHEN seqincrement > 0 AND seqmin < 0 AND is_own AND NOT seqcycle THEN
             ' RESTART WITH ' || @home@._snowid_restart_value(sequence, col)::text
           END) AS clauses
   WHERE seqtypid <> 'bigint'::regtype OR clauses <> '';
END;
