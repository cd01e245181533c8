-- What time the values of a partition key carry.

CREATE TYPE @home@._snowid_partition_key AS (
  rel regclass,
  name name,
  format text,
  layout @home@.snowflake_layout,
  holds_uuidv7 boolean,  -- as far as its defaults tell, and no ULIDs
  is_assumed boolean,    -- no default and no argument says what the key holds
  why_timeless text      -- why its values hold no time, or none that we can read
);

-- The columns that one refers to directly, through foreign keys.
CREATE FUNCTION @home@._snowid_referred_by(relation regclass, column_name name)
RETURNS SETOF @home@._snowid_column STABLE ROWS 1
BEGIN ATOMIC
  SELECT con.confrelid, att.attname
    FROM pg_constraint AS con
    JOIN pg_attribute AS att ON att.attrelid = con.confrelid
   WHERE con.conrelid = relation
     AND att.attnum = con.confkey[
           array_position(con.conkey, @home@._snowid_column_number(relation, column_name))];
END;

-- The columns that a key's values come from: itself, its partitions, all that those refer to, and
-- the tables that any of them is a partition of. Each may have a default of its own.
CREATE FUNCTION @home@._snowid_origins(relation regclass, column_name name)
RETURNS TABLE (label text, type regtype, kind text, format text, layout @home@.snowflake_layout)
STABLE SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation, column_name
    UNION
    SELECT next.rel, next.name
      FROM reached,
           LATERAL (SELECT inhrelid::regclass, reached.name
                      FROM pg_inherits
                     WHERE inhparent = reached.rel
                    UNION ALL
                    SELECT * FROM @home@._snowid_referred_by(reached.rel, reached.name)
           ) AS next (rel, name)
  )
  SELECT format('%s.%I', rel, name), info.type, @home@._snowid_default_kind(rel, name),
         info.format, info.layout
    FROM (TABLE reached
          UNION
          SELECT relid, name FROM reached, pg_partition_ancestors(rel)) AS origin,
         @home@.snowid_key_info(rel, name) AS info;
END;

-- A default that we do not know may make Snowflakes, if the caller says in which layout.
CREATE FUNCTION @home@._snowid_why_timeless(
  type regtype, kind text, format text, has_layout boolean)
RETURNS text STABLE
RETURN CASE
  WHEN kind = 'counter' THEN 'takes its values from a sequence'
  WHEN @home@._snowid_is_narrow(type) THEN 'is too narrow for a Snowflake'
  WHEN kind = 'random uuid' OR format IN ('flake', 'uuidv6') THEN
    'makes UUIDs that do not start as a UUIDv7 does'
  WHEN kind = 'unknown' AND type = 'uuid'::regtype THEN
    'has a default that is not known to make UUIDv7s or ULIDs'
  WHEN has_layout OR @home@._snowid_format_for(type) <> 'snowflake' THEN NULL
  WHEN kind = 'unknown' THEN 'has a default that is not known to make Snowflakes'
END;

CREATE FUNCTION @home@._snowid_partition_column(
  relation regclass, wanted_layout @home@.snowflake_layout)
RETURNS name
BEGIN ATOMIC
  SELECT CASE
           WHEN attname IS NULL THEN @home@._snowid_fail(
             '42809', format('%s is not partitioned by the range of one column', relation))
           WHEN kind IS NULL OR @home@._snowid_is_narrow(info.type) THEN @home@._snowid_fail(
             '42804',
             format('partition key %I has type %s, which holds no time-ordered ID',
                    attname, info.type),
             hint => 'The key must be bigint, snowflake, uuid, ulid or ksuid.')
           WHEN kind <> 'snowflake' AND wanted_layout IS NOT NULL THEN
             @home@._snowid_fail('22023', format('a key of type %s takes no layout', info.type))
           WHEN info.format IN ('flake', 'uuidv6') THEN @home@._snowid_fail(
             '0A000', 'a uuid partition key must hold UUIDv7s or ULIDs',
             format('The default of %I is %s_generate().', attname, info.format))
         END
    FROM @home@._snowid_range_column_of(relation) AS attname,
         @home@.snowid_key_info(relation, attname) AS info,
         @home@._snowid_format_for(info.type) AS kind;

  SELECT @home@._snowid_range_column_of(relation);
END;

-- The layout of a key's origins, or else the caller's; NULL if there is neither.
CREATE FUNCTION @home@._snowid_agreed_layout(
  column_name name, labels text[], layouts @home@.snowflake_layout[],
  wanted_layout @home@.snowflake_layout)
RETURNS @home@.snowflake_layout
BEGIN ATOMIC
  SELECT @home@._snowid_fail('22023', format('the layout of key %I is no constant', column_name),
                             hint => 'Pass layout => ... too.')
    FROM unnest(layouts) AS layout
   WHERE layout IS NULL AND wanted_layout IS NULL;

  WITH claims (layout, source) AS (
    SELECT layout::text, min(label COLLATE "C")
      FROM unnest(labels || 'The call'::text, array_append(layouts, wanted_layout))
             AS origin (label, layout)
     WHERE layout IS NOT NULL
     GROUP BY layout::text
  )
  SELECT @home@._snowid_fail(
           '55000', format('key %I would have more than one layout', column_name),
           string_agg(format('%s has the layout ''%s''.', source, layout), ' ' ORDER BY source),
           'In the wrong layout, an ID reads as another time.')
    FROM claims
  HAVING count(*) > 1;

  SELECT coalesce(wanted_layout, layouts[1]);
END;

CREATE FUNCTION @home@._snowid_partition_key_of(
  relation regclass, wanted_layout @home@.snowflake_layout)
RETURNS @home@._snowid_partition_key SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT relation, name, key_format,
         CASE key_format WHEN 'snowflake' THEN coalesce(agreed, 'default') END,
         key_format = 'uuidv7' AND origins.makes_uuidv7 IS NOT FALSE,
         origins.has_no_default AND wanted_layout IS NULL,
         origins.why_timeless
    FROM @home@._snowid_partition_column(relation, wanted_layout) AS name,
         @home@._snowid_format_for((@home@.snowid_key_info(relation, name)).type) AS key_format,
         LATERAL (
           SELECT array_agg(label) FILTER (WHERE format = 'snowflake') AS labels,
                  array_agg(layout) FILTER (WHERE format = 'snowflake') AS layouts,
                  bool_and(coalesce(format, kind) = 'uuidv7') AS makes_uuidv7,
                  count(kind) = 0 AS has_no_default,
                  min(label || ' ' || @home@._snowid_why_timeless(
                        type, kind, format, wanted_layout IS NOT NULL) COLLATE "C") AS why_timeless
             FROM @home@._snowid_origins(relation, name)
         ) AS origins,
         @home@._snowid_agreed_layout(name, labels, layouts, wanted_layout) AS agreed;
END;

-- The lowest ID of a time. A ULID's bound divides UUIDv7s by time too, but not the other way round.
CREATE FUNCTION @home@._snowid_bound_at(key @home@._snowid_partition_key, at timestamptz)
RETURNS text STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN @home@.snowflake_min(at, (key).layout)::text
  WHEN 'uuidv7' THEN @home@.ulid_to_uuid(@home@.ulid_min(at))::text
  WHEN 'ulid' THEN @home@.ulid_min(at)::text
  ELSE @home@.ksuid_min(at)::text
END;

CREATE FUNCTION @home@._snowid_time_of_bound(key @home@._snowid_partition_key, bound text)
RETURNS timestamptz STABLE
RETURN CASE (key).format
  WHEN 'snowflake' THEN (@home@.snowflake_decode(bound::bigint, (key).layout)).created_at
  WHEN 'ksuid' THEN @home@.ksuid_timestamp(bound::@home@.ksuid)
  ELSE @home@.ulid_timestamp(bound)
END;

-- The same for any bound, as a place among the times.
CREATE FUNCTION @home@._snowid_moment_of(key @home@._snowid_partition_key, bound text)
RETURNS timestamptz STABLE
RETURN CASE
  WHEN bound = 'MINVALUE' OR bound ^@ '-' THEN '-infinity'
  WHEN bound = 'MAXVALUE' THEN 'infinity'
  ELSE coalesce(@home@._snowid_time_of_bound(key, bound), 'infinity')
END;

-- A sequence may have made the Snowflakes below this. A small layout's own IDs stay below 2^40 for
-- years, so there it is what an integer holds. The key's old sequence may have gone further.
CREATE FUNCTION @home@._snowid_counted_below(key @home@._snowid_partition_key) RETURNS bigint
BEGIN ATOMIC
  SELECT greatest(
           1::bigint << CASE WHEN after_a_week > 1::bigint << 40 THEN 40 ELSE 32 END,
           (SELECT 1 + CASE
                     WHEN @home@._snowid_is_closed(seqrelid) THEN seqstart
                     WHEN @home@._snowid_sequence_of((key).rel, (key).name) IS NULL THEN
                       (@home@._snowid_ask('last_value', seqrelid)).value::bigint
                   END
              FROM pg_sequence
             WHERE seqrelid = @home@._snowid_key_sequence((key).rel, (key).name)))
    FROM @home@.snowflake_min(@home@._snowid_epoch_of((key).layout) + interval '168 h',
                              (key).layout) AS after_a_week
   WHERE (key).format = 'snowflake';
END;
