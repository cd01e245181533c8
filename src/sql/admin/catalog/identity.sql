-- Identities.

CREATE FUNCTION @home@._snowid_is_called_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format('SELECT is_called::text FROM %s', (asked).relation);

-- The statements that make an identity again, where its sequence now stands.
CREATE FUNCTION @home@._snowid_identity(relation regclass, column_name name) RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_fail(state, error)
    FROM pg_attribute,
         @home@._snowid_ask('last_value', @home@._snowid_sequence_of(attrelid, attname))
   WHERE (attrelid, attname) = (relation, column_name) AND attidentity <> '' AND error IS NOT NULL;

  SELECT @home@._snowid_script(
           format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY '
                  '(SEQUENCE NAME %s)', relation, attname,
                  CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, sequence),
           format('ALTER SEQUENCE %s AS %s START %s RESTART INCREMENT %s MINVALUE %s MAXVALUE %s '
                  'CACHE %s %s', sequence, seqtypid::regtype, seqstart, seqincrement, seqmin,
                  seqmax, seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END),
           (SELECT format('ALTER SEQUENCE %s SET UNLOGGED', sequence)
              FROM pg_class
             WHERE oid = sequence AND relpersistence = 'u'),
           format('SELECT pg_catalog.setval(%L, %s, %s)', sequence,
                  (@home@._snowid_ask('last_value', sequence)).value::bigint,
                  (@home@._snowid_ask('is_called', sequence)).value::boolean::text),
           @home@._snowid_sequence_properties(sequence))
    FROM pg_attribute, @home@._snowid_sequence_of(relation, column_name) AS sequence, pg_sequence
   WHERE (attrelid, attname) = (relation, column_name) AND attidentity <> ''
     AND seqrelid = sequence;
END;
