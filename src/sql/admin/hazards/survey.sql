-- All the hazards of some keys, for the report on an adoption and for snowid_check().

CREATE FUNCTION @home@._snowid_hazards(keys @home@._snowid_column[])
RETURNS SETOF @home@._snowid_hazard
BEGIN ATOMIC
  WITH sure AS MATERIALIZED (
    SELECT carriers,
           ARRAY(SELECT DISTINCT relnamespace
                   FROM unnest(keys) JOIN pg_class ON oid = rel) AS covered
      FROM @home@._snowid_sure_carriers(keys) AS listed (carriers)
  ), suspects AS MATERIALIZED (
    SELECT DISTINCT ON (holder.rel, holder.name) holder.rel, holder.name, key,
           CASE
             WHEN (holder.rel, holder.name) = (suspect.rel, suspect.name) THEN why
             ELSE 'it refers to a column that does'
           END AS why
      FROM sure,
           @home@._snowid_suspects(carriers, covered) AS suspect,
           @home@._snowid_holders(suspect.rel, suspect.name) AS holder
     WHERE NOT inherited AND holder.type <> 'bigint'::regtype
     ORDER BY holder.rel, holder.name, key
  ), known AS MATERIALIZED (
    SELECT sure.carriers || ARRAY(
             SELECT (rel, name, key, false)::@home@._snowid_carrier FROM suspects) AS carriers
      FROM sure
  ), read AS MATERIALIZED (
    SELECT @home@._snowid_users_routines(carriers) AS routines FROM known
  )
  SELECT 'warning', format('%s.%I', rel, name),
         format('It probably holds %s, since %s, and its type is too narrow.', key, why),
         @home@._snowid_widening_hint(rel, name), NULL::oid,
         (SELECT relkind IN ('r', 'p') AND @home@._snowid_is_narrow(atttypid)
            FROM pg_attribute
            JOIN pg_class ON oid = attrelid
           WHERE (attrelid, attname) = (rel, name))
    FROM suspects
  UNION ALL
  SELECT hazard.* FROM known, @home@._snowid_default_hazards(carriers) AS hazard
  UNION ALL
  SELECT hazard.* FROM known, @home@._snowid_cast_hazards(carriers) AS hazard
  UNION ALL
  SELECT hazard.*
    FROM sure, read, @home@._snowid_slot_hazards(routines, carriers, covered) AS hazard
  UNION ALL
  SELECT hazard.* FROM read, @home@._snowid_call_hazards(routines) AS hazard
  UNION ALL
  SELECT hazard.* FROM read, @home@._snowid_sequence_hazards(keys, routines) AS hazard;
END;

-- Printing a definition locks its tables. This lets go of them, and says so if it could not get
-- one, or if an object was dropped while it waited.
CREATE FUNCTION @home@._snowid_try_hazards(
  keys @home@._snowid_column[], OUT hazards @home@._snowid_hazard[], OUT error text)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
  IF keys = '{}' THEN RETURN; END IF;
  EXECUTE format('SELECT array_agg(hazard) FROM %s._snowid_hazards($1) AS hazard', @home_name@)
     INTO hazards USING keys;
  RAISE SQLSTATE 'SNOWD';
EXCEPTION
  WHEN SQLSTATE 'SNOWD' THEN NULL;
  WHEN lock_not_available OR deadlock_detected OR internal_error THEN error := SQLERRM;
END
$$;

CREATE FUNCTION @home@._snowid_hazards_seen(keys @home@._snowid_column[])
RETURNS @home@._snowid_hazard[]
BEGIN ATOMIC
  SELECT CASE WHEN error IS NULL THEN hazards ELSE ARRAY[(
           'info', 'database',
           format('What is too narrow for its keys could not be read: %s', error),
           'Run the check later.', NULL, false)::@home@._snowid_hazard]
         END
    FROM @home@._snowid_try_hazards(keys);
END;
