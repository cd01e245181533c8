-- An index's definition from USING on, once some columns of its table have other names.

-- The server prints it, from an empty copy of the table that is undone again.
CREATE FUNCTION @home@._snowid_print_renamed_index(index regclass, names name[], new_names name[])
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  print_body CONSTANT text := format('SELECT %s._snowid_index_body($1, $2)', @home_name@);
  original record;
  copy text;
  body text;
BEGIN
  SELECT rel.oid::regclass AS name, relnamespace::regnamespace AS schema, relowner::regrole AS owner
    INTO original
    FROM pg_index
    JOIN pg_class AS rel ON rel.oid = indrelid
   WHERE indexrelid = index;
  copy := format('%s.snowid_copy_%s', original.schema, pg_backend_pid());

  EXECUTE format('CREATE TABLE %s (LIKE %s)', copy, original.name);
  EXECUTE format('ALTER TABLE %s OWNER TO %s', copy, original.owner);
  EXECUTE print_body INTO body USING index, NULL::regclass;
  EXECUTE format('CREATE INDEX ON %s %s', copy, body);
  FOR place IN 1 .. cardinality(names) LOOP
    EXECUTE format('ALTER TABLE %s DROP COLUMN IF EXISTS %I', copy, new_names[place]);
    EXECUTE format('ALTER TABLE %s RENAME %I TO %I', copy, names[place], new_names[place]);
  END LOOP;
  EXECUTE print_body INTO body
    USING (SELECT indexrelid::regclass FROM pg_index WHERE indrelid = copy::regclass), index;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION WHEN SQLSTATE 'SNOWD' THEN
  RETURN body;
END
$$;

-- A plain list of columns needs no copy, and so no transaction that can write.
CREATE FUNCTION @home@._snowid_renamed_index_body(index regclass, names name[], new_names name[])
RETURNS text SET client_min_messages = warning
BEGIN ATOMIC
  SELECT CASE
           WHEN indpred IS NULL AND indnatts = indnkeyatts AND body ^@ (method || listed.old) THEN
             method || listed.new || substr(body, length(method || listed.old) + 1)
           ELSE @home@._snowid_print_renamed_index(index, names, new_names)
         END
    FROM pg_index,
         @home@._snowid_index_body(index, index) AS body,
         @home@._snowid_access_method_of(index) AS method,
         LATERAL (SELECT format(' (%s)', string_agg(quote_ident(attname), ', ' ORDER BY place)),
                         format(' (%s)', string_agg(quote_ident(new_name), ', ' ORDER BY place))
                    FROM unnest(indkey) WITH ORDINALITY AS part (number, place)
                    JOIN pg_attribute ON (attrelid, attnum) = (indrelid, number),
                         coalesce(new_names[array_position(names, attname)], attname) AS new_name
         ) AS listed (old, new)
   WHERE indexrelid = index;
END;
