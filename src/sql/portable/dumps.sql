-- What lets dumps move between the editions.

-- A dump of the extension sets this sequence, and names these aggregates with their schema. Any
-- other query finds pg_catalog's first.
CREATE SEQUENCE @home@.snowid_writer MINVALUE 0;

CREATE AGGREGATE @home@.min(bigint) (
  STYPE = bigint, SFUNC = int8smaller, COMBINEFUNC = int8smaller, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @home@.min(bigint) IS 'internal: for a snowflake';

CREATE AGGREGATE @home@.max(bigint) (
  STYPE = bigint, SFUNC = int8larger, COMBINEFUNC = int8larger, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @home@.max(bigint) IS 'internal: for a snowflake';

CREATE AGGREGATE @home@.min(text) (
  STYPE = text, SFUNC = text_smaller, COMBINEFUNC = text_smaller, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @home@.min(text) IS 'internal: for a ulid or a ksuid';

CREATE AGGREGATE @home@.max(text) (
  STYPE = text, SFUNC = text_larger, COMBINEFUNC = text_larger, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE @home@.max(text) IS 'internal: for a ulid or a ksuid';

-- Patterns for grep -E that match this edition's own objects in the output of pg_restore --list.
-- They spare the horizon's value, and the aggregates above, which a restored view may call.
CREATE FUNCTION @home@.snowid_portable_entries() RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH marked (classoid, objoid) AS (
    SELECT classoid, objoid FROM pg_description WHERE description ^@ 'snowid: '
    EXCEPT
    SELECT 'pg_proc'::regclass, aggfnoid FROM pg_aggregate
    UNION
    SELECT tableoid, oid
      FROM pg_proc
     WHERE pronamespace = '@home@'::regnamespace AND proname ^@ '_snowid_'
    UNION
    SELECT tableoid, oid
      FROM pg_type
     WHERE typnamespace = '@home@'::regnamespace AND typname ^@ '_snowid_'
    UNION
    SELECT tableoid, oid
      FROM pg_class
     WHERE relnamespace = '@home@'::regnamespace AND relname ^@ '_snowid_'
  )
  SELECT format('^[0-9]+; %s %s ', classoid, objoid) FROM marked
  UNION
  SELECT format('^[0-9]+; %s %s ', con.tableoid, con.oid)
    FROM marked
    JOIN pg_constraint AS con ON (classoid, objoid) = ('pg_type'::regclass, con.contypid)
  UNION
  SELECT '^[0-9]+; 0 0 (COMMENT|ACL) .* [A-Z]+ ' || CASE classoid
           WHEN 'pg_operator'::regclass THEN '[<=>]+ \([^)]*(ulid|ksuid)'
           ELSE coalesce(
             (SELECT proname::text FROM pg_proc WHERE (tableoid, oid) = (classoid, objoid)),
             (pg_identify_object(classoid, objoid, 0)).name) || '[ (]'
         END
    FROM marked
  UNION
  VALUES (' (SEQUENCE( SET)?|ACL) .* snowid_(counter_[0-9]+|floor|horizon_kept|writer) '),
         ('^[0-9]+; (1259 .*|0 0 ACL .*) snowid_horizon ');
END;
COMMENT ON FUNCTION @home@.snowid_portable_entries IS
  'what to leave out when a dump is restored beside the extension';
