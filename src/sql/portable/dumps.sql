-- What lets dumps move between the editions.

-- A dump of the extension names these aggregates with their schema. Any other query finds
-- pg_catalog's first.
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

-- For a restore without scripts/move: patterns for grep -E that match our objects in the output of
-- pg_restore --list. They spare the horizon's value, the cursors, and the aggregates above.
CREATE FUNCTION @home@.snowid_portable_entries() RETURNS SETOF text STABLE
BEGIN ATOMIC
  WITH own AS (
    SELECT classid, objid, name
      FROM @home@._snowid_own_objects()
     WHERE (classid, objid) NOT IN (SELECT 'pg_proc'::regclass, aggfnoid FROM pg_aggregate)
  )
  SELECT format('^[0-9]+; %s %s ', classid, objid) FROM own
  UNION
  SELECT format('^[0-9]+; %s %s ', con.tableoid, con.oid)
    FROM own
    JOIN pg_constraint AS con
      ON (classid, objid) IN (('pg_type'::regclass, contypid), ('pg_class'::regclass, conrelid))
  UNION
  SELECT format('^[0-9]+; 0 0 %s %s %s', entry, regexp_replace(nspname, $re$\W$re$, '.', 'g'), tag)
    FROM own,
         pg_namespace,
         LATERAL (VALUES
           ('(COMMENT|ACL)', CASE classid
              WHEN 'pg_proc'::regclass THEN format($re$(FUNCTION|PROCEDURE) %s\($re$, name)
              WHEN 'pg_operator'::regclass THEN $re$OPERATOR [<=>]+ \([^)]*(ulid|ksuid)$re$
              ELSE format('[A-Z]+ %s ', name)
            END),
           ('SEQUENCE SET', nullif(name, 'snowid_horizon') || ' ')) AS patterns (entry, tag)
   WHERE pg_namespace.oid = '@home@'::regnamespace AND tag IS NOT NULL
     AND (entry <> 'SEQUENCE SET' OR classid = 'pg_class'::regclass);
END;
COMMENT ON FUNCTION @home@.snowid_portable_entries IS
  'what to leave out when a dump is restored beside the extension';
