  -- Runs the source, one definition at a time. A definition starts with CREATE or ALTER in the first
  -- column, and includes what follows it, such as a comment and grants. If its object exists, a
  -- routine or a view is replaced and keeps its grants, and anything else is left as it is.
  DECLARE
    border CONSTANT text := E'\n\f';
    definitions CONSTANT text[] := string_to_array(
      replace(replace(source, E'\nCREATE ', border || 'CREATE '), E'\nALTER ', border || 'ALTER '),
      border);
    sequences_at_home CONSTANT text[] := ARRAY(
      SELECT c.relname FROM pg_extension e
        JOIN pg_depend d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        JOIN pg_class c ON (c.tableoid, c.oid) = (d.classid, d.objid)
       WHERE e.extname = 'snowid' AND c.relkind = 'S');
    definition text;
    kind text;
    comment_at integer;
  BEGIN
    FOREACH definition IN ARRAY definitions[2:] LOOP
      kind := split_part(definition, ' ', 2);
      CONTINUE WHEN kind = 'SEQUENCE' AND split_part(definition, ' ', 3) = ANY (sequences_at_home);

      comment_at := strpos(definition, E'\nCOMMENT ON ');
      IF comment_at > 0 AND NOT is_extension THEN
        definition := overlay(definition PLACING 'snowid: '
                              FROM comment_at + strpos(substr(definition, comment_at), '''') FOR 0);
      END IF;

      BEGIN
        EXECUTE definition;
      EXCEPTION WHEN duplicate_function OR duplicate_object OR duplicate_table THEN
        IF old_routines = '{}' THEN
          RAISE;
        ELSIF kind IN ('FUNCTION', 'PROCEDURE', 'AGGREGATE', 'VIEW') THEN
          EXECUTE 'CREATE OR REPLACE' || split_part(substr(definition, 7), E'\nGRANT ', 1);
        END IF;
      END;
    END LOOP;
  END;
