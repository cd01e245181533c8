-- Date-named range partitions on an ID key.
--
-- Here and in the adoption files, the search path is pg_catalog alone and our own functions are
-- reached through `home`, so that the extension can move to any schema.

CREATE OR REPLACE PROCEDURE @home@.snowid_create_partitions(
    relation regclass, start_at timestamptz, end_at timestamptz, step interval,
    layout @home@.snowflake_layout DEFAULT NULL)
LANGUAGE plpgsql
SET search_path = pg_catalog, pg_temp
SET timezone = 'UTC'  -- every session must arrive at the same bounds and names
AS $$
DECLARE
  home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'snowid');
  most_partitions CONSTANT integer := 10000;
  date_in_name CONSTANT text := '_(\d{4}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:_[0-2]\d[0-5]\d)?)$';
  unit text := CASE
    WHEN step = date_trunc('year', step) THEN 'year'
    WHEN step = date_trunc('month', step) THEN 'month'
    WHEN step = date_trunc('day', step) OR extract(epoch FROM step) % 86400 = 0 THEN 'day'
    WHEN step = date_trunc('hour', step) THEN 'hour'
    WHEN step = date_trunc('minute', step) THEN 'minute'
  END;
  first_at timestamptz := date_trunc(unit, start_at);
  key record;
  info record;
  key_layout text;
  bound text;
  bounds_query text;
  bounds text;
  existing text[];
  latest_at timestamptz;
  period record;
  any_in_range boolean := false;
BEGIN
  IF num_nulls(relation, start_at, end_at, step) > 0 THEN
    RAISE null_value_not_allowed USING MESSAGE = 'relation, start_at, end_at and step must not be null';
  ELSIF unit IS NULL OR step <= interval '0' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'step must be positive, in whole minutes or more';
  ELSIF NOT (isfinite(start_at) AND isfinite(end_at) AND start_at < end_at) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'start_at and end_at must be finite and in order';
  ELSIF extract(epoch FROM end_at - start_at) > most_partitions * extract(epoch FROM step) THEN
    RAISE program_limit_exceeded USING
      MESSAGE = format('cannot make more than %s partitions in one call', most_partitions),
      HINT = 'Use a longer step or a shorter period.';
  END IF;

  SELECT c.relnamespace::regnamespace AS schema, c.relname, a.attname INTO key
    FROM pg_partitioned_table p
    JOIN pg_class c ON c.oid = p.partrelid
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (p.partrelid, p.partattrs[0])
   WHERE p.partrelid = relation AND p.partstrat = 'r' AND p.partnatts = 1;
  IF NOT FOUND THEN
    RAISE wrong_object_type USING
      MESSAGE = format('%s is not partitioned by the range of one column', relation);
  END IF;

  EXECUTE format('SELECT * FROM %s.snowid_key_info($1, $2)', home) INTO info USING relation, key.attname::text;
  IF info.type::text IN ('bigint', home || '.snowflake') THEN
    key_layout := coalesce(layout::text, info.layout::text, CASE WHEN info.format IS NULL THEN 'default' END);
    IF key_layout IS NULL THEN
      RAISE invalid_parameter_value USING MESSAGE = format('the layout of key %I is no constant', key.attname),
        HINT = 'Give the layout as the fifth argument.';
    END IF;
    bound := format('%s.snowflake_min(at, %L)', home, key_layout);
  ELSIF layout IS NOT NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('a key of type %s takes no layout', info.type);
  ELSIF info.format IN ('flake', 'uuidv6') THEN
    RAISE feature_not_supported USING
      MESSAGE = 'a uuid partition key must hold UUIDv7s or ULIDs',
      DETAIL = format('The default of %I is %s_generate().', key.attname, info.format);
  ELSIF info.type::text IN ('uuid', home || '.ulid') THEN
    -- A ULID's bound divides UUIDv7s by time too, but not the other way round.
    bound := format('%s.ulid_min(at)::%s', home, info.type);
  ELSIF info.type::text = home || '.ksuid' THEN
    bound := format('%s.ksuid_min(at)', home);
  ELSE
    RAISE datatype_mismatch USING
      MESSAGE = format('partition key %I has type %s, which holds no time-ordered ID', key.attname, info.type),
      HINT = 'The key must be bigint, snowflake, uuid, ulid or ksuid.';
  END IF;

  -- The bounds of the period from $1 to $2, or NULL if the format holds no ID of it.
  bounds_query := format(
    $query$SELECT format('FOR VALUES FROM (%%L) TO (%%L)', ids[1], ids[2])
             FROM CAST(ARRAY(SELECT %s FROM unnest(ARRAY[$1, $2]) AS at) AS text[]) AS ids
            WHERE ids[1] <> ids[2]$query$, bound);

  -- Two callers take turns, while reads and writes go on if there is nothing to make.
  EXECUTE format('LOCK TABLE ONLY %s IN SHARE UPDATE EXCLUSIVE MODE', relation);
  SELECT array_agg(pg_get_expr(relpartbound, oid)),
         max(to_timestamp(substring(relname FROM date_in_name), 'YYYYMMDD_HH24MI'))
    INTO existing, latest_at
    FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhparent = relation;

  -- Partitions of this step set the grid, so that a daily job can extend weekly ones.
  EXECUTE bounds_query INTO bounds USING latest_at, latest_at + step;
  IF bounds = ANY (existing) THEN
    first_at := latest_at;
    WHILE first_at > start_at LOOP first_at := first_at - step; END LOOP;
    WHILE first_at + step <= start_at LOOP first_at := first_at + step; END LOOP;
  END IF;

  FOR period IN
    SELECT at, to_char(at, CASE WHEN unit IN ('hour', 'minute') THEN '"_"YYYYMMDD"_"HH24MI'
                                ELSE '"_"YYYYMMDD' END) AS suffix
      FROM generate_series(first_at, end_at - interval '1 microsecond', step) AS at
  LOOP
    EXECUTE bounds_query INTO bounds USING period.at, period.at + step;
    any_in_range := any_in_range OR bounds IS NOT NULL;
    CONTINUE WHEN bounds IS NULL OR bounds = ANY (existing);

    -- A long name loses its end, not its date, and gets a hash to tell it from its neighbours.
    DECLARE
      stem text := key.relname;
      suffix text := period.suffix;
    BEGIN
      IF octet_length(stem || suffix) > 63 THEN
        suffix := '_' || left(encode(sha256(convert_to(stem, 'UTF8')), 'hex'), 6) || suffix;
      END IF;
      WHILE octet_length(stem || suffix) > 63 LOOP
        stem := left(stem, -1);
      END LOOP;
      EXECUTE format('CREATE TABLE %s.%I PARTITION OF %s %s', key.schema, stem || suffix, relation, bounds);
    END;
  END LOOP;

  IF NOT any_in_range THEN
    RAISE datetime_field_overflow USING
      MESSAGE = format('key %I holds no ID from %s to %s', key.attname, start_at, end_at),
      DETAIL = 'That period is outside the range of its format.';
  END IF;
END
$$;
COMMENT ON PROCEDURE
  @home@.snowid_create_partitions(regclass, timestamptz, timestamptz, interval, @home@.snowflake_layout) IS
  'make date-named range partitions on an ID key';
