-- Why columns cannot become bigint.

-- Runs statements with temporary stand-ins in the place of some relations, and undoes all of it.
-- Returns each statement's error, or NULL.
CREATE FUNCTION @home@.snowid_rehearse(relations oid[], statements text[]) RETURNS text[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET client_min_messages = error AS $$
DECLARE
  errors text[] := '{}';
  statement text;
  stand_in record;
BEGIN
  BEGIN
    FOREACH statement IN ARRAY statements LOOP
      FOR stand_in IN
        SELECT regexp_replace(oid::regclass::text, '\W', '\\\&', 'g') AS pattern, replace(quote_ident(relname), '\', '\\') AS name
          FROM pg_class WHERE oid = ANY (relations) AND strpos(statement, oid::regclass::text) > 0
      LOOP
        statement := regexp_replace(statement, '(?<![\w."$])' || stand_in.pattern || '(?![\w$("])', 'pg_temp.' || stand_in.name, 'g');
      END LOOP;
      BEGIN
        EXECUTE statement;
        errors := array_append(errors, NULL);
      EXCEPTION WHEN OTHERS THEN
        errors := array_append(errors, SQLERRM);
      END;
    END LOOP;
    RAISE SQLSTATE 'SNOWD';
  EXCEPTION WHEN SQLSTATE 'SNOWD' THEN
    RETURN errors;
  END;
END
$$;
COMMENT ON FUNCTION @home@.snowid_rehearse IS 'internal: tries statements on temporary tables';

-- A view may rely on the primary key, to group by it.
CREATE FUNCTION @home@.snowid_stand_in(relation oid, widened name[]) RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('CREATE TABLE %s (%s%s)', relation::regclass,
                string_agg(format('%I %s', attname, CASE WHEN attname = ANY (widened) THEN 'bigint'
                                                         ELSE format_type(atttypid, atttypmod) END), ', ' ORDER BY attnum),
                (SELECT ', ' || pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = relation AND contype = 'p'))
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped;
END;
COMMENT ON FUNCTION @home@.snowid_stand_in IS 'internal: an empty table of the same shape';

-- Finds what no longer parses, such as a call of a function that takes an integer. An error counts
-- only if the same rehearsal passes with the old types.
CREATE FUNCTION @home@.snowid_broken_among(tried @home@.snowid_dependent[], views @home@.snowid_dependent[],
                                           columns @home@.snowid_column[]) RETURNS SETOF text
BEGIN ATOMIC
  WITH RECURSIVE needed (rel) AS (
    SELECT unnest(uses) FROM unnest(tried)
    UNION
    SELECT unnest(v.uses) FROM needed JOIN unnest(views) AS v ON v.object = needed.rel
  ), script AS (
    SELECT 0 AS rank, rel AS object, NULL AS label, @home@.snowid_stand_in(rel, '{}') AS narrow,
           @home@.snowid_stand_in(rel, ARRAY(SELECT c.name FROM unnest(columns) AS c WHERE c.rel = needed.rel)) AS wide
      FROM needed WHERE rel NOT IN (SELECT object FROM unnest(views))
    UNION
    SELECT rank, object, label, rehearsal, CASE kind WHEN 'index' THEN making_wide ELSE rehearsal END
      FROM (SELECT * FROM unnest(tried) UNION ALL SELECT * FROM unnest(views) WHERE object IN (SELECT rel FROM needed)) AS d
  ), rehearsed AS MATERIALIZED (
    SELECT array_agg(label ORDER BY rank, object) AS labels, array_agg(narrow ORDER BY rank, object) AS narrow,
           @home@.snowid_rehearse(ARRAY(SELECT rel FROM needed), array_agg(wide ORDER BY rank, object)) AS errors
      FROM script
  )
  SELECT format('%s would not work with bigint: %s. Change or drop it first.', label, error)
    FROM rehearsed,
         unnest(labels, errors, CASE WHEN array_remove(errors, NULL) <> '{}' THEN
                                  @home@.snowid_rehearse(ARRAY(SELECT rel FROM needed), narrow) END) AS r (label, error, old_error)
   WHERE label IS NOT NULL AND error IS NOT NULL AND old_error IS NULL;
END;
COMMENT ON FUNCTION @home@.snowid_broken_among IS 'internal: the dependents that bigint would break';

CREATE FUNCTION @home@.snowid_obstacles(columns @home@.snowid_column[], dependents @home@.snowid_dependent[]) RETURNS SETOF text
BEGIN ATOMIC
  SELECT format('%s.%I cannot become bigint, because %s', col.rel, col.name, cause)
    FROM unnest(columns) AS col,
         LATERAL (SELECT a.attnum, a.atttypid, a.attinhcount, c.relowner, c.relkind, c.reloftype, c.reltype
                    FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
                   WHERE (a.attrelid, a.attname) = (col.rel, col.name) OFFSET 0) AS a, LATERAL (
      SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
        FROM pg_depend WHERE (classid, objid, objsubid, deptype) = ('pg_class'::regclass, col.rel, a.attnum, 'i')
      UNION ALL
      SELECT format('%s stores rows of that table. Drop that first, and make it again afterwards.',
                    pg_describe_object(d.classid, d.objid, d.objsubid))
        FROM pg_type t, LATERAL (SELECT classid, objid, objsubid FROM pg_depend
                                  WHERE refclassid = t.tableoid AND refobjid IN (t.oid, t.typarray) OFFSET 0) AS d
       WHERE t.oid = a.reltype AND d.classid = 'pg_class'::regclass AND d.objid <> ALL (ARRAY(SELECT object FROM unnest(dependents)))
         AND (SELECT relkind IN ('r', 'p', 'm', 'i') FROM pg_class WHERE oid = d.objid)
      UNION ALL
      SELECT CASE
        WHEN a.atttypid NOT IN ('smallint'::regtype, 'integer'::regtype) THEN
          format('its type is %s, whose rules would be lost. Change it to a domain over bigint first.', a.atttypid::regtype)
        WHEN NOT pg_has_role(a.relowner, 'USAGE') THEN format('%s owns that table. Run this as a member of that role.', a.relowner::regrole)
        WHEN a.relkind = 'f' THEN 'its rows are on another server. Widen it there and here first.'
        WHEN a.reloftype <> 0 THEN 'the table has its columns from a type. Run ALTER TABLE ... NOT OF first.'
        WHEN a.attinhcount > 1 THEN 'it is inherited from several tables. Run ALTER TABLE ... NO INHERIT first.'
      END
    ) AS found (cause)
   WHERE cause IS NOT NULL
  UNION
  SELECT format('%s depends on a column that must become bigint, and %s', label, problem)
    FROM unnest(dependents) WHERE problem IS NOT NULL
  UNION
  SELECT format('%s must be refreshed, but reads %s, which is not populated. Refresh that first.', label, used::regclass)
    FROM unnest(dependents), unnest(uses) AS used
   WHERE refresh IS NOT NULL AND NOT (SELECT relispopulated FROM pg_class WHERE oid = used)
  UNION
  -- In batches, since each stand-in holds locks. A read-only transaction can make none.
  SELECT @home@.snowid_broken_among(array_agg(dependent), ARRAY(SELECT v FROM unnest(dependents) AS v WHERE v.kind ~ 'view'), columns)
    FROM (SELECT d, row_number() OVER (ORDER BY d.host, d.object) / 50 FROM unnest(dependents) AS d
           WHERE d.rehearsal IS NOT NULL AND current_setting('transaction_read_only') = 'off') AS numbered (dependent, batch)
   GROUP BY batch;
END;
COMMENT ON FUNCTION @home@.snowid_obstacles IS 'internal: why columns cannot become bigint';
