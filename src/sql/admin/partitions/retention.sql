-- Which partitions are proven to hold only rows from before a time.

CREATE TYPE @home@._snowid_retention AS (
  key @home@._snowid_partition_key,
  older_than timestamptz,
  detach boolean
);

-- In the wrong layout, today's partitions could seem old. A name that fits another preset gives
-- that away.
CREATE FUNCTION @home@._snowid_require_fitting_names(key @home@._snowid_partition_key) RETURNS void
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC'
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

CREATE FUNCTION @home@._snowid_refuse_key(key @home@._snowid_partition_key, cause text, hint text)
RETURNS void SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_fail(
  '55000', format('key %I of %s carries no time that is known', (key).name, (key).rel),
  cause || ', so young rows could seem old.', hint);

CREATE FUNCTION @home@._snowid_retention_of(
  relation regclass, older_than timestamptz, detach boolean, layout @home@.snowflake_layout)
RETURNS @home@._snowid_retention
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22004', 'relation, older_than and detach must not be null')
   WHERE num_nulls(relation, older_than, detach) > 0;

  WITH checked AS MATERIALIZED (
    SELECT key, CASE
             WHEN key.why_timeless IS NOT NULL THEN @home@._snowid_refuse_key(
               key, key.why_timeless,
               'Adopt that column first. If its default does make Snowflakes, pass their layout.')
             WHEN key.is_assumed AND key.format = 'snowflake' THEN @home@._snowid_refuse_key(
               key, 'It has no default that tells what it holds',
               'If it holds Snowflakes, pass their layout, as in layout => ''default''.')
             WHEN retention_layout IS NULL THEN @home@._snowid_require_fitting_names(key)
           END AS verdict
      FROM (VALUES (layout)) AS given (retention_layout),
           @home@._snowid_partition_key_of(relation, retention_layout) AS key
  )
  SELECT key, older_than, detach FROM checked;
END;

-- A partition holds IDs below its upper bound. If that is the first ID of its tick, none is of that
-- tick.
CREATE FUNCTION @home@._snowid_old_ranges(retention @home@._snowid_retention)
RETURNS TABLE (partition regclass, low text, ends_at timestamptz) STABLE
BEGIN ATOMIC
  SELECT partition, low, ends_at
    FROM unnest(ARRAY[retention]),
         @home@._snowid_id_ranges_of((key).rel),
         @home@._snowid_time_of_bound(key, high) AS ends_at
   WHERE ends_at <= older_than
     AND (high = @home@._snowid_bound_at(key, ends_at)
          OR (key).holds_uuidv7 AND high = @home@.uuidv7_min(ends_at)::text
          OR ends_at + interval '1 s' <= older_than)
     -- An old snapshot could list a table that has been detached since.
     AND (key).rel IN (SELECT relid FROM pg_partition_ancestors(partition));
END;

-- With an `id`, the Snowflakes below it have no time. Otherwise all but UUIDv7s have none.
CREATE FUNCTION @home@._snowid_undated_row_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  '%1$sSELECT %2$I::text FROM %3$s WHERE ' || CASE
    WHEN (asked).id IS NULL THEN 'substr(%2$I::text, 15, 6) !~ ''^7....[89ab]'''
    ELSE '%2$I < %4$L::bigint'
  END || ' LIMIT 1',
  @home@._snowid_unforcing((asked).relation), (asked).columns[1], (asked).relation, (asked).id);

-- NULL if each row's age is that of its key.
CREATE FUNCTION @home@._snowid_why_undated(key @home@._snowid_partition_key, relation regclass)
RETURNS text
BEGIN ATOMIC
  SELECT coalesce(
           'holds the ID ' || value || ', which ' || CASE (key).format
             WHEN 'snowflake' THEN 'is a counted one'
             ELSE 'is no UUIDv7'
           END || ' and has no time',
           'could not be searched for IDs with no time: ' || error)
    FROM @home@._snowid_ask(
           'undated_row', relation, ARRAY[(key).name], id => @home@._snowid_counted_below(key));
END;

CREATE FUNCTION @home@._snowid_may_hold_counted(low text, counted_below bigint)
RETURNS boolean IMMUTABLE
RETURN CASE
  WHEN counted_below IS NULL THEN false
  ELSE low IS NULL OR low::bigint < counted_below
END;

CREATE FUNCTION @home@._snowid_unread_row_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN concat(@home@._snowid_unforcing((asked).relation), @home@._snowid_unread_query(asked));

-- NULL if every cursor on the partition, or on a table above it, has passed all its rows.
CREATE FUNCTION @home@._snowid_why_unread(partition regclass) RETURNS text
BEGIN ATOMIC
  SELECT 'has rows that are still to be read by ' || string_agg(
           format('cursor %L of role %s', name, owner), ' and ' ORDER BY name)
    FROM (SELECT *
            FROM @home@._snowid_positions
           WHERE relation IN (SELECT relid FROM pg_partition_ancestors(partition)
                              UNION
                              SELECT rel FROM @home@._snowid_family(partition))
          OFFSET 0) AS cursors,
         @home@._snowid_ask(
           'unread_row', partition,
           ARRAY[coalesce(column_name, @home@._snowid_id_column_of(relation)::name)],
           low => position)
   WHERE value IS DISTINCT FROM '0';
END;

-- Warns of each partition that it keeps. With no default, the rows are all that could settle what a
-- uuid key holds, so there it refuses.
CREATE FUNCTION @home@._snowid_old_partitions(retention @home@._snowid_retention)
RETURNS TABLE (partition regclass, starts_at timestamptz, ends_at timestamptz)
SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  WITH looked_at AS MATERIALIZED (
    SELECT key, partition, low, ends_at,
           CASE WHEN (key).holds_uuidv7 OR @home@._snowid_may_hold_counted(
                  low, (SELECT @home@._snowid_counted_below((retention).key))) THEN
             @home@._snowid_why_undated(key, partition)
           END AS why_kept,
           CASE WHEN EXISTS (SELECT FROM @home@._snowid_positions) THEN
             @home@._snowid_why_unread(partition)
           END AS why_unread
      FROM unnest(ARRAY[retention]), @home@._snowid_old_ranges(retention)
     ORDER BY ends_at, partition
  ), told AS MATERIALIZED (
    SELECT *, CASE
             WHEN why_kept IS NULL THEN @home@._snowid_warn(
               format('%s is kept, since it ', partition) || why_unread,
               'Let that consumer catch up, or end it with snowid_drop_cursor.')
             WHEN (key).is_assumed THEN @home@._snowid_refuse_key(
               key, format('It has no default, and %s %s', partition, why_kept),
               'If it holds ULIDs, give it the default ulid_generate().')
             ELSE @home@._snowid_warn(format('%s is kept, since it %s', partition, why_kept),
                                      'Drop it yourself when you know its rows to be old.')
           END AS telling
      FROM looked_at
  )
  SELECT partition, @home@._snowid_time_of_bound(key, low), ends_at
    FROM told
   WHERE why_kept IS NULL AND why_unread IS NULL;
END;

CREATE FUNCTION @home@._snowid_estimated_rows(relation regclass) RETURNS bigint
RETURN (
  SELECT sum(CASE WHEN reltuples >= 0 THEN reltuples::bigint ELSE pg_stat_get_live_tuples(oid) END)
    FROM pg_class
   WHERE oid = ANY (ARRAY(SELECT rel FROM @home@._snowid_family(relation))) AND relkind <> 'p'
);
