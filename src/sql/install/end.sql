-- Takes our objects home. If a stranger has one of their names there, the script fails.
SET LOCAL search_path = pg_catalog, pg_temp;
DO $$
DECLARE
  home CONSTANT text := @home_name@;
  object record;
BEGIN
  FOR object IN
    SELECT d.classid, d.objid, i.type
      FROM pg_depend d, pg_identify_object(d.classid, d.objid, 0) AS i
     WHERE d.refclassid = 'pg_namespace'::regclass
       AND d.refobjid = (SELECT oid FROM pg_namespace WHERE nspname = '_snowid_loading')
  LOOP
    EXECUTE format('ALTER %s %s SET SCHEMA %s', object.type,
                   (pg_identify_object(object.classid, object.objid, 0)).identity, home);
  END LOOP;
END
$$;

DROP SCHEMA _snowid_loading;
