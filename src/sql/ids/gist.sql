-- GiST, for exclusion constraints and WITHOUT OVERLAPS: see gist.cpp.

\since 0.3.0
CREATE FUNCTION _snowid_gist_union(internal, internal) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_gist_union';

CREATE FUNCTION _snowid_gist_penalty(internal, internal, internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_gist_penalty';

CREATE FUNCTION _snowid_gist_picksplit(internal, internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_gist_picksplit';

CREATE FUNCTION _snowid_gist_same(bytea, bytea, internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_gist_same';

\i for_type ids/templates/gist.sql.in ulid
\i for_type ids/templates/gist.sql.in ksuid
\i for_type ids/templates/gist.sql.in snowflake bigint bigint

-- For a uuid parameter.
ALTER OPERATOR FAMILY ulid_ops USING gist ADD
  OPERATOR 18 = (ulid, uuid), OPERATOR 19 <> (ulid, uuid), OPERATOR 20 < (ulid, uuid),
  OPERATOR 21 <= (ulid, uuid), OPERATOR 22 > (ulid, uuid), OPERATOR 23 >= (ulid, uuid),
  OPERATOR 18 = (uuid, uuid), OPERATOR 19 <> (uuid, uuid), OPERATOR 20 < (uuid, uuid),
  OPERATOR 21 <= (uuid, uuid), OPERATOR 22 > (uuid, uuid), OPERATOR 23 >= (uuid, uuid);

-- WITHOUT OVERLAPS wants an equality of the class's own type.
ALTER OPERATOR FAMILY snowflake_ops USING gist ADD OPERATOR 18 ~=~ (snowflake, snowflake);
