-- A change of type must end under the release that began it. Up to 0.3.0 it had a shadow column,
-- with a check of the same name.
DO $$
DECLARE
  tables CONSTANT text := (
    SELECT string_agg(DISTINCT rel::regclass::text, ', ')
      FROM (SELECT conrelid
              FROM pg_constraint
             WHERE conname ~ '_snowid_[0-9a-f]{8}$'
                   AND conname IN (SELECT attname FROM pg_attribute WHERE attrelid = conrelid)
                OR obj_description(oid, 'pg_constraint') ^@ '[snowid: to be validated'
            UNION
            SELECT tgrelid FROM pg_trigger WHERE tgname = '!snowid_truncate') AS found (rel));
BEGIN
  IF tables IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('a widening or a conversion is half done, in %s', tables),
      HINT = 'Make its plan again and run that to the end, or take it back with '
             'snowid_widen_abandon, and then update. A backfill of 0.3.0 needs the library of '
             '0.3.0.';
  END IF;
END
$$;
