-- snowflake_generate(layout, sequence). As in the extension, it serves a role that may set the
-- sequence. It also serves one that may write to a table whose owner may, and has put this call
-- into a default. These run for each row, and only PL/pgSQL keeps its plans for that.

-- A function that runs as its owner cannot see who called it. This check runs as the caller, who so
-- can pass no name but its own.
CREATE DOMAIN @home@._snowid_caller AS name CHECK (VALUE = current_user);

-- A view or a rule writes with its owner's rights, but evaluates defaults as the user. So this goes
-- up through those whose owners may write to the relation below.
CREATE FUNCTION @home@._snowid_may_write(role name, relation oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF has_any_column_privilege(role, relation, 'INSERT, UPDATE') THEN
    RETURN true;
  END IF;
  RETURN EXISTS (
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

    SELECT FROM reached
    WHERE oid <> relation AND (
      has_any_column_privilege(role, oid, 'INSERT, UPDATE')
      OR has_table_privilege(role, oid, 'DELETE')));
END
$$;

CREATE FUNCTION @home@._snowid_require_entrusted(role name, sequence regclass) RETURNS void
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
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
      AND @home@._snowid_may_write(role, d.adrelid)
  ) THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'permission denied for sequence %s', (SELECT relname FROM pg_class WHERE oid = sequence));
  END IF;
END
$$;

CREATE FUNCTION @home@._snowid_users_sequence(sequence regclass) RETURNS regclass STABLE
RETURN CASE
  WHEN sequence <> ALL (@home@._snowid_own_sequences()) THEN sequence
  ELSE @home@._snowid_refuse(
    '42501', format('permission denied for sequence %s', sequence), 'It is part of snowid.'
  )::regclass
END;

-- With a SET clause on these two, the generator would be planned anew for each row. So each name in
-- them is qualified, and they have no operator.
CREATE FUNCTION @home@._snowid_report(layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint LANGUAGE plpgsql STRICT AS $$
DECLARE
  id CONSTANT pg_catalog.int8 := @home@.snowflake_generate(layout);
BEGIN
  -- This makes it the sequence that lastval() reads.
  PERFORM pg_catalog.nextval(@home@._snowid_users_sequence(sequence));
  RETURN pg_catalog.setval(sequence, id);
END
$$;

CREATE FUNCTION @home@._snowid_report_for(
  caller @home@._snowid_caller, layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
BEGIN
  PERFORM @home@._snowid_require_entrusted(caller::pg_catalog.name, sequence);
  RETURN @home@._snowid_report(layout, sequence);
END
$$;

CREATE FUNCTION @home@.snowflake_generate(layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint STRICT
RETURN CASE
  WHEN has_table_privilege(sequence, 'UPDATE') THEN @home@._snowid_report(layout, sequence)
  ELSE @home@._snowid_report_for(current_user, layout, sequence)
END;
COMMENT ON FUNCTION @home@.snowflake_generate(@home@.snowflake_layout, regclass) IS
  'a new Snowflake, which lastval() then gives';
