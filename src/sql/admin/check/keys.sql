-- What the checks share.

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

-- What the check cannot see, it says. A lock that was in the way is no news to a monitor.
CREATE FUNCTION @home@._snowid_unseen(
  object text, what text, relation regclass, state text, error text)
RETURNS @home@._snowid_finding STABLE
RETURN (
  CASE state WHEN '55P03' THEN 'info' ELSE 'warning' END,
  object, format('Its %s could not be read: %s', what, error),
  CASE state
    WHEN '55P03' THEN 'Run the check later.'
    ELSE format('Run the check as %s.', @home@._snowid_owner_of(relation))
  END
)::@home@._snowid_finding;
