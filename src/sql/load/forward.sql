  -- A user's view holds a function by its OID. So where that function has gained arguments, its
  -- former self stays, and calls the new one. It is no longer ours, so that a dump carries it.
  DECLARE
    former record;
  BEGIN
    FOR former IN
      SELECT p.oid, p.proname, p.pronargs, old.proname AS successor,
             concat_ws(' ', CASE old.provolatile WHEN 'i' THEN 'IMMUTABLE'
                                                 WHEN 's' THEN 'STABLE' END,
                       CASE old.proparallel WHEN 's' THEN 'PARALLEL SAFE' END) AS attributes
        FROM pg_proc p
        JOIN unnest(old_rows) AS old USING (oid)
       WHERE p.oid = ANY (outgrown)
    LOOP
      EXECUTE format(
        'CREATE OR REPLACE FUNCTION %s.%I(%s) RETURNS %s %s '
        'BEGIN ATOMIC SELECT * FROM %1$s.%6$I(%7$s); END',
        home, former.proname, pg_get_function_arguments(former.oid),
        pg_get_function_result(former.oid), former.attributes, former.successor,
        (SELECT string_agg('$' || place, ', ') FROM generate_series(1, former.pronargs) AS place));
      IF EXISTS (SELECT FROM pg_extension WHERE extname = 'snowid') THEN
        EXECUTE format('ALTER EXTENSION snowid DROP FUNCTION %s', former.oid::regprocedure);
      END IF;
      doomed := array_remove(doomed, former.oid);
    END LOOP;
  END;
