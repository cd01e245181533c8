-- Whether a key holds an ID above the horizon, and who could lower that.

-- The Snowflake that a stored value stands for. Text that is no short ID stands for none.
CREATE FUNCTION @home@._snowid_as_snowflake(
  format text, layout @home@.snowflake_layout, value text, highest text)
RETURNS bigint STABLE
RETURN CASE
  WHEN format = 'snowflake' THEN value::bigint
  WHEN format = 'flake' THEN @home@.snowflake_min(
    to_timestamp(('x' || replace(value, '-', ''))::bit(64)::bigint / 1000.0))
  WHEN length(value) = length(highest) AND value COLLATE "C" ~ '^[0-9A-Za-z]+$'
   AND value COLLATE "C" <= highest THEN @home@.shortid_decode(value, layout)
END;

CREATE FUNCTION @home@._snowid_highest_ids()
RETURNS TABLE (rel regclass, label text, layout @home@.snowflake_layout, id bigint, state text,
               error text)
BEGIN ATOMIC
  WITH keys AS MATERIALIZED (
    SELECT rel, name, format, layout, CASE format
             WHEN 'snowflake' THEN last_id::text
             WHEN 'shortid' THEN @home@.shortid_encode(last_id, layout)
             -- The Flakes of this century are below random UUIDs.
             ELSE '00000400000000000000000000000000'
           END AS highest
      FROM @home@._snowid_generated_columns(), @home@.snowflake_max('infinity', layout) AS last_id
     WHERE CASE format
             WHEN 'snowflake' THEN layout IS NOT NULL
               AND type IN ('bigint'::regtype, pg_typeof(NULL::@home@.snowflake))
             WHEN 'shortid' THEN layout IS NOT NULL
             WHEN 'flake' THEN type = 'uuid'::regtype
           END
  )
  SELECT rel, format('%s.%I', rel, name), coalesce(layout, 'default'),
         @home@._snowid_as_snowflake(format, layout, value, highest), state, error
    FROM keys, @home@._snowid_ask('index_end', rel, ARRAY[name], high => highest);
END;

CREATE FUNCTION @home@._snowid_check_horizon() RETURNS SETOF @home@._snowid_finding
BEGIN ATOMIC
  WITH highest AS MATERIALIZED (
    SELECT * FROM @home@._snowid_highest_ids()
  ), status AS MATERIALIZED (
    -- It takes the count so that it is read after the keys. Otherwise an ID that was just made
    -- could seem to be above it.
    SELECT (@home@._snowid_read_status()).horizon, count(*) AS keys FROM highest
  )
  SELECT (@home@._snowid_unseen(label, 'highest ID', rel, state, error)).*
    FROM highest
   WHERE error IS NOT NULL
  UNION ALL
  SELECT CASE
           WHEN is_far THEN 'error'
           -- The newest rows of other writers are usually above the horizon.
           WHEN @home@._snowid_sharing_of(rel) IS NOT NULL OR @home@._snowid_has_citus() THEN 'info'
           ELSE 'warning'
         END,
         label,
         format('It holds an ID of %s, above the horizon, so new IDs may come before it or repeat '
                'it.', created_at)
         || CASE WHEN is_far THEN ' Advancing to it stops Snowflakes until the clock is near.'
                 ELSE '' END,
         format('SELECT %s.snowflake_advance(%s::bigint, %L::%1$s.snowflake_layout);',
                @home@._snowid_home(), id, layout)
    FROM highest, status, @home@.snowflake_decode(id, layout),
         LATERAL (SELECT created_at > clock_timestamp() + @home@._snowid_max_drift()) AS _ (is_far)
   WHERE created_at >= coalesce(horizon, '-infinity')
     -- Old serial values decode to the first minutes of a layout.
     AND created_at > @home@._snowid_epoch_of(layout) + interval '1 day';
END;

-- With this right a role can lower the horizon, or in the portable edition move a counter.
CREATE FUNCTION @home@._snowid_check_sequence_rights() RETURNS SETOF @home@._snowid_finding STABLE
BEGIN ATOMIC
  SELECT 'warning', 'role ' || role,
         'It may set the sequences that keep IDs unique, and so can make one repeat.',
         format('REVOKE UPDATE ON %s FROM %s;',
                string_agg(oid::regclass::text, ', ' ORDER BY relname), role)
    FROM pg_class, aclexplode(relacl), @home@._snowid_role_name(grantee) AS role
   WHERE relnamespace = @home@._snowid_home()::regnamespace AND relkind = 'S'
     AND relname ~ '^snowid_(horizon_kept|floor|counter_10*)$'
     AND privilege_type = 'UPDATE' AND grantee <> relowner
   GROUP BY role;
END;
