-- The steps that make the shadows and fill them.

CREATE PROCEDURE @home@.snowid_widen_prepare(relation regclass, column_names name[]) SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_lock_gently(ARRAY[format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', relation)]);
  -- The trigger's name sorts after those of the table's own, which may change the column. It fires on
  -- a subscriber too.
  SELECT @home@.snowid_run(format($ddl$
           ALTER TABLE %1$s ADD COLUMN %3$I bigint, ADD CONSTRAINT %3$I CHECK (%4$s %3$I IS NOT DISTINCT FROM %2$I) NOT VALID;
           CREATE FUNCTION %5$s RETURNS trigger LANGUAGE plpgsql AS %6$L;
           ALTER FUNCTION %5$s OWNER TO %8$s;
           CREATE TRIGGER %7$I BEFORE INSERT OR UPDATE ON %1$s FOR EACH ROW EXECUTE FUNCTION %5$s;
           ALTER TABLE %1$s ENABLE ALWAYS TRIGGER %7$I$ddl$,
           relation, a.attname, shadow, CASE WHEN a.attnotnull THEN format('%I IS NOT NULL AND', shadow) END,
           format('%s.%I()', c.relnamespace::regnamespace, @home@.snowid_shadow_name(c.relname, a.attname)),
           format('BEGIN NEW.%I := NEW.%I; RETURN NEW; END', shadow, a.attname), '~' || shadow, c.relowner::regrole))
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid, @home@.snowid_shadow_name(a.attname) AS shadow
   WHERE c.oid = relation AND a.attname = ANY (column_names) AND a.atttypid IN ('smallint'::regtype, 'integer'::regtype)
     AND a.attname NOT IN (SELECT name FROM @home@.snowid_shadows(relation));
END;
COMMENT ON PROCEDURE @home@.snowid_widen_prepare IS 'internal: a step of snowid_widen_plan';

CREATE FUNCTION @home@.snowid_backfill_pages(relation regclass, first_page bigint, end_page bigint, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH batch AS MATERIALIZED (
    SELECT string_agg(format('%I = %I', shadow, name), ', ') AS copying,
           format('WHERE ctid >= ''(%s,0)'' AND ctid < ''(%s,0)'' AND (%s)', first_page, end_page,
                  string_agg(format('%I IS NULL AND %I IS NOT NULL', shadow, name), ' OR ')) AS condition
      FROM @home@.snowid_shadows(relation) HAVING count(*) > 0
  )
  SELECT CASE WHEN hushed.lock IS NOT NULL THEN
           @home@.snowid_lock_gently(ARRAY[format('LOCK TABLE %s IN SHARE UPDATE EXCLUSIVE MODE', relation)]) END,
         @home@.snowid_run_patiently(ARRAY['SET CONSTRAINTS ALL IMMEDIATE', hushed.before,
                                           format('UPDATE ONLY %s SET %s %s', relation, copying, condition), hushed.after],
                                     '400 ms', path => path)
    FROM batch, @home@.snowid_hushing(relation, true) AS hushed,
         -- Pages that an earlier run has filled need no lock.
         @home@.snowid_try(format('SELECT true FROM ONLY %s %s LIMIT 1', relation, condition)) AS unfilled
   WHERE num_nonnulls(unfilled.value, unfilled.error) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_backfill_pages IS 'internal: one batch of a backfill';

-- Goes by pages, which needs no index. Rows that move meanwhile pass the trigger. A procedure that
-- commits can have no SET clause, so it sets its path anew in each transaction.
CREATE PROCEDURE @home@.snowid_widen_backfill(relation regclass, batch_size integer, pause interval,
                                              home text DEFAULT @home@.snowid_home()) LANGUAGE plpgsql AS $$
DECLARE
  path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path'::pg_catalog.text);
  pages pg_catalog.int8;
  batch_pages pg_catalog.int8;
  done pg_catalog.int8 := 0;
  reported_at pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  finish pg_catalog.text;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  EXECUTE format($query$SELECT string_agg(format('ALTER TABLE %%s VALIDATE CONSTRAINT %%I; ', $1, shadow), '') || 'ANALYZE ' || $1::text
                          FROM %s.snowid_shadows($1) WHERE NOT is_filled$query$, home) INTO finish USING relation;
  IF finish IS NULL THEN RETURN; END IF;
  SELECT pg_relation_size(oid) / current_setting('block_size')::integer,
         greatest(1, batch_size / CASE WHEN reltuples > 0 AND relpages > 0 THEN greatest(reltuples / relpages, 1) ELSE 200 END)
    INTO pages, batch_pages FROM pg_class WHERE oid = relation;

  LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = pg_catalog, pg_temp;
    EXIT WHEN done >= pages;
    IF done > 0 THEN PERFORM pg_sleep_for(pause); END IF;
    EXECUTE format('SELECT %s.snowid_backfill_pages($1, $2, $3, $4)', home) USING relation, done, done + batch_pages, path;
    done := done + batch_pages;
    IF done >= pages OR clock_timestamp() > reported_at + interval '5 s' THEN
      RAISE NOTICE 'backfill of %: % of % pages (% %%)', relation, least(done, pages), pages, 100 * least(done, pages) / pages;
      reported_at := clock_timestamp();
    END IF;
  END LOOP;
  SET LOCAL lock_timeout = 0;  -- these wait for autovacuum, and hold up no query
  EXECUTE format('SELECT %s.snowid_run($1, $2)', home) USING finish, path;
END
$$;
COMMENT ON PROCEDURE @home@.snowid_widen_backfill IS 'internal: a step of snowid_widen_plan';
