-- Whether each key's layout fits this server, the years to come, and the columns that hold it.

CREATE FUNCTION @home@._snowid_check_layouts() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH keys AS MATERIALIZED (
    SELECT rel, name, format, layout, format('%s.%I', rel, name) AS label, last_id,
           last.worker_id AS last_worker_id, last.created_at AS last_date
      FROM @home@._snowid_generated_columns(),
           @home@.snowflake_max('infinity', layout) AS last_id,
           @home@.snowflake_decode(last_id, layout) AS last
     WHERE format IN ('snowflake', 'shortid') AND NOT inherited
  )
  SELECT 'warning', label,
         'The layout in its default is misspelt or no constant, so its IDs cannot be checked.',
         'Give the layout as a plain constant, such as ''twitter''.'
    FROM keys
   WHERE layout IS NULL
  UNION ALL
  SELECT 'error', label,
         format('Worker id %s is too wide for the layout ''%s'', which holds 0 to %s.',
                worker_id, layout, last_worker_id),
         'Use a lower snowid.worker_id, or a layout with more worker bits.'
    FROM keys, @home@._snowid_read_status()
   WHERE worker_id > last_worker_id AND worker_id_source <> 'automatic'
  UNION ALL
  SELECT CASE WHEN last_date < now() THEN 'error' ELSE 'warning' END, label,
         format('The layout ''%s'' has its last date on %s.', layout, last_date::date),
         'Move the default to a layout that lasts longer, and whose IDs are above the old ones.'
    FROM keys
   WHERE last_date < now() + interval '5 years'
  UNION ALL
  SELECT 'error', format('%s.%I', holder.rel, holder.name),
         format('The type %s is too narrow for the Snowflakes of %s.', holder.type, label),
         format('Make it bigint, as snowid_adopt(%L, %L, allow_rewrite => true) does.',
                keys.rel, keys.name)
    FROM keys, @home@._snowid_holders(keys.rel, keys.name) AS holder
   WHERE format = 'snowflake' AND NOT holder.inherited
     AND @home@._snowid_highest_of(holder.type) < last_id;
END;

-- Base 62 is in time order only where all capitals sort before all small letters.
CREATE FUNCTION @home@._snowid_sorts_by_bytes(collation_id regcollation) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  in_order boolean;
BEGIN
  EXECUTE format($sql$SELECT 'Z' < 'a' COLLATE %1$s AND '10' < '9' COLLATE %1$s$sql$, collation_id)
     INTO in_order;
  RETURN in_order;
EXCEPTION WHEN insufficient_privilege THEN RETURN false;  -- its schema is closed to this role
END
$$;

CREATE FUNCTION @home@._snowid_check_collations() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  SELECT 'warning', format('%s.%I', rel, name),
         format('Its collation, %s, does not sort its IDs by time.', attcollation::regcollation),
         format('ALTER TABLE %s ALTER COLUMN %I TYPE %s COLLATE "C";',
                rel, name, format_type(atttypid, atttypmod))
    FROM @home@._snowid_generated_columns()
    JOIN pg_attribute ON (attrelid, attname) = (rel, name)
   WHERE CASE WHEN format IN ('shortid', 'ksuid') AND attcollation <> 0 AND NOT inherited
           THEN NOT @home@._snowid_sorts_by_bytes(attcollation::regcollation)
         END;
END;
