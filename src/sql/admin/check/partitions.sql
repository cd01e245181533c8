-- Whether the tables that are partitioned by an ID's time have the partitions that they need.

-- Those whose defaults leave no doubt of what the key holds.
CREATE FUNCTION @home@._snowid_dated_keys() RETURNS SETOF @home@._snowid_partition_key
BEGIN ATOMIC
  WITH ranged AS MATERIALIZED (
    SELECT partrelid::regclass AS rel, name
      FROM pg_partitioned_table
      JOIN pg_class ON oid = partrelid,
           @home@._snowid_range_column_of(partrelid) AS name
     WHERE NOT pg_is_other_temp_schema(relnamespace) AND name IS NOT NULL
  ), typed AS MATERIALIZED (
    SELECT rel, name, format
      FROM ranged, @home@._snowid_format_for((@home@.snowid_key_info(rel, name)).type) AS format
     WHERE format IS NOT NULL
  )
  SELECT rel, name, typed.format, min(layout::text)::@home@.snowflake_layout, false, false, NULL
    FROM typed, @home@._snowid_origins(rel, name) AS origin
   WHERE kind IS NOT NULL
   GROUP BY rel, name, typed.format
  HAVING bool_and(coalesce(origin.format, kind) IN ('snowflake', 'uuidv7', 'ulid', 'ksuid'))
     AND count(DISTINCT layout::text) = (typed.format = 'snowflake')::integer;
END;

CREATE FUNCTION @home@._snowid_default_row_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format('SELECT %I::text FROM %s WHERE %s LIMIT 1', (asked).columns[1], (asked).relation,
              @home@._snowid_range_condition((asked).object, (asked).low, (asked).high));

CREATE FUNCTION @home@._snowid_check_partitions() RETURNS SETOF @home@._snowid_finding
SET timezone = 'UTC' SET datestyle = 'ISO'
BEGIN ATOMIC
  WITH keys AS MATERIALIZED (
    SELECT key FROM @home@._snowid_dated_keys() AS key
  ), strays AS MATERIALIZED (
    -- Counted IDs, and most random UUIDs, are of no period that anyone will ask for.
    SELECT key, rest, found.*
      FROM keys,
           @home@._snowid_default_partition_of((key).rel) AS rest,
           @home@._snowid_ask(
             'default_row', rest, ARRAY[(key).name], (key).rel,
             CASE (key).format
               WHEN 'snowflake' THEN @home@._snowid_counted_below(key)::text
               ELSE @home@._snowid_bound_at(key, now() - interval '10 years')
             END,
             @home@._snowid_bound_at(key, now() + interval '10 years')) AS found
  )
  SELECT 'warning', rest::text,
         format('This default partition has rows of %s, whose period gets no partition while they '
                'are there.', @home@._snowid_time_of_bound(key, value)::date),
         'Move them in a quiet hour, as the manual''s page on partitions shows.'
    FROM strays
   WHERE value IS NOT NULL
  UNION ALL
  SELECT (@home@._snowid_unseen(rest::text, 'rows', rest, state, error)).*
    FROM strays
   WHERE error IS NOT NULL
  UNION ALL
  SELECT 'warning', (key).rel::text,
         CASE WHEN gap.starts_at > now() THEN format('Its partitions run out at %s.', gap.starts_at)
              ELSE 'It has no partition for the present.' END,
         'Call snowid_create_partitions, and see to the job that should have.'
    FROM keys,
         LATERAL (SELECT * FROM @home@._snowid_gaps(key)
                   WHERE ends_at > now() AND ends_at > starts_at + interval '1 s'
                   ORDER BY starts_at LIMIT 1) AS gap
   WHERE gap.starts_at < now() + least(interval '7 days', (
           SELECT gap.starts_at - @home@._snowid_time_of_bound(key, low)
             FROM @home@._snowid_id_ranges_of((key).rel)
            WHERE high = gap.low))
     -- A table that is itself one of these partitions answers only for its own range.
     AND NOT EXISTS (
           SELECT FROM pg_inherits, @home@._snowid_id_ranges_of(inhparent) AS own
            WHERE (inhrelid, own.partition) = ((key).rel, (key).rel)
              AND CASE WHEN @home@._snowid_range_column_of(inhparent) = (key).name THEN
                    NOT greatest(gap.starts_at, now()) <@ tstzrange(
                          @home@._snowid_moment_of(key, coalesce(own.low, 'MINVALUE')),
                          @home@._snowid_moment_of(key, coalesce(own.high, 'MAXVALUE')))
                  END)
  UNION ALL
  SELECT 'warning', (key).rel::text,
         format('Its row security does not cover %s of its partitions, such as %s.',
                count(*), min(oid::regclass::text COLLATE "C")),
         string_agg(format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY;', oid::regclass), ' '
                    ORDER BY relname)
    FROM keys, @home@._snowid_family((key).rel) AS family
    JOIN pg_class ON oid = family.rel
   WHERE (SELECT relrowsecurity FROM pg_class WHERE oid = (key).rel)
     AND NOT relrowsecurity AND relkind <> 'f'
   GROUP BY (key).rel;
END;
