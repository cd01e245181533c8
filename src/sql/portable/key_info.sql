-- Which IDs a column holds, from the expression tree of its default, as the catalog prints that.

-- Our own domains count as base types.
CREATE FUNCTION @home@._snowid_base_type(type oid) RETURNS regtype STABLE
BEGIN ATOMIC
  WITH RECURSIVE chain (oid, depth) AS (
    SELECT type, 0
    UNION ALL
    SELECT (SELECT typbasetype FROM pg_type t WHERE t.oid = chain.oid), depth + 1 FROM chain
     WHERE (SELECT typtype = 'd' FROM pg_type t WHERE t.oid = chain.oid)
       AND chain.oid::regtype NOT IN (pg_typeof(NULL::@home@.snowflake), pg_typeof(NULL::@home@.ulid), pg_typeof(NULL::@home@.ksuid))
  )
  SELECT oid FROM chain ORDER BY depth DESC LIMIT 1;
END;
COMMENT ON FUNCTION @home@._snowid_base_type IS 'internal: the type under a domain';

-- Only for a tree with one generator, and no operator that could change its result.
CREATE FUNCTION @home@._snowid_generator_in(tree text, OUT format text, OUT layout @home@.snowflake_layout) STABLE STRICT
BEGIN ATOMIC
  SELECT min(kind), CASE WHEN min(kind) NOT IN ('snowflake', 'shortid') THEN NULL WHEN min(p.pronargs) = 0 THEN 'default' ELSE (
           -- The first argument, if it is a constant: its bytes follow four for its length.
           SELECT string_agg(chr(byte::integer), '' ORDER BY place)
             FROM regexp_match(tree, ':funcid ' || min(p.oid)::text ||
                    ' [^{]*(?:\{(?:NAMEDARGEXPR|COERCETODOMAIN|RELABELTYPE) :arg )*\{CONST [^}]*:constvalue \d+ \[(?: -?\d+){4} ([\d ]+) \]') AS bytes,
                  string_to_table(bytes[1], ' ') WITH ORDINALITY AS b (byte, place)) END
    FROM regexp_matches(tree, ':funcid (\d+)', 'g') AS called JOIN pg_proc p ON p.oid = called[1]::oid,
         substring(p.proname FROM '^(snowflake|shortid|ulid|uuidv7|ksuid|typeid)_(?:generate|nextval)$') AS kind
   WHERE kind IS NOT NULL AND p.pronamespace = (SELECT typnamespace FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid))
  HAVING count(*) = 1 AND tree !~ '\{OPEXPR';
END;
COMMENT ON FUNCTION @home@._snowid_generator_in IS 'internal: the generator that a default calls';

CREATE FUNCTION @home@.snowid_key_info(relation regclass, column_name text, OUT type regtype, OUT format text, OUT layout @home@.snowflake_layout)
STABLE STRICT
BEGIN ATOMIC
  SELECT @home@._snowid_refuse('42703', format('column "%s" of relation %s does not exist', left(column_name, 100), relation), 'It has no such column.')
    FROM pg_class WHERE oid = relation
     AND NOT EXISTS (SELECT FROM pg_attribute WHERE (attrelid, attname) = (relation, column_name::name) AND attnum > 0);
  -- The column's default, or else its domain's, or else that of the partition's parent.
  SELECT @home@._snowid_base_type(a.atttypid), made.format, made.layout
    FROM pg_attribute a, @home@._snowid_generator_in(coalesce(
           (SELECT adbin::text FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum)),
           (SELECT typdefaultbin::text FROM pg_type WHERE oid = a.atttypid),
           (SELECT (SELECT adbin::text FROM pg_attrdef JOIN pg_attribute p ON (p.attrelid, p.attnum) = (adrelid, adnum)
                     WHERE (p.attrelid, p.attname) = (pg_partition_root(relation), a.attname)) WHERE a.attinhcount > 0))) AS made
   WHERE (a.attrelid, a.attname) = (relation, column_name::name);
END;
COMMENT ON FUNCTION @home@.snowid_key_info IS 'a column''s base type, and the IDs that its default makes';
