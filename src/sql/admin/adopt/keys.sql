-- Which columns an adoption takes, and what each becomes.

CREATE TYPE @home@._snowid_adoption AS (
  subject text,  -- for messages
  columns @home@._snowid_column[],
  layout @home@.snowflake_layout,
  keep_lastval boolean,
  allow_rewrite boolean,
  accept_warnings boolean
);

CREATE TYPE @home@._snowid_key AS (
  rel regclass,
  name name,
  format text,
  layout @home@.snowflake_layout,  -- of a Snowflake
  next_id bigint,                  -- the first of the next tick
  is_ours boolean,                 -- it has our default already
  is_identity boolean,
  sequence regclass,
  keeps_lastval boolean            -- and does not yet
);

CREATE FUNCTION @home@._snowid_keys(
  columns @home@._snowid_column[], wanted_layout @home@.snowflake_layout, keep_lastval boolean)
RETURNS @home@._snowid_key[] SET search_path = pg_catalog, pg_temp SET jit = off
BEGIN ATOMIC
  SELECT coalesce(array_agg((
           col.rel, col.name, made, chosen.layout,
           nullif(@home@.snowflake_max(clock_timestamp(), chosen.layout), 9223372036854775807) + 1,
           info.format IS NOT NULL, attidentity <> '',
           sequence,
           (keep_lastval AND made = 'snowflake'
            AND (info.format IS NULL OR drawn_on IS NULL AND sequence IS NOT NULL)) IS TRUE
         )::@home@._snowid_key), '{}')
    FROM unnest(columns) AS col,
         @home@.snowid_key_info(col.rel, col.name) AS info,
         @home@._snowid_sequence_of(col.rel, col.name) AS drawn_on,
         coalesce(drawn_on, @home@._snowid_owned_sequence(col.rel, col.name)) AS sequence,
         coalesce(info.format, @home@._snowid_format_for(info.type)) AS made,
         LATERAL (SELECT CASE made
                           WHEN 'snowflake' THEN coalesce(info.layout, wanted_layout, 'default')
                         END) AS chosen (layout),
         LATERAL (SELECT attidentity
                    FROM pg_attribute
                   WHERE (attrelid, attname) = (col.rel, col.name)
                  OFFSET 0) AS att;
END;

CREATE FUNCTION @home@._snowid_snowflake_keys(keys @home@._snowid_key[])
RETURNS @home@._snowid_column[] STABLE
RETURN ARRAY(
  SELECT (rel, name)::@home@._snowid_column FROM unnest(keys) WHERE format = 'snowflake'
);

-- The columns that will hold the keys' Snowflakes, each with one of those.
CREATE FUNCTION @home@._snowid_snowflake_holders(keys @home@._snowid_key[])
RETURNS TABLE (col @home@._snowid_column, is_narrow boolean, next_id bigint) STABLE
BEGIN ATOMIC
  SELECT (holder.rel, holder.name)::@home@._snowid_column,
         bool_or(@home@._snowid_is_narrow(holder.type)), max(key.next_id)
    FROM unnest(keys) AS key, @home@._snowid_holders(key.rel, key.name) AS holder
   WHERE key.format = 'snowflake'
   GROUP BY holder.rel, holder.name;
END;

CREATE FUNCTION @home@._snowid_narrow_holders(keys @home@._snowid_key[])
RETURNS @home@._snowid_column[] STABLE
RETURN ARRAY(SELECT col FROM @home@._snowid_snowflake_holders(keys) WHERE is_narrow);

-- For one column, a layout that cannot apply is a mistake. A schema may have keys of every kind.
CREATE FUNCTION @home@._snowid_column_adoption(
  relation regclass, column_name text, wanted_layout @home@.snowflake_layout,
  keep_lastval boolean, allow_rewrite boolean, accept_warnings boolean)
RETURNS @home@._snowid_adoption SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT CASE
           WHEN key.format IS NULL THEN @home@._snowid_fail(
             '42804',
             format('cannot adopt column %I of %s, whose type is %s',
                    col.name, relation, (@home@.snowid_key_info(relation, col.name)).type),
             hint => 'The column must be an integer type, snowflake, uuid, ulid or ksuid.')
           WHEN wanted_layout IS NULL THEN NULL
           WHEN key.format <> 'snowflake' THEN @home@._snowid_fail(
             '22023',
             format('column %I of %s holds no Snowflakes, and takes no layout', col.name, relation))
           WHEN key.layout::text <> wanted_layout::text THEN @home@._snowid_fail(
             '22023',
             format('column %I of %s already makes IDs in the layout ''%s''',
                    col.name, relation, key.layout),
             'IDs of two layouts can equal each other.')
         END
    FROM @home@._snowid_key_column(relation, column_name) AS col,
         unnest(@home@._snowid_keys(ARRAY[col], wanted_layout, false)) AS key;

  SELECT format('column %I of %s', col.name,
                (pg_identify_object('pg_class'::regclass, relation, 0)).identity),
         ARRAY[col], wanted_layout, keep_lastval, allow_rewrite, accept_warnings
    FROM @home@._snowid_key_column(relation, column_name) AS col;
END;

-- A random UUID may be a secret. A default that we do not know may mean something, as a tenant's ID
-- or a hash of a name does.
CREATE FUNCTION @home@._snowid_schema_adoption(
  schema text, layout @home@.snowflake_layout, keep_lastval boolean, allow_rewrite boolean,
  accept_warnings boolean, excluded regclass[])
RETURNS @home@._snowid_adoption
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT 'schema ' || schema, coalesce(array_agg(col ORDER BY rel::text COLLATE "C", name), '{}'),
         layout, keep_lastval, allow_rewrite, accept_warnings
    FROM @home@._snowid_schema_keys(schema, excluded) AS col
   WHERE @home@._snowid_default_kind(rel, name) IN ('snowid', 'counter', 'uuidv7')
     AND @home@._snowid_format_for((@home@.snowid_key_info(rel, name)).type) IS NOT NULL
     AND @home@._snowid_source_of(rel, name) IS NULL;
END;

-- The type snowflake reaches JSON as a string, so any layout is safe in it.
CREATE FUNCTION @home@._snowid_require_layout(adoption @home@._snowid_adoption) RETURNS void
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '22023', format('adopting %s needs a layout', (adoption).subject),
           hint => E'If any client reads the key as a JSON number, pass layout => ''js53'': '
                   'JavaScript rounds larger IDs.\nOtherwise pass layout => ''default''.')
    FROM unnest((adoption).columns), @home@.snowid_key_info(rel, name) AS info
   WHERE (adoption).layout IS NULL AND info.format IS NULL
     AND (info.type = 'bigint'::regtype OR @home@._snowid_is_narrow(info.type));
END;

-- The columns, other than those of `keys`, whose defaults draw on a sequence.
CREATE FUNCTION @home@._snowid_other_users(sequence regclass, keys @home@._snowid_key[])
RETURNS text STABLE
BEGIN ATOMIC
  SELECT string_agg(format('%s.%I', attrelid::regclass, attname), ', ' ORDER BY attrelid, attnum)
    FROM (SELECT classid, objid
            FROM pg_depend
           WHERE (refclassid, refobjid) = ('pg_class'::regclass, sequence)
          OFFSET 0) AS dep
    JOIN pg_attrdef AS def ON (def.tableoid, def.oid) = (classid, objid)
    JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
   WHERE attinhcount = 0 AND (@home@.snowid_key_info(attrelid, attname)).format IS NULL
     AND NOT EXISTS (SELECT FROM unnest(keys) WHERE (rel::oid, name) = (attrelid, attname));
END;

-- Each key, with the other users of its sequence.
CREATE FUNCTION @home@._snowid_with_other_users(keys @home@._snowid_key[])
RETURNS TABLE (key @home@._snowid_key, other_users text) STABLE
BEGIN ATOMIC
  SELECT key, @home@._snowid_other_users(key.sequence, sharing)
    FROM (SELECT array_agg(key) FROM unnest(keys) AS key GROUP BY coalesce(sequence, rel))
           AS grouped (sharing),
         unnest(sharing) AS key;
END;

-- The sequence through which keep_lastval reports a key's IDs.
CREATE FUNCTION @home@._snowid_lastval_sequence(key @home@._snowid_key) RETURNS text STABLE
BEGIN ATOMIC
  SELECT coalesce((key).sequence::text, format(
           '%s.%I', relnamespace::regnamespace, format('%s_%s_seq', relname, (key).name)::name))
    FROM pg_class
   WHERE oid = (key).rel;
END;
