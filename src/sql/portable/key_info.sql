-- Which IDs a column holds. The catalog says which generators its default calls. Only the printed
-- default says where it calls them, and with which constant. Nothing is evaluated.

-- Our own domains count as base types.
CREATE FUNCTION @home@._snowid_base_type(type oid) RETURNS regtype STABLE
BEGIN ATOMIC
  WITH RECURSIVE chain (oid, depth) AS (
    SELECT type, 0
    UNION ALL
    SELECT (SELECT typbasetype FROM pg_type AS t WHERE t.oid = chain.oid), depth + 1
    FROM chain
    WHERE (SELECT typtype = 'd' FROM pg_type AS t WHERE t.oid = chain.oid)
      AND chain.oid::regtype NOT IN (
        pg_typeof(NULL::@home@.snowflake), pg_typeof(NULL::@home@.ulid),
        pg_typeof(NULL::@home@.ksuid))
  )
  SELECT oid FROM chain ORDER BY depth DESC LIMIT 1;
END;

-- Takes the printed text on each side of a call's name. The server prints every operator in
-- parentheses, so without literals and closed parentheses only what encloses the call is left.
CREATE FUNCTION @home@._snowid_is_handed_on(before_name text, after_name text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  outline text := replace(before_name || chr(1) || after_name,
                          '@home@'::regnamespace::text || '.', '');
  longer text;
BEGIN
  outline := regexp_replace(outline, '''[^'']*''|"[^"]*"', '?', 'g');
  WHILE outline IS DISTINCT FROM longer LOOP
    longer := outline;
    outline := regexp_replace(outline, E'[(][^()\x01]*[)]', '', 'g');
  END LOOP;
  RETURN outline ~ E'(?x) ^(
      [(]
    | (COALESCE|GREATEST|LEAST) [(] ([^(]*,\\s)?
    | setval [(] [^(]*,\\s
    | (NULLIF|shortid_encode|shortid_decode|ulid_to_uuid) [(] (id\\s=>\\s)?
    | \\s* CASE [^(]* (THEN|ELSE) \\s
    )* \x01 ( [)] | ::[a-z0-9_.?\\s]+ | ,[^)]* | \\s+(WHEN|ELSE|END)[^)]* )*$';
END
$$;

-- Takes the printed text after a generator's name.
CREATE FUNCTION @home@._snowid_constant_layout(after_name text) RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF after_name ^@ '()' THEN
    RETURN 'default';
  END IF;
  RETURN substring(replace(after_name, '::' || '@home@.snowflake_layout'::regtype::text, '')
    FROM E'(?x) ^[(]
    (?:sequence\\s=>\\s''[^'']*''::regclass,\\s)? (?:layout\\s=>\\s)?
    [(] ''([^'']*)'' ::(?:text|character\\svarying) [)] [,)]')::@home@.snowflake_layout;
EXCEPTION WHEN invalid_text_representation THEN
  RETURN NULL;
END
$$;

-- The object is a column's default, or a domain. Printed with no table, a default takes no lock.
CREATE FUNCTION @home@._snowid_generator_in(
  catalog oid, object oid, tree pg_node_tree, OUT format text, OUT layout @home@.snowflake_layout)
STABLE STRICT SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off
BEGIN ATOMIC
  WITH generators AS MATERIALIZED (
    SELECT DISTINCT
      split_part(p.proname, '_', 1) AS kind,
      format('%s.%s', p.pronamespace::regnamespace, p.proname) AS name,
      pg_get_expr(tree, 0) AS printed
    FROM pg_depend AS used
    INNER JOIN pg_proc AS p ON (p.tableoid, p.oid) = (used.refclassid, used.refobjid)
    WHERE (used.classid, used.objid) = (catalog, object)
      AND p.pronamespace = '@home@'::regnamespace
      AND p.proname IN (
        'snowflake_generate', 'snowflake_nextval', 'shortid_generate', 'ulid_generate',
        'uuidv7_generate', 'ksuid_generate', 'typeid_generate')
  ),

  calls AS (
    SELECT
      kind,
      CASE WHEN kind IN ('snowflake', 'shortid')
        THEN @home@._snowid_constant_layout(after_name)
      END AS typed
    FROM generators,
      string_to_array(printed, name) AS parts,
      generate_series(1, cardinality(parts) - 1) AS place,
      array_to_string(parts[place + 1:], name) AS after_name
    WHERE @home@._snowid_is_handed_on(array_to_string(parts[:place], name), after_name)
  )

  SELECT
    min(kind),
    CASE WHEN count(typed) = count(*) AND min(typed) = max(typed) THEN min(typed) END
  FROM calls;
END;

CREATE FUNCTION @home@.snowid_key_info(
  relation regclass, column_name text,
  OUT type regtype, OUT format text, OUT layout @home@.snowflake_layout)
STABLE STRICT
BEGIN ATOMIC
  SELECT @home@._snowid_refuse(
    '42703', format('column "%s" of relation %s does not exist', left(column_name, 100), relation),
    'It has no such column.')
  FROM pg_class
  WHERE oid = relation AND NOT EXISTS (
    SELECT FROM pg_attribute
    WHERE (attrelid, attname) = (relation, column_name::name) AND attnum > 0);

  SELECT @home@._snowid_base_type(a.atttypid), made.format, made.layout
  FROM pg_attribute AS a
  LEFT JOIN LATERAL (
    -- The column's default, or else its domain's, or else that of the partition's nearest parent.
    SELECT tableoid, oid, adbin, 0 FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum)
    UNION ALL
    SELECT tableoid, oid, typdefaultbin, 1 FROM pg_type
    WHERE oid = a.atttypid AND typdefaultbin IS NOT NULL
    UNION ALL
    SELECT d.tableoid, d.oid, d.adbin, parent.depth
    FROM pg_partition_ancestors(relation) WITH ORDINALITY AS parent (oid, depth)
    INNER JOIN pg_attribute AS p ON (p.attrelid, p.attname) = (parent.oid::oid, a.attname)
    INNER JOIN pg_attrdef AS d ON (d.adrelid, d.adnum) = (p.attrelid, p.attnum)
    ORDER BY 4
    LIMIT 1
  ) AS source (catalog, object, tree, rank) ON true
  CROSS JOIN @home@._snowid_generator_in(source.catalog, source.object, source.tree) AS made
  WHERE (a.attrelid, a.attname) = (relation, column_name::name);
END;
COMMENT ON FUNCTION @home@.snowid_key_info IS
  'a column''s base type, and the IDs that its default makes';
