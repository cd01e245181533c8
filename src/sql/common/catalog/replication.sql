-- Other servers that read or write a table.

CREATE FUNCTION @home@._snowid_publications_of(relation regclass) RETURNS SETOF name STABLE
BEGIN ATOMIC
  SELECT published.pubname
    FROM pg_class AS rel
    JOIN pg_namespace AS nsp ON nsp.oid = rel.relnamespace
    JOIN pg_publication_tables AS published
      ON (published.schemaname, published.tablename) = (nsp.nspname, rel.relname)
   WHERE rel.oid = relation;
END;

-- How other servers write into this table, or into its partitions.
CREATE FUNCTION @home@._snowid_sharing_of(relation regclass) RETURNS text STABLE
RETURN CASE
  WHEN EXISTS (SELECT FROM @home@._snowid_family(relation)
                 JOIN pg_subscription_rel ON srrelid = rel) THEN 'subscribes to'
  WHEN EXISTS (SELECT FROM @home@._snowid_family(relation)
                 JOIN pg_foreign_table ON ftrelid = rel) THEN 'shards'
END;

CREATE FUNCTION @home@._snowid_has_citus() RETURNS boolean STABLE
RETURN to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL;
