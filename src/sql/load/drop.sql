  -- Drops the routines in `doomed`, each once nothing holds it, and leaves the rest there. A DROP
  -- that fails would first lock all that depends on its object, such as a user's table.
  LOOP
    SELECT array_agg(routine) INTO unheld
      FROM unnest(doomed) AS routine
     WHERE NOT EXISTS (SELECT FROM pg_depend
                        WHERE (refclassid, refobjid) = ('pg_proc'::regclass, routine)
                       OFFSET 0);
    EXIT WHEN unheld IS NULL;
    EXECUTE 'DROP ROUTINE ' || array_to_string(unheld::regprocedure[], ', ');
    doomed := ARRAY(SELECT unnest(doomed) EXCEPT SELECT unnest(unheld));
  END LOOP;
