DO $$
DECLARE
  home CONSTANT text := current_setting('snowid_load.home');
BEGIN
  IF EXISTS (SELECT FROM pg_type WHERE typnamespace = home::regnamespace AND typname IN ('snowflake', 'ulid', 'ksuid')
                   AND (obj_description(oid, 'pg_type') ^@ 'snowid: ') IS NOT TRUE) THEN
    RAISE duplicate_object USING MESSAGE = format('schema %s has a snowflake, ulid or ksuid of its own', home);
  ELSIF EXISTS (SELECT FROM pg_proc WHERE pronamespace = home::regnamespace AND proname ~ '^(_?snowid|snowflake|shortid)_'
                   AND NOT pg_has_role(proowner, 'USAGE')) THEN
    RAISE duplicate_function USING MESSAGE = format('another role has functions with our names in schema %s', home);
  END IF;
END
$$;
