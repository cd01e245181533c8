-- The bounds of partitions.

-- The values of a range's printed bounds, as SQL. No catalog holds these apart, and the server's
-- pg_get_partition_constraintdef would run the code of the partition key.
CREATE FUNCTION @home@._snowid_range_values(bounds text, OUT lows text[], OUT highs text[])
IMMUTABLE
BEGIN ATOMIC
  SELECT words[4:cardinality(words) / 2 + 1], words[cardinality(words) / 2 + 3:]
    FROM (SELECT array_agg(word[1] ORDER BY place)
            FROM regexp_matches(bounds, $re$'(?:[^']|'')*'|[^ ,()']+$re$, 'g')
                 WITH ORDINALITY AS found (word, place)) AS split (words)
   WHERE bounds ^@ 'FOR VALUES FROM';
END;

-- With the first value of each bound of a range; NULL for MINVALUE and MAXVALUE.
CREATE FUNCTION @home@._snowid_partitions_of(relation regclass)
RETURNS TABLE (partition regclass, name name, bounds text, is_range boolean, low text, high text)
STABLE
BEGIN ATOMIC
  SELECT inhrelid, rel.relname, rel.bounds, lows IS NOT NULL,
         nullif(lows[1], 'MINVALUE'), nullif(highs[1], 'MAXVALUE')
    FROM pg_inherits,
         LATERAL (SELECT relname, pg_get_expr(relpartbound, 0)
                    FROM pg_class
                   WHERE oid = inhrelid
                  OFFSET 0) AS rel (relname, bounds),
         @home@._snowid_range_values(rel.bounds)
   WHERE inhparent = relation;
END;
