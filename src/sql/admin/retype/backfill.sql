-- Fills the shadows of a table, in batches of pages, which need no index. Rows that move meanwhile
-- pass the trigger.

CREATE FUNCTION @home@._snowid_unfilled_rows_query(asked @home@._snowid_question)
RETURNS text STABLE
RETURN 'SELECT true FROM ONLY ' || (asked).relation::text || ' WHERE '
    || @home@._snowid_unfilled_rows((asked).relation, (asked).low::bigint, (asked).high::bigint)
    || ' LIMIT 1';

-- Pausing a trigger takes a lock, which pages that an earlier run has filled do not need.
CREATE FUNCTION @home@._snowid_fill_batch(
  relation regclass, first_page bigint, end_page bigint, callers_path text)
RETURNS void SET lock_timeout = 0 SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_keep_vacuum_out(
           ARRAY[@home@._snowid_lock_on(relation, 'SHARE UPDATE EXCLUSIVE')])
   WHERE (@home@._snowid_quiet_update(relation)).lock IS NOT NULL;

  SELECT @home@._snowid_run(
           'batch', (relation, first_page, end_page)::@home@._snowid_batch, '400 ms',
           callers_path => callers_path)
    FROM @home@._snowid_ask(
           'unfilled_rows', relation, low => first_page::text, high => end_page::text)
   WHERE num_nonnulls(value, error) > 0;
END;

-- These steps wait for autovacuum, and hold up no query.
CREATE FUNCTION @home@._snowid_finish_backfill(relation regclass, callers_path text) RETURNS void
SET lock_timeout = 0
BEGIN ATOMIC
  SELECT @home@._snowid_keep_vacuum_out(
    ARRAY[@home@._snowid_lock_on(relation, 'SHARE UPDATE EXCLUSIVE')]);
  SELECT @home@._snowid_run('filled', relation, callers_path => callers_path);
END;

-- A batch that takes long holds its rows for long, and a slow commit shows that the disk is behind
-- for everyone. After either, the backfill rests for as long, and goes on with half the pages, down
-- to an eighth: below that, a batch's planning would cost more than its rows.
--
-- A procedure that commits can have no SET clause, so it sets its path anew in each transaction.
CREATE PROCEDURE @home@.snowid_widen_backfill(relation regclass, batch_size integer, pause interval)
LANGUAGE plpgsql AS $$
DECLARE
  callers_path CONSTANT pg_catalog.text :=
    pg_catalog.current_setting('search_path'::pg_catalog.text);
  reported_at pg_catalog.timestamptz := pg_catalog.clock_timestamp();
  home pg_catalog.text;
  has_work pg_catalog.bool;
  pages pg_catalog.int8;
  most_pages pg_catalog.int8;
  batch_pages pg_catalog.int8;
  started_at pg_catalog.timestamptz;
  took pg_catalog.interval;
  done pg_catalog.int8 := 0;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  home := @home_name@;
  EXECUTE format('SELECT bool_or(NOT is_filled) FROM %s._snowid_shadows($1)', home)
     INTO has_work USING relation;
  IF has_work IS NOT TRUE THEN RETURN; END IF;
  SELECT pg_relation_size(oid) / current_setting('block_size')::integer,
         greatest(1, batch_size / CASE
           WHEN reltuples > 0 AND relpages > 0 THEN greatest(reltuples / relpages, 1)
           ELSE 200
         END)::bigint
    INTO pages, most_pages
    FROM pg_class
   WHERE oid = relation;

  LOOP
    COMMIT;
    SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
    SET LOCAL search_path = pg_catalog, pg_temp;
    EXIT WHEN done >= pages;

    took := clock_timestamp() - started_at;
    IF took > interval '100 ms' THEN
      batch_pages := greatest(batch_pages / 2, most_pages / 8, 1);
      PERFORM pg_sleep_for(least(took, '1 s'));
    ELSE
      batch_pages := least(batch_pages * 2, most_pages);
    END IF;
    IF done > 0 THEN PERFORM pg_sleep_for(pause); END IF;

    started_at := clock_timestamp();
    EXECUTE format('SELECT %s._snowid_fill_batch($1, $2, $3, $4)', home)
      USING relation, done, done + batch_pages, callers_path;
    done := least(done + batch_pages, pages);
    IF done = pages OR clock_timestamp() > reported_at + interval '5 s' THEN
      RAISE NOTICE 'backfill of %: % of % pages (% %%)', relation, done, pages, 100 * done / pages;
      reported_at := clock_timestamp();
    END IF;
  END LOOP;
  EXECUTE format('SELECT %s._snowid_finish_backfill($1, $2)', home) USING relation, callers_path;
END
$$;
COMMENT ON PROCEDURE @home@.snowid_widen_backfill(regclass, integer, interval) IS
  'a step of snowid_widen_plan: fill the shadow columns';
