  -- Runs the source, one statement at a time. If an object exists, a routine or a view is replaced,
  -- anything else is left as it is, and all keep the grants that they have.
  DECLARE
    sequences_at_home CONSTANT text[] := ARRAY(
      SELECT c.relname
        FROM pg_extension AS e
        JOIN pg_depend AS d ON (d.refclassid, d.refobjid, d.deptype) = (e.tableoid, e.oid, 'e')
        JOIN pg_class AS c ON (c.tableoid, c.oid) = (d.classid, d.objid)
       WHERE e.extname = 'snowid' AND c.relkind = 'S');
    statement text;
    words text[];
    is_new boolean;
    is_at_home boolean;
    former record;
  BEGIN
    FOREACH statement IN ARRAY
      (regexp_split_to_array(source, E'\n(?=(?:CREATE|ALTER|COMMENT|GRANT) )'))[2:]
    LOOP
      words := string_to_array(left(statement, 100), ' ');
      IF words[1] = 'COMMENT' THEN
        IF NOT is_native THEN
          statement := overlay(statement PLACING '''snowid: ' FROM strpos(statement, '''') FOR 1);
        END IF;
        IF NOT is_at_home THEN EXECUTE statement; END IF;
        CONTINUE;
      ELSIF words[1] = 'GRANT' THEN
        IF is_new THEN EXECUTE statement; END IF;
        CONTINUE;
      END IF;

      is_new := false;
      is_at_home := words[2] = 'SEQUENCE' AND words[3] = ANY (sequences_at_home);
      CONTINUE WHEN is_at_home;
      BEGIN
        EXECUTE statement;
        is_new := true;
      EXCEPTION WHEN duplicate_function OR duplicate_object OR duplicate_table THEN
        IF old_routines = '{}' THEN
          RAISE;
        ELSIF words[2] IN ('FUNCTION', 'PROCEDURE', 'AGGREGATE', 'VIEW') THEN
          EXECUTE overlay(statement PLACING 'CREATE OR REPLACE' FROM 1 FOR 6);
        END IF;
      END;

      -- If a routine has gained or lost arguments with defaults, a call fits its former self too.
      CONTINUE WHEN old_routines = '{}' OR NOT is_new;
      FOR former IN
        SELECT o.oid, format('%s_%s_args', o.proname, o.pronargs) AS new_name
          FROM pg_proc AS o
          JOIN pg_proc AS n USING (pronamespace, proname),
               least(o.pronargs, n.pronargs) AS shared
         WHERE o.oid = ANY (old_routines) AND n.oid <> ALL (old_oids)
           AND shared >= greatest(o.pronargs - o.pronargdefaults, n.pronargs - n.pronargdefaults)
           AND o.proargtypes[0:shared - 1] = n.proargtypes[0:shared - 1]
      LOOP
        EXECUTE format('ALTER ROUTINE %s RENAME TO %I', former.oid::regprocedure, former.new_name);
        outgrown := outgrown || former.oid;
      END LOOP;
    END LOOP;
  END;
