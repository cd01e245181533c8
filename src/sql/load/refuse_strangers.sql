  -- The portable edition loads among the user's objects. None of them may pass for one of ours,
  -- take a call from one, or be replaced by one. Another session can add one while we load.
  DECLARE
    stranger record;
  BEGIN
    SELECT pg_describe_object(o.class, o.oid, 0) AS description, o.owner::regrole INTO stranger
      FROM (SELECT tableoid, oid, proname, proowner, prokind = 'a', false
              FROM pg_proc WHERE pronamespace = schema
            UNION ALL
            SELECT tableoid, oid, typname, typowner, false, typrelid = 0
              FROM pg_type WHERE typnamespace = schema
            UNION ALL
            SELECT tableoid, oid, relname, relowner, false, false
              FROM pg_class WHERE relnamespace = schema
           ) AS o (class, oid, name, owner, is_aggregate, is_plain_type)
      LEFT JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = (o.class, o.oid, 0),
           LATERAL (SELECT strpos(source, format('%s.%s(', home, o.name)) > 0
                           OR strpos(source, format('%s.%s ', home, o.name)) > 0,
                           o.name ^@ '_snowid_' OR (d.description ^@ 'snowid: ') IS TRUE
                   ) AS named (is_like_ours, is_marked)
     WHERE NOT is_native AND CASE
             WHEN pg_get_userbyid(o.owner) <> current_user THEN
               is_marked AND NOT is_plain_type OR is_like_ours AND NOT is_aggregate
             WHEN is_plain_type THEN is_like_ours AND NOT is_marked
           END
        -- A routine of the user's has been replaced, and so has got our mark.
        OR o.class = 'pg_proc'::regclass AND is_marked AND NOT o.name ^@ '_snowid_'
           AND o.oid <> ALL (old_routines) AND o.oid = ANY (old_oids)
     ORDER BY o.name;
    IF FOUND THEN
      RAISE duplicate_object USING
        MESSAGE = format('%s of role %s has a name that snowid needs', stranger.description,
                         stranger.owner),
        HINT = 'Rename it, or install snowid in another schema. If it is part of snowid, run this '
               'file as that role.';
    END IF;
  END;
