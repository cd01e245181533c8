-- Owners, and what the caller is to them.

CREATE FUNCTION @home@._snowid_owner_of(relation regclass) RETURNS regrole STABLE
RETURN (SELECT relowner FROM pg_class WHERE oid = relation);

CREATE FUNCTION @home@._snowid_caller_owns(relation regclass) RETURNS boolean STABLE
RETURN pg_has_role(@home@._snowid_owner_of(relation)::oid, 'USAGE');

CREATE FUNCTION @home@._snowid_require_owner(relation regclass) RETURNS void
SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN NOT @home@._snowid_caller_owns(relation) THEN
  @home@._snowid_fail('42501', format('must be owner of table %s', relation))
END;

-- Code of a role that has all the caller's rights gains nothing by running as the caller.
CREATE FUNCTION @home@._snowid_is_trusted(role oid) RETURNS boolean STABLE
RETURN pg_has_role(role, current_user, 'USAGE');

-- Our schema, quoted.
CREATE FUNCTION @home@._snowid_home() RETURNS text STABLE
RETURN (
  SELECT typnamespace::regnamespace::text FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid)
);

-- The role that our routines belong to.
CREATE FUNCTION @home@._snowid_installer() RETURNS oid STABLE
RETURN (SELECT typowner FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid));

CREATE FUNCTION @home@._snowid_is_portable() RETURNS boolean STABLE
RETURN (SELECT typtype = 'd' FROM pg_type WHERE oid = pg_typeof(NULL::@home@.ulid));
