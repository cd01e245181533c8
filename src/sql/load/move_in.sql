-- This script runs as a superuser, for a role that may be none and may have prepared our schema. So
-- it works in a schema of its own, which no other session can see or add to. Our objects move in
-- here, and move_out.sql takes them home. No name is ever resolved among a stranger's.
SET LOCAL search_path = pg_catalog, pg_temp;
CREATE SCHEMA _snowid_loading;
SET LOCAL snowid_load.home = _snowid_loading;

DO $$
DECLARE
  object record;
BEGIN
  -- The extension's owner can add objects of its own to it, so membership alone proves nothing.
  FOR object IN
    WITH members AS (
      SELECT d.classid, d.objid, owned.refobjid AS owner, p.prolang
        FROM pg_extension e
        JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        LEFT JOIN pg_proc p ON (p.tableoid, p.oid) = (d.classid, d.objid)
        LEFT JOIN pg_shdepend owned
          ON (owned.classid, owned.objid, owned.deptype) = (d.classid, d.objid, 'o')
         AND owned.dbid = (SELECT oid FROM pg_database WHERE datname = current_database())
       WHERE e.extname = 'snowid'
    )
    SELECT m.classid, m.objid, i.type, i.identity, r.rolname,
           -- Whoever owns all our functions in C was a superuser, or was chosen by one.
           NOT r.rolsuper AND EXISTS (
             SELECT FROM members c JOIN pg_language l ON l.oid = c.prolang
              WHERE l.lanname = 'c' AND c.owner IS DISTINCT FROM m.owner) AS is_stranger,
           -- Moving a sequence would stop the generator. Array and row types follow their source.
           i.schema IS NOT NULL AND i.type <> 'sequence' AND NOT EXISTS (
             SELECT FROM pg_depend
              WHERE (classid, objid, objsubid, deptype) = (m.classid, m.objid, 0, 'i')) AS moves
      FROM members m
      LEFT JOIN pg_roles r ON r.oid = m.owner,
           pg_identify_object(m.classid, m.objid, 0) AS i
     ORDER BY is_stranger DESC NULLS LAST
  LOOP
    IF object.is_stranger THEN
      RAISE object_not_in_prerequisite_state USING
        MESSAGE = format('%s %s is a member of snowid, but belongs to role %I',
                         object.type, object.identity, object.rolname),
        HINT = 'Take it out with ALTER EXTENSION snowid DROP, and update again.';
    ELSIF object.moves THEN
      EXECUTE format('ALTER %s %s SET SCHEMA _snowid_loading', object.type,
                     (pg_identify_object(object.classid, object.objid, 0)).identity);
      -- The schema's owner could have swapped it for another of the same name.
      IF (pg_identify_object(object.classid, object.objid, 0)).schema <> '_snowid_loading' THEN
        RAISE object_in_use USING MESSAGE = 'the schema of snowid was renamed during its update';
      END IF;
    END IF;
  END LOOP;
END
$$;

SET LOCAL search_path = _snowid_loading, pg_temp;
