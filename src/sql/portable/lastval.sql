-- snowflake_generate(layout, sequence). As in the extension, it serves a role that may set the
-- sequence. It also serves one that may write to a table whose owner may, and has put this call
-- into a default.

-- A function that runs as its owner cannot see who called it. This check runs as the caller, who so
-- can pass no name but its own.
CREATE DOMAIN @home@._snowid_caller AS name CHECK (VALUE = current_user);
COMMENT ON DOMAIN @home@._snowid_caller IS 'internal: the role that makes a call';

-- A view or a rule writes with its owner's rights, but evaluates defaults as the user. So this goes
-- up through those whose owners may write to the relation below.
CREATE FUNCTION @home@._snowid_may_write(role name, relation oid) RETURNS boolean STABLE
BEGIN ATOMIC
  WITH RECURSIVE reached (oid) AS (
    SELECT relation
    UNION
    SELECT above.oid
    FROM reached
    INNER JOIN pg_depend AS used
      ON (used.refclassid, used.refobjid) = ('pg_class'::regclass::oid, reached.oid)
    INNER JOIN pg_rewrite AS r ON (r.tableoid, r.oid) = (used.classid, used.objid)
    INNER JOIN pg_class AS above ON above.oid = r.ev_class
    WHERE has_any_column_privilege(above.relowner, reached.oid, 'INSERT, UPDATE')
      OR reached.oid <> relation AND has_table_privilege(above.relowner, reached.oid, 'DELETE')
  )

  SELECT EXISTS (
    SELECT FROM reached
    WHERE has_any_column_privilege(role, oid, 'INSERT, UPDATE')
      OR oid <> relation AND has_table_privilege(role, oid, 'DELETE'));
END;
COMMENT ON FUNCTION @home@._snowid_may_write IS
  'internal: whether a role can make a table evaluate its defaults';

CREATE FUNCTION @home@._snowid_report(layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint STRICT
BEGIN ATOMIC
  SELECT setval(sequence, made.id)
  FROM (SELECT @home@.snowflake_generate(layout), nextval(sequence) OFFSET 0) AS made (id);
END;
COMMENT ON FUNCTION @home@._snowid_report IS 'internal: puts a new Snowflake into a sequence';

CREATE FUNCTION @home@._snowid_report_for(
  caller @home@._snowid_caller, layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF NOT EXISTS (
    SELECT FROM pg_depend AS used
    INNER JOIN pg_attrdef AS d ON (d.tableoid, d.oid) = (used.classid, used.objid)
    INNER JOIN pg_class AS c ON c.oid = d.adrelid
    INNER JOIN pg_depend AS called ON (called.classid, called.objid) = (d.tableoid, d.oid)
    WHERE (used.refclassid, used.refobjid) = (c.tableoid, sequence::oid)
      AND called.refclassid = 'pg_proc'::regclass
      AND called.refobjid
        = '@home@.snowflake_generate(@home@.snowflake_layout, regclass)'::regprocedure
      AND has_table_privilege(c.relowner, sequence, 'UPDATE')
      AND @home@._snowid_may_write(caller::name, d.adrelid)
  ) THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'permission denied for sequence %s', (SELECT relname FROM pg_class WHERE oid = sequence));
  END IF;
  RETURN @home@._snowid_report(layout, sequence);
END
$$;
COMMENT ON FUNCTION @home@._snowid_report_for IS
  'internal: the same, for a role that may write to the sequence''s table';

CREATE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint STRICT
RETURN CASE
  WHEN has_table_privilege(sequence, 'UPDATE') THEN @home@._snowid_report(layout, sequence)
  ELSE @home@._snowid_report_for(current_user, layout, sequence)
END;
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout, regclass) IS
  'a new Snowflake, which lastval() then gives';
