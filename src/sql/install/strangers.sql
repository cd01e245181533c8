-- This edition is made among the user's objects. None of another role's may pass for one of ours,
-- take a call from one, or be replaced by one.
DO $$
DECLARE
  names CONSTANT name[] := @names@;
  stranger record;
BEGIN
  SELECT pg_describe_object(class, oid, 0) AS description, owner::regrole INTO stranger
    FROM (SELECT tableoid, oid, proname, pronamespace, proowner FROM pg_proc
          UNION ALL
          SELECT tableoid, oid, typname, typnamespace, typowner FROM pg_type
          UNION ALL
          SELECT tableoid, oid, relname, relnamespace, relowner FROM pg_class
         ) AS found (class, oid, name, schema, owner)
    LEFT JOIN pg_description ON (classoid, objoid, objsubid) = (class, oid, 0)
   WHERE schema = '@home@'::regnamespace AND pg_get_userbyid(owner) <> current_user
     AND (name ^@ '_snowid_' OR description ^@ '@mark@'
          OR name = ANY (names) AND name NOT IN ('min', 'max'))
   ORDER BY name;
  IF FOUND THEN
    RAISE duplicate_object USING
      MESSAGE = format('%s of role %s has a name that snowid needs', stranger.description,
                       stranger.owner),
      HINT = 'Rename it, or install snowid in another schema. If it is part of snowid, run this '
             'file as that role.';
  END IF;
END
$$;
