-- What users hang on snowid, in any release of either edition.
CREATE SCHEMA app;
GRANT USAGE ON SCHEMA app TO visitor;
CREATE TABLE app.things (
  id snowflake PRIMARY KEY DEFAULT snowflake_nextval(),
  js bigint DEFAULT snowflake_nextval('js53'),
  layout snowflake_layout DEFAULT 'js53',
  ulid ulid UNIQUE DEFAULT ulid_generate(),
  ulids ulid[] DEFAULT ARRAY[ulid_generate()],
  ksuid ksuid DEFAULT ksuid_generate(),
  short text DEFAULT shortid_generate() CHECK (shortid_decode(short) > 0),
  typeid text DEFAULT typeid_generate('thing'),
  created_at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED
);
CREATE INDEX by_time ON app.things (ulid_timestamp(ulid));
INSERT INTO app.things SELECT FROM generate_series(1, 100);
CREATE VIEW app.newest AS
SELECT max(id) AS id, max(ulid) AS ulid, min(ksuid) AS ksuid FROM app.things;
CREATE VIEW app.layouts AS SELECT * FROM snowflake_layouts;
CREATE VIEW app.status AS SELECT worker_id FROM snowid_status;

-- A view on each function that is not internal.
DO $$
DECLARE
  command text;
BEGIN
  FOR command IN
    SELECT format('CREATE VIEW app.on_%s AS SELECT * FROM public.%I(%s)', p.oid, proname,
                  (SELECT string_agg('NULL::' || type::regtype, ', ')
                     FROM unnest(proargtypes) AS type))
      FROM pg_proc p
     WHERE pronamespace = 'public'::regnamespace AND prokind = 'f' AND NOT proname ^@ '_snowid_'
       AND prorettype <> 'void'::regtype AND proname <> 'snowid_adopt_plan_0_1'
       AND obj_description(p.oid, 'pg_proc') !~ 'internal:|support|I/O|implements'
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
