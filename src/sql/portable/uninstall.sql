-- What DROP EXTENSION does for the extension.

-- The user's objects that depend on one of ours.
CREATE FUNCTION @home@._snowid_users_of_snowid() RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH RECURSIVE own (classid, objid) AS (
    SELECT classid, objid FROM @home@._snowid_own_objects()
    UNION
    -- Such as a type's array type, a view's rule and a domain's check.
    SELECT part.classid, part.objid
      FROM own
      JOIN pg_depend AS part ON (part.refclassid, part.refobjid) = (own.classid, own.objid)
     WHERE part.deptype IN ('i', 'a')
  )
  SELECT DISTINCT pg_describe_object(classid, objid, objsubid)
    FROM pg_depend
   WHERE (refclassid, refobjid) IN (TABLE own) AND (classid, objid) NOT IN (TABLE own);
END;

CREATE PROCEDURE @home@.snowid_uninstall()
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  users text[];
  command text;
BEGIN
  PERFORM @home@._snowid_require_installer('snowid_uninstall'::text);
  users := ARRAY(SELECT * FROM @home@._snowid_users_of_snowid() ORDER BY 1);
  IF users <> '{}' THEN
    RAISE dependent_objects_still_exist USING
      MESSAGE = format('cannot uninstall snowid, because %s depends on it', users[1]),
      DETAIL = format(E'%s in all:\n%s', cardinality(users), array_to_string(users[:100], E'\n')),
      HINT = 'Change or drop those first.';
  END IF;

  ALTER DOMAIN @home@.snowflake_layout DROP CONSTRAINT snowflake_layout_check;
  ALTER DOMAIN @home@.ulid DROP CONSTRAINT ulid_check;
  ALTER DOMAIN @home@.ksuid DROP CONSTRAINT ksuid_check;
  -- No CASCADE, so whatever another session has just built on snowid makes this fail.
  FOREACH command IN ARRAY ARRAY(
    SELECT format('DROP %s %s', kind, string_agg(object.identity, ', '))
      FROM @home@._snowid_own_objects() AS own,
           pg_identify_object(classid, objid, 0) AS object,
           coalesce(CASE classid WHEN 'pg_proc'::regclass THEN 'routine'
                                 WHEN 'pg_type'::regclass THEN 'type' END, object.type) AS kind,
           concat(CASE WHEN kind = 'view' THEN substring(own.name FROM '^_') END, kind) AS turn
     -- Our public views call routines, and those write to the internal views.
     GROUP BY kind, turn
     ORDER BY array_position('{operator, view, routine, _view, table, type, sequence}', turn))
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
COMMENT ON PROCEDURE @home@.snowid_uninstall IS 'remove snowid, unless something depends on it';
