-- Retention: the partitions that lie wholly before a time.

CREATE TYPE @home@._snowid_retention AS (
  key @home@._snowid_partition_key,
  older_than timestamptz,
  detach boolean
);

-- In the wrong layout, today's partitions could seem old. A name that fits another preset gives
-- that away.
CREATE FUNCTION @home@._snowid_require_fitting_names(key @home@._snowid_partition_key) RETURNS void
SET timezone = 'UTC'
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '22023',
           format('the partitions of %s are not in the layout ''%s''', (key).rel, (key).layout),
           format('The bounds of %s fit its name in the layout ''%s''.', partition, preset.name),
           'Pass the layout of the table''s IDs, as layout => ....')
    FROM (SELECT partition, low::bigint, named_at
            FROM @home@._snowid_id_ranges_of((key).rel),
                 rpad(substring(name FROM $re$_(\d{8}(_\d{4})?)$$re$) || '_0000', 13) AS named_at
           WHERE (key).format = 'snowflake' AND low <> '0' AND named_at IS NOT NULL
             AND named_at IS DISTINCT FROM
                 to_char(@home@._snowid_time_of_bound(key, low), 'YYYYMMDD_HH24MI')
          OFFSET 0) AS misnamed,
         @home@._snowid_presets() AS preset
   WHERE named_at = to_char(@home@.snowflake_timestamp(low, preset.name), 'YYYYMMDD_HH24MI');
END;

-- Fails unless the key's values carry a time that we can read.
CREATE FUNCTION @home@._snowid_dated_key(
  key @home@._snowid_partition_key, wanted_layout @home@.snowflake_layout)
RETURNS @home@._snowid_partition_key SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '55000', format('key %I of %s carries no time', (key).name, (key).rel),
           format('%s, so young rows could seem old.', (key).why_timeless),
           'Adopt that column first. If its default does make Snowflakes, pass their layout.')
   WHERE (key).why_timeless IS NOT NULL;
  SELECT @home@._snowid_require_fitting_names(key) WHERE wanted_layout IS NULL;
  SELECT key;
END;

CREATE FUNCTION @home@._snowid_retention_of(
  relation regclass, older_than timestamptz, detach boolean, layout @home@.snowflake_layout)
RETURNS @home@._snowid_retention
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22004', 'relation, older_than and detach must not be null')
   WHERE num_nulls(relation, older_than, detach) > 0;

  SELECT @home@._snowid_dated_key(@home@._snowid_partition_key_of(relation, layout), layout),
         older_than, detach;
END;

-- A partition holds IDs below its upper bound. If that is the first ID of its tick, none is of that
-- tick. A bound in a layout's first day that is no whole minute divides the counted values from
-- before an adoption, whose age no one knows.
CREATE FUNCTION @home@._snowid_old_partitions(retention @home@._snowid_retention)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz) STABLE
BEGIN ATOMIC
  SELECT partition, @home@._snowid_time_of_bound(key, low), ends_at
    FROM unnest(ARRAY[retention]),
         @home@._snowid_id_ranges_of((key).rel),
         @home@._snowid_time_of_bound(key, high) AS ends_at
   WHERE ends_at <= older_than AND high <> @home@._snowid_bound_at(key, '-infinity')
     AND CASE
           WHEN ends_at < @home@._snowid_epoch_of((key).layout) + interval '24 h' THEN
             high = @home@._snowid_bound_at(key, date_trunc('minute', ends_at, 'UTC'))
           WHEN high = @home@._snowid_bound_at(key, ends_at) THEN true
           WHEN (key).makes_uuidv7 AND high = @home@.uuidv7_min(ends_at)::text THEN true
           ELSE ends_at + interval '1 s' <= older_than
         END
     -- An old snapshot could list a table that has been detached since.
     AND (key).rel IN (SELECT relid FROM pg_partition_ancestors(partition))
   ORDER BY ends_at;
END;

-- The foreign keys that DETACH checks, so that no row goes that is still referred to.
CREATE FUNCTION @home@._snowid_referrers_of_ranges(relation regclass) RETURNS SETOF oid STABLE
BEGIN ATOMIC
  SELECT oid
    FROM pg_constraint
   WHERE contype = 'f' AND conparentid = 0
     AND confrelid::regclass IN (SELECT relid FROM pg_partition_ancestors(relation));
END;

CREATE FUNCTION @home@._snowid_retention_plan(retention @home@._snowid_retention)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz,
               estimated_rows bigint)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_refuse_for(
           format('cannot take partitions from %s', (retention).key.rel), array_agg(risk))
    FROM @home@._snowid_referrers_of_ranges((retention).key.rel) AS foreign_key,
         @home@._snowid_foreign_key_risks(
           foreign_key, ARRAY[@home@._snowid_owner_of((retention).key.rel)::oid]) AS risk;

  SELECT partition, starts_at, ends_at,
         (SELECT sum(CASE WHEN reltuples >= 0 THEN reltuples::bigint
                          ELSE pg_stat_get_live_tuples(oid) END)::bigint
            FROM pg_class
           WHERE oid = ANY (ARRAY(SELECT rel FROM @home@._snowid_family(partition)))
             AND relkind <> 'p')
    FROM @home@._snowid_old_partitions(retention);
END;

-- PostgreSQL reads all bounds again for each DETACH, so one DROP takes all partitions if it can.
CREATE FUNCTION @home@._snowid_retention_steps(retention @home@._snowid_retention)
RETURNS SETOF @home@._snowid_step SET jit = off
BEGIN ATOMIC
  WITH doomed AS MATERIALIZED (
    SELECT partition::text AS name, ends_at,
           (SELECT relkind = 'f' FROM pg_class WHERE oid = partition) AS is_foreign
      FROM @home@._snowid_retention_plan(retention)
  ), steps (phase, ends_at, step) AS (
    SELECT 1, ends_at, @home@._snowid_change(
             format('ALTER TABLE %s DETACH PARTITION %s', (retention).key.rel, name))
      FROM doomed
     WHERE (retention).detach
        OR EXISTS (SELECT FROM @home@._snowid_referrers_of_ranges((retention).key.rel))
    UNION ALL
    SELECT 2, NULL, @home@._snowid_change(format(
             'DROP %sTABLE %s', CASE WHEN is_foreign THEN 'FOREIGN ' END,
             string_agg(name, ', ' ORDER BY ends_at)))
      FROM doomed
     WHERE NOT (retention).detach
     GROUP BY is_foreign
    UNION ALL
    SELECT 3, NULL, @home@._snowid_notice(
             CASE WHEN (retention).detach THEN 'detached ' ELSE 'dropped ' END
             || string_agg(name, ', ' ORDER BY ends_at))
      FROM doomed
  )
  SELECT step FROM steps ORDER BY phase, ends_at;
END;
