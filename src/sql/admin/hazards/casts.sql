-- Stored definitions that squeeze a key into 32 bits. The catalog says which columns each one
-- reads, but records no use of a built-in cast. So the casts are found in the server's own print,
-- which always spells them (operand)::integer.

-- The name of the column that a cast takes, as in (max(a.id))::integer.
CREATE FUNCTION @home@._snowid_cast_operand(before text) RETURNS text IMMUTABLE
BEGIN ATOMIC
  SELECT found[3]
    FROM regexp_match(before, $re$(\w*)(\(+)(?:\w+\.|"[^"]+"\.)?(\w+|"[^"]+")$re$
                              || $re$((?:\)|::bigint|::text|::numeric)*)::$$re$) AS found
   WHERE length(found[4]) - length(replace(found[4], ')', '')) <= length(found[2]) + CASE
           WHEN found[1] IN ('max', 'min', 'array_agg') THEN 1
           WHEN found[1] <> '' THEN -1
           ELSE 0
         END;
END;

-- The name of the column that a cast is compared with. Its operand may nest six deep.
CREATE FUNCTION @home@._snowid_cast_partner(before text, after text) RETURNS text IMMUTABLE
RETURN coalesce(
  substring(after FROM $re$^\w+(?: AS \w+\))? = (?:\w+\.|"[^"]+"\.)?(\w+|"[^"]+")(?![\w(.])$re$),
  substring(before FROM $re$(\w+|"[^"]+") = (?:\( SELECT |ANY \()?$re$
                        || repeat($re$\((?:[^()]|$re$, 5) || $re$\([^()]*\)$re$
                        || repeat($re$)*\)$re$, 5) || '::$'));

-- The carriers that a definition casts or compares with a cast, and the definition with those casts
-- widened. No row if there are none.
CREATE FUNCTION @home@._snowid_narrowing_in(definition text, held @home@._snowid_carrier[])
RETURNS TABLE (found @home@._snowid_carrier[], mended text) STABLE ROWS 1
BEGIN ATOMIC
  WITH pieces AS (
    SELECT place, piece,
           right(string_agg(piece, '') OVER (ORDER BY place ROWS UNBOUNDED PRECEDING
                                             EXCLUDE CURRENT ROW), 300) AS before
      FROM regexp_split_to_table(definition, $re$(?<=\)::)(?=integer|smallint)$re$)
           WITH ORDINALITY AS split (piece, place)
  ), casts AS MATERIALIZED (
    SELECT place, piece, @home@._snowid_cast_operand(before) AS operand,
           @home@._snowid_cast_partner(before, CASE WHEN place > 1 THEN piece END) AS partner
      FROM pieces
  ), hits AS (
    SELECT place, carrier
      FROM casts
      JOIN unnest(held) AS carrier ON quote_ident(carrier.name) IN (operand, partner)
  )
  SELECT array_agg(carrier),
         (SELECT string_agg(CASE
                              WHEN place IN (SELECT place FROM hits) THEN
                                regexp_replace(piece, $re$^\w+$re$, 'bigint')
                              ELSE piece
                            END, '' ORDER BY place)
            FROM casts)
    FROM hits
  HAVING count(*) > 0;
END;

CREATE FUNCTION @home@._snowid_columns_read_by(class oid, object oid)
RETURNS SETOF @home@._snowid_column STABLE ROWS 5
BEGIN ATOMIC
  SELECT DISTINCT attrelid, attname
    FROM (SELECT class, object
          UNION ALL
          SELECT tableoid, oid FROM pg_rewrite WHERE (ev_class, rulename) = (object, '_RETURN')
         ) AS parts (class, object),
         LATERAL (SELECT attrelid, attname
                    FROM pg_depend
                    JOIN pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid)
                   WHERE (classid, objid) = (parts.class, parts.object)
                  OFFSET 0) AS used;
END;

-- What reads the carriers, directly or through views. Behind a view, only a name tells the key. So
-- it does where an object reads another column of the same name too.
CREATE FUNCTION @home@._snowid_readers_of(carriers @home@._snowid_carrier[])
RETURNS TABLE (class oid, object oid, held @home@._snowid_carrier[]) STABLE
BEGIN ATOMIC
  WITH RECURSIVE reached (class, object, rel, name, key, is_sure) AS (
    SELECT reader.class, reader.object, rel, name, key, is_sure
      FROM unnest(carriers),
           @home@._snowid_users_of(
             'pg_class'::regclass, rel, @home@._snowid_column_number(rel, name)) AS reader
     WHERE @home@._snowid_can_break(reader.class, reader.object)
    UNION
    SELECT reader.class, reader.object, reached.object::regclass, attname, key, false
      FROM reached,
           LATERAL (SELECT attname, attnum
                      FROM pg_attribute
                     WHERE attrelid = reached.object AND reached.class = 'pg_class'::regclass
                       AND (attname = reached.name OR attname ~ '_id$')
                    OFFSET 0) AS shown,
           @home@._snowid_users_of(reached.class, reached.object, attnum) AS reader
  ), readers AS (
    SELECT class, object, name, min(rel::oid) AS rel, min(key) AS key,
           count(*) FILTER (WHERE is_sure) AS sure
      FROM reached
     GROUP BY class, object, name
  )
  SELECT class, object,
         array_agg((rel, name, key, sure >= greatest(1, (
                      SELECT count(*)
                        FROM @home@._snowid_columns_read_by(class, object) AS used
                       WHERE used.name = readers.name)))::@home@._snowid_carrier)
    FROM readers
   GROUP BY class, object;
END;

CREATE FUNCTION @home@._snowid_cast_hazards(carriers @home@._snowid_carrier[])
RETURNS SETOF @home@._snowid_hazard STABLE
BEGIN ATOMIC
  WITH casting AS MATERIALIZED (
    SELECT class, object, held, making, properties
      FROM @home@._snowid_readers_of(carriers), @home@._snowid_define(class, object)
     WHERE making ~ $re$\)::(integer|smallint)$re$
  )
  SELECT CASE WHEN worst.is_sure THEN 'error' ELSE 'warning' END,
         pg_describe_object(class, object, 0),
         format('It %scasts %s to a type that is too narrow.',
                CASE WHEN NOT worst.is_sure THEN 'probably ' END, worst.key),
         @home@._snowid_script(@home@._snowid_dropping(class, object), mended, properties) || ';',
         object, false
    FROM casting,
         @home@._snowid_narrowing_in(making, held),
         LATERAL (SELECT * FROM unnest(found) ORDER BY is_sure DESC, key LIMIT 1) AS worst
   WHERE NOT @home@._snowid_is_dismissed(class, object);
END;

-- A carrier's default that is a narrow cast, or calls a function with a narrow result. A key's own
-- default is replaced.
CREATE FUNCTION @home@._snowid_default_hazards(carriers @home@._snowid_carrier[])
RETURNS SETOF @home@._snowid_hazard STABLE
BEGIN ATOMIC
  WITH defaults AS MATERIALIZED (
    SELECT rel, name, key, is_sure, def.oid, printed,
           (SELECT min(proc.oid)::regprocedure
              FROM @home@._snowid_used_by('pg_attrdef'::regclass, def.oid, 'pg_proc') AS used,
                   LATERAL (SELECT oid, prorettype FROM pg_proc WHERE oid = used OFFSET 0) AS proc
             WHERE @home@._snowid_is_narrow(prorettype)) AS function
      FROM unnest(carriers),
           LATERAL (SELECT oid, pg_get_expr(adbin, 0) AS printed
                      FROM pg_attrdef
                      JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
                     WHERE (attrelid, attname) = (rel, name) AND attgenerated = ''
                       AND attinhcount = 0
                       AND NOT @home@._snowid_is_dismissed('pg_class', rel, attnum)
                    OFFSET 0) AS def
     WHERE key <> format('%s.%I', rel, name)
  )
  SELECT CASE WHEN is_sure THEN 'error' ELSE 'warning' END,
         format('default of %s.%I', rel, name),
         format('It %sgives %s in a type that is too narrow.',
                CASE WHEN NOT is_sure THEN 'probably ' END, key),
         CASE
           WHEN function IS NOT NULL THEN format('Make %s return bigint.', function)
           ELSE format('ALTER TABLE %s ALTER COLUMN %I SET DEFAULT %s;', rel, name,
                       regexp_replace(printed, $re$\)::(integer|smallint)$re$, ')::bigint', 'g'))
         END,
         oid, false
    FROM defaults
   WHERE function IS NOT NULL OR printed ~ $re$\)::(integer|smallint)$re$;
END;
