-- The statements that make an identity again, where its sequence now stands. With `wide`, a limit
-- that was the old type's becomes bigint's.
CREATE FUNCTION @home@._snowid_identity(relation regclass, column_name name, wide boolean)
RETURNS text
BEGIN ATOMIC
  SELECT @home@._snowid_fail(state, error)
    FROM pg_attribute,
         @home@._snowid_ask('last value', @home@._snowid_sequence_of(attrelid, attname))
   WHERE (attrelid, attname) = (relation, column_name) AND attidentity <> '' AND error IS NOT NULL;

  SELECT @home@._snowid_script(
           format('ALTER TABLE %s ALTER COLUMN %I ADD GENERATED %s AS IDENTITY '
                  '(SEQUENCE NAME %s START %s INCREMENT %s %s %s CACHE %s %s)',
                  relation, attname, CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
                  sequence, seqstart, seqincrement,
                  CASE WHEN NOT wide OR seqmin >= -highest THEN 'MINVALUE ' || seqmin::text END,
                  CASE WHEN NOT wide OR seqmax < highest THEN 'MAXVALUE ' || seqmax::text END,
                  seqcache, CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END),
           format('SELECT pg_catalog.setval(%L, %s, %s)', sequence,
                  (@home@._snowid_ask('last value', sequence)).value::bigint,
                  (@home@._snowid_ask('is called', sequence)).value::boolean::text),
           @home@._snowid_sequence_properties(sequence))
    FROM pg_attribute,
         @home@._snowid_sequence_of(relation, column_name) AS sequence,
         pg_sequence,
         @home@._snowid_highest_of(seqtypid) AS highest
   WHERE (attrelid, attname) = (relation, column_name) AND attidentity <> ''
     AND seqrelid = sequence;
END;
