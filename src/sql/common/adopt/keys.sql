-- Which columns to adopt, and what each becomes.

-- Whether a column takes its values from a sequence, or from a generator of UUIDs or of ours.
CREATE FUNCTION @home@.snowid_is_generated(relation regclass, column_name name) RETURNS boolean STABLE
BEGIN ATOMIC
  SELECT a.attidentity <> '' OR (@home@.snowid_key_info(relation, column_name)).format IS NOT NULL
         OR a.attgenerated = '' AND EXISTS (SELECT FROM pg_attrdef WHERE (adrelid, adnum) = (relation, a.attnum)
                                               AND pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid[a-z0-9_]*\(')
    FROM pg_attribute a WHERE (a.attrelid, a.attname) = (relation, column_name);
END;
COMMENT ON FUNCTION @home@.snowid_is_generated IS 'internal: whether a column makes its own values';

CREATE FUNCTION @home@.snowid_key_column(relation regclass, column_name text) RETURNS @home@.snowid_column
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT @home@.snowid_fail('42809', format('%s is not a table', coalesce(relation::text, 'NULL')))
   WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p'));

  -- With no name: the primary key, or of one with several columns, the one that is generated.
  WITH named (name) AS (
    SELECT column_name WHERE column_name IS NOT NULL
    UNION ALL
    SELECT min(attname::text) FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
     WHERE conrelid = relation AND contype = 'p' AND (cardinality(conkey) = 1 OR @home@.snowid_is_generated(relation, attname))
    HAVING count(*) = 1 AND column_name IS NULL
  )
  SELECT relation, a.attname
    FROM (SELECT) AS one LEFT JOIN named ON true
    LEFT JOIN pg_attribute a ON a.attrelid = relation AND a.attname = named.name AND a.attnum > 0 AND NOT a.attisdropped
   WHERE CASE
     WHEN named.name IS NULL THEN @home@.snowid_fail('22023', format('cannot tell which column of %s is its ID', relation),
       'It has no primary key with exactly one generated column.', 'Give the column''s name as the second argument.')
     WHEN a.attname IS NULL THEN
       @home@.snowid_fail('42703', format('column %I of %s does not exist', left(named.name, 100), relation))
     WHEN a.attinhcount > 0 THEN @home@.snowid_fail('42809', format('column %I of %s is inherited', a.attname, relation),
       hint => 'Adopt the parent table, which changes all its partitions and children.')
     WHEN a.attgenerated <> '' THEN
       @home@.snowid_fail('42809', format('column %I of %s is computed from other columns', a.attname, relation))
     ELSE true END;
END;
COMMENT ON FUNCTION @home@.snowid_key_column IS 'internal: the column that a call means';

-- The format that adoption gives a column of this type; NULL for a type that it cannot adopt.
CREATE FUNCTION @home@.snowid_format_for(type regtype) RETURNS text STABLE
RETURN CASE
  WHEN type IN ('smallint'::regtype, 'integer'::regtype, 'bigint'::regtype, pg_typeof(NULL::@home@.snowflake)) THEN 'snowflake'
  WHEN type = 'uuid'::regtype THEN 'uuidv7'
  WHEN type = pg_typeof(NULL::@home@.ulid) THEN 'ulid'
  WHEN type = pg_typeof(NULL::@home@.ksuid) THEN 'ksuid'
END;
COMMENT ON FUNCTION @home@.snowid_format_for IS 'internal: the generator for a type';

-- A foreign key that gives a column its values. One that leads back to the column does not count.
CREATE FUNCTION @home@.snowid_source_of(relation regclass, column_name name) RETURNS oid STABLE
BEGIN ATOMIC
  SELECT min(k.oid) FROM pg_constraint k
   WHERE k.conrelid = relation AND k.contype = 'f' AND k.conparentid = 0
     AND k.conkey = ARRAY(SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (relation, column_name))
     AND NOT EXISTS (SELECT FROM @home@.snowid_reach(relation, column_name) AS r
                      WHERE r.rel = k.confrelid AND r.number = k.confkey[1] OFFSET 0);
END;
COMMENT ON FUNCTION @home@.snowid_source_of IS 'internal: the foreign key that a key follows';

CREATE FUNCTION @home@.snowid_schema_keys(schema text) RETURNS @home@.snowid_column[]
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  WITH place AS MATERIALIZED (
    SELECT coalesce((SELECT oid FROM pg_namespace WHERE nspname = schema),
                    (@home@.snowid_try(format('SELECT %L::regnamespace::oid', left(schema, 200)))).value::oid,
                    @home@.snowid_fail('3F000', format('schema "%s" does not exist', left(schema, 100)))::integer::oid) AS oid
  ), candidates AS MATERIALIZED (
    SELECT c.oid::regclass AS rel, a.attname AS name
      FROM pg_class c,
           LATERAL (SELECT (SELECT conkey FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p') OFFSET 0) AS p (key),
           LATERAL (SELECT attname, attnum FROM pg_attribute
                     WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attinhcount = 0 OFFSET 0) AS a
     WHERE c.relnamespace = (SELECT oid FROM place) AND c.relkind IN ('r', 'p')
       AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e') OFFSET 0)
       -- A table with no primary key, as many partitioned ones are, shows its key by a name or an index.
       AND coalesce(a.attnum = ANY (p.key), lower(a.attname) IN ('id', lower(c.relname) || '_id') OR EXISTS (
             SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND indnkeyatts = 1 AND indkey[0] = a.attnum OFFSET 0))
  )
  SELECT coalesce(array_agg((rel, name)::@home@.snowid_column ORDER BY rel::text COLLATE "C", name), '{}') FROM candidates
   WHERE @home@.snowid_is_generated(rel, name) AND @home@.snowid_source_of(rel, name) IS NULL
     AND @home@.snowid_format_for((@home@.snowid_key_info(rel, name)).type) IS NOT NULL;
END;
COMMENT ON FUNCTION @home@.snowid_schema_keys IS 'internal: the generated keys of a schema';

CREATE TYPE @home@.snowid_key AS (
  rel regclass,
  name name,
  number smallint,
  format text,
  layout @home@.snowflake_layout,  -- of a Snowflake
  next_id bigint,                  -- the first of the next tick
  is_ours boolean,                 -- it has our default already
  is_identity boolean,
  sequence regclass,
  keeps_lastval boolean            -- and does not yet
);
COMMENT ON TYPE @home@.snowid_key IS 'internal: a column to adopt';

CREATE FUNCTION @home@.snowid_survey(columns @home@.snowid_column[], layout @home@.snowflake_layout, keep_lastval boolean)
RETURNS @home@.snowid_key[] SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT coalesce(array_agg((
           c.rel, c.name, a.attnum, chosen.format, chosen.layout,
           nullif(@home@.snowflake_max(clock_timestamp(), chosen.layout), 9223372036854775807) + 1,
           info.format IS NOT NULL, a.attidentity <> '',
           coalesce(drawn_on, pg_get_serial_sequence(c.rel::text, c.name)::regclass),
           (keep_lastval AND chosen.format = 'snowflake' AND (info.format IS NULL OR drawn_on IS NULL)) IS TRUE
         )::@home@.snowid_key), '{}')
    FROM unnest(columns) AS c, @home@.snowid_key_info(c.rel, c.name) AS info,
         LATERAL (SELECT attnum, attidentity FROM pg_attribute WHERE (attrelid, attname) = (c.rel, c.name) OFFSET 0) AS a,
         @home@.snowid_sequence_of(c.rel, a.attnum) AS drawn_on,
         coalesce(info.format, @home@.snowid_format_for(info.type), @home@.snowid_fail('42804',
           format('cannot adopt column %I of %s, whose type is %s', c.name, c.rel, info.type),
           hint => 'The column must be an integer type, snowflake, uuid, ulid or ksuid.')::text) AS made,
         LATERAL (SELECT made, CASE made WHEN 'snowflake' THEN coalesce(info.layout, snowid_survey.layout, 'default') END
                 ) AS chosen (format, layout);
END;
COMMENT ON FUNCTION @home@.snowid_survey IS 'internal: what each column becomes';

-- The columns that will hold the keys' Snowflakes, each with one of those.
CREATE FUNCTION @home@.snowid_holders(keys @home@.snowid_key[])
RETURNS TABLE (col @home@.snowid_column, is_narrow boolean, next_id bigint) STABLE
BEGIN ATOMIC
  SELECT (r.rel, r.name)::@home@.snowid_column, bool_or(r.type IN ('smallint'::regtype, 'integer'::regtype)), max(k.next_id)
    FROM unnest(keys) AS k, @home@.snowid_reach(k.rel, k.name) AS r WHERE k.format = 'snowflake' GROUP BY r.rel, r.name;
END;
COMMENT ON FUNCTION @home@.snowid_holders IS 'internal: where the IDs of keys are stored';
