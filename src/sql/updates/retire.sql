-- Sets aside the routines and types of ours that are not replaced in place, until sweep.sql drops
-- them. Up to 0.2.0 an internal name had no mark, so one that lasts gets it here.
DO $$
DECLARE
  names CONSTANT name[] := @names@;
  object record;
BEGIN
  -- So that sweep.sql can tell which routines are new.
  PERFORM set_config('snowid_update.routines', array_agg(oid)::text, true)
     FROM pg_proc
    WHERE pronamespace = '@home@'::regnamespace;

  FOR object IN
    SELECT kind, identity, name, new_name
      FROM (SELECT 'ROUTINE', oid::regprocedure::text, proname, obj_description(oid, 'pg_proc')
              FROM pg_proc
             WHERE pronamespace = '@home@'::regnamespace
            UNION ALL
            SELECT 'TYPE', oid::regtype::text, typname, obj_description(oid, 'pg_type')
              FROM pg_type
             WHERE typnamespace = '@home@'::regnamespace
               AND (typtype = 'e' OR (SELECT relkind = 'c' FROM pg_class WHERE oid = typrelid))
           ) AS found (kind, identity, name, comment),
           LATERAL (SELECT coalesce(min(lasting::text COLLATE "C"), '_snowid_retired_' || name)
                      FROM unnest(names) AS lasting
                     WHERE lasting IN (name, '_' || name, '_snowid_' || name)) AS chosen (new_name)
     WHERE (name ^@ '_snowid_' OR concat(comment) ^@ '@mark@') AND new_name ^@ '_'
       AND (name <> new_name OR comment IS NOT NULL)
     ORDER BY kind
  LOOP
    EXECUTE format('COMMENT ON %s %s IS NULL', object.kind, object.identity);
    CONTINUE WHEN object.name = object.new_name;
    EXECUTE format('ALTER %s %s RENAME TO %I', object.kind, object.identity, object.new_name);
  END LOOP;
END
$$;
