-- Widening and conversion, online. The steps wait for their locks for as long as it takes, and hold
-- up no query for long.

CREATE FUNCTION @home@.snowid_widen_plan(
  relation regclass, column_name text DEFAULT NULL, batch_size integer DEFAULT 200000,
  pause interval DEFAULT '0', also text[] DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_retype_plan(
           (@home@._snowid_key_column(relation, column_name) || @home@._snowid_key_columns(also),
            'bigint', false),
           false, batch_size, pause);
END;
COMMENT ON FUNCTION @home@.snowid_widen_plan IS
  'the steps that make a key bigint while the application runs; changes nothing';

CREATE FUNCTION @home@.snowid_widen_schema_plan(
  schema text, exclude regclass[] DEFAULT NULL, also text[] DEFAULT NULL,
  batch_size integer DEFAULT 200000, pause interval DEFAULT '0')
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT *
    FROM @home@._snowid_retype_plan(
           (ARRAY(SELECT col
                    FROM @home@._snowid_schema_keys(schema, exclude) AS col,
                         @home@._snowid_type_of(rel, name) AS type
                   WHERE @home@._snowid_format_for(type) = 'snowflake'
                     AND @home@._snowid_is_generated(rel, name)
                     AND (@home@._snowid_is_narrow(type)
                          OR (SELECT @home@._snowid_is_narrow(seqtypid)
                                FROM pg_sequence
                               WHERE seqrelid = @home@._snowid_sequence_of(rel, name)))
                   ORDER BY rel, name) || @home@._snowid_key_columns(also),
            'bigint', false),
           false, batch_size, pause,
           ARRAY(SELECT oid
                   FROM pg_class
                  WHERE relnamespace = @home@._snowid_schema_named(schema)
                    AND relkind IN ('r', 'p')));
END;
COMMENT ON FUNCTION @home@.snowid_widen_schema_plan IS
  'the steps that make every narrow generated key of a schema bigint; changes nothing';

CREATE FUNCTION @home@.snowid_convert_plan(
  relation regclass, to_type regtype, column_name text DEFAULT NULL,
  batch_size integer DEFAULT 200000, pause interval DEFAULT '0', also text[] DEFAULT NULL,
  respell boolean DEFAULT false)
RETURNS TABLE (step integer, statement text, lock text, note text)
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22023', 'to_type must be ulid, uuid, ksuid, bigint or snowflake')
   WHERE @home@._snowid_is_id_type(to_type) IS NOT TRUE;
  SELECT @home@._snowid_fail(
           '0A000', format('the portable edition cannot convert a key to %s', typname),
           detail => 'That type is a domain over text here, and would save no space.')
    FROM pg_type
   WHERE oid = to_type AND @home@._snowid_is_text(typbasetype);

  SELECT *
    FROM @home@._snowid_retype_plan(
           (@home@._snowid_key_column(relation, column_name) || @home@._snowid_key_columns(also),
            to_type, respell IS TRUE),
           true, batch_size, pause);
END;
COMMENT ON FUNCTION @home@.snowid_convert_plan IS
  'the steps that give a key of text a real type while the application runs; changes nothing';

CREATE FUNCTION @home@._snowid_retype_turn(
  step text, columns text[], to_type regtype, respell boolean, batch_size integer, pause interval,
  turn integer, callers_path text)
RETURNS @home@._snowid_turn
SET lock_timeout = 0 SET row_security = off SET default_tablespace = '' SET datestyle = ISO
SET extra_float_digits = 1 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_pace(batch_size, pause);
  SELECT @home@._snowid_fail('22023', format('%L is no step of a plan', left(step, 100)))
   WHERE NOT coalesce(step IN ('prepare', 'copy', 'catch up', 'swap'), false);
  SELECT pg_sleep_for(CASE step WHEN 'copy' THEN pause ELSE '50 ms' END) WHERE turn > 1;

  SELECT CASE step
           WHEN 'prepare' THEN @home@._snowid_prepare_turn(request)
           WHEN 'copy' THEN (
             SELECT @home@._snowid_fill_turn(part, batch_size, turn, callers_path)
               FROM unnest((@home@._snowid_parts_for(named, request))[:1]) AS part)
           WHEN 'catch up' THEN @home@._snowid_catch_up_turn(
             (@home@._snowid_job_for(request)).parts, turn, callers_path)
           ELSE @home@._snowid_swap_turn(@home@._snowid_job_for(request), turn, callers_path)
         END
    FROM unnest(ARRAY[(ARRAY(SELECT @home@._snowid_column_named(unnest(columns))), to_type,
                       respell IS TRUE)::@home@._snowid_retype]) AS request;
END;

CREATE FUNCTION @home@._snowid_replay(part @home@._snowid_part, callers_path text) RETURNS void
SET lock_timeout = '200ms' SET row_security = off SET extra_float_digits = 1 SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_claim(ARRAY[part]);
  SELECT @home@._snowid_run('replay', part, callers_path => callers_path);
END;

-- A replay that meets a writer gives way, and comes again in a later turn. A duplicate is such a
-- meeting too, unless it stays.
--
-- A procedure that commits can have no SET clause, so it sets its path anew in each transaction.
CREATE PROCEDURE @home@.snowid_widen_step(
  step text, columns text[], to_type regtype DEFAULT 'bigint', respell boolean DEFAULT false,
  batch_size integer DEFAULT 200000, pause interval DEFAULT '0')
LANGUAGE plpgsql AS $$
DECLARE
  callers_path CONSTANT pg_catalog.text :=
    pg_catalog.current_setting('search_path'::pg_catalog.text);
  reported_at pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  duplicates pg_catalog.int4 := 0;
  is_last pg_catalog.bool;
  replays pg_catalog.text[];
  part pg_catalog.text;
  progress pg_catalog.text;
BEGIN
  FOR turn IN 1 .. 2147483647 LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = pg_catalog, pg_temp;
    EXECUTE format('SELECT * FROM %s._snowid_retype_turn($1, $2, $3, $4, $5, $6, $7, $8)',
                   @home_name@)
       INTO is_last, replays, progress
      USING step, columns, to_type, respell, batch_size, pause, turn, callers_path;
    EXIT WHEN is_last IS NOT FALSE;
    IF progress IS NOT NULL AND clock_timestamp() > reported_at + interval '5 s' THEN
      RAISE NOTICE '%', progress;
      reported_at := clock_timestamp();
    END IF;

    FOREACH part IN ARRAY coalesce(replays, '{}') LOOP
      COMMIT;
      SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
      SET LOCAL search_path = pg_catalog, pg_temp;
      BEGIN
        EXECUTE format('SELECT %1$s._snowid_replay($1::%1$s._snowid_part, $2)', @home_name@)
          USING part, callers_path;
      EXCEPTION
        WHEN serialization_failure OR lock_not_available OR deadlock_detected THEN NULL;
        WHEN unique_violation OR exclusion_violation THEN
          duplicates := duplicates + 1;
          IF duplicates > 20 THEN RAISE; END IF;
      END;
    END LOOP;
  END LOOP;
END
$$;
COMMENT ON PROCEDURE @home@.snowid_widen_step IS
  'a step of snowid_widen_plan: prepare, copy, catch up or swap';

CREATE PROCEDURE @home@.snowid_widen_validate(relation regclass, constraint_name name)
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_validate((relation, constraint_name));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_validate IS
  'a step of snowid_widen_plan: check the old rows against a constraint';

CREATE FUNCTION @home@._snowid_abandon(named @home@._snowid_column[]) RETURNS void
BEGIN ATOMIC
  SELECT CASE
           WHEN count(function) > 0 THEN (@home@._snowid_discard(
             array_agg(DISTINCT holder.rel) FILTER (WHERE function > 0))).progress
           WHEN @home@._snowid_is_id_type(@home@._snowid_type_of(named[1].rel, named[1].name)) THEN
             @home@._snowid_fail(
               '55000', format('column %I of %s has no change of type to abandon',
                               named[1].name, named[1].rel),
               'A change cannot be taken back after its swap.',
               'Make the plan again, to see what is left of it.')::text
         END
    FROM unnest(named) AS col,
         @home@._snowid_holders(col.rel, col.name) AS holder
    LEFT JOIN @home@._snowid_work_on(holder.rel) ON true;
END;

CREATE PROCEDURE @home@.snowid_widen_abandon(
  relation regclass, column_name text DEFAULT NULL, also text[] DEFAULT NULL)
SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_require_owner(relation);
  SELECT @home@._snowid_abandon(
    @home@._snowid_key_column(relation, column_name) || @home@._snowid_key_columns(also));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_abandon IS
  'take back a widening or a conversion that has not come to its swap';
