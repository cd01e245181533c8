-- What the statistics of a narrow column say of its values, where its name says little.

-- Its most common values and the bounds of its histogram, in order.
CREATE FUNCTION @home@._snowid_sampled_values(relation regclass, column_name name)
RETURNS bigint[] STABLE
BEGIN ATOMIC
  SELECT array_agg(DISTINCT value ORDER BY value)
    FROM pg_class AS tab
    JOIN pg_namespace AS nsp ON nsp.oid = relnamespace,
         LATERAL (SELECT most_common_vals::text::bigint[] || histogram_bounds::text::bigint[]
                    FROM pg_stats
                   WHERE (schemaname, tablename, attname) = (nspname, relname, column_name)
                  OFFSET 0) AS stats (sample),
         unnest(sample) AS value
   WHERE tab.oid = relation
     AND @home@._snowid_format_for((@home@.snowid_key_info(relation, column_name)).type)
         = 'snowflake';
END;

-- The span of each key's counted values. `highest` is NULL if it cannot be told.
CREATE FUNCTION @home@._snowid_counted_spans(carriers @home@._snowid_carrier[])
RETURNS TABLE (schema oid, key text, lowest bigint, highest bigint)
BEGIN ATOMIC
  SELECT (SELECT relnamespace FROM pg_class WHERE oid = rel), key,
         coalesce(sample[1], 1),
         CASE WHEN error IS NULL THEN
           coalesce(value::bigint, (SELECT max(id) FROM unnest(sample) AS id WHERE id < 2 ^ 31), 0)
         END
    FROM (SELECT * FROM unnest(carriers) WHERE key = format('%s.%I', rel, name) OFFSET 0) AS keys,
         @home@.snowid_key_info(rel, name) AS info,
         @home@._snowid_sampled_values(rel, name) AS sample,
         @home@._snowid_ask('index_end', rel, ARRAY[name],
                            high => least(@home@._snowid_highest_of(info.type), 2147483647)::text)
   WHERE @home@._snowid_format_for(info.type) = 'snowflake';
END;

-- Counts and amounts lie within a key's span too, but seldom cover much of it or reach its end.
CREATE FUNCTION @home@._snowid_spreads_like(sample bigint[], lowest bigint, highest bigint)
RETURNS boolean IMMUTABLE
BEGIN ATOMIC
  SELECT first >= lowest AND last <= highest AND highest - lowest >= 20 AND cardinality(sample) > 2
     AND (last - first >= (highest - lowest) / 4 OR highest - last <= (highest - lowest) / 10)
    FROM (SELECT sample[1], sample[cardinality(sample)]) AS ends (first, last)
   WHERE lowest < highest;
END;
