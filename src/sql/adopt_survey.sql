-- What snowid_adopt_plan finds out about a key before it plans.

CREATE FUNCTION snowid_adopt_key(relation regclass, column_name text) RETURNS name
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  candidates name[];
  key record;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p')) THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is not a table', coalesce(relation::text, 'NULL'));
  END IF;

  IF column_name IS NULL THEN
    -- Of a key with several columns, the one that is generated.
    candidates := ARRAY(
      SELECT attname
        FROM pg_constraint
        JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
       WHERE conrelid = relation AND contype = 'p'
         AND (cardinality(conkey) = 1 OR attidentity <> ''
              OR pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid[a-z0-9_]*\(|_generate\('));
    IF cardinality(candidates) <> 1 THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('cannot tell which column of %s is its ID', relation),
        DETAIL = 'It has no primary key with exactly one generated column.',
        HINT = 'Give the column''s name as the second argument.';
    END IF;
    column_name := candidates[1];
  END IF;

  SELECT attname, attinhcount, attgenerated INTO key
    FROM pg_attribute
   WHERE attrelid = relation AND attname = column_name AND attnum > 0 AND NOT attisdropped;
  IF NOT FOUND THEN
    RAISE undefined_column USING
      MESSAGE = format('column %I of %s does not exist', left(column_name, 100), relation);
  ELSIF key.attinhcount > 0 THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is inherited', key.attname, relation),
      HINT = 'Adopt the parent table, which changes all its partitions and children.';
  ELSIF key.attgenerated <> '' THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is computed from other columns', key.attname, relation);
  END IF;
  RETURN key.attname;
END
$$;
COMMENT ON FUNCTION snowid_adopt_key(regclass, text) IS 'internal: the column to adopt';

-- Follows foreign keys to any depth, and inheritance both ways, since a family shares one type.
CREATE FUNCTION snowid_adopt_narrow_columns(relation regclass, key name)
RETURNS TABLE (rel regclass, column_number smallint)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, key
    UNION
    SELECT next.*
      FROM reached r
      JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name),
      LATERAL (
        SELECT c.conrelid, f.attname
          FROM pg_constraint c, unnest(c.confkey, c.conkey) AS k (referenced, referencing), pg_attribute f
         WHERE c.confrelid = r.rel AND k.referenced = a.attnum
           AND (f.attrelid, f.attnum) = (c.conrelid, k.referencing)
        UNION ALL
        SELECT inhrelid, r.name FROM pg_inherits WHERE inhparent = r.rel
        UNION ALL
        SELECT inhparent, r.name FROM pg_inherits WHERE inhrelid = r.rel AND a.attinhcount > 0
      ) AS next
  )
  SELECT a.attrelid::regclass, a.attnum
    FROM reached r JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name)
   WHERE a.attlen IN (2, 4)
$$;
COMMENT ON FUNCTION snowid_adopt_narrow_columns(regclass, name) IS
  'internal: the columns that must become bigint';

CREATE FUNCTION snowid_adopt_widening_blockers(rel regclass, column_number smallint) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT format('%s.%I cannot become bigint, because %s', rel, a.attname, cause)
    FROM pg_attribute a, LATERAL (
      -- A view depends on the column through its rule.
      SELECT format('%s depends on it. Drop that first, and make it again afterwards.',
                    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0),
                             pg_describe_object(d.classid, d.objid, d.objsubid)))
        FROM pg_depend d
        LEFT JOIN pg_rewrite r
          ON (d.classid, d.objid, r.rulename) = ('pg_rewrite'::regclass, r.oid, '_RETURN')
       WHERE (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, rel, a.attnum)
         AND (d.classid::regclass IN ('pg_rewrite', 'pg_trigger', 'pg_policy', 'pg_proc', 'pg_publication_rel')
              OR (d.classid, d.objid) = ('pg_class'::regclass, rel) AND d.objsubid > 0
              OR d.classid = 'pg_attrdef'::regclass
                 AND d.objid IN (SELECT oid FROM pg_attrdef WHERE adnum <> a.attnum))
      UNION ALL
      SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
        FROM pg_depend
       WHERE (classid, objid, objsubid, deptype) = ('pg_class'::regclass, rel, a.attnum, 'i')
      UNION ALL
      SELECT format('column %I of %s stores rows of that table.', s.attname, s.attrelid::regclass)
        FROM pg_type t
        JOIN pg_attribute s ON s.atttypid IN (t.oid, t.typarray)
        JOIN pg_class c ON c.oid = s.attrelid
       WHERE t.typrelid = rel AND c.relkind IN ('r', 'p', 'm')
      UNION ALL
      SELECT format('its type is %s, whose rules would be lost.', a.atttypid::regtype)
       WHERE a.atttypid::regtype NOT IN ('smallint', 'integer')
      UNION ALL
      SELECT format('%s owns that table.', relowner::regrole)
        FROM pg_class WHERE oid = rel AND NOT pg_has_role(relowner, 'USAGE')
    ) AS found (cause)
   WHERE (a.attrelid, a.attnum) = (rel, column_number)
$$;
COMMENT ON FUNCTION snowid_adopt_widening_blockers(regclass, smallint) IS
  'internal: what keeps a column from widening';

-- Row security is off, since a hidden row could be the highest: a policy that applies is an error.
CREATE FUNCTION snowid_adopt_value_blockers(relation regclass, key name, next_id bigint) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
  key_number smallint := (SELECT attnum FROM pg_attribute WHERE (attrelid, attname) = (relation, key));
  highest bigint;
  rule record;
  rejected boolean;
BEGIN
  EXECUTE format('SELECT max(%I::bigint) FROM %s', key, relation) INTO highest;
  IF highest >= next_id THEN
    RETURN NEXT format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. '
                       'Set the default by hand, with a layout whose IDs are higher.',
                       relation, key, highest, next_id);
  END IF;

  FOR rule IN
    SELECT format('constraint %I', conname) AS name, pg_get_expr(conbin, conrelid) AS test
      FROM pg_constraint WHERE conrelid = relation AND contype = 'c' AND conkey = ARRAY[key_number]
    UNION ALL
    SELECT 'every partition',
           string_agg(coalesce(pg_get_partition_constraintdef(inhrelid), 'true'), ' OR ')
      FROM pg_partitioned_table JOIN pg_inherits ON inhparent = partrelid
     WHERE partrelid = relation AND partstrat <> 'h' AND partnatts = 1 AND partattrs[0] = key_number
    HAVING count(*) > 0
  LOOP
    EXECUTE format('SELECT (%s) IS FALSE FROM (SELECT $1 AS %I) AS new_row', rule.test, key)
       INTO rejected USING next_id;
    IF rejected THEN
      RETURN NEXT format('%s of %s would reject a Snowflake such as %s.', rule.name, relation, next_id);
    END IF;
  END LOOP;
END
$$;
COMMENT ON FUNCTION snowid_adopt_value_blockers(regclass, name, bigint) IS
  'internal: why a table cannot take a Snowflake';
