    -- In the portable edition, a mark in the name or the comment tells ours from the user's. Its
    -- stored worker id is data.
    SELECT oid
      FROM pg_proc
     WHERE pronamespace = schema AND proname <> '_snowid_stored_worker_id'
       AND (is_native OR proname ^@ '_snowid_' OR obj_description(oid, 'pg_proc') ^@ 'snowid: ')
