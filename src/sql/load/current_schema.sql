-- Loads the portable edition into the current schema, and leaves the settings as they were.
DECLARE
  home CONSTANT pg_catalog.name := pg_catalog.current_schema();
  callers_path CONSTANT pg_catalog.text := pg_catalog.current_setting('search_path');
  callers_settings pg_catalog.jsonb;
BEGIN
  SET LOCAL search_path = pg_catalog, pg_temp;
  SELECT jsonb_object_agg(name, current_setting(name)) INTO callers_settings
    FROM unnest(ARRAY['client_min_messages', 'check_function_bodies', 'quote_all_identifiers',
                      'standard_conforming_strings']) AS name;
  SET LOCAL client_min_messages = warning;
  SET LOCAL quote_all_identifiers = off;
  SET LOCAL standard_conforming_strings = on;

  IF current_setting('server_version_num')::integer < 140000 THEN
    RAISE feature_not_supported USING MESSAGE = 'snowid needs PostgreSQL 14 or later';
  ELSIF home IS NULL OR home ~ E'[''\\\\$%\n]' THEN
    RAISE invalid_schema_name USING
      MESSAGE = E'the search path must start with a schema whose name has none of '' \\ $ %';
  END IF;
  PERFORM set_config('snowid_load.home', quote_ident(home), true);

\i updates/portable.sql
\i load/reload.sql

  PERFORM set_config(key, value, true) FROM jsonb_each_text(callers_settings);
  PERFORM set_config('snowid_load.home', '', true);
  PERFORM set_config('search_path', callers_path, true);
END;
