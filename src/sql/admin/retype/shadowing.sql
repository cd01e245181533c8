-- The steps that make the shadows and fill them.

CREATE TYPE @home@._snowid_shadowing AS (rel regclass, names name[], new_type regtype);

-- The trigger's body. If the column is renamed meanwhile, the check leads to its new name.
CREATE FUNCTION @home@._snowid_copying(name name, shadow name, new_type regtype) RETURNS text STABLE
RETURN format($body$BEGIN
  NEW.%1$I := %2$s;
  RETURN NEW;
EXCEPTION WHEN undefined_column THEN
  EXECUTE (SELECT pg_catalog.format(%3$L, attname)
             FROM pg_catalog.pg_constraint
             JOIN pg_catalog.pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
            WHERE conrelid = TG_RELID AND conname = %1$L AND attname <> conname)
     INTO NEW.%1$I USING NEW;
  RETURN NEW;
END$body$, shadow, @home@._snowid_conversion(format('NEW.%I', name), new_type),
  'SELECT ' || @home@._snowid_conversion('($1).%I', new_type));

-- The trigger's name sorts after those of the table's own, which may change the column. It fires on
-- a subscriber too.
CREATE FUNCTION @home@._snowid_shadow_steps(wanted @home@._snowid_shadowing)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_script(
           format('ALTER TABLE %1$s ADD COLUMN %2$I %3$s, '
                  'ADD CONSTRAINT %2$I CHECK (%4$s %2$I IS NOT DISTINCT FROM %5$s) NOT VALID',
                  rel, shadow, new_type,
                  CASE WHEN attnotnull THEN format('%I IS NOT NULL AND', shadow) END,
                  @home@._snowid_conversion(quote_ident(attname), new_type)),
           format('CREATE FUNCTION %s RETURNS trigger LANGUAGE plpgsql AS %L',
                  copier, @home@._snowid_copying(attname, shadow, new_type)),
           format('ALTER FUNCTION %s OWNER TO %s', copier, relowner::regrole),
           format('CREATE TRIGGER %I BEFORE INSERT OR UPDATE ON %s FOR EACH ROW '
                  'EXECUTE FUNCTION %s', '~' || shadow, rel, copier),
           format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', rel, '~' || shadow)))
    FROM unnest(ARRAY[wanted])
    JOIN pg_class ON oid = rel
    JOIN pg_attribute ON attrelid = rel AND attname = ANY (names) AND attnum > 0,
         @home@._snowid_shadow_name(attname) AS shadow,
         format('%s.%I()', relnamespace::regnamespace, @home@._snowid_shadow_name(relname, attname))
           AS copier
   WHERE @home@._snowid_converts((@home@.snowid_key_info(rel, attname)).type, new_type)
     AND attname NOT IN (SELECT name FROM @home@._snowid_shadows(rel))
   ORDER BY attnum;
END;

-- Anyone could give a trigger the name of ours, so this goes by what it runs.
CREATE FUNCTION @home@._snowid_only_copies(trigger oid) RETURNS boolean STABLE
RETURN EXISTS (
  SELECT FROM pg_trigger
    JOIN pg_proc AS proc ON proc.oid = tgfoid,
         @home@._snowid_shadows(tgrelid)
   WHERE pg_trigger.oid = trigger AND tgqual IS NULL AND proconfig IS NULL
     AND prosrc = @home@._snowid_copying(name, shadow, new_type)
);

-- What keeps a table's triggers and rules out of an update, and the lock that this takes.
CREATE FUNCTION @home@._snowid_quiet_update(
  relation regclass, OUT pausing text, OUT resuming text, OUT lock text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ', relation) || string_agg(effect.pausing, ', '),
         format('ALTER TABLE %s ', relation) || string_agg(effect.resuming, ', '),
         min(effect.lock)
    FROM @home@._snowid_side_effects(relation) AS effect
   WHERE on_update AND NOT @home@._snowid_only_copies(trigger);
END;

-- The plan has looked too, but a table's owner can add code to it between two steps.
CREATE FUNCTION @home@._snowid_require_safe_writing(relation regclass) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(format('cannot change the type of a key in %s', relation),
                                   array_agg(risk))
    FROM @home@._snowid_family(relation), @home@._snowid_writing_risks(rel, '{}') AS risk;
END;

CREATE TYPE @home@._snowid_batch AS (rel regclass, first_page bigint, end_page bigint);

-- A batch has a transaction to itself, so its SET CONSTRAINTS reaches no one else's.
CREATE FUNCTION @home@._snowid_batch_steps(batch @home@._snowid_batch)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_writing((batch).rel);

  SELECT unnest(ARRAY[
           @home@._snowid_change('SET CONSTRAINTS ALL IMMEDIATE'),
           @home@._snowid_change(pausing),
           @home@._snowid_compute(format('UPDATE ONLY %s SET %s WHERE %s', (batch).rel, copying,
                                         condition)),
           @home@._snowid_change(resuming)])
    FROM @home@._snowid_quiet_update((batch).rel),
         @home@._snowid_unfilled_rows((batch).rel, (batch).first_page, (batch).end_page)
           AS condition,
         (SELECT string_agg(format('%I = %s', shadow,
                                   @home@._snowid_conversion(quote_ident(name), new_type)), ', ')
            FROM @home@._snowid_shadows((batch).rel)) AS shadows (copying)
   WHERE condition IS NOT NULL;
END;

-- The validated check is the proof that a shadow is filled.
CREATE FUNCTION @home@._snowid_filled_steps(relation regclass)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT @home@._snowid_require_safe_writing(relation);

  SELECT @home@._snowid_compute(
           string_agg(format('ALTER TABLE %s VALIDATE CONSTRAINT %I; ', relation, shadow), '')
           || format('ANALYZE %s', relation))
    FROM @home@._snowid_shadows(relation)
   WHERE NOT is_filled;
END;
