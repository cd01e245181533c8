-- The SQL that names, compares and copies a table's rows. `source` is the alias of a row.

-- The columns that a copy takes from its table. It computes the generated ones itself.
CREATE FUNCTION @home@._snowid_stored_columns(relation regclass) RETURNS name[] STABLE
RETURN ARRAY(
  SELECT attname
    FROM pg_attribute
   WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
   ORDER BY attnum
);

-- The same part, for rows that need no conversion, as those of the copy.
CREATE FUNCTION @home@._snowid_as_is(part @home@._snowid_part) RETURNS @home@._snowid_part IMMUTABLE
RETURN ((part).rel, '{}', (part).new_type, (part).respell)::@home@._snowid_part;

CREATE FUNCTION @home@._snowid_values(part @home@._snowid_part, source text, names name[])
RETURNS text STABLE
BEGIN ATOMIC
  SELECT concat(string_agg(CASE
           WHEN name = ANY ((part).names)
            AND @home@._snowid_is_text(@home@._snowid_type_of((part).rel, name))
             THEN @home@._snowid_conversion(value, (part).new_type, (part).respell)
           ELSE value
         END, ', ' ORDER BY place))
    FROM unnest(names) WITH ORDINALITY AS listed (name, place),
         concat(source || '.', quote_ident(name)) AS value;
END;

-- The columns of a unique index that takes no NULL and compares as pg_catalog's "=" does, if any.
CREATE FUNCTION @home@._snowid_unique_columns(relation regclass) RETURNS name[] STABLE
BEGIN ATOMIC
  SELECT array_agg(attname ORDER BY place)
    FROM pg_index,
         generate_series(0, indnkeyatts - 1) AS place,
         LATERAL (SELECT attname
                    FROM pg_attribute, pg_opclass AS opclass
                   WHERE (attrelid, attnum) = (relation, indkey[place])
                     AND attnotnull AND attgenerated = '' AND attcollation = indcollation[place]
                     AND opclass.oid = indclass[place] AND opcdefault
                     AND (opcnamespace = 'pg_catalog'::regnamespace
                          AND (SELECT typtype <> 'p' FROM pg_type WHERE oid = opcintype)
                          OR @home@._snowid_is_id_type(opcintype)
                          OR (SELECT typtype = 'e' FROM pg_type WHERE oid = atttypid))
                  OFFSET 0) AS usable
   WHERE indrelid = relation AND indisunique AND indisvalid AND indpred IS NULL
   GROUP BY indexrelid, indnkeyatts, indisprimary
  HAVING count(*) = indnkeyatts
   ORDER BY NOT indisprimary, indexrelid
   LIMIT 1;
END;

-- What the log holds of a row: its unique columns, or else a hash, which several rows may share.
CREATE FUNCTION @home@._snowid_row_key(part @home@._snowid_part, source text) RETURNS text STABLE
BEGIN ATOMIC
  SELECT coalesce(
           nullif(
             @home@._snowid_values(part, source, @home@._snowid_unique_columns((part).rel)), ''),
           format('pg_catalog.hash_record(ROW(%s))', @home@._snowid_values(part, source, ARRAY(
             SELECT name
               FROM unnest(@home@._snowid_stored_columns((part).rel)) AS name,
                    @home@._snowid_type_of((part).rel, name) AS type
              WHERE @home@._snowid_is_text(type) OR @home@._snowid_format_for(type) IS NOT NULL
                 OR (SELECT typtype = 'e' FROM pg_type WHERE oid = type)
                 OR type IN (SELECT opcintype
                               FROM pg_opclass
                               JOIN pg_am AS method ON method.oid = opcmethod
                              WHERE opcdefault AND amname = 'hash')))));
END;

CREATE FUNCTION @home@._snowid_converts_key(part @home@._snowid_part) RETURNS boolean STABLE
RETURN @home@._snowid_row_key(part, 'old')
    <> @home@._snowid_row_key(@home@._snowid_as_is(part), 'old');

-- Unlike "=", text can compare any two rows, and tells 1.0 from 1.00.
CREATE FUNCTION @home@._snowid_row_image(part @home@._snowid_part, source text) RETURNS text STABLE
RETURN format('ROW(%s)::pg_catalog.text COLLATE "C"',
              @home@._snowid_values(part, source, @home@._snowid_stored_columns((part).rel)));

CREATE FUNCTION @home@._snowid_copying(part @home@._snowid_part, copy text, source text)
RETURNS text STABLE
BEGIN ATOMIC
  SELECT format('INSERT INTO %s (%s) SELECT %s', copy,
                @home@._snowid_values(@home@._snowid_as_is(part), NULL, names),
                @home@._snowid_values(part, source, names))
    FROM @home@._snowid_stored_columns((part).rel) AS names;
END;

-- Empties the log, and makes the copy agree on its keys. It leaves a row alone that agrees already,
-- so that it never gets in the way of a writer who keeps that row up to date. It needs REPEATABLE
-- READ, to fail if a writer changes a row under it.
CREATE FUNCTION @home@._snowid_replay_steps(part @home@._snowid_part)
RETURNS SETOF @home@._snowid_step
BEGIN ATOMIC
  SELECT unnest(ARRAY[
    @home@._snowid_change(format('ANALYZE %s', log)),
    -- A key that the trigger could not convert is logged as NULL. This fails while one is stored.
    @home@._snowid_compute(CASE WHEN @home@._snowid_converts_key(part) THEN format(
      'SELECT max(pg_catalog.num_nulls(%s)) FROM ONLY %s AS source '
      'WHERE EXISTS (SELECT FROM %s AS logged WHERE (logged.*) IS NULL)',
      @home@._snowid_row_key(part, 'source'), (part).rel, log)
    END),
    @home@._snowid_compute(format(
      'WITH logged AS (DELETE FROM %s RETURNING *), wanted AS MATERIALIZED (%s), '
      'held AS MATERIALIZED (%s), '
      'removed AS (DELETE FROM %s WHERE ctid = ANY (ARRAY(SELECT place FROM held %s)) RETURNING 1) '
      '%s FROM ONLY %s AS source WHERE source.ctid = ANY (ARRAY(SELECT place FROM wanted %s)) '
      'AND (SELECT count(*) FROM removed) IS NOT NULL',
      log,
      format(listing, @home@._snowid_row_image(part, 'source'), (part).rel,
             @home@._snowid_row_key(part, 'source')),
      format(listing, @home@._snowid_row_image(as_is, 'source'), copy,
             @home@._snowid_row_key(as_is, 'source')),
      copy, format(unmatched, 'wanted', 'held'),
      @home@._snowid_copying(part, copy::text, 'source'), (part).rel,
      format(unmatched, 'held', 'wanted'))),
    @home@._snowid_change(
      @home@._snowid_marking(state, replace(stage, 'copied', 'replayed')))])
    FROM @home@._snowid_copy_of(part) AS state,
         unnest(ARRAY[@home@._snowid_as_is(part)]) AS as_is,
         (VALUES ('SELECT *, row_number() OVER (PARTITION BY image) AS twin FROM '
                  '(SELECT source.ctid AS place, %s AS image FROM ONLY %s AS source '
                  'WHERE (%s) OPERATOR(pg_catalog.=) ANY (SELECT * FROM logged)) AS found',
                  'WHERE NOT EXISTS (SELECT FROM %s AS other '
                  'WHERE (other.image, other.twin) = (%2$s.image, %2$s.twin))')
         ) AS forms (listing, unmatched)
   WHERE stage IN ('copied', 'replayed', 'following');
END;
