\echo Use "ALTER EXTENSION snowid UPDATE" to load this file. \quit

\i install/begin.sql

-- Our objects move in. The extension's owner can add its own to it, so membership proves nothing.
DO $$
DECLARE
  object record;
BEGIN
  FOR object IN
    WITH members AS (
      SELECT classid, objid, owner, language
        FROM pg_extension AS e
        JOIN pg_depend ON (refclassid, refobjid, deptype) = (e.tableoid, e.oid, 'e')
        JOIN (SELECT tableoid, oid, proowner, prolang FROM pg_proc
              UNION ALL SELECT tableoid, oid, typowner, NULL FROM pg_type
              UNION ALL SELECT tableoid, oid, relowner, NULL FROM pg_class
              UNION ALL SELECT tableoid, oid, oprowner, NULL FROM pg_operator
              UNION ALL SELECT tableoid, oid, opcowner, NULL FROM pg_opclass
              UNION ALL SELECT tableoid, oid, opfowner, NULL FROM pg_opfamily
             ) AS owned (classid, objid, owner, language) USING (classid, objid)
       WHERE extname = 'snowid'
    )
    SELECT classid, objid, i.type, i.identity, rolname,
           -- Whoever owns all our functions in C was a superuser, or was chosen by one.
           NOT rolsuper AND EXISTS (
             SELECT FROM members AS c JOIN pg_language AS l ON l.oid = c.language
              WHERE lanname = 'c' AND c.owner <> m.owner) AS is_stranger,
           -- Moving a sequence would stop the generator. Array and row types follow their source.
           i.type <> 'sequence' AND NOT EXISTS (
             SELECT FROM pg_depend AS d
              WHERE (d.classid, d.objid, objsubid, deptype) = (m.classid, m.objid, 0, 'i')) AS moves
      FROM members AS m
      JOIN pg_roles AS r ON r.oid = m.owner,
           pg_identify_object(classid, objid, 0) AS i
     ORDER BY is_stranger DESC
  LOOP
    IF object.is_stranger THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = format('%s %s is a member of snowid, but belongs to role %I',
                         object.type, object.identity, object.rolname),
        HINT = 'Take it out with ALTER EXTENSION snowid DROP, and update again.';
    ELSIF object.moves THEN
      EXECUTE format('ALTER %s %s SET SCHEMA @home@', object.type,
                     (pg_identify_object(object.classid, object.objid, 0)).identity);
      -- The schema's owner could have swapped it for another of the same name.
      IF (pg_identify_object(object.classid, object.objid, 0)).schema <> quote_ident('@home@') THEN
        RAISE object_in_use USING MESSAGE = 'the schema of snowid was renamed during its update';
      END IF;
    END IF;
  END LOOP;
END
$$;
