-- The publications that send a table to other servers.

CREATE FUNCTION @home@._snowid_publications_of(relation regclass) RETURNS SETOF name STABLE
BEGIN ATOMIC
  SELECT published.pubname
    FROM pg_class AS rel
    JOIN pg_namespace AS nsp ON nsp.oid = rel.relnamespace
    JOIN pg_publication_tables AS published
      ON (published.schemaname, published.tablename) = (nsp.nspname, rel.relname)
   WHERE rel.oid = relation;
END;
