-- The changes of type that we make: an integer to bigint, and text to a type of ID.

CREATE FUNCTION @home@._snowid_is_id_type(type regtype) RETURNS boolean STABLE
RETURN @home@._snowid_format_for(type) IS NOT NULL AND NOT @home@._snowid_is_narrow(type);

CREATE FUNCTION @home@._snowid_type_of(relation regclass, column_name name) RETURNS regtype STABLE
RETURN (@home@.snowid_key_info(relation, column_name)).type;

CREATE FUNCTION @home@._snowid_changes(old_type regtype, new_type regtype) RETURNS boolean STABLE
RETURN @home@._snowid_is_text(old_type) AND @home@._snowid_is_id_type(new_type)
    OR @home@._snowid_is_narrow(old_type) AND new_type = 'bigint'::regtype;

-- A text's value in the new type, as SQL that holds under any search path. Unless it may respell,
-- it fails on a text that would read back otherwise.
CREATE FUNCTION @home@._snowid_conversion(expression text, new_type regtype, respell boolean)
RETURNS text STABLE STRICT
BEGIN ATOMIC
  SELECT format(
           CASE WHEN respell THEN '%1$s::%2$s' ELSE
             '(CASE WHEN %1$s::%2$s::pg_catalog.text = %1$s COLLATE "C" IS NOT FALSE THEN %1$s '
             'ELSE %3$s._snowid_fail(''55000''::text, ''cannot convert ''::text || %1$s, '
             '%4$L::text, %5$L::text)::text END)::%2$s'
           END,
           format('(%s)::pg_catalog.text', expression),
           format('%s.%I', typnamespace::regnamespace, typname), @home@._snowid_home(),
           'It was written meanwhile, and would be spelt otherwise.',
           'Mend it, or abandon the change and make a plan with respell => true.')
    FROM pg_type
   WHERE oid = new_type;
END;
