-- snowflake_generate(layout, sequence). It serves the sequence's owner. Where a default makes this
-- call, it also serves a role that may set the sequence, or may write to the table if its owner
-- may. These run for each row, and only PL/pgSQL keeps its plans for that.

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

-- A host may grant every sequence to a role that can call nothing but published functions. So that
-- right alone is not enough.
CREATE FUNCTION @home@._snowid_require_entrusted(role name, sequence regclass) RETURNS void
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan AS $$
BEGIN
  IF sequence = ANY (@home@._snowid_own_sequences())
     OR NOT pg_has_role(role, (SELECT relowner FROM pg_class WHERE oid = sequence), 'USAGE')
     AND NOT EXISTS (
    SELECT FROM pg_depend AS used
    INNER JOIN pg_attrdef AS d ON (d.tableoid, d.oid) = (used.classid, used.objid)
    INNER JOIN pg_class AS c ON c.oid = d.adrelid
    INNER JOIN pg_depend AS called ON (called.classid, called.objid) = (d.tableoid, d.oid)
    WHERE (used.refclassid, used.refobjid) = (c.tableoid, sequence::oid)
      AND called.refclassid = 'pg_proc'::regclass
      AND called.refobjid
        = '@home@.snowflake_generate(@home@.snowflake_layout, regclass)'::regprocedure
      AND has_table_privilege(c.relowner, sequence, 'UPDATE')
      AND (has_table_privilege(role, sequence, 'UPDATE') OR @home@._snowid_may_write(role, c.oid))
  ) THEN
    RAISE insufficient_privilege USING MESSAGE = format(
      'permission denied for sequence %s', (SELECT relname FROM pg_class WHERE oid = sequence));
  END IF;
END
$$;

-- An adopted key's sequence gives no value, so lastval() gets the ID from a sequence of ours.
--
-- With a SET clause on these three, the generator would be planned anew for each row. So each name
-- in them is qualified, and they have no operator.
CREATE FUNCTION @home@._snowid_issue_to_lastval(bits @home@._snowid_bits) RETURNS bigint
LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
DECLARE
  drawn CONSTANT bigint := pg_catalog.nextval(@home@._snowid_counter(bits.tick_ms));
  id CONSTANT bigint :=
    coalesce(@home@._snowid_id_of(bits, drawn), @home@._snowid_issue_slowly(bits, drawn));
BEGIN
  RETURN @home@._snowid_with_lastval(id, id);
END
$$;

CREATE FUNCTION @home@._snowid_report(layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint LANGUAGE plpgsql STRICT AS $$
BEGIN
  PERFORM @home@._snowid_require_entrusted(current_user, sequence);
  RETURN pg_catalog.setval(
    sequence, @home@._snowid_issue_to_lastval(@home@._snowid_parse_layout(layout)));
END
$$;

CREATE FUNCTION @home@._snowid_report_for(
  caller @home@._snowid_caller, layout @home@.snowflake_layout, sequence regclass)
RETURNS bigint LANGUAGE plpgsql STRICT SECURITY DEFINER AS $$
BEGIN
  PERFORM @home@._snowid_require_entrusted(caller::pg_catalog.name, sequence);
  RETURN pg_catalog.setval(
    sequence, @home@._snowid_issue_to_lastval(@home@._snowid_parse_layout(layout)));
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
