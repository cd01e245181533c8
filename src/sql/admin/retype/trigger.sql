-- The trigger that keeps a copy up to date. It must never fail the application's statement.
--
-- At first it only logs keys. But a replay commits after the write that it copies, and a snapshot
-- from between the two would read an old row after the swap. So in the end the trigger follows: it
-- changes the copy in the writer's own transaction, and logs the keys only if that fails.

-- Other triggers can change a row again before ours fires for it, so this reads the row as it is
-- now. The first two cases read no other row, which spares SERIALIZABLE writers a conflict.
--
-- A missing row may be one that a replay is inserting. If that has committed by the time we look at
-- the log, the second DELETE finds the row; if not, only a further replay can take it out.
-- Two spellings of a key become one ID, so a converted key must never push another row out.
CREATE FUNCTION @home@._snowid_following_by_key(
  part @home@._snowid_part, copy text, log text, key name[])
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format($body$
    IF TG_OP = 'INSERT' THEN
      %1$s WHERE source.ctid = NEW.ctid;
      IF FOUND THEN RETURN NULL; END IF;
    ELSIF TG_OP = 'UPDATE' AND (old_key.*) %14$s (new_key.*) THEN
      UPDATE %2$s AS target SET (%3$s) = ROW(%4$s) FROM ONLY %5$s AS source
       WHERE source.ctid = NEW.ctid AND (%6$s) %14$s (%7$s);
      IF FOUND THEN RETURN NULL; END IF;
    END IF;
    DELETE FROM %2$s AS target WHERE (%6$s) %14$s (%7$s);
    IF NOT FOUND THEN
      PERFORM FROM %9$s AS logged WHERE (logged.*) %14$s (old_key.*);
      IF FOUND THEN RAISE no_data_found; END IF;
    END IF;
    DELETE FROM %2$s AS target WHERE (%6$s) %14$s (%7$s) OR %8$s AND (%6$s) %14$s (%10$s);
    %1$s WHERE (%11$s) %14$s (%12$s) OR (%11$s) %14$s (%13$s);
    RETURN NULL;$body$,
           format('%s FROM ONLY %s AS source',
                  @home@._snowid_copying(part, copy, 'source'), (part).rel),
           copy, @home@._snowid_values(as_is, NULL, stored),
           @home@._snowid_values(part, 'source', stored), (part).rel,
           @home@._snowid_values(as_is, 'target', key),
           @home@._snowid_values(as_is, 'old_key', key),
           (NOT converts)::text, log,
           @home@._snowid_values(as_is, 'new_key', key),
           @home@._snowid_values(as_is, 'source', key), @home@._snowid_values(as_is, 'OLD', key),
           @home@._snowid_values(as_is, 'NEW', key), 'OPERATOR(pg_catalog.=)')
    FROM unnest(ARRAY[@home@._snowid_as_is(part)]) AS as_is,
         @home@._snowid_stored_columns((part).rel) AS stored,
         @home@._snowid_converts_key(part) AS converts
   WHERE key IS NOT NULL;
END;

-- With no key, equal rows stand for each other, so the order of the events does not matter.
CREATE FUNCTION @home@._snowid_following_by_value(part @home@._snowid_part, copy text, log text)
RETURNS text STABLE
RETURN format($body$
    IF TG_OP <> 'INSERT' THEN
      DELETE FROM %1$s
       WHERE ctid = (SELECT target.ctid FROM %1$s AS target WHERE %2$s = old_key.hash_record
                        AND %3$s = %4$s LIMIT 1 FOR UPDATE SKIP LOCKED);
      IF NOT FOUND THEN INSERT INTO %5$s VALUES (old_key.*); END IF;
    END IF;
    IF TG_OP <> 'DELETE' THEN %6$s; END IF;
    RETURN NULL;$body$,
  copy, @home@._snowid_row_key(@home@._snowid_as_is(part), 'target'),
  @home@._snowid_row_image(@home@._snowid_as_is(part), 'target'),
  @home@._snowid_row_image(part, 'OLD'), log, @home@._snowid_copying(part, copy, 'NEW'));

-- It runs as the table's owner, since a writer has no right on the copy. A key can fail to convert,
-- or have been renamed. A handler around no write costs no transaction ID.
CREATE FUNCTION @home@._snowid_trigger_function(
  part @home@._snowid_part, copy text, follows boolean)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format(
           'FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER '
           'SET search_path = pg_catalog, %s, public, pg_temp SET lock_timeout = 0 SET jit = off '
           'SET enable_seqscan = off SET extra_float_digits = 1 SET row_security = on AS %L',
           copy, relnamespace::regnamespace, format($body$
#variable_conflict use_variable
DECLARE
  old_key %2$s;
  new_key %2$s;
BEGIN
  IF TG_OP = 'TRUNCATE' THEN TRUNCATE %1$s; RETURN NULL; END IF;
  BEGIN old_key := ROW(%3$s); EXCEPTION WHEN OTHERS THEN NULL; END;
  BEGIN new_key := ROW(%4$s); EXCEPTION WHEN OTHERS THEN NULL; END;%5$s
  INSERT INTO %2$s SELECT old_key.* WHERE TG_OP <> 'INSERT'
   UNION ALL SELECT new_key.* WHERE TG_OP <> 'DELETE';
  RETURN NULL;
END$body$,
             copy, log, @home@._snowid_row_key(part, 'OLD'), @home@._snowid_row_key(part, 'NEW'),
             CASE WHEN follows THEN format($body$
  BEGIN
    SET LOCAL lock_timeout = '100ms';
    IF row_security_active(TG_RELID) THEN RAISE insufficient_privilege; END IF;%s
  EXCEPTION WHEN OTHERS THEN NULL;
  END;$body$,
               coalesce(@home@._snowid_following_by_key(
                          part, copy, log, @home@._snowid_unique_columns((part).rel)),
                        @home@._snowid_following_by_value(part, copy, log)))
             END))
    FROM pg_class, concat(copy, '_log') AS log
   WHERE oid = (part).rel;
END;
