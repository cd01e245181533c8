-- What would refuse a row once its key is a Snowflake.

-- Rows to try expressions on, with an ID in the columns that hold the key: the emptiest that
-- an insert could give, one that is full of ones, and a real one.
CREATE FUNCTION @home@.snowid_sample_rows(relation regclass, holders name[], id bigint) RETURNS text[] STABLE
BEGIN ATOMIC
  SELECT ARRAY[format('SELECT %s', string_agg(coalesce(key, format('%s::%s', CASE WHEN is_filled THEN one ELSE 'NULL' END, type)) || alias, ', ')),
               format('SELECT %s', string_agg(coalesce(key, format('%s::%s', one, type)) || alias, ', ')),
               format('SELECT %s FROM %s LIMIT 1', string_agg(coalesce(key, name) || alias, ', '), relation)]
    FROM (SELECT quote_ident(attname), ' AS ' || quote_ident(attname), format_type(info.type, -1),
                 attnotnull OR atthasdef,
                 (SELECT CASE WHEN typcategory IN ('S', 'N', 'B') THEN '''1''' WHEN typcategory = 'D' THEN 'now()' ELSE 'NULL' END
                    FROM pg_type WHERE oid = info.type),
                 CASE WHEN attname = ANY (holders) THEN format('%s::bigint::%s', id, CASE attlen WHEN 8 THEN info.type ELSE 'bigint' END) END
            FROM pg_attribute, @home@.snowid_key_info(attrelid, attname) AS info
           WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped) AS columns (name, alias, type, is_filled, one, key);
END;
COMMENT ON FUNCTION @home@.snowid_sample_rows IS 'internal: queries for rows with an ID';

-- Whether a condition fails, or is false in every sample, because of the ID. If it reads other columns
-- too, only samples count in which it holds for the ID 1.
CREATE FUNCTION @home@.snowid_rejects(relation regclass, holders name[], id bigint, condition text, reads_others boolean)
RETURNS boolean
BEGIN ATOMIC
  SELECT (bool_or(big.state ~ '^2[23]|^P0') OR bool_and(big.value = 'false')) IS TRUE
    FROM unnest(@home@.snowid_sample_rows(relation, holders, id), @home@.snowid_sample_rows(relation, holders, 1))
           WITH ORDINALITY AS samples (with_id, with_one, place),
         CAST('SELECT ((%s) IS NOT FALSE)::text FROM (%s) AS sample' AS text) AS query,
         @home@.snowid_try(CASE WHEN reads_others OR place = 1 THEN format(query, condition, with_id) END) AS big,
         @home@.snowid_try(CASE WHEN reads_others THEN format(query, condition, with_one) END) AS small
   WHERE small.value = 'true' OR NOT reads_others;
END;
COMMENT ON FUNCTION @home@.snowid_rejects IS 'internal: tries an ID on a condition';

-- For each partition of a table: whether its bounds can take the ID, by the first part of the key.
CREATE FUNCTION @home@.snowid_partitions_taking(parent regclass, holders name[], id bigint)
RETURNS TABLE (partition regclass, takes_it boolean)
BEGIN ATOMIC
  WITH key AS MATERIALIZED (
    SELECT p.partnatts, coalesce(quote_ident(first.attname), pg_get_expr(p.partexprs, parent)) AS expression,
           first.attname IS NULL AND NOT read.names <@ holders AS reads_others
      FROM pg_partitioned_table p
      LEFT JOIN pg_attribute first ON (first.attrelid, first.attnum) = (parent, p.partattrs[0]),
      LATERAL (SELECT array_agg(attname) FROM pg_depend JOIN pg_attribute ON (attrelid, attnum) = (objid, objsubid)
                WHERE (classid, objid, deptype) = ('pg_class'::regclass, parent, 'i')) AS read (names)
     WHERE p.partrelid = parent AND coalesce(first.attname = ANY (holders), p.partnatts = 1 AND read.names && holders)
  )
  SELECT inhrelid::regclass, NOT @home@.snowid_rejects(parent, holders, id, CASE
           WHEN edge IS NOT NULL THEN concat_ws(' AND ', 'true',
             '(' || expression || ') >= ' || nullif(edge[1], 'MINVALUE'),
             '(' || expression || CASE partnatts WHEN 1 THEN ') < ' ELSE ') <= ' END || nullif(edge[2], 'MAXVALUE'))
           WHEN bounds ^@ 'FOR VALUES IN' THEN format('(%s) %s IS TRUE', expression, substr(bounds, length('FOR VALUES  ')))
           ELSE format('num_nulls(%s) >= 0', expression) END, reads_others)
    FROM key, pg_inherits, pg_get_expr((SELECT relpartbound FROM pg_class WHERE oid = inhrelid), inhrelid) AS bounds,
         regexp_match(bounds, $re$^FOR VALUES FROM \(('(?:[^']|'')*'|[^,)]+).*\) TO \(('(?:[^']|'')*'|[^,)]+)$re$) AS edge
   WHERE inhparent = parent;
END;
COMMENT ON FUNCTION @home@.snowid_partitions_taking IS 'internal: where an ID would go';

-- Tries an ID on the types, checks, generated columns and indexes of one table.
CREATE FUNCTION @home@.snowid_table_rejections(relation regclass, holders name[], id bigint) RETURNS SETOF text
BEGIN ATOMIC
  WITH held AS MATERIALIZED (
    SELECT array_agg(attnum) AS numbers FROM pg_attribute WHERE attrelid = relation AND attname = ANY (holders)
  ), trials (label, condition, reads_others) AS MATERIALIZED (
    SELECT format('type %s', atttypid::regtype), format('%I::%s IS NOT NULL', attname, atttypid::regtype), false
      FROM pg_attribute
     WHERE attrelid = relation AND attname = ANY (holders) AND attlen = 8 AND attinhcount = 0
       AND (SELECT typtype = 'd' FROM pg_type WHERE oid = atttypid)
    UNION ALL
    SELECT format('constraint %I', conname), pg_get_expr(conbin, conrelid), cardinality(conkey) > 1
      FROM pg_constraint, held WHERE conrelid = relation AND contype = 'c' AND conkey && numbers AND conislocal
    UNION ALL
    -- A cast would cut a long text short, where storing it fails. Reading it from JSON fails too.
    SELECT format('column %I', attname),
           format('(SELECT num_nulls(v) >= 0 FROM jsonb_to_record(jsonb_build_object(''v'', (%s)::%s)) AS stored (v %s))',
                  pg_get_expr(adbin, adrelid), format_type((@home@.snowid_key_info(relation, attname)).type, -1),
                  format_type(atttypid, atttypmod)), true
      FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
     WHERE adrelid = relation AND attgenerated <> '' AND attinhcount = 0
    UNION ALL
    SELECT format('index %s', indexrelid::regclass),
           format('CASE WHEN %s THEN num_nulls(%s) >= 0 END', coalesce(pg_get_expr(indpred, indrelid), 'true'),
                  coalesce(pg_get_expr(indexprs, indrelid), '1')), true
      FROM pg_index WHERE indrelid = relation AND num_nonnulls(indexprs, indpred) > 0
  )
  SELECT label FROM trials WHERE @home@.snowid_rejects(relation, holders, id, condition, reads_others);
END;
COMMENT ON FUNCTION @home@.snowid_table_rejections IS 'internal: what in a table refuses an ID';

CREATE FUNCTION @home@.snowid_rejections(keys @home@.snowid_key[]) RETURNS SETOF text
BEGIN ATOMIC
  WITH tables AS MATERIALIZED (
    SELECT (col).rel, array_agg((col).name) AS holders, max(next_id) AS id FROM @home@.snowid_holders(keys) GROUP BY (col).rel
  ), routed AS MATERIALIZED (
    SELECT t.rel, t.id, p.partition, p.takes_it FROM tables t, @home@.snowid_partitions_taking(t.rel, t.holders, t.id) AS p
  )
  SELECT format('%s of %s would reject a Snowflake such as %s. Change it first, or choose another layout.', label, rel, id)
    FROM (SELECT rel, id, 'every partition' FROM routed GROUP BY rel, id HAVING NOT bool_or(takes_it)
          UNION ALL
          SELECT rel, id, label FROM tables, @home@.snowid_table_rejections(rel, holders, id) AS label) AS found (rel, id, label)
   -- A partition that will get no new row may keep any rule.
   WHERE NOT ARRAY(SELECT relid FROM pg_partition_ancestors(rel)) && ARRAY(SELECT partition FROM routed WHERE NOT takes_it);
END;
COMMENT ON FUNCTION @home@.snowid_rejections IS 'internal: what refuses the Snowflakes of keys';
