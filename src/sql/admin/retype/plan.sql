-- What is left to do to change a key's type online. The user runs each statement by itself.

CREATE FUNCTION @home@._snowid_step_call(
  step text, columns @home@._snowid_column[], request @home@._snowid_retype, more text DEFAULT NULL)
RETURNS text STABLE
RETURN format(
  'CALL %s.snowid_widen_step(%L::text, %L::text[]%s%s%s)', @home@._snowid_home(), step,
  ARRAY(SELECT format('%s.%I', rel, name) FROM unnest(columns)),
  ', to_type => ' || quote_literal(nullif((request).new_type::text, 'bigint')) || '::regtype',
  CASE WHEN (request).respell THEN ', respell => true' END, more);

-- A partition that must be copied again takes its whole family along.
CREATE FUNCTION @home@._snowid_copy_plan(job @home@._snowid_job, pace text)
RETURNS TABLE (phase integer, statement text, lock text, note text) STABLE
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT rel, stage, log, @home@._snowid_is_partitioned(rel) AS is_partitioned,
           ARRAY(SELECT (rel, name)::@home@._snowid_column FROM unnest(names) AS name) AS columns,
           @home@._snowid_is_filled(part) AS is_filled,
           bool_or(stage IN ('absent', 'stale'))
             OVER (PARTITION BY coalesce(pg_partition_root(rel), rel)) AS starts
      FROM unnest((job).parts) AS part, @home@._snowid_copy_of(part)
  )
  SELECT 1, @home@._snowid_step_call('prepare', columns, (job).request),
         CASE stage WHEN 'absent' THEN 'SHARE ROW EXCLUSIVE' ELSE 'ACCESS EXCLUSIVE' END,
         concat(CASE WHEN stage <> 'absent' THEN 'The table was altered, so it starts again. ' END,
                'Makes an empty copy, and triggers that log what changes. The lock is brief.')
    FROM tables
   WHERE starts AND NOT @home@._snowid_is_partition(rel)
  UNION ALL
  SELECT 2, @home@._snowid_step_call('copy', columns, (job).request, pace), 'ACCESS SHARE',
         'Copies the rows in committed batches, and builds the indexes.'
    FROM tables
   WHERE (starts OR NOT is_filled) AND NOT is_partitioned
  UNION ALL
  SELECT 3, @home@._snowid_step_call('catch up', (job).request.named, (job).request),
         'ACCESS SHARE',
         'Replays the logs, and waits for older transactions. From here to the swap, each write '
         'goes to the copy too.'
   WHERE (job).parts <> '{}'
  UNION ALL
  SELECT 4, 'VACUUM ' || string_agg(CASE
              WHEN starts THEN @home@._snowid_new_copy(rel) || '_log' ELSE log::text
            END, ', '),
         'SHARE UPDATE EXCLUSIVE', 'Keeps old snapshots on standbys from reading old rows.'
    FROM tables
   WHERE NOT is_partitioned
     AND EXISTS (SELECT FROM pg_stat_replication
                 UNION ALL
                 SELECT FROM pg_replication_slots WHERE slot_type = 'physical')
  HAVING count(*) > 0;
END;

-- What the user may have to do beside the plan.
CREATE FUNCTION @home@._snowid_swap_advice(
  job @home@._snowid_job, dependents @home@._snowid_dependent[])
RETURNS text
RETURN concat_ws(' ',
  (SELECT format('These may hold the key too, with no foreign key, so consider also => %L.',
                 array_agg(format('%s.%I', rel, name) ORDER BY rel::text COLLATE "C", name))
     FROM @home@._snowid_suspects(
            @home@._snowid_sure_carriers((job).request.named), '{}',
            CASE WHEN (job).converts THEN '{text, varchar, bpchar}' ELSE '{smallint, integer}'
            END::regtype[])
   HAVING count(*) > 0),
  (SELECT 'These still keep the key within 32 bits, so change them afterwards: '
          || string_agg(format('%s of %s', label, rel), ', ' ORDER BY rel, label) || '.'
     FROM unnest((job).parts),
          @home@._snowid_expression_trials(rel, names),
          @home@._snowid_try_id(rel, names, object, reads_others, 4294967296)
    WHERE rejects AND NOT (job).converts),
  CASE WHEN (job).converts AND @home@._snowid_format_for((job).request.new_type)
                               IN ('uuidv7', 'snowflake') THEN
    'Statements that were prepared with the key as a parameter then fail, until the application '
    'reconnects.'
  END,
  (SELECT 'A call of these that is under way at that moment fails: '
          || string_agg(label, ', ' ORDER BY label) || '.'
     FROM unnest(dependents)
    WHERE kind = 'routine'),
  CASE WHEN EXISTS (SELECT FROM pg_publication_tables, unnest((job).parts)
                     WHERE format('%I.%I', schemaname, tablename) = rel::text) THEN
    'Change the same columns on each logical subscriber before this step.'
  END);

-- `tables` are those whose unvalidated constraints the plan takes up, beside the job's own.
CREATE FUNCTION @home@._snowid_swap_plan(
  job @home@._snowid_job, dependents @home@._snowid_dependent[], tables oid[])
RETURNS TABLE (phase integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT 5, @home@._snowid_step_call('swap', (job).request.named, (job).request),
         'ACCESS EXCLUSIVE',
         rtrim(concat_ws(' ',
           'Puts the copies in the place of the tables, and makes what depends on those again. '
           'Until this step, snowid_widen_abandon takes all of it back.',
           'It runs ' || sequences.changes || '.', @home@._snowid_swap_advice(job, dependents)))
    FROM (SELECT string_agg(statement, '; ' ORDER BY statement)
            FROM @home@._snowid_sequence_changes(job)) AS sequences (changes)
   WHERE (job).parts <> '{}' OR sequences.changes IS NOT NULL
  UNION ALL
  SELECT 6, format('CALL %s.snowid_widen_validate(%L::regclass, %L::name)',
                   @home@._snowid_home(), rel, name),
         'SHARE UPDATE EXCLUSIVE',
         concat('Checks the old rows again. New rows are checked all along.',
                CASE WHEN is_foreign AND @home@._snowid_is_partitioned(rel) THEN
                  ' It then locks both tables for a moment, to join the partitions'' foreign keys.'
                END)
    FROM (SELECT host, conname, contype = 'f'
            FROM unnest(dependents)
            JOIN pg_constraint ON oid = object
           WHERE kind IN ('check', 'foreign key') AND convalidated
          UNION
          SELECT rel, name, other <> 0
            FROM @home@._snowid_unvalidated()
           WHERE ARRAY[rel, host, other]::oid[]
                 && (tables || ARRAY(SELECT holder.rel::oid FROM unnest((job).holders) AS holder))
         ) AS unvalidated (rel, name, is_foreign)
  UNION ALL
  SELECT 7, format('ANALYZE %s', rel), 'SHARE UPDATE EXCLUSIVE',
         'Gathers the statistics that a copy could not have.'
    FROM (SELECT host FROM unnest(dependents) WHERE kind = 'statistics' OR refresh IS NOT NULL
          UNION
          SELECT rel
            FROM unnest((job).parts)
           WHERE @home@._snowid_is_partitioned(rel) AND NOT @home@._snowid_is_partition(rel)
         ) AS unanalyzed (rel);
END;

CREATE FUNCTION @home@._snowid_require_pace(batch_size integer, pause interval) RETURNS void
RETURN CASE WHEN (batch_size > 0 AND pause >= '0') IS NOT TRUE THEN
  @home@._snowid_fail('22023', 'batch_size must be positive, and pause must not be negative')
END;

CREATE FUNCTION @home@._snowid_retype_plan(
  request @home@._snowid_retype, from_text boolean, batch_size integer, pause interval,
  tables oid[] DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, note text)
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_pace(batch_size, pause);
  SELECT @home@._snowid_fail('42804', format(
           'cannot %s column %I of %s, whose type is %s',
           CASE WHEN from_text THEN 'convert' ELSE 'widen' END, name, rel, type))
    FROM unnest((request).named), @home@._snowid_type_of(rel, name) AS type
   WHERE CASE
           WHEN from_text THEN @home@._snowid_is_text(type) OR type = (request).new_type
           ELSE @home@._snowid_format_for(type) = 'snowflake'
         END IS NOT TRUE;

  WITH found AS MATERIALIZED (
    SELECT job, dependents
      FROM unnest(ARRAY[@home@._snowid_job_for(request)]) AS job,
           @home@._snowid_swapped_dependents(job.parts) AS dependents,
           @home@._snowid_refuse_change(
             (request).named[1].rel, ARRAY(SELECT @home@._snowid_job_obstacles(job, dependents)))
  )
  SELECT (row_number() OVER (ORDER BY phase, statement COLLATE "C"))::integer, statement, lock, note
    FROM found,
         LATERAL (SELECT *
                    FROM @home@._snowid_copy_plan(job, format(
                           ', batch_size => %s, pause => %L::interval', batch_size, pause))
                  UNION ALL
                  SELECT * FROM @home@._snowid_swap_plan(job, dependents, tables)) AS steps
   ORDER BY 1;
END;
