-- snowid @version@ in plain SQL, for PostgreSQL 14 to 18. Run this file as the database's owner,
-- with any tool. It installs into the first schema of the search path, or updates the snowid there.
--
-- It is one statement, so it does all of its work or none, in a transaction or outside one.
DO $snowid$
BEGIN
  IF EXISTS (SELECT FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'snowid') THEN
    RAISE duplicate_object USING MESSAGE = 'this database has the extension snowid already';
  END IF;
\i load/current_schema.sql
END
$snowid$;
