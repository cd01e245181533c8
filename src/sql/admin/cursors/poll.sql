-- A poll returns the rows between its cursor and a bound below which no row is yet to appear.
--
-- The generator has `reached` some key, and whoever drew a lower one holds a lock until it ends. So
-- that key is a `candidate`, which is `settled` once the `awaited` holders of that moment have
-- ended. The cursor keeps all three, since writers may never pause. For the extension's own IDs,
-- the ledger also says what is settled in the whole database, which is sooner where no import holds
-- it back.

-- Moves the cursor, and gives the query for the rows that it has passed, or NULL.
--
-- While there is no row it holds no lock, so a widening may swap the table meanwhile. It then gives
-- none, and the next call finds the new table. Row security's functions get the caller's path.
CREATE FUNCTION @home@._snowid_advance(
  row_type regtype, cursor_name text, max_rows integer, wait interval, callers_path text)
RETURNS text LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
  home CONSTANT text := @home_name@;
  began_at CONSTANT timestamptz := clock_timestamp();
  polled CONSTANT regclass := (SELECT nullif(typrelid, 0) FROM pg_type WHERE oid = row_type);
  place record;
  key record;
  bounds record;
  beyond text;  -- the rows past the position $1
  has_rows boolean;
  is_ready boolean := false;
  settled text;
  candidate text;
  awaited text[];
  writers text[];
  last_key text;
BEGIN
  -- For plpgsql_check.
  PERFORM 'PRAGMA:TYPE: place (owner regrole, column_name name, position text, settled text, '
          'candidate text, awaited text[])';
  PERFORM 'PRAGMA:TYPE: key (key name, type text, format text, layout text, sequence regclass)';
  PERFORM 'PRAGMA:TYPE: bounds (settled text, reached text, watched oid[])';
  IF (max_rows > 0 AND wait >= '0') IS NOT TRUE THEN
    RAISE invalid_parameter_value USING
      MESSAGE = 'max_rows must be positive, and wait must not be negative';
  ELSIF polled IS NULL THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is no table''s type', row_type),
      HINT = 'Name the table as in NULL::outbox.';
  ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    RAISE invalid_transaction_state USING
      MESSAGE = 'snowid_poll needs the isolation level READ COMMITTED',
      DETAIL = 'An older snapshot would hide rows that have settled.';
  END IF;

  -- Waits for a row, and then takes the locks and looks again at what may have changed.
  LOOP
    BEGIN
      IF pg_table_is_visible(polled) IS NULL THEN RETURN NULL; END IF;
      IF has_rows IS NOT FALSE THEN
        EXECUTE format('SELECT FROM ONLY %s WHERE false', polled);
        IF pg_table_is_visible(polled) IS NULL THEN RETURN NULL; END IF;
        EXECUTE format('SELECT * FROM %s._snowid_positions WHERE (relation, name) = ($1, $2)', home)
           INTO place USING polled, cursor_name;
        IF pg_has_role(place.owner::oid, 'USAGE') IS NOT TRUE THEN
          EXECUTE format('SELECT %s._snowid_refuse_cursor($1, $2)', home) USING polled, cursor_name;
        END IF;
        EXECUTE format('SELECT * FROM %s._snowid_polled_key($1, $2)', home)
           INTO key USING polled, place.column_name;
        beyond := format(
          'FROM %s AS polled WHERE ($1 IS NULL OR polled.%I OPERATOR(pg_catalog.>) $1::%s)',
          polled, key.key, key.type);
        IF key.sequence IS NOT NULL THEN
          EXECUTE format('SELECT %s._snowid_last_drawn($1)', home) INTO last_key USING key.sequence;
          IF last_key::bigint < place.position::bigint THEN
            RAISE object_not_in_prerequisite_state USING
              MESSAGE = format('sequence %s was set back behind cursor %L', key.sequence,
                               cursor_name),
              HINT = 'Set it forward again, or drop the cursor and add it anew.';
          END IF;
        END IF;
        is_ready := true;
      END IF;

      PERFORM set_config('search_path', 'pg_catalog, ' || callers_path, true);
      EXECUTE format('SELECT true %s ORDER BY polled.%I LIMIT 1', beyond, key.key)
         INTO has_rows USING place.position;
      SET LOCAL search_path = pg_catalog, pg_temp;
      has_rows := has_rows IS TRUE;
      EXIT WHEN has_rows AND is_ready;
      RAISE SQLSTATE 'SNOWD';
    EXCEPTION WHEN SQLSTATE 'SNOWD' THEN is_ready := false;
    END;
    CONTINUE WHEN has_rows;
    IF clock_timestamp() >= began_at + wait THEN RETURN NULL; END IF;
    PERFORM pg_sleep_for(least(greatest((clock_timestamp() - began_at) / 10, '1 us'), '40 ms',
                               began_at + wait - clock_timestamp()));
  END LOOP;

  EXECUTE format('SELECT * FROM %s._snowid_own_positions WHERE (relation, name) = ($1, $2) '
                 'FOR UPDATE', home)
     INTO place USING polled, cursor_name;
  IF place.owner IS NULL THEN
    EXECUTE format('SELECT %s._snowid_refuse_cursor($1, $2)', home) USING polled, cursor_name;
  END IF;
  settled := place.settled;
  candidate := place.candidate;
  awaited := place.awaited;

  LOOP
    EXECUTE format(CASE
              WHEN key.sequence IS NOT NULL THEN
                'SELECT NULL AS settled, %1$s._snowid_last_drawn($5)::text AS reached, '
                'ARRAY[$5::oid] AS watched'
              ELSE 'SELECT settled, reached, '
                   'coalesce(counters::oid[], %1$s._snowid_kin_of($1)) AS watched '
                   'FROM %1$s._snowid_bounds($1, $2, $3, $4::%1$s.snowflake_layout)'
            END, home)
       INTO bounds USING polled, key.key, key.format, key.layout, key.sequence;

    IF key.sequence IS NOT NULL
       AND bounds.reached::bigint < greatest(settled::bigint, candidate::bigint) THEN
      settled := NULL;  -- it was set back, though not as far as the cursor
      candidate := NULL;
    END IF;
    IF bounds.settled IS DISTINCT FROM bounds.reached THEN
      EXECUTE format('SELECT array_agg(transaction) FROM %s._snowid_writers_of($1)', home)
         INTO writers USING bounds.watched;
      -- A transaction that was prepared before a restart has lost its name.
      IF candidate IS NOT NULL
         AND (awaited && writers OR array_to_string(writers, ' ') ~ '-1/') IS NOT TRUE THEN
        settled := candidate;
        candidate := NULL;
      END IF;
      IF writers IS NULL THEN
        settled := bounds.reached;
      ELSIF candidate IS NULL THEN
        candidate := bounds.reached;
        awaited := writers;
      END IF;
      -- Opening any table anew has the planner learn of the partitions that those writers knew.
      PERFORM pg_relation_size('pg_transform');
    END IF;

    PERFORM set_config('search_path', 'pg_catalog, ' || callers_path, true);
    EXECUTE format('SELECT batch.key::pg_catalog.text FROM (SELECT polled.%2$I AS key %1$s '
                   'AND polled.%2$I OPERATOR(pg_catalog.<=) greatest($2::%3$s, $3::%3$s) '
                   'ORDER BY 1 LIMIT $4) AS batch ORDER BY batch.key DESC LIMIT 1',
                   beyond, key.key, key.type)
       INTO last_key USING place.position, settled, bounds.settled, max_rows;
    SET LOCAL search_path = pg_catalog, pg_temp;
    EXIT WHEN last_key IS NOT NULL OR clock_timestamp() >= began_at + wait;
    PERFORM pg_sleep_for(least(greatest((clock_timestamp() - began_at) / 10, '1 us'), '40 ms',
                               began_at + wait - clock_timestamp()));
  END LOOP;

  IF last_key IS NOT NULL
     OR (settled, candidate) IS DISTINCT FROM (place.settled, place.candidate) THEN
    EXECUTE format(
      'UPDATE %s._snowid_own_positions SET (settled, candidate, awaited) = ($3, $4, $5), '
      'position = coalesce($6, position), '
      'moved_at = CASE WHEN $6 IS NULL THEN moved_at ELSE clock_timestamp() END '
      'WHERE (relation, name) = ($1, $2)', home)
      USING polled, cursor_name, settled, candidate, awaited, last_key;
  END IF;
  RETURN CASE WHEN last_key IS NOT NULL THEN format(
    'SELECT polled.* FROM %1$s AS polled '
    'WHERE (%4$L IS NULL OR polled.%2$I OPERATOR(pg_catalog.>) %4$L::%3$s) '
    'AND polled.%2$I OPERATOR(pg_catalog.<=) %5$L::%3$s ORDER BY polled.%2$I',
    polled, key.key, key.type, place.position, last_key)
  END;
END
$$;
