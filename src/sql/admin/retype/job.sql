-- All that an online change of a key's type touches: a widening, or a conversion from text.

CREATE TYPE @home@._snowid_retype AS (
  named @home@._snowid_column[],  -- keys, and columns that hold them with no foreign key
  new_type regtype,
  respell boolean
);

-- One table's part in it. A partitioned table and each of its partitions have their own.
CREATE TYPE @home@._snowid_part AS (rel regclass, names name[], new_type regtype, respell boolean);

CREATE TYPE @home@._snowid_job AS (
  request @home@._snowid_retype,
  holders @home@._snowid_column[],
  columns @home@._snowid_column[],  -- the holders that still have the old type
  converts boolean,                 -- from text
  parts @home@._snowid_part[]
);

-- Reads "table.column" by the caller's search path.
CREATE FUNCTION @home@._snowid_column_named(name text) RETURNS @home@._snowid_column
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '22023', format('%L does not name a table and its column', left(name, 200)),
           hint => 'Write it as table.column or schema.table.column.')
   WHERE CASE WHEN length(name) < 1000 THEN cardinality(parse_ident(name)) IN (2, 3) END
         IS NOT TRUE;

  SELECT (SELECT string_agg(quote_ident(part), '.')::regclass
            FROM unnest(trim_array(parts, 1)) AS part),
         parts[cardinality(parts)]::name
    FROM parse_ident(name) AS parts;
END;

CREATE FUNCTION @home@._snowid_key_columns(names text[]) RETURNS @home@._snowid_column[]
RETURN ARRAY(
  SELECT @home@._snowid_key_column(col.rel, col.name)
    FROM unnest(names) AS given, @home@._snowid_column_named(given) AS col
);

CREATE FUNCTION @home@._snowid_parts_for(
  columns @home@._snowid_column[], request @home@._snowid_retype)
RETURNS @home@._snowid_part[] STABLE
RETURN ARRAY(
  SELECT (rel, array_agg(DISTINCT name), (request).new_type, (request).respell)::@home@._snowid_part
    FROM unnest(columns)
   WHERE @home@._snowid_changes(@home@._snowid_type_of(rel, name), (request).new_type)
   GROUP BY rel
   ORDER BY rel
);

CREATE FUNCTION @home@._snowid_job_for(request @home@._snowid_retype) RETURNS @home@._snowid_job
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT request, holders, columns, converts, @home@._snowid_parts_for(columns, request)
    FROM (SELECT coalesce(array_agg(col), '{}'),
                 coalesce(array_agg(col) FILTER (WHERE changes), '{}'),
                 bool_or(changes AND @home@._snowid_is_text(type)) IS TRUE
            FROM (SELECT DISTINCT (holder.rel, holder.name)::@home@._snowid_column, holder.type,
                         @home@._snowid_changes(holder.type, (request).new_type)
                    FROM unnest((request).named) AS named,
                         @home@._snowid_holders(named.rel, named.name) AS holder
                 ) AS held (col, type, changes)
         ) AS found (holders, columns, converts);
END;

CREATE FUNCTION @home@._snowid_tables_of(parts @home@._snowid_part[]) RETURNS regclass[] IMMUTABLE
RETURN ARRAY(SELECT rel FROM unnest(parts));

CREATE FUNCTION @home@._snowid_is_partition(relation regclass) RETURNS boolean STABLE
RETURN (SELECT relispartition FROM pg_class WHERE oid = relation);

CREATE FUNCTION @home@._snowid_is_partitioned(relation regclass) RETURNS boolean STABLE
RETURN (SELECT relkind IN ('p', 'I') FROM pg_class WHERE oid = relation);

CREATE FUNCTION @home@._snowid_refuse_change(relation regclass, causes text[])
RETURNS void SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_refuse_for(
  format('cannot change the type of a key in %s online', relation), causes);

-- A step is a row of transactions, and each says how the step goes on.
CREATE TYPE @home@._snowid_turn AS (
  is_last boolean,
  replays text[],  -- the parts whose logs are to be replayed before the next turn
  progress text
);
