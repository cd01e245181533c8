-- A command takes its locks first, and makes its plan under them.

CREATE TYPE @home@._snowid_lock_mode AS ENUM (
  'ACCESS SHARE',
  'SHARE UPDATE EXCLUSIVE',  -- keeps out autovacuum and other changes of schema, but no query
  'SHARE ROW EXCLUSIVE',
  'ACCESS EXCLUSIVE'
);

CREATE TYPE @home@._snowid_lock AS (
  rel regclass,
  mode @home@._snowid_lock_mode,
  with_children boolean
);

CREATE FUNCTION @home@._snowid_lock_on(
  relation regclass, mode @home@._snowid_lock_mode, with_children boolean DEFAULT true)
RETURNS @home@._snowid_lock IMMUTABLE
RETURN (relation, mode, with_children)::@home@._snowid_lock;

-- LOCK would reach through a view, and takes no sequence. A change of owner that changes nothing
-- stands in for it.
CREATE FUNCTION @home@._snowid_lock_steps(locks @home@._snowid_lock[])
RETURNS SETOF @home@._snowid_step STABLE
BEGIN ATOMIC
  SELECT 'lock'::@home@._snowid_step_kind,
         CASE
           WHEN relkind IN ('r', 'p') THEN format(
             'LOCK TABLE %s%s IN %s MODE', CASE WHEN NOT with_children THEN 'ONLY ' END, rel, mode)
           WHEN relkind IN ('v', 'm', 'S') AND mode = 'ACCESS EXCLUSIVE' THEN
             format('ALTER TABLE %s OWNER TO %s', rel, relowner::regrole)
         END,
         mode::text, NULL, rel::text
    FROM unnest(locks) WITH ORDINALITY AS wanted (rel, mode, with_children, place),
         LATERAL (SELECT relkind, relowner FROM pg_class WHERE oid = rel OFFSET 0) AS found
   WHERE pg_table_is_visible(rel) IS NOT NULL  -- or it was dropped after our snapshot was taken
   ORDER BY place;
END;

-- The processes whose locks are in the way of one.
CREATE FUNCTION @home@._snowid_in_the_way(relation regclass, wanted_mode text) RETURNS text
BEGIN ATOMIC
  SELECT pg_stat_clear_snapshot();

  SELECT string_agg(DISTINCT CASE
           WHEN pid IS NULL THEN 'a prepared transaction'
           WHEN pid IN (SELECT pid FROM pg_stat_progress_vacuum) THEN
             format('process %s (a vacuum)', pid)
           ELSE format('process %s', pid)
         END, ', ')
    FROM pg_locks AS held
    JOIN pg_database AS db ON db.oid = held.database AND datname = current_database()
    JOIN @home@._snowid_family(_snowid_in_the_way.relation) ON rel = held.relation
   WHERE granted AND pid IS DISTINCT FROM pg_backend_pid()
     AND CASE mode
           WHEN 'AccessShareLock' THEN wanted_mode = 'ACCESS EXCLUSIVE'
           WHEN 'RowShareLock' THEN wanted_mode = 'ACCESS EXCLUSIVE'
           WHEN 'RowExclusiveLock' THEN wanted_mode <> 'SHARE UPDATE EXCLUSIVE'
           ELSE mode <> 'SIReadLock'
         END;
END;

-- What a change of some columns touches, in the order of a query's locks: views from the top down,
-- then tables, then sequences. The dependents of `retyped` count too. Working this out locks
-- nothing, or two commands could each hold a table that the other waits for.
CREATE FUNCTION @home@._snowid_locks_for(
  retyped @home@._snowid_column[], others @home@._snowid_column[] DEFAULT NULL)
RETURNS @home@._snowid_lock[] STABLE
BEGIN ATOMIC
  WITH dependents AS MATERIALIZED (
    SELECT class, object, rank FROM @home@._snowid_reached_from(retyped) WHERE part = 0
  ), touched (rel, view_rank) AS (
    SELECT unnest(ARRAY[rel, @home@._snowid_sequence_of(rel, name)]), NULL::integer
      FROM unnest(retyped || others)
    UNION ALL
    SELECT object, rank
      FROM dependents
     WHERE class = 'pg_class'::regclass
       AND (SELECT relkind IN ('v', 'm') FROM pg_class WHERE oid = object)
    UNION ALL
    -- The table that an object is on, and both tables of a foreign key.
    SELECT refobjid, NULL
      FROM dependents,
           LATERAL (SELECT refclassid, refobjid, deptype
                      FROM pg_depend
                     WHERE (classid, objid) = (class, object)
                    OFFSET 0) AS dep
     WHERE refclassid = 'pg_class'::regclass
       AND (deptype = 'a' OR class = 'pg_constraint'::regclass)
  )
  SELECT array_agg(@home@._snowid_lock_on(rel, 'ACCESS EXCLUSIVE')
                   ORDER BY relkind NOT IN ('v', 'm'), relkind = 'S', view_rank DESC,
                            relispartition, rel)
    FROM (SELECT rel, max(view_rank) AS view_rank FROM touched GROUP BY rel) AS wanted,
         LATERAL (SELECT relkind, relowner, relispartition
                    FROM pg_class
                   WHERE oid = rel
                  OFFSET 0) AS found
   WHERE CASE
           WHEN relkind IN ('r', 'p') THEN has_table_privilege(rel, 'UPDATE')
           ELSE pg_has_role(relowner, 'USAGE')
         END;
END;
