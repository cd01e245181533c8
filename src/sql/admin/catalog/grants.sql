-- The statements that give a rebuilt object the privileges that it had.

CREATE FUNCTION @home@._snowid_role_name(role oid) RETURNS text STABLE
RETURN CASE role WHEN 0 THEN 'PUBLIC' ELSE role::regrole::text END;

-- A grant that the owner did not make is made again by its grantor.
CREATE FUNCTION @home@._snowid_grants(
  acl aclitem[], owner oid, target text, column_name name DEFAULT NULL)
RETURNS text STABLE
BEGIN ATOMIC
  WITH grants (grantor, place, statement) AS (
    SELECT grantor, min(place),
           format('GRANT %s ON %s TO %s%s',
                  string_agg(concat(privilege, ' (' || quote_ident(column_name) || ')'), ', '
                             ORDER BY place),
                  target, @home@._snowid_role_name(grantee),
                  CASE WHEN grantable THEN ' WITH GRANT OPTION' END)
      FROM aclexplode(acl) WITH ORDINALITY AS item (grantor, grantee, privilege, grantable, place)
     GROUP BY grantor, grantee, grantable
  )
  SELECT string_agg(CASE grantor
                      WHEN owner THEN statement
                      ELSE format('SET LOCAL ROLE %s; %s; SET LOCAL role = %L',
                                  grantor::regrole, statement, current_setting('role'))
                    END, '; ' ORDER BY place)
    FROM grants;
END;

-- Those statements run in the order of the list, which after a REVOKE may not be the order of the
-- grantors' rights.
CREATE FUNCTION @home@._snowid_why_not_granted(acl aclitem[], owner oid) RETURNS text STABLE
BEGIN ATOMIC
  WITH items AS (
    SELECT *
      FROM aclexplode(acl) WITH ORDINALITY AS item (grantor, grantee, privilege, grantable, place)
  )
  SELECT min(format(CASE
           WHEN NOT (pg_has_role(grantor, 'MEMBER')
                     AND pg_has_role(session_user, grantor, 'MEMBER'))
             THEN '%s has made grants on it. Run this as a member of that role.'
           WHEN grantor <> owner AND place < (
                  SELECT min(source.place)
                    FROM items AS source
                   WHERE (source.grantee, source.privilege) = (given.grantor, given.privilege)
                     AND source.grantable)
             THEN 'a grant of %s on it is older than that role''s right. Revoke it and grant it '
                  'again.'
         END, grantor::regrole))
    FROM items AS given;
END;

-- Takes from a new object what it got by default, and grants what the old one had. `kind` is that
-- of acldefault().
CREATE FUNCTION @home@._snowid_rights(acl aclitem[], owner oid, target text, kind "char")
RETURNS text STABLE
BEGIN ATOMIC
  WITH holders (role, by_default) AS (
    SELECT @home@._snowid_role_name(unnest(ARRAY[0, owner])), false
    UNION ALL
    SELECT @home@._snowid_role_name((aclexplode(defaclacl)).grantee), true
      FROM pg_default_acl
     WHERE defaclobjtype::text = replace(kind::text, 's', 'S') AND pg_has_role(defaclrole, 'MEMBER')
  )
  SELECT concat_ws('; ',
           format('REVOKE ALL ON %s FROM %s', target,
                  string_agg(DISTINCT role, ', ' ORDER BY role)),
           @home@._snowid_grants(coalesce(acl, acldefault(kind, owner)), owner, target))
    FROM holders
  HAVING acl IS NOT NULL OR bool_or(by_default);
END;
