-- Which key a name suggests, where no foreign key says so. All of this is guesswork.

-- A column that holds a key's values.
CREATE TYPE @home@._snowid_carrier AS (
  rel regclass,
  name name,
  key text,        -- for messages
  is_sure boolean  -- foreign keys say so, and not just its name
);

CREATE TYPE @home@._snowid_name AS (schema oid, name text);

-- The same for userIds, user_id and USERS_ID2.
CREATE FUNCTION @home@._snowid_stem(name text) RETURNS text IMMUTABLE
RETURN regexp_replace(
  lower(regexp_replace(name COLLATE "C", '([a-z])([A-Z])', $re$\1_\2$re$, 'g')),
  $re$(ies|[esy]+)?\d*(?=_|$)$re$, '', 'g');

-- owner_user_id, user_id and id.
CREATE FUNCTION @home@._snowid_endings(stem text) RETURNS SETOF text IMMUTABLE ROWS 2
BEGIN ATOMIC
  SELECT array_to_string(words[place:], '_')
    FROM string_to_array(stem, '_') AS words, generate_subscripts(words, 1) AS place;
END;

-- What the database calls its keys: by their tables, as its foreign keys do, or by the end of a
-- table's name, in that order of trust. `key` is NULL for one that no carrier holds.
CREATE FUNCTION @home@._snowid_key_names(carriers @home@._snowid_carrier[])
RETURNS TABLE (schema oid, stem text, trust integer, key text, is_ambiguous boolean) STABLE
SET enable_nestloop = off SET enable_seqscan = on SET jit = off
BEGIN ATOMIC
  WITH held AS MATERIALIZED (
    SELECT rel::oid, @home@._snowid_column_number(rel, name) AS number, name, key
      FROM unnest(carriers)
  ), tables AS MATERIALIZED (
    SELECT tab.oid, relnamespace, @home@._snowid_stem(relname) AS stem, held.name, held.key
      FROM pg_class AS tab
      LEFT JOIN pg_constraint AS con ON (conrelid, contype) = (tab.oid, 'p')
      LEFT JOIN held
        ON held.rel = tab.oid
       AND (conkey = ARRAY[held.number] OR held.key = format('%s.%I', tab.oid::regclass, held.name))
     WHERE relkind IN ('r', 'p') AND NOT relispartition
       AND (held.key IS NOT NULL OR con.oid IS NOT NULL)
  ), names (schema, stem, trust, key, target) AS (
    SELECT relnamespace, ending, CASE ending WHEN stem THEN 3 ELSE 1 END, key, oid
      FROM tables, LATERAL (SELECT @home@._snowid_endings(stem) OFFSET 0) AS cut (ending)
    UNION ALL
    SELECT relnamespace, @home@._snowid_stem(name), 2, key, oid FROM tables WHERE name IS NOT NULL
    UNION ALL
    SELECT connamespace,
           @home@._snowid_stem(
             (SELECT attname FROM pg_attribute WHERE (attrelid, attnum) = (conrelid, conkey[1]))),
           2, held.key, confrelid
      FROM pg_constraint
      LEFT JOIN held ON (held.rel, held.number) = (confrelid, confkey[1])
     WHERE contype = 'f' AND cardinality(conkey) = 1 AND conparentid = 0
  )
  SELECT schema, regexp_replace(stem, '_id$', ''), trust,
         CASE WHEN count(key) * 2 >= count(*) THEN mode() WITHIN GROUP (ORDER BY key) END,
         count(DISTINCT target) > 1
    FROM names
   WHERE stem <> 'id'
   GROUP BY 1, 2, 3;
END;

-- The key that each name suggests, or NULL if it is one that no carrier holds. No row if it
-- suggests none. A name without "id" must match whole, since num_users is a count.
CREATE FUNCTION @home@._snowid_keys_named(
  names @home@._snowid_name[], carriers @home@._snowid_carrier[])
RETURNS TABLE (schema oid, name text, key text) STABLE
SET enable_nestloop = off SET jit = off
BEGIN ATOMIC
  WITH known AS MATERIALIZED (
    SELECT * FROM @home@._snowid_key_names(carriers) WHERE names <> '{}'
  ), wanted AS MATERIALIZED (
    SELECT schema, name, ending, stem ~ '_(id|fk)$' AS says_id
      FROM (SELECT DISTINCT schema, name, @home@._snowid_stem(name) AS stem FROM unnest(names)
           ) AS stemmed,
           @home@._snowid_endings(regexp_replace(stem, '(_from|_to)?_(id|fk)$', '')) AS ending
     WHERE stem ~ '_(id|fk)$' OR ending = stem
  ), matches AS (
    SELECT wanted.*, trust, key, is_ambiguous, true AS is_near
      FROM wanted
      JOIN known ON (known.schema, known.stem) = (wanted.schema, ending)
    UNION ALL
    SELECT wanted.*, 3, key, false, false
      FROM wanted
      JOIN (SELECT stem, min(key) AS key FROM known WHERE trust = 3 GROUP BY stem) AS far
        ON far.stem = ending
  )
  SELECT DISTINCT ON (schema, name) schema, name,
         CASE WHEN is_ambiguous AND key IS NOT NULL THEN 'a key' ELSE key END
    FROM matches
   WHERE says_id AND (trust > 1 OR key IS NOT NULL) OR trust > 1 AND NOT is_ambiguous AND is_near
   ORDER BY schema, name, trust > 1 DESC, length(ending) DESC, is_near DESC, trust DESC;
END;

-- A user marks a wrong guess in the object's comment.
CREATE FUNCTION @home@._snowid_is_dismissed(class regclass, object oid, part integer DEFAULT 0)
RETURNS boolean STABLE
RETURN EXISTS (
  SELECT FROM pg_description
   WHERE (objoid, classoid, objsubid) = (object, class, part)
     AND strpos(description, 'snowid-ignore') > 0
);

-- smallint and integer, their arrays, and the domains over any of those.
CREATE FUNCTION @home@._snowid_narrow_types() RETURNS oid[] STABLE
BEGIN ATOMIC
  WITH RECURSIVE narrow (type) AS (
    VALUES ('smallint'::regtype::oid), ('integer'::regtype)
    UNION
    SELECT oid FROM narrow JOIN pg_type ON type = typbasetype OR type = typelem AND typlen = -1
  )
  SELECT array_agg(type) FROM narrow;
END;
