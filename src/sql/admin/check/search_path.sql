-- Where ulid and ksuid meet a search path that lacks their operators, as that of a restore does.
-- The portable edition's domains compare as text there, and lose nothing.

-- Setting the path to NULL resets it, until this function returns.
CREATE FUNCTION @home@._snowid_default_search_path() RETURNS name[]
SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
  SELECT set_config('search_path', NULL, true);
  SELECT current_schemas(true);
END;

-- The stored expressions of users' objects.
CREATE FUNCTION @home@._snowid_expression_trees()
RETURNS TABLE (class oid, object oid, tree text) STABLE
BEGIN ATOMIC
  SELECT tableoid, oid, concat(ev_qual, ev_action) FROM pg_rewrite WHERE oid >= 16384
  UNION ALL
  SELECT tableoid, oid, prosqlbody::text FROM pg_proc WHERE oid >= 16384 AND proname !~ '^_?snowid_'
  UNION ALL
  SELECT tableoid, oid, conbin::text FROM pg_constraint
  UNION ALL
  SELECT tableoid, oid, adbin::text FROM pg_attrdef
  UNION ALL
  SELECT tableoid, oid, tgqual::text FROM pg_trigger
  UNION ALL
  SELECT tableoid, oid, concat(polqual, polwithcheck) FROM pg_policy
  UNION ALL
  SELECT 'pg_class'::regclass, indexrelid, concat(indexprs, indpred) FROM pg_index;
END;

CREATE FUNCTION @home@._snowid_check_search_path() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH types AS (
    SELECT oid, typname, typnamespace
      FROM pg_type
     WHERE oid IN (pg_typeof(NULL::@home@.ulid), pg_typeof(NULL::@home@.ksuid)) AND typtype = 'b'
  ),
  -- A dump prints these constructs without their operator. Only the tree tells them from "=".
  constructs (pattern, with_string) AS (
    VALUES ('NULLIFEXPR :opno %s ', false), ('NULLIFEXPR :opno %s ', true),
           ('DISTINCTEXPR :opno %s ', true), (':opno %s [^{]*({RELABELTYPE :arg )?{CASETEST', true)
  ),
  risks AS MATERIALIZED (
    SELECT format(pattern, operator.oid) AS pattern, typname, with_string
      FROM types
      JOIN pg_operator AS operator ON oprname = '=' AND types.oid IN (oprleft, oprright)
      JOIN constructs
        ON with_string = (typname = 'ulid' AND 'text'::regtype IN (oprleft, oprright))
     WHERE (with_string OR oprleft = types.oid)
       AND EXISTS (SELECT FROM pg_depend
                    WHERE (refclassid, refobjid) = (operator.tableoid, operator.oid)
                      AND classid <> 'pg_amop'::regclass)
  )
  SELECT DISTINCT 'warning', pg_describe_object(class, object, 0),
         CASE WHEN with_string
           THEN 'It compares a ulid with a string in a way that a dump cannot restore.'
           ELSE format('After a restore, its NULLIF on a %s gives another type.', typname)
         END,
         CASE WHEN with_string
           THEN 'Cast the string to ulid.'
           ELSE 'Write CASE WHEN a = b THEN NULL ELSE a END.'
         END
    FROM risks, @home@._snowid_expression_trees()
   WHERE EXISTS (SELECT FROM risks) AND tree ~ pattern
  UNION ALL
  SELECT DISTINCT 'info', 'search_path',
         format('Schema %I is not on this role''s search path, so a query cannot compare a ulid '
                'or a ksuid with its text by the index.', nspname),
         'Add the schema, as with ALTER DATABASE ... SET search_path.'
    FROM types
    JOIN pg_namespace AS home ON home.oid = typnamespace
   WHERE EXISTS (SELECT FROM pg_depend
                  WHERE (refclassid, refobjid) = ('pg_type'::regclass::oid, types.oid)
                    AND classid = 'pg_class'::regclass)
     AND nspname <> ALL (@home@._snowid_default_search_path());
END;
