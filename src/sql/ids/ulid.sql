\i for_type ids/templates/wide_type.sql.in ulid 16
\i for_type ids/templates/comparisons.sql.in ulid
\i for_type ids/templates/indexes.sql.in ulid

-- How ulid mixes with uuid.

\i for_type ids/templates/comparisons.sql.in ulid ulid uuid
\i for_type ids/templates/comparisons.sql.in ulid uuid ulid

CREATE CAST (uuid AS ulid) WITHOUT FUNCTION AS ASSIGNMENT;

-- With these members a ulid index serves a uuid parameter. A family must have every pair of its
-- types, so uuid's own operators join too.
ALTER OPERATOR FAMILY ulid_ops USING btree ADD
  OPERATOR 1 < (ulid, uuid), OPERATOR 2 <= (ulid, uuid), OPERATOR 3 = (ulid, uuid),
  OPERATOR 4 >= (ulid, uuid), OPERATOR 5 > (ulid, uuid), FUNCTION 1 _snowid_ulid_cmp(ulid, uuid),
  OPERATOR 1 < (uuid, ulid), OPERATOR 2 <= (uuid, ulid), OPERATOR 3 = (uuid, ulid),
  OPERATOR 4 >= (uuid, ulid), OPERATOR 5 > (uuid, ulid), FUNCTION 1 _snowid_ulid_cmp(uuid, ulid),
  OPERATOR 1 < (uuid, uuid), OPERATOR 2 <= (uuid, uuid), OPERATOR 3 = (uuid, uuid),
  OPERATOR 4 >= (uuid, uuid), OPERATOR 5 > (uuid, uuid), FUNCTION 1 uuid_cmp(uuid, uuid);
ALTER OPERATOR FAMILY ulid_ops USING hash ADD
  OPERATOR 1 = (ulid, uuid), OPERATOR 1 = (uuid, ulid), OPERATOR 1 = (uuid, uuid),
  FUNCTION 1 uuid_hash(uuid), FUNCTION 2 uuid_hash_extended(uuid, bigint);
ALTER OPERATOR FAMILY ulid_minmax_ops USING brin ADD
  OPERATOR 1 < (ulid, uuid), OPERATOR 2 <= (ulid, uuid), OPERATOR 3 = (ulid, uuid),
  OPERATOR 4 >= (ulid, uuid), OPERATOR 5 > (ulid, uuid);
ALTER OPERATOR FAMILY ulid_minmax_multi_ops USING brin ADD
  OPERATOR 1 < (ulid, uuid), OPERATOR 2 <= (ulid, uuid), OPERATOR 3 = (ulid, uuid),
  OPERATOR 4 >= (ulid, uuid), OPERATOR 5 > (ulid, uuid);

CREATE FUNCTION ulid_timestamp(id uuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT _snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_timestamp';
COMMENT ON FUNCTION ulid_timestamp(uuid) IS 'the time of a ULID stored as uuid';

-- Without this one, a literal argument would be ambiguous.
CREATE FUNCTION ulid_timestamp(id text) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_text_timestamp';
COMMENT ON FUNCTION ulid_timestamp(text) IS 'the time of a ULID stored as text';

\since 0.2.0
ALTER OPERATOR FAMILY ulid_bloom_ops USING brin ADD OPERATOR 1 = (ulid, uuid);

-- It lets a ulid go wherever a function takes a uuid.
CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS IMPLICIT;
