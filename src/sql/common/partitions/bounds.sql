-- Between times and the bounds of range partitions on an ID key.

CREATE TYPE @home@.snowid_partition_key AS (rel regclass, name name, type regtype, format text, layout @home@.snowflake_layout);
COMMENT ON TYPE @home@.snowid_partition_key IS 'internal: the key of a partitioned table';

CREATE FUNCTION @home@.snowid_partition_key_of(relation regclass, layout @home@.snowflake_layout) RETURNS @home@.snowid_partition_key
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42809', format('%s is not partitioned by the range of one column', relation))
   WHERE NOT EXISTS (SELECT FROM pg_partitioned_table WHERE (partrelid, partstrat, partnatts) = (relation, 'r', 1) AND partattrs[0] > 0);

  SELECT relation, a.attname, info.type, kind, CASE kind WHEN 'snowflake' THEN coalesce(snowid_partition_key_of.layout, info.layout, 'default') END
    FROM pg_partitioned_table p JOIN pg_attribute a ON (a.attrelid, a.attnum) = (p.partrelid, p.partattrs[0]),
         @home@.snowid_key_info(relation, a.attname) AS info, @home@.snowid_format_for(info.type) AS kind
   WHERE p.partrelid = relation AND CASE
     WHEN kind IS NULL OR info.type IN ('smallint'::regtype, 'integer'::regtype) THEN
       @home@.snowid_fail('42804', format('partition key %I has type %s, which holds no time-ordered ID', a.attname, info.type),
                          hint => 'The key must be bigint, snowflake, uuid, ulid or ksuid.')
     WHEN kind <> 'snowflake' AND snowid_partition_key_of.layout IS NOT NULL THEN
       @home@.snowid_fail('22023', format('a key of type %s takes no layout', info.type))
     WHEN info.format IN ('flake', 'uuidv6') THEN @home@.snowid_fail('0A000', 'a uuid partition key must hold UUIDv7s or ULIDs',
       format('The default of %I is %s_generate().', a.attname, info.format))
     WHEN info.format = 'snowflake' AND num_nonnulls(snowid_partition_key_of.layout, info.layout) = 0 THEN
       @home@.snowid_fail('22023', format('the layout of key %I is no constant', a.attname), hint => 'Pass layout => ... too.')
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_partition_key_of IS 'internal: finds and checks a partition key';

-- The lowest ID of a time. A ULID's bound divides UUIDv7s by time too, but not the other way round.
CREATE FUNCTION @home@.snowid_bound_at(key @home@.snowid_partition_key, at timestamptz) RETURNS text STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN @home@.snowflake_min(at, (key).layout)::text
  WHEN 'uuidv7' THEN @home@.ulid_to_uuid(@home@.ulid_min(at))::text
  WHEN 'ulid' THEN @home@.ulid_min(at)::text
  ELSE @home@.ksuid_min(at)::text END;
COMMENT ON FUNCTION @home@.snowid_bound_at IS 'internal: a time as a partition bound';

CREATE FUNCTION @home@.snowid_time_of_bound(key @home@.snowid_partition_key, bound text) RETURNS timestamptz STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN @home@.snowflake_timestamp(bound::bigint, (key).layout)
  WHEN 'ksuid' THEN @home@.ksuid_timestamp(bound::@home@.ksuid)
  ELSE @home@.ulid_timestamp(bound) END;
COMMENT ON FUNCTION @home@.snowid_time_of_bound IS 'internal: the time of a partition bound';

-- A bound is NULL for MINVALUE and MAXVALUE. The default partition is left out.
CREATE FUNCTION @home@.snowid_partition_bounds(relation regclass) RETURNS TABLE (partition regclass, name name, low text, high text) STABLE
BEGIN ATOMIC
  SELECT c.oid, c.relname, nullif(edge[1], 'MINVALUE'), nullif(edge[2], 'MAXVALUE')
    FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid,
         regexp_match(pg_get_expr(c.relpartbound, 0), $re$^FOR VALUES FROM \('?([-\w]+)'?\) TO \('?([-\w]+)'?\)$re$) AS edge
   WHERE inhparent = relation AND edge IS NOT NULL;
END;
COMMENT ON FUNCTION @home@.snowid_partition_bounds IS 'internal: the real bounds of a table''s partitions';

-- Two callers take turns, while reads and writes go on.
CREATE FUNCTION @home@.snowid_take_turn(relation regclass) RETURNS void
BEGIN ATOMIC
  SELECT @home@.snowid_run(format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', relation));
END;
COMMENT ON FUNCTION @home@.snowid_take_turn IS 'internal: keeps other upkeep of a table out';
