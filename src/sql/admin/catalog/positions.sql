-- Where the cursors stand. Anyone may read the table, as a dump must. It is written through two
-- views, which have its owner's rights and judge by the caller's.

\since 0.4.0
DO $$
DECLARE
  command text;
BEGIN
  PERFORM FROM pg_class
   WHERE (relname, relnamespace) = ('_snowid_positions', '@home@'::regnamespace);
  IF FOUND THEN RETURN; END IF;

  CREATE TABLE @home@._snowid_positions (
    relation regclass,
    name text COLLATE "C",
    owner regrole NOT NULL,
    column_name name,  -- NULL for the primary key, under whatever name
    position text,     -- the last key that was returned
    moved_at timestamptz NOT NULL,
    settled text,      -- these three are explained in cursors/poll.sql
    candidate text,
    awaited text[],
    PRIMARY KEY (relation, name)
  ) WITH (fillfactor = 20);

  FOR command IN
    -- Default privileges give the right to write unasked.
    SELECT DISTINCT format('REVOKE ALL ON %s FROM %s', oid::regclass,
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
      FROM pg_class, aclexplode(relacl)
     WHERE oid = '@home@._snowid_positions'::regclass AND grantee <> relowner
    UNION ALL
    -- Whoever restores a dump creates the extension, and then fills its table.
    SELECT format('GRANT INSERT ON %s TO pg_database_owner, %s; '
                  'SELECT pg_catalog.pg_extension_config_dump(%1$L, %3$L)',
                  objid::regclass, extowner::regrole,
                  'WHERE relation::oid IN (SELECT oid FROM pg_catalog.pg_class)')
      FROM pg_depend
      JOIN pg_extension AS ext ON (refclassid, refobjid, deptype) = (ext.tableoid, ext.oid, 'e')
     WHERE (classid, objid) = ('pg_class'::regclass, '@home@._snowid_positions'::regclass)
  LOOP
    EXECUTE command;
  END LOOP;
END
$$;
GRANT SELECT ON @home@._snowid_positions TO PUBLIC;

CREATE VIEW @home@._snowid_own_positions AS
SELECT *
  FROM @home@._snowid_positions
 WHERE pg_has_role(owner::oid, 'USAGE') AND has_table_privilege(relation::oid, 'SELECT')
  WITH CHECK OPTION;
GRANT SELECT, INSERT, UPDATE, DELETE ON @home@._snowid_own_positions TO PUBLIC;

-- A table's owner can drop its cursors, and take them along to its copy. It cannot move them.
CREATE VIEW @home@._snowid_tables_positions AS
SELECT relation, name
  FROM @home@._snowid_positions
 WHERE (SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = relation) IS NOT FALSE
  WITH CHECK OPTION;
GRANT SELECT, UPDATE, DELETE ON @home@._snowid_tables_positions TO PUBLIC;

-- The rows beyond `low` in the column, up to a number that is quick to count.
CREATE FUNCTION @home@._snowid_unread_query(asked @home@._snowid_question) RETURNS text STABLE
RETURN format(
  'SELECT count(*) FROM (SELECT FROM %s WHERE %I %s LIMIT 100000) AS unread',
  (asked).relation, (asked).columns[1],
  coalesce('> ' || quote_literal((asked).low), 'IS NOT NULL'));
