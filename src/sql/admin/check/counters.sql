-- A counted key ends where its sequence does, or the narrowest column that holds it.

CREATE FUNCTION @home@._snowid_check_counters() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH counted AS MATERIALIZED (
    SELECT key.rel, key.name, sequence, sign(seqincrement::numeric) AS direction, narrowest.label,
           least(narrowest.highest,
                 CASE WHEN seqincrement > 0 THEN seqmax ELSE -seqmin::numeric END) AS room
      FROM @home@._snowid_generated_columns() AS key,
           @home@._snowid_sequence_of(key.rel, key.name) AS sequence,
           pg_sequence,
           LATERAL (SELECT format('%s.%I', holder.rel, holder.name),
                           @home@._snowid_highest_of(holder.type)
                      FROM @home@._snowid_holders(key.rel, key.name) AS holder
                     ORDER BY 2, holder.rel <> key.rel
                     LIMIT 1) AS narrowest (label, highest)
     WHERE seqrelid = sequence AND NOT seqcycle AND key.format IS NULL AND NOT key.inherited
       AND (@home@._snowid_is_narrow(key.type) OR key.type = 'bigint'::regtype)
  ), measured AS MATERIALIZED (
    SELECT rel, name, label, room, coalesce(drawn.state, stored.state) AS state,
           coalesce(drawn.error, stored.error) AS error,
           greatest(drawn.value::numeric * direction,
                    CASE direction WHEN 1 THEN stored.value::numeric END) / room AS used
      FROM counted,
           @home@._snowid_ask('last_value', sequence) AS drawn,
           @home@._snowid_ask('index_end', rel, ARRAY[name]) AS stored
     WHERE room > 0
  )
  SELECT CASE WHEN used >= 0.95 THEN 'error' ELSE 'warning' END, label,
         format('The integer key %s.%I is near its end: it has used %s%% of the %s values that '
                'fit.', rel, name, floor(100 * used), room),
         format('Widen it with snowid_widen_plan(%L, %L), and then call snowid_adopt.', rel, name)
    FROM measured
   WHERE used >= 0.75
  UNION ALL
  -- No one counts to the end of a bigint, so only the narrower keys are worth a row.
  SELECT (@home@._snowid_unseen(format('%s.%I', rel, name), 'highest value', rel, state, error)).*
    FROM measured
   WHERE error IS NOT NULL AND room < 2 ^ 62 AND (used >= 0.75) IS NOT TRUE;
END;
