-- The changes of type that we make: an integer to bigint, and text to a type of ID.

CREATE FUNCTION @home@._snowid_id_type_name(type regtype) RETURNS text STABLE
RETURN CASE type
  WHEN 'uuid'::regtype THEN 'uuid'
  WHEN pg_typeof(NULL::@home@.ulid) THEN 'ulid'
  WHEN pg_typeof(NULL::@home@.ksuid) THEN 'ksuid'
END;

-- An expression's value in the new type, as SQL that holds under any search path.
CREATE FUNCTION @home@._snowid_conversion(expression text, new_type regtype) RETURNS text
STABLE STRICT
RETURN CASE
  WHEN new_type = 'bigint'::regtype THEN expression
  ELSE format('(%s)::pg_catalog.text::%s.%s', expression,
              (SELECT typnamespace::regnamespace FROM pg_type WHERE oid = new_type),
              @home@._snowid_id_type_name(new_type))
END;
