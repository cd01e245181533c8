  -- Runs the commands in `doomed` in an order that works, and leaves there those that cannot run.
  DECLARE
    left_before integer;
  BEGIN
    LOOP
      left_before := cardinality(doomed);
      FOREACH command IN ARRAY doomed LOOP
        BEGIN
          EXECUTE command;
          doomed := array_remove(doomed, command);
        EXCEPTION WHEN dependent_objects_still_exist THEN NULL;
        END;
      END LOOP;
      EXIT WHEN cardinality(doomed) = left_before;
    END LOOP;
  END;
