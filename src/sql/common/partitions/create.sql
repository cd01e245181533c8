-- Date-named range partitions on an ID key.

CREATE FUNCTION @home@.snowid_unit_of(step interval) RETURNS text IMMUTABLE
RETURN CASE
  WHEN step = date_trunc('year', step) THEN 'year'
  WHEN step = date_trunc('month', step) THEN 'month'
  WHEN step = date_trunc('day', step) OR extract(epoch FROM step) % 86400 = 0 THEN 'day'
  WHEN step = date_trunc('hour', step) THEN 'hour'
  WHEN step = date_trunc('minute', step) THEN 'minute'
END;
COMMENT ON FUNCTION @home@.snowid_unit_of IS 'internal: the unit that a step counts in';

-- A long name loses its end, not its date, and gets a hash to tell it from its neighbours.
CREATE FUNCTION @home@.snowid_partition_name(parent name, at timestamptz, step interval) RETURNS text STABLE
BEGIN ATOMIC
  SELECT left(parent, kept) || suffix
    FROM to_char(at, CASE WHEN @home@.snowid_unit_of(step) IN ('hour', 'minute') THEN '"_"YYYYMMDD"_"HH24MI' ELSE '"_"YYYYMMDD' END) AS dated,
         concat(CASE WHEN octet_length(parent || dated) > 63 THEN '_' || left(encode(sha256(convert_to(parent, 'UTF8')), 'hex'), 6) END,
                dated) AS suffix,
         generate_series(length(parent), 1, -1) AS kept
   WHERE octet_length(left(parent, kept) || suffix) <= 63 ORDER BY kept DESC LIMIT 1;
END;
COMMENT ON FUNCTION @home@.snowid_partition_name IS 'internal: the name of a partition';

-- The periods from start_at to end_at. Partitions of this step set the grid, so that a daily job can
-- extend weekly ones.
CREATE FUNCTION @home@.snowid_periods(key @home@.snowid_partition_key, start_at timestamptz, end_at timestamptz, step interval)
RETURNS TABLE (at timestamptz, low text, high text) STABLE
BEGIN ATOMIC
  WITH latest AS (
    SELECT @home@.snowid_time_of_bound(key, b.low) AS at, b.high FROM @home@.snowid_partition_bounds((key).rel) AS b
     ORDER BY 1 DESC NULLS LAST LIMIT 1
  ), first (at) AS MATERIALIZED (
    SELECT coalesce(
      (SELECT CASE WHEN date_trunc('month', step) = '0' THEN date_bin(step, start_at, latest.at)
                   ELSE (SELECT max(grid) FROM (SELECT generate_series(latest.at, start_at, step)
                                                UNION ALL SELECT generate_series(latest.at, start_at - step, -step)) AS g (grid)
                          WHERE grid <= start_at) END
         FROM latest WHERE latest.high = @home@.snowid_bound_at(key, latest.at + step)),
      date_trunc(@home@.snowid_unit_of(step), start_at))
  )
  SELECT period, @home@.snowid_bound_at(key, period), @home@.snowid_bound_at(key, period + step)
    FROM first, generate_series(first.at, end_at - interval '1 microsecond', step) AS period
   WHERE @home@.snowid_bound_at(key, period) <> @home@.snowid_bound_at(key, period + step);
END;
COMMENT ON FUNCTION @home@.snowid_periods IS 'internal: the periods in which a key has IDs';

-- The statements that take a range of rows out of the default partition, and those that put them back
-- once it has partitions. Their triggers do not fire. Foreign keys to the table would delete or refuse,
-- so they are dropped meanwhile. The rows go back through the table, where a publication sees them.
CREATE FUNCTION @home@.snowid_row_move(key @home@.snowid_partition_key, low text, high text, OUT taking text, OUT columns text, OUT finish text)
BEGIN ATOMIC
  WITH source AS MATERIALIZED (
    SELECT rest, condition, ARRAY(SELECT relid FROM pg_partition_tree(rest)) AS parts,
           (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
             WHERE attrelid = (key).rel AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
      FROM pg_partitioned_table, CAST(partdefid AS regclass) AS rest,
           format('%1$I >= %2$L::%4$s AND %1$I < %3$L::%4$s', (key).name, low, high, (key).type) AS condition
     WHERE partrelid = (key).rel AND partdefid <> 0
  ), around AS (
    SELECT 1 AS place, format('ALTER TABLE %s DROP CONSTRAINT %I', made.host, k.conname) AS before, concat_ws('; ', made.making, made.trimmings) AS after
      FROM source, pg_constraint k, @home@.snowid_define_constraint(k.oid) AS made
     WHERE k.contype = 'f' AND k.conparentid = 0
       AND k.confrelid::regclass = ANY (parts || ARRAY(SELECT relid FROM pg_partition_ancestors((key).rel)))
    UNION ALL
    SELECT 2, hushed.before, hushed.after FROM source, unnest(parts) AS part, @home@.snowid_hushing(part, false) AS hushed
  )
  SELECT concat_ws('; ', 'SET CONSTRAINTS ALL IMMEDIATE', (SELECT string_agg(before, '; ' ORDER BY place) FROM around),
                   format('CREATE TEMP TABLE snowid_moved AS WITH moved AS (DELETE FROM %s WHERE %s RETURNING %s) TABLE moved',
                          rest, condition, columns)),
         columns, concat_ws('; ', (SELECT string_agg(after, '; ' ORDER BY place DESC) FROM around), 'DROP TABLE pg_temp.snowid_moved')
    FROM source, @home@.snowid_try(format('SELECT true FROM %s WHERE %s LIMIT 1', rest, condition)) AS found
   WHERE num_nonnulls(found.value, found.error) > 0;
END;
COMMENT ON FUNCTION @home@.snowid_row_move IS 'internal: moves rows out of a default partition';

CREATE FUNCTION @home@.snowid_refill(key @home@.snowid_partition_key, partition regclass, low text, high text, columns text) RETURNS text
BEGIN ATOMIC
  SELECT concat_ws('; ', hushed.before,
           format('INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT * FROM pg_temp.snowid_moved WHERE %3$I >= %4$L::%6$s AND %3$I < %5$L::%6$s',
                  partition, columns, (key).name, low, high, (key).type), hushed.after)
    FROM @home@.snowid_hushing(partition, false) AS hushed;
END;
COMMENT ON FUNCTION @home@.snowid_refill IS 'internal: puts moved rows into a new partition';

-- ATTACH needs only a weak lock on the table, where PARTITION OF needs the strongest.
CREATE FUNCTION @home@.snowid_make_partitions(relation regclass, start_at timestamptz, end_at timestamptz, step interval,
                                              layout @home@.snowflake_layout, path text) RETURNS void
SET search_path = pg_catalog, pg_temp SET jit = off
SET timezone = 'UTC'  -- every session must arrive at the same bounds and names
BEGIN ATOMIC
  SELECT CASE
    WHEN num_nulls(relation, start_at, end_at, step) > 0 THEN
      @home@.snowid_fail('22004', 'relation, start_at, end_at and step must not be null')
    -- Whether a month has 28 days or 31.
    WHEN @home@.snowid_unit_of(step) IS NULL
      OR step <= interval '2 days' * (12 * extract(year FROM step) + extract(month FROM step)) OR step <= '0'
      OR step <= interval '-1 day' * (12 * extract(year FROM step) + extract(month FROM step)) THEN
      @home@.snowid_fail('22023', 'step must always advance, by whole minutes or more')
    WHEN NOT (isfinite(start_at) AND isfinite(end_at) AND start_at < end_at) THEN
      @home@.snowid_fail('22023', 'start_at and end_at must be finite and in order')
    WHEN (SELECT count(*) FROM (SELECT generate_series(start_at, end_at - interval '1 microsecond', step) LIMIT 10001) AS periods) > 10000 THEN
      @home@.snowid_fail('54000', 'cannot make more than 10000 partitions in one call', hint => 'Use a longer step or a shorter period.')
  END;
  SELECT @home@.snowid_take_turn((@home@.snowid_partition_key_of(relation, layout)).rel);

  WITH target AS MATERIALIZED (
    SELECT key, relname, relnamespace::regnamespace AS schema, relowner::regrole AS owner,
           concat(' USING ' || (SELECT quote_ident(amname) FROM pg_am WHERE oid = relam),
                  ' TABLESPACE ' || (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = reltablespace)) AS storage
      FROM @home@.snowid_partition_key_of(relation, layout) AS key, pg_class WHERE oid = relation
  ), periods AS MATERIALIZED (
    SELECT p.* FROM target, @home@.snowid_periods(key, start_at, end_at, step) AS p
  ), missing AS MATERIALIZED (
    SELECT p.at, p.low, p.high, format('%s.%I', schema, @home@.snowid_partition_name(relname, p.at, step)) AS name FROM target, periods p
     WHERE (p.low, p.high) NOT IN (SELECT coalesce(b.low, ''), coalesce(b.high, '') FROM @home@.snowid_partition_bounds(relation) AS b)
  )
  SELECT CASE
    WHEN NOT EXISTS (SELECT FROM periods) THEN
      @home@.snowid_fail('22008', format('key %I holds no ID from %s to %s', (key).name, start_at, end_at),
                         'That period is outside the range of its format.')::text
    ELSE @home@.snowid_run_patiently(move.taking || ARRAY(
      SELECT concat_ws('; ',
        format('CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS INCLUDING GENERATED INCLUDING STORAGE INCLUDING COMPRESSION)%s',
               name, relation, storage),
        format('ALTER TABLE %s OWNER TO %s', name, owner),
        format('ALTER TABLE %s ATTACH PARTITION %s FOR VALUES FROM (%L) TO (%L)', relation, name, low, high),
        CASE WHEN move.taking IS NOT NULL THEN format('SELECT %s.snowid_run(%1$s.snowid_refill(%L, %L, %L, %L, %L), %L)',
                                                      @home@.snowid_home(), key, name, low, high, move.columns, path) END)
        FROM missing ORDER BY at) || move.finish, '400 ms', @home@.snowid_lock_timeout(), path)::text END
    FROM target, LATERAL (SELECT (array_agg(low ORDER BY at))[1], (array_agg(high ORDER BY at DESC))[1] FROM missing) AS span (low, high),
         @home@.snowid_row_move(key, span.low, span.high) AS move;
END;
COMMENT ON FUNCTION @home@.snowid_make_partitions IS 'internal: the work of snowid_create_partitions';

CREATE OR REPLACE PROCEDURE @home@.snowid_create_partitions(
    relation regclass, start_at timestamptz, end_at timestamptz, step interval, layout @home@.snowflake_layout DEFAULT NULL)
BEGIN ATOMIC
  SELECT @home@.snowid_make_partitions(relation, start_at, end_at, step, layout, current_setting('search_path'));
END;
COMMENT ON PROCEDURE @home@.snowid_create_partitions IS 'make date-named range partitions on an ID key';
