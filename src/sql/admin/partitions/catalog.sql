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

-- A condition for the keys from low up to high, in the type that divides the partitions.
CREATE FUNCTION @home@._snowid_range_condition(relation regclass, low text, high text)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('%1$I >= %2$L::%4$s AND %1$I < %3$L::%4$s', attname, low, high, opcintype::regtype)
    FROM pg_partitioned_table
    JOIN pg_attribute ON (attrelid, attnum) = (partrelid, partattrs[0])
    JOIN pg_opclass AS opclass ON opclass.oid = partclass[0]
   WHERE partrelid = relation;
END;

-- The foreign keys that refer to the rows of a partition or a partitioned table.
CREATE FUNCTION @home@._snowid_foreign_keys_to(relation regclass) RETURNS SETOF oid STABLE
BEGIN ATOMIC
  SELECT oid
    FROM pg_constraint
   WHERE contype = 'f' AND conparentid = 0
     AND confrelid::regclass IN (SELECT rel FROM @home@._snowid_family(relation)
                                 UNION
                                 SELECT relid FROM pg_partition_ancestors(relation));
END;
