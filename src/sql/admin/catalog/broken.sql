-- The dependents that would no longer parse, such as a call of a function that takes an integer.

-- An error counts only if the same rehearsal passes with the old types.
CREATE FUNCTION @home@._snowid_broken_among(
  tried @home@._snowid_dependent[], views @home@._snowid_dependent[],
  change @home@._snowid_type_change)
RETURNS TABLE (label text, error text)
BEGIN ATOMIC
  WITH RECURSIVE needed (rel) AS (
    SELECT unnest(uses) FROM unnest(tried)
    UNION
    SELECT unnest(view.uses) FROM needed JOIN unnest(views) AS view ON view.object = needed.rel
  ), listed AS (
    SELECT rank, class, object, label FROM unnest(tried)
    UNION
    SELECT rank, class, object, label FROM unnest(views) WHERE object IN (SELECT rel FROM needed)
  ), schemas AS (
    SELECT relnamespace::regnamespace::text AS name,
           bool_or(oid IN (SELECT host FROM unnest(tried))) AS has_host
      FROM pg_class
     WHERE oid = ANY (ARRAY(SELECT rel FROM needed))
     GROUP BY relnamespace
  ), script AS MATERIALIZED (
    SELECT array_agg(label ORDER BY rank, object) AS labels,
           array_agg((class, object)::@home@._snowid_object ORDER BY rank, object) AS objects,
           ARRAY(SELECT rel::regclass
                   FROM needed
                  WHERE rel NOT IN (SELECT object FROM unnest(views))
                    AND rel IN (SELECT host FROM unnest(tried)
                                UNION ALL
                                SELECT col.rel FROM unnest((change).columns) AS col)) AS tables,
           (SELECT concat(string_agg(name, ', ' ORDER BY NOT has_host, name)) FROM schemas) AS path
      FROM listed
  )
  SELECT outcome.label, outcome.error
    FROM script,
         @home@._snowid_rehearse(tables, objects, change, path) AS errors,
         unnest(labels, errors, CASE WHEN array_remove(errors, NULL) <> '{}' THEN
           @home@._snowid_rehearse(tables, objects, ('{}', NULL), path)
         END) AS outcome (label, error, old_error)
   WHERE outcome.error IS NOT NULL AND old_error IS NULL;
END;

-- In batches, since each stand-in holds locks, and by schema, since stand-ins share one. A
-- read-only transaction can make none.
CREATE FUNCTION @home@._snowid_broken_by(
  change @home@._snowid_type_change, dependents @home@._snowid_dependent[])
RETURNS TABLE (label text, error text)
BEGIN ATOMIC
  WITH numbered AS (
    SELECT dependent, schema,
           row_number() OVER (PARTITION BY schema ORDER BY host, object) / 50 AS batch
      FROM unnest(dependents) AS dependent,
           LATERAL (SELECT (SELECT relnamespace FROM pg_class WHERE oid = host)) AS home (schema)
     WHERE kind IS NOT NULL AND @home@._snowid_can_break(class, object)
       AND current_setting('transaction_read_only') = 'off'
  )
  SELECT DISTINCT broken.label, broken.error
    FROM (SELECT array_agg(dependent) FROM numbered GROUP BY schema, batch) AS batches (tried),
         @home@._snowid_broken_among(
           tried, ARRAY(SELECT view FROM unnest(dependents) AS view WHERE is_view), change
         ) AS broken;
END;
