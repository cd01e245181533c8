-- What the catalogs say of a table that is partitioned by the range of an ID.

-- The bounds as values, and without the default partition.
CREATE FUNCTION @home@._snowid_id_ranges_of(relation regclass)
RETURNS TABLE (partition regclass, name name, low text, high text) STABLE
BEGIN ATOMIC
  SELECT partition, name, btrim(low, ''''), btrim(high, '''')
    FROM @home@._snowid_partitions_of(relation)
   WHERE is_range;
END;

-- NULL unless the table is partitioned by the range of one column.
CREATE FUNCTION @home@._snowid_range_column_of(relation regclass) RETURNS name STABLE
RETURN (
  SELECT attname
    FROM pg_partitioned_table
    JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
   WHERE (partrelid, partstrat, partnatts) = (relation, 'r', 1)
);

CREATE FUNCTION @home@._snowid_default_partition_of(relation regclass) RETURNS regclass STABLE
RETURN (SELECT nullif(partdefid, 0) FROM pg_partitioned_table WHERE partrelid = relation);

-- The type whose order divides the partitions.
CREATE FUNCTION @home@._snowid_range_type_of(relation regclass) RETURNS regtype STABLE
RETURN (
  SELECT opcintype
    FROM pg_partitioned_table
    JOIN pg_opclass AS opclass ON opclass.oid = partclass[0]
   WHERE partrelid = relation
);

CREATE FUNCTION @home@._snowid_range_condition(relation regclass, low text, high text)
RETURNS text STABLE
RETURN format('%1$I >= %2$L::%4$s AND %1$I < %3$L::%4$s', @home@._snowid_range_column_of(relation),
              low, high, @home@._snowid_range_type_of(relation));

-- The start of a question that must see all rows of a partition with forced row security. Like all
-- that a question changes, this is taken back.
CREATE FUNCTION @home@._snowid_unforcing(relation regclass) RETURNS text STABLE
RETURN CASE WHEN row_security_active(relation) AND @home@._snowid_caller_owns(relation) THEN
  format('SET LOCAL lock_timeout = 400; ALTER TABLE %s NO FORCE ROW LEVEL SECURITY; ', relation)
END;
