-- The steps that make the shadows and fill them.

-- The trigger's name sorts after those of the table's own, which may change the column. It fires on
-- a subscriber too.
CREATE FUNCTION @home@._snowid_shadow_steps(columns @home@._snowid_column[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_change(@home@._snowid_script(
           format('ALTER TABLE %1$s ADD COLUMN %2$I bigint, '
                  'ADD CONSTRAINT %2$I CHECK (%3$s %2$I IS NOT DISTINCT FROM %4$I) NOT VALID',
                  col.rel, shadow,
                  CASE WHEN attnotnull THEN format('%I IS NOT NULL AND', shadow) END, attname),
           format('CREATE FUNCTION %s RETURNS trigger LANGUAGE plpgsql AS %L',
                  copier, format('BEGIN NEW.%I := NEW.%I; RETURN NEW; END', shadow, attname)),
           format('ALTER FUNCTION %s OWNER TO %s', copier, relowner::regrole),
           format('CREATE TRIGGER %I BEFORE INSERT OR UPDATE ON %s FOR EACH ROW '
                  'EXECUTE FUNCTION %s', '~' || shadow, col.rel, copier),
           format('ALTER TABLE %s ENABLE ALWAYS TRIGGER %I', col.rel, '~' || shadow)))
    FROM unnest(columns) AS col
    JOIN pg_class ON oid = col.rel
    JOIN pg_attribute ON (attrelid, attname) = (col.rel, col.name),
         @home@._snowid_shadow_name(attname) AS shadow,
         format('%s.%I()', relnamespace::regnamespace, @home@._snowid_shadow_name(relname, attname))
           AS copier
   WHERE @home@._snowid_is_narrow(atttypid)
     AND attname NOT IN (SELECT name FROM @home@._snowid_shadows(col.rel))
   ORDER BY attrelid, attnum;
END;

-- What keeps a table's triggers and rules out of an update, and the lock that this takes.
CREATE FUNCTION @home@._snowid_quiet_update(
  relation regclass, OUT pausing text, OUT resuming text, OUT lock text)
STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT format('ALTER TABLE %s ', relation) || string_agg(effect.pausing, ', '),
         format('ALTER TABLE %s ', relation) || string_agg(effect.resuming, ', '),
         min(effect.lock)
    FROM @home@._snowid_side_effects(relation) AS effect
   WHERE on_update;
END;

CREATE TYPE @home@._snowid_batch AS (rel regclass, first_page bigint, end_page bigint);

-- A batch has a transaction to itself, so its SET CONSTRAINTS reaches no one else's.
CREATE FUNCTION @home@._snowid_batch_steps(batch @home@._snowid_batch)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT unnest(ARRAY[
           @home@._snowid_change('SET CONSTRAINTS ALL IMMEDIATE'),
           @home@._snowid_change(pausing),
           @home@._snowid_compute(format('UPDATE ONLY %s SET %s WHERE %s', (batch).rel, copying,
                                         condition)),
           @home@._snowid_change(resuming)])
    FROM @home@._snowid_quiet_update((batch).rel),
         @home@._snowid_unfilled_rows((batch).rel, (batch).first_page, (batch).end_page)
           AS condition,
         (SELECT string_agg(format('%I = %I', shadow, name), ', ')
            FROM @home@._snowid_shadows((batch).rel)) AS shadows (copying)
   WHERE condition IS NOT NULL;
END;

-- The validated check is the proof that a shadow is filled.
CREATE FUNCTION @home@._snowid_filled_steps(relation regclass)
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT @home@._snowid_compute(
           string_agg(format('ALTER TABLE %s VALIDATE CONSTRAINT %I; ', relation, shadow), '')
           || format('ANALYZE %s', relation))
    FROM @home@._snowid_shadows(relation)
   WHERE NOT is_filled;
END;
