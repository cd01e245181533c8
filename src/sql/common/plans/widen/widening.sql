-- All that the widening of a key touches.

CREATE TYPE @home@._snowid_widening AS (
  key @home@._snowid_column,
  columns @home@._snowid_column[],  -- the holders of the key that are still narrow
  dependents @home@._snowid_dependent[]
);

CREATE FUNCTION @home@._snowid_widening_of(key @home@._snowid_column)
RETURNS @home@._snowid_widening
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail('42804', format(
           'cannot widen column %I of %s, whose type is %s', (key).name, (key).rel, type))
    FROM @home@.snowid_key_info((key).rel, (key).name)
   WHERE @home@._snowid_format_for(type) IS DISTINCT FROM 'snowflake';

  SELECT key, columns, ARRAY(
           SELECT dependent
             FROM @home@._snowid_dependents(columns) AS dependent
            WHERE kind IS DISTINCT FROM 'check'
               OR NOT EXISTS (SELECT FROM @home@._snowid_shadows(host), pg_constraint AS con
                               WHERE (con.oid, conname) = (object, shadow)))
    FROM (SELECT ARRAY(SELECT (rel, name)::@home@._snowid_column
                         FROM @home@._snowid_holders((key).rel, (key).name)
                        WHERE @home@._snowid_is_narrow(type)
                        ORDER BY rel, number)
          OFFSET 0) AS found (columns);
END;

-- The indexes on the narrow columns.
CREATE FUNCTION @home@._snowid_narrow_indexes(job @home@._snowid_widening)
RETURNS TABLE (dependent @home@._snowid_dependent, index regclass) STABLE
BEGIN ATOMIC
  SELECT dependent, @home@._snowid_index_of(dependent)
    FROM unnest((job).dependents) AS dependent
   WHERE rank = 1 AND kind IN ('index', 'primary key', 'unique');
END;

-- Each of those has a twin on the shadows. Its name follows from its definition, so one that was
-- built for an index that has since changed is not taken.
CREATE FUNCTION @home@._snowid_twins(job @home@._snowid_widening)
RETURNS TABLE (dependent @home@._snowid_dependent, index regclass, name name, twin text,
               is_valid boolean, making text)
BEGIN ATOMIC
  SELECT dependent, index, relname, twin,
         (SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass(twin)),
         @home@._snowid_index_head(
           index, format('CONCURRENTLY IF NOT EXISTS %I', twin_name), (dependent).host::text
         ) || body
    FROM @home@._snowid_narrow_indexes(job)
    JOIN pg_class ON oid = index,
         LATERAL (SELECT array_agg(col.name), array_agg(@home@._snowid_shadow_name(col.name))
                    FROM unnest((job).columns) AS col
                   WHERE col.rel = (dependent).host) AS widened (names, shadows),
         @home@._snowid_renamed_index_body(index, names, shadows) AS renamed,
         @home@._snowid_with_wide_classes(renamed, index, names, shadows) AS body,
         @home@._snowid_shadow_name(
           relname,
           @home@._snowid_index_head(index, quote_ident(relname), (dependent).host::text) || body
         ) AS twin_name,
         format('%s.%I', relnamespace::regnamespace, twin_name) AS twin;
END;

CREATE FUNCTION @home@._snowid_refuse_widening(job @home@._snowid_widening, causes text[])
RETURNS void SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_refuse_for(
  format('cannot widen column %I of %s online', (job).key.name, (job).key.rel), causes);
