-- Adoptions that have come undone, or that left their sequence open.

-- No one counts to 2^40. A counter that is above that was set there, and is suspect if it stands
-- where the Snowflakes of these years do.
CREATE FUNCTION @home@._snowid_check_counting_again() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH counted AS MATERIALIZED (
    SELECT rel, name, sequence, seqstart
      FROM @home@._snowid_generated_columns(), @home@._snowid_sequence_of(rel, name) AS sequence
      JOIN pg_sequence ON seqrelid = sequence
     WHERE @home@._snowid_format_for(type) = 'snowflake' AND NOT @home@._snowid_is_narrow(type)
       AND NOT inherited AND @home@._snowid_default_kind(rel, name) = 'counter'
  )
  SELECT CASE WHEN is_closed THEN 'error' ELSE 'warning' END, format('%s.%I', rel, name),
         CASE
           WHEN is_closed THEN
             'It was adopted, and now draws on its closed sequence, so inserts fail.'
           ELSE 'It holds Snowflakes, and now counts, so new keys have no time and may be out of '
                'order.'
         END,
         format('Call snowid_adopt(%L, %L) with its layout, and mend the migration that set its '
                'default.', rel, name)
    FROM counted,
         @home@._snowid_is_closed(sequence) AS is_closed,
         CAST((@home@._snowid_ask('index_end', rel, ARRAY[name])).value AS bigint) AS highest
   WHERE is_closed OR highest >= 2 ^ 40 AND seqstart < 2 ^ 40
     AND NOT @home@._snowid_is_dismissed('pg_class', rel, @home@._snowid_column_number(rel, name))
     AND ((@home@._snowid_ask('last_value', sequence)).value::bigint < 2 ^ 40 OR EXISTS (
            SELECT FROM unnest('{default, js53}'::text[]) AS layout
             WHERE highest BETWEEN @home@.snowflake_min('2026-01-01 UTC',
                                                        layout::@home@.snowflake_layout)
                               AND @home@.snowflake_max(now() + '1 day',
                                                        layout::@home@.snowflake_layout)));
END;

CREATE FUNCTION @home@._snowid_check_open_sequences() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT CASE WHEN is_reporting THEN 'warning' ELSE 'info' END, format('%s.%I', rel, name),
         format('nextval on its sequence %s still works, and can %s.', sequence, CASE
           WHEN is_reporting THEN 'repeat a Snowflake' ELSE 'make keys that are no Snowflakes'
         END),
         format('CALL %s.snowid_adopt(%L::regclass, %L::text);', @home@._snowid_home(), rel, name)
    FROM @home@._snowid_generated_columns(),
         @home@._snowid_key_sequence(rel, name) AS sequence,
         LATERAL (SELECT @home@._snowid_sequence_of(rel, name) IS NOT NULL) AS how (is_reporting)
   WHERE format = 'snowflake' AND NOT inherited AND NOT @home@._snowid_is_closed(sequence);
END;
