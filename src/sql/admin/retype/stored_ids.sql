-- The queries for values of a text column that cannot be converted to the type `object`.

CREATE FUNCTION @home@._snowid_is_id(value text, type regtype) RETURNS boolean
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  conversion text;
BEGIN
  EXECUTE format('SELECT %s._snowid_conversion($1, $2)', @home_name@)
     INTO conversion USING '$1'::text, type;
  EXECUTE 'SELECT ' || conversion USING value;
  RETURN true;
EXCEPTION WHEN data_exception THEN
  RETURN false;
END
$$;

-- The usual spelling spares a value the slow test.
CREATE FUNCTION @home@._snowid_no_ids_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  'SELECT string_agg(quote_literal(left(spelling, 60)), '', '') FROM (SELECT spelling '
  'FROM (SELECT %I::text COLLATE "C" FROM %s) AS stored (spelling) '
  'WHERE CASE WHEN spelling !~* %L THEN NOT %s._snowid_is_id(spelling, %L::regtype) END '
  'LIMIT 3) AS bad',
  (asked).columns[1], (asked).relation,
  CASE @home@._snowid_id_type_name((asked).object)
    WHEN 'uuid' THEN '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'
    WHEN 'ulid' THEN '^[0-7][0-9a-hjkmnp-tv-z]{25}$'
    ELSE '^[0-9][0-9a-z]{26}$'
  END,
  @home@._snowid_home(), (asked).object::regtype);

CREATE FUNCTION @home@._snowid_equal_ids_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  'SELECT string_agg(pair, '', '') FROM (SELECT format(''%%L and %%L'', min(spelling), '
  'max(spelling)) FROM (SELECT %I::text COLLATE "C" FROM %s) AS stored (spelling) '
  'GROUP BY %s HAVING min(spelling) <> max(spelling) LIMIT 3) AS equal (pair)',
  (asked).columns[1], (asked).relation,
  @home@._snowid_conversion('spelling', (asked).object::regtype));
