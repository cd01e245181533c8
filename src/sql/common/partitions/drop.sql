-- Retention.

CREATE PROCEDURE @home@.snowid_drop_partitions(relation regclass, older_than timestamptz, detach boolean DEFAULT false,
                                               layout @home@.snowflake_layout DEFAULT NULL)
SET search_path = pg_catalog, pg_temp SET timezone = 'UTC' SET jit = off
BEGIN ATOMIC
  SELECT @home@.snowid_fail('22004', 'relation, older_than and detach must not be null') WHERE num_nulls(relation, older_than, detach) > 0;
  SELECT @home@.snowid_take_turn((@home@.snowid_partition_key_of(relation, layout)).rel);

  -- Counted values all read as the layout's epoch, so the partition in use would go too.
  SELECT @home@.snowid_fail('22023', format('key %I of %s takes its values from a sequence', key.name, relation),
                            'Such values hold no time, so every partition would seem old.',
                            'Adopt the key first. If it does hold Snowflakes, pass their layout, as layout => ....')
    FROM @home@.snowid_partition_key_of(relation, layout) AS key JOIN pg_attribute a ON (a.attrelid, a.attname) = (relation, key.name)
   WHERE snowid_drop_partitions.layout IS NULL AND (@home@.snowid_key_info(relation, key.name)).format IS NULL
     AND @home@.snowid_sequence_of(relation, a.attnum) IS NOT NULL;

  -- In the wrong layout, today's partitions could seem old. A name that fits another preset gives that away.
  SELECT @home@.snowid_fail('22023', format('the partitions of %s are not in the layout ''%s''', relation, key.layout),
                            format('The bounds of %s fit its name in the layout ''%s''.', b.partition, preset.name),
                            'Pass the layout of the table''s IDs, as layout => ....')
    FROM @home@.snowid_partition_key_of(relation, layout) AS key, @home@.snowid_partition_bounds(relation) AS b,
         substring(b.name FROM '_(\d{8}(_\d{4})?)$') AS dated, @home@._snowid_presets() AS preset
   WHERE snowid_drop_partitions.layout IS NULL AND CASE WHEN key.format = 'snowflake' AND b.low <> '0' THEN
           to_char(@home@.snowflake_timestamp(b.low::bigint, preset.name), 'YYYYMMDD_HH24MI') = rpad(dated || '_0000', 13)
           AND to_char(@home@.snowid_time_of_bound(key, b.low), 'YYYYMMDD_HH24MI') IS DISTINCT FROM rpad(dated || '_0000', 13) END
   LIMIT 1;

  -- A partition holds IDs below its upper bound. If that is the first ID of its tick, none is of that tick.
  WITH old AS MATERIALIZED (
    SELECT b.partition::text AS name, ends_at
      FROM @home@.snowid_partition_key_of(relation, layout) AS key, @home@.snowid_partition_bounds(relation) AS b,
           @home@.snowid_time_of_bound(key, b.high) AS ends_at
     WHERE ends_at <= older_than AND b.high <> @home@.snowid_bound_at(key, '-infinity')
       AND (b.high IN (@home@.snowid_bound_at(key, ends_at), CASE WHEN (@home@.snowid_key_info(relation, key.name)).format = 'uuidv7'
                                                                  THEN @home@.uuidv7_min(ends_at)::text END)
            OR ends_at + interval '1 s' <= older_than)
  )
  -- DETACH checks that no foreign key refers to the rows.
  SELECT @home@.snowid_run_patiently(array_agg(concat(format('ALTER TABLE %s DETACH PARTITION %s', relation, name),
                                                      CASE WHEN NOT detach THEN '; DROP TABLE ' || name END) ORDER BY ends_at),
                                     '400 ms', @home@.snowid_lock_timeout()),
         @home@.snowid_say(format('%s %s', CASE WHEN detach THEN 'detached' ELSE 'dropped' END, string_agg(name, ', ' ORDER BY ends_at)))
    FROM old HAVING count(*) > 0;
END;
COMMENT ON PROCEDURE @home@.snowid_drop_partitions IS 'drop or detach the partitions that lie wholly before a time';
