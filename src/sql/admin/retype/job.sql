-- All that an online change of a key's type touches: a widening, or a conversion from text.

CREATE TYPE @home@._snowid_retype AS (
  key @home@._snowid_column,
  also @home@._snowid_column[],  -- columns that hold the key with no foreign key
  new_type regtype
);

CREATE TYPE @home@._snowid_job AS (
  key @home@._snowid_column,
  also @home@._snowid_column[],
  new_type regtype,
  holders @home@._snowid_column[],
  columns @home@._snowid_column[],  -- the holders that still have the old type
  dependents @home@._snowid_dependent[]
);

-- Reads "table.column" by the caller's search path.
CREATE FUNCTION @home@._snowid_column_named(name text) RETURNS @home@._snowid_column
BEGIN ATOMIC
  SELECT @home@._snowid_fail(
           '22023', format('%L does not name a table and its column', left(name, 200)),
           hint => 'Write it as table.column or schema.table.column.')
   WHERE CASE WHEN length(name) < 1000 THEN cardinality(parse_ident(name)) IN (2, 3) END
         IS NOT TRUE;

  SELECT @home@._snowid_key_column(
           (SELECT string_agg(quote_ident(part), '.')::regclass
              FROM unnest(trim_array(parts, 1)) AS part),
           parts[cardinality(parts)])
    FROM parse_ident(name) AS parts;
END;

CREATE FUNCTION @home@._snowid_retype_of(
  relation regclass, column_name text, new_type regtype, also text[])
RETURNS @home@._snowid_retype
RETURN (
  @home@._snowid_key_column(relation, column_name),
  ARRAY(SELECT @home@._snowid_column_named(name) FROM unnest(also) AS name),
  new_type
)::@home@._snowid_retype;

CREATE FUNCTION @home@._snowid_converts(old_type regtype, new_type regtype) RETURNS boolean STABLE
RETURN CASE
  WHEN new_type = 'bigint'::regtype THEN @home@._snowid_is_narrow(old_type)
  ELSE @home@._snowid_id_type_name(new_type) IS NOT NULL
   AND old_type IN ('text'::regtype, 'varchar'::regtype, 'bpchar'::regtype)
END;

CREATE FUNCTION @home@._snowid_verb_for(new_type regtype) RETURNS text IMMUTABLE
RETURN CASE new_type WHEN 'bigint'::regtype THEN 'widen' ELSE 'convert' END;

CREATE FUNCTION @home@._snowid_all_holders(request @home@._snowid_retype)
RETURNS TABLE (col @home@._snowid_column, type regtype) STABLE
BEGIN ATOMIC
  SELECT (rel, name)::@home@._snowid_column, type
    FROM (SELECT DISTINCT holder.rel, holder.name, holder.number, holder.type
            FROM unnest((request).key || (request).also) AS named,
                 @home@._snowid_holders(named.rel, named.name) AS holder) AS holders
   ORDER BY rel, number;
END;

CREATE FUNCTION @home@._snowid_job_for(request @home@._snowid_retype) RETURNS @home@._snowid_job
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
BEGIN ATOMIC
  SELECT @home@._snowid_fail('42804', format(
           'cannot %s column %I of %s, whose type is %s',
           @home@._snowid_verb_for((request).new_type), name, rel, type))
    FROM unnest((request).key || (request).also), @home@.snowid_key_info(rel, name)
   WHERE NOT (@home@._snowid_converts(type, (request).new_type) OR CASE (request).new_type
           WHEN 'bigint'::regtype THEN @home@._snowid_format_for(type) = 'snowflake'
           ELSE type = (request).new_type
         END IS TRUE);

  SELECT (request).key, (request).also, (request).new_type, holders, columns, ARRAY(
           SELECT dependent
             FROM @home@._snowid_dependents(columns) AS dependent
            WHERE kind IS DISTINCT FROM 'check'
               OR NOT EXISTS (SELECT FROM @home@._snowid_shadows(host), pg_constraint AS con
                               WHERE (con.oid, conname) = (object, shadow)))
    FROM (SELECT array_agg(col),
                 coalesce(array_agg(col)
                            FILTER (WHERE @home@._snowid_converts(type, (request).new_type)), '{}')
            FROM @home@._snowid_all_holders(request)) AS found (holders, columns);
END;

-- A partition gets its columns from its parent, so only the others are altered.
CREATE FUNCTION @home@._snowid_is_partition(relation regclass) RETURNS boolean STABLE
RETURN (SELECT relispartition FROM pg_class WHERE oid = relation);

CREATE FUNCTION @home@._snowid_is_partitioned(relation regclass) RETURNS boolean STABLE
RETURN (SELECT relkind IN ('p', 'I') FROM pg_class WHERE oid = relation);

CREATE FUNCTION @home@._snowid_refuse_job(job @home@._snowid_job, causes text[])
RETURNS void SET search_path = pg_catalog, pg_temp
RETURN @home@._snowid_refuse_for(
  format('cannot %s column %I of %s online',
         @home@._snowid_verb_for((job).new_type), (job).key.name, (job).key.rel),
  causes);
