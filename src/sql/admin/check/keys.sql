-- What the checks share.

-- Every column with a default or an identity.
CREATE FUNCTION @home@._snowid_generated_columns()
RETURNS TABLE (rel regclass, name name, type regtype, format text,
               layout @home@.snowflake_layout, inherited boolean)
STABLE SET jit = off
BEGIN ATOMIC
  WITH columns AS MATERIALIZED (
    SELECT att.attrelid, att.attname, att.attinhcount
      FROM pg_class AS rel
      JOIN pg_attribute AS att ON att.attrelid = rel.oid
      JOIN pg_type AS typ ON typ.oid = att.atttypid
     WHERE rel.relkind IN ('r', 'p', 'f') AND NOT pg_is_other_temp_schema(rel.relnamespace)
       AND att.attnum > 0 AND NOT att.attisdropped AND att.attgenerated = ''
       AND (att.atthasdef OR att.attidentity <> '' OR typ.typdefaultbin IS NOT NULL)
  )
  SELECT attrelid, attname, info.type, info.format, info.layout, attinhcount > 0
    FROM columns, @home@.snowid_key_info(attrelid, attname) AS info;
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
