-- The queries for values of a text column that cannot be converted to the type `object`.

CREATE FUNCTION @home@._snowid_is_id(value text, type regtype) RETURNS boolean
LANGUAGE plpgsql STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  conversion text;
BEGIN
  EXECUTE format('SELECT %s._snowid_conversion($1, $2, true)', @home_name@)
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
  CASE @home@._snowid_format_for((asked).object)
    WHEN 'uuidv7' THEN '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'
    WHEN 'ulid' THEN '^[0-7][0-9a-hjkmnp-tv-z]{25}$'
    WHEN 'ksuid' THEN '^[0-9][0-9a-z]{26}$'
    ELSE '^[0-8]?[0-9]{1,18}$'
  END,
  @home@._snowid_home(), (asked).object::regtype);

CREATE FUNCTION @home@._snowid_equal_ids_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  'SELECT string_agg(pair, '', '') FROM (SELECT format(''%%L and %%L'', min(spelling), '
  'max(spelling)) FROM (SELECT %I::text COLLATE "C" FROM %s) AS stored (spelling) '
  'GROUP BY %s HAVING min(spelling) <> max(spelling) LIMIT 3) AS equal (pair)',
  (asked).columns[1], (asked).relation,
  @home@._snowid_conversion('spelling', (asked).object::regtype, true));

CREATE FUNCTION @home@._snowid_respelt_ids_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  'SELECT string_agg(format(''%%L to %%L'', spelling, id), '', '') FROM (SELECT spelling, %3$s '
  'FROM (SELECT %1$I::text COLLATE "C" FROM %2$s) AS stored (spelling) '
  'WHERE %3$s::text <> spelling LIMIT 3) AS respelt (spelling, id)',
  (asked).columns[1], (asked).relation,
  @home@._snowid_conversion('spelling', (asked).object::regtype, true));

-- A converted column takes its domain's default along.
CREATE FUNCTION @home@._snowid_text_default(relation regclass, column_name name) RETURNS text STABLE
RETURN coalesce(
  @home@._snowid_default_of(relation, column_name),
  (SELECT (SELECT pg_get_expr(typdefaultbin, 0) FROM pg_type WHERE oid = atttypid)
     FROM pg_attribute
    WHERE (attrelid, attname) = (relation, column_name)));

CREATE FUNCTION @home@._snowid_bad_default_query(asked @home@._snowid_question) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_require_no_code((asked).relation, 'its default');

  SELECT format('SELECT quote_literal(made) FROM (SELECT (%s)::text OFFSET 0) AS sample (made) '
                'WHERE NOT %s._snowid_is_id(made, %L::regtype)',
                printed, @home@._snowid_home(), (asked).object::regtype)
    FROM @home@._snowid_text_default((asked).relation, (asked).columns[1]) AS printed
   WHERE printed IS NOT NULL;
END;

CREATE FUNCTION @home@._snowid_value_obstacles(part @home@._snowid_part) RETURNS SETOF text ROWS 1
BEGIN ATOMIC
  SELECT format('%s.%I ', (part).rel, name) || format(cause, (part).new_type, value)
    FROM unnest((part).names) AS name,
         LATERAL (VALUES
           ('bad_default', true,
            'has a default that is no %s: it gives %s. Change or drop that first.'),
           ('no_ids', true, 'holds values that are no %s: %s. Mend those first.'),
           ('respelt_ids', NOT (part).respell,
            'holds keys that a %s spells otherwise: %s. Whatever compares them as text, such as a '
            'join or a cache, would no longer find their rows. Pass respell => true if nothing '
            'does.'),
           ('equal_ids', (part).respell AND EXISTS (
              SELECT FROM pg_index
               WHERE indrelid = (part).rel AND indisunique AND indnkeyatts = 1
                 AND indkey[0] = @home@._snowid_column_number((part).rel, name)),
            'holds values that would be the same %s: %s. Mend those first.')
         ) AS questions (topic, applies, cause),
         @home@._snowid_ask(topic, CASE WHEN applies THEN (part).rel END, ARRAY[name],
                            (part).new_type)
   WHERE @home@._snowid_is_text(@home@._snowid_type_of((part).rel, name)) AND value IS NOT NULL
     AND NOT @home@._snowid_is_partition((part).rel);
END;
