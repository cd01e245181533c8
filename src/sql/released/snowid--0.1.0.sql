\echo Use "CREATE EXTENSION snowid" to load this file. \quit
-- What the planner needs to turn a time filter into a condition on the key.

CREATE FUNCTION snowid_planner_support(internal) RETURNS internal
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_planner_support';
COMMENT ON FUNCTION snowid_planner_support(internal) IS 'planner support for the decoders';

CREATE FUNCTION snowid_instant(t timestamptz, just_before boolean) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamptz_instant';
COMMENT ON FUNCTION snowid_instant(timestamptz, boolean) IS 'internal: the bound of a time filter';

CREATE FUNCTION snowid_instant(t timestamp, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_timestamp_instant';
COMMENT ON FUNCTION snowid_instant(timestamp, boolean) IS 'internal: the bound of a time filter';

CREATE FUNCTION snowid_instant(t date, just_before boolean) RETURNS timestamptz
  STABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_date_instant';
COMMENT ON FUNCTION snowid_instant(date, boolean) IS 'internal: the bound of a time filter';
-- The type snowflake_layout, and its presets.

CREATE TYPE snowflake_layout;

CREATE FUNCTION snowflake_layout_in(cstring) RETURNS snowflake_layout
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_in';
COMMENT ON FUNCTION snowflake_layout_in(cstring) IS 'I/O';

CREATE FUNCTION snowflake_layout_out(snowflake_layout) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_out';
COMMENT ON FUNCTION snowflake_layout_out(snowflake_layout) IS 'I/O';

CREATE FUNCTION snowflake_layout_recv(internal) RETURNS snowflake_layout
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_recv';
COMMENT ON FUNCTION snowflake_layout_recv(internal) IS 'I/O';

CREATE FUNCTION snowflake_layout_send(snowflake_layout) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_layout_send';
COMMENT ON FUNCTION snowflake_layout_send(snowflake_layout) IS 'I/O';

CREATE TYPE snowflake_layout (
  INPUT = snowflake_layout_in, OUTPUT = snowflake_layout_out,
  RECEIVE = snowflake_layout_recv, SEND = snowflake_layout_send,
  INTERNALLENGTH = 16, ALIGNMENT = double
);
COMMENT ON TYPE snowflake_layout IS 'how a Snowflake divides its bits: a preset or a description';

-- Drivers bind strings. The type has no operators, so these casts can change no comparison.
CREATE CAST (text AS snowflake_layout) WITH INOUT AS IMPLICIT;
CREATE CAST (varchar AS snowflake_layout) WITH INOUT AS IMPLICIT;

CREATE FUNCTION snowid_presets()
  RETURNS TABLE (
    name text, epoch timestamptz, tick interval, time_bits integer, worker_bits integer,
    sequence_bits integer, last_date timestamptz, ids_per_second bigint, shortid_length integer,
    description text)
  IMMUTABLE STRICT PARALLEL SAFE ROWS 14 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_presets';
COMMENT ON FUNCTION snowid_presets() IS 'internal: the rows of snowflake_layouts';

CREATE VIEW snowflake_layouts AS SELECT * FROM snowid_presets();
COMMENT ON VIEW snowflake_layouts IS 'the preset layouts';
GRANT SELECT ON snowflake_layouts TO PUBLIC;
-- Snowflakes. A layout is a second function, not a default argument, so that a column's default
-- prints as it was typed.

CREATE FUNCTION snowflake_nextval() RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_nextval() IS 'a new Snowflake';

CREATE FUNCTION snowflake_nextval(layout snowflake_layout) RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_nextval';
COMMENT ON FUNCTION snowflake_nextval(snowflake_layout) IS 'a new Snowflake, in a layout';

CREATE FUNCTION snowflake_currval() RETURNS bigint
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_currval';
COMMENT ON FUNCTION snowflake_currval() IS 'the last Snowflake of this session';

CREATE FUNCTION snowflake_decode(id bigint,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_decode';
COMMENT ON FUNCTION snowflake_decode(bigint) IS 'the parts of a Snowflake';

CREATE FUNCTION snowflake_decode(id bigint, layout snowflake_layout,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_decode';
COMMENT ON FUNCTION snowflake_decode(bigint, snowflake_layout) IS
  'the parts of a Snowflake, in a layout';

CREATE FUNCTION snowflake_timestamp(id bigint) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_timestamp';
COMMENT ON FUNCTION snowflake_timestamp(bigint) IS 'the time of a Snowflake';

CREATE FUNCTION snowflake_timestamp(id bigint, layout snowflake_layout) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_timestamp';
COMMENT ON FUNCTION snowflake_timestamp(bigint, snowflake_layout) IS
  'the time of a Snowflake, in a layout';

CREATE FUNCTION snowflake_min(t timestamptz) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min';
COMMENT ON FUNCTION snowflake_min(timestamptz) IS 'the lowest Snowflake of a time';

CREATE FUNCTION snowflake_min(t timestamptz, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min';
COMMENT ON FUNCTION snowflake_min(timestamptz, snowflake_layout) IS
  'the lowest Snowflake of a time, in a layout';

CREATE FUNCTION snowflake_max(t timestamptz) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max';
COMMENT ON FUNCTION snowflake_max(timestamptz) IS 'the highest Snowflake of a time';

CREATE FUNCTION snowflake_max(t timestamptz, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max';
COMMENT ON FUNCTION snowflake_max(timestamptz, snowflake_layout) IS
  'the highest Snowflake of a time, in a layout';

CREATE FUNCTION snowflake_make(t timestamptz, worker_id bigint, sequence bigint) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_make';
COMMENT ON FUNCTION snowflake_make(timestamptz, bigint, bigint) IS
  'the Snowflake with these parts';

CREATE FUNCTION snowflake_make(t timestamptz, worker_id bigint, sequence bigint, layout snowflake_layout)
  RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_make';
COMMENT ON FUNCTION snowflake_make(timestamptz, bigint, bigint, snowflake_layout) IS
  'the Snowflake with these parts, in a layout';
-- The type snowflake: a bigint that JSON renders as a string.

CREATE TYPE snowflake;

CREATE FUNCTION snowflake_in(cstring) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_in';
COMMENT ON FUNCTION snowflake_in(cstring) IS 'I/O';

CREATE FUNCTION snowflake_out(snowflake) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8out';
COMMENT ON FUNCTION snowflake_out(snowflake) IS 'I/O';

CREATE FUNCTION snowflake_recv(internal) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_recv';
COMMENT ON FUNCTION snowflake_recv(internal) IS 'I/O';

CREATE FUNCTION snowflake_send(snowflake) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8send';
COMMENT ON FUNCTION snowflake_send(snowflake) IS 'I/O';

CREATE TYPE snowflake (
  INPUT = snowflake_in, OUTPUT = snowflake_out,
  RECEIVE = snowflake_recv, SEND = snowflake_send,
  LIKE = bigint, CATEGORY = 'N'
);
COMMENT ON TYPE snowflake IS 'a bigint ID that JSON renders as a string';

CREATE FUNCTION snowflake(integer) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int48';
COMMENT ON FUNCTION snowflake(integer) IS 'cast';

CREATE FUNCTION snowflake(smallint) RETURNS snowflake
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int28';
COMMENT ON FUNCTION snowflake(smallint) IS 'cast';

-- The implicit cast brings bigint's operators and indexes.
CREATE CAST (snowflake AS bigint) WITHOUT FUNCTION AS IMPLICIT;
CREATE CAST (bigint AS snowflake) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (integer AS snowflake) WITH FUNCTION snowflake(integer) AS ASSIGNMENT;
CREATE CAST (smallint AS snowflake) WITH FUNCTION snowflake(smallint) AS ASSIGNMENT;
CREATE CAST (text AS snowflake) WITH INOUT AS ASSIGNMENT;
CREATE CAST (varchar AS snowflake) WITH INOUT AS ASSIGNMENT;
CREATE CAST (snowflake AS numeric) WITH INOUT AS ASSIGNMENT;

-- The rest is min() and max(). snowflake_extremes.cpp explains the stand-in operators and the
-- initial state.

CREATE FUNCTION snowflake_lt(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8lt';
COMMENT ON FUNCTION snowflake_lt(snowflake, snowflake) IS 'implements ~<~';
CREATE OPERATOR ~<~ (FUNCTION = snowflake_lt, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~<~ (snowflake, snowflake) IS 'internal: stands in for <';

CREATE FUNCTION snowflake_le(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8le';
COMMENT ON FUNCTION snowflake_le(snowflake, snowflake) IS 'implements ~<=~';
CREATE OPERATOR ~<=~ (FUNCTION = snowflake_le, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~<=~ (snowflake, snowflake) IS 'internal: stands in for <=';

CREATE FUNCTION snowflake_eq(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8eq';
COMMENT ON FUNCTION snowflake_eq(snowflake, snowflake) IS 'implements ~=~';
CREATE OPERATOR ~=~ (FUNCTION = snowflake_eq, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~=~ (snowflake, snowflake) IS 'internal: stands in for =';

CREATE FUNCTION snowflake_ge(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8ge';
COMMENT ON FUNCTION snowflake_ge(snowflake, snowflake) IS 'implements ~>=~';
CREATE OPERATOR ~>=~ (FUNCTION = snowflake_ge, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~>=~ (snowflake, snowflake) IS 'internal: stands in for >=';

CREATE FUNCTION snowflake_gt(snowflake, snowflake) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'int8gt';
COMMENT ON FUNCTION snowflake_gt(snowflake, snowflake) IS 'implements ~>~';
CREATE OPERATOR ~>~ (FUNCTION = snowflake_gt, LEFTARG = snowflake, RIGHTARG = snowflake);
COMMENT ON OPERATOR ~>~ (snowflake, snowflake) IS 'internal: stands in for >';

CREATE FUNCTION snowflake_cmp(snowflake, snowflake) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'btint8cmp';
COMMENT ON FUNCTION snowflake_cmp(snowflake, snowflake) IS 'B-tree support';

CREATE OPERATOR CLASS snowflake_extremes_ops FOR TYPE snowflake USING btree AS
  OPERATOR 1 ~<~, OPERATOR 2 ~<=~, OPERATOR 3 ~=~, OPERATOR 4 ~>=~, OPERATOR 5 ~>~,
  FUNCTION 1 snowflake_cmp(snowflake, snowflake);
COMMENT ON OPERATOR CLASS snowflake_extremes_ops USING btree IS 'internal: not for indexes';

CREATE FUNCTION snowflake_extreme(snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_extreme';
COMMENT ON FUNCTION snowflake_extreme(snowflake) IS 'aggregate support';

CREATE FUNCTION snowflake_min_step(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min_step';
COMMENT ON FUNCTION snowflake_min_step(snowflake, snowflake) IS 'aggregate support';

CREATE FUNCTION snowflake_min_combine(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_min_combine';
COMMENT ON FUNCTION snowflake_min_combine(snowflake, snowflake) IS 'aggregate support';

CREATE AGGREGATE min(snowflake) (
  STYPE = snowflake, INITCOND = '-9223372036854775808', SFUNC = snowflake_min_step,
  COMBINEFUNC = snowflake_min_combine, FINALFUNC = snowflake_extreme, SORTOP = ~<~, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(snowflake) IS 'the lowest snowflake';

CREATE FUNCTION snowflake_max_step(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max_step';
COMMENT ON FUNCTION snowflake_max_step(snowflake, snowflake) IS 'aggregate support';

CREATE FUNCTION snowflake_max_combine(snowflake, snowflake) RETURNS snowflake
  IMMUTABLE PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_max_combine';
COMMENT ON FUNCTION snowflake_max_combine(snowflake, snowflake) IS 'aggregate support';

CREATE AGGREGATE max(snowflake) (
  STYPE = snowflake, INITCOND = '-9223372036854775808', SFUNC = snowflake_max_step,
  COMBINEFUNC = snowflake_max_combine, FINALFUNC = snowflake_extreme, SORTOP = ~>~, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(snowflake) IS 'the highest snowflake';
-- Snowflakes as base62 text of fixed length.

CREATE FUNCTION shortid_generate() RETURNS text
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_generate';
COMMENT ON FUNCTION shortid_generate() IS 'a new Snowflake as a short ID';

CREATE FUNCTION shortid_generate(layout snowflake_layout) RETURNS text
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_generate';
COMMENT ON FUNCTION shortid_generate(snowflake_layout) IS
  'a new Snowflake as a short ID, in a layout';

CREATE FUNCTION shortid_encode(id bigint) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_encode';
COMMENT ON FUNCTION shortid_encode(bigint) IS 'a Snowflake as a short ID';

CREATE FUNCTION shortid_encode(id bigint, layout snowflake_layout) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_encode';
COMMENT ON FUNCTION shortid_encode(bigint, snowflake_layout) IS
  'a Snowflake as a short ID, in a layout';

CREATE FUNCTION shortid_decode(id text) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_decode';
COMMENT ON FUNCTION shortid_decode(text) IS 'the Snowflake of a short ID';

CREATE FUNCTION shortid_decode(id text, layout snowflake_layout) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_shortid_decode';
COMMENT ON FUNCTION shortid_decode(text, snowflake_layout) IS
  'the Snowflake of a short ID, in a layout';
-- The horizon, and the operator's controls.

CREATE SEQUENCE snowid_horizon AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_horizon IS 'a Unix time in ms that no ID of this database has reached';
SELECT pg_catalog.pg_extension_config_dump('snowid_horizon', '');
-- Without these, a database's owner could not dump and restore it.
GRANT SELECT ON SEQUENCE snowid_horizon TO PUBLIC;
GRANT UPDATE ON SEQUENCE snowid_horizon TO pg_database_owner;

CREATE FUNCTION snowid_read_status(
    OUT worker_id bigint, OUT worker_id_source text, OUT last_issued_at timestamptz,
    OUT horizon timestamptz, OUT drift interval, OUT overflow_waits bigint, OUT clock_waits bigint,
    OUT refusals bigint)
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_status';
COMMENT ON FUNCTION snowid_read_status() IS 'internal: the row of snowid_status';

CREATE VIEW snowid_status AS SELECT * FROM snowid_read_status();
COMMENT ON VIEW snowid_status IS 'the state of the Snowflake and Flake generator';
GRANT SELECT ON snowid_status TO PUBLIC;

CREATE FUNCTION snowflake_advance(id bigint) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_advance';
COMMENT ON FUNCTION snowflake_advance(bigint) IS 'put later IDs of this database after this one';

CREATE FUNCTION snowflake_advance(id bigint, layout snowflake_layout) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_snowflake_advance';
COMMENT ON FUNCTION snowflake_advance(bigint, snowflake_layout) IS
  'put later IDs of this database after this one, in a layout';

CREATE FUNCTION snowid_reset() RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_reset';
COMMENT ON FUNCTION snowid_reset() IS 'go back to the clock after it had jumped far forward';
-- The type ulid, its casts and its functions.

CREATE TYPE ulid;

CREATE FUNCTION ulid_in(cstring) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_in';
COMMENT ON FUNCTION ulid_in(cstring) IS 'I/O';

CREATE FUNCTION ulid_out(ulid) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_out';
COMMENT ON FUNCTION ulid_out(ulid) IS 'I/O';

CREATE FUNCTION ulid_recv(internal) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_recv';
COMMENT ON FUNCTION ulid_recv(internal) IS 'I/O';

CREATE FUNCTION ulid_send(ulid) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_send';
COMMENT ON FUNCTION ulid_send(ulid) IS 'I/O';

CREATE TYPE ulid (
  INPUT = ulid_in, OUTPUT = ulid_out,
  RECEIVE = ulid_recv, SEND = ulid_send,
  INTERNALLENGTH = 16, ALIGNMENT = char
);
COMMENT ON TYPE ulid IS 'a time-ordered ID of 16 bytes';

CREATE FUNCTION ulid_from_bytea(bytea) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_from_bytea';
COMMENT ON FUNCTION ulid_from_bytea(bytea) IS 'cast';

CREATE CAST (bytea AS ulid) WITH FUNCTION ulid_from_bytea(bytea);
CREATE CAST (ulid AS bytea) WITH FUNCTION ulid_send(ulid);
CREATE CAST (text AS ulid) WITH INOUT AS ASSIGNMENT;
CREATE CAST (varchar AS ulid) WITH INOUT AS ASSIGNMENT;
CREATE CAST (bpchar AS ulid) WITH INOUT AS ASSIGNMENT;

CREATE FUNCTION ulid_generate() RETURNS ulid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_generate';
COMMENT ON FUNCTION ulid_generate() IS 'a new ulid';

CREATE FUNCTION ulid_generate(t timestamptz) RETURNS ulid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_generate_at';
COMMENT ON FUNCTION ulid_generate(timestamptz) IS 'a random ulid of a time';

CREATE FUNCTION ulid_timestamp(id ulid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_timestamp';
COMMENT ON FUNCTION ulid_timestamp(ulid) IS 'the time of a ulid';

CREATE FUNCTION ulid_min(t timestamptz) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_min';
COMMENT ON FUNCTION ulid_min(timestamptz) IS 'the lowest ulid of a time';

CREATE FUNCTION ulid_max(t timestamptz) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_max';
COMMENT ON FUNCTION ulid_max(timestamptz) IS 'the highest ulid of a time';
-- Comparisons of ulid with ulid.

CREATE FUNCTION ulid_eq(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION ulid_eq(ulid, ulid) IS 'implements =';
CREATE OPERATOR = (
  FUNCTION = ulid_eq, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = =, NEGATOR = <>,
  RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (ulid, ulid) IS 'equal';

CREATE FUNCTION ulid_ne(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION ulid_ne(ulid, ulid) IS 'implements <>';
CREATE OPERATOR <> (
  FUNCTION = ulid_ne, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = <>, NEGATOR = =,
  RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (ulid, ulid) IS 'not equal';

CREATE FUNCTION ulid_lt(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_lt';
COMMENT ON FUNCTION ulid_lt(ulid, ulid) IS 'implements <';
CREATE OPERATOR < (
  FUNCTION = ulid_lt, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = >, NEGATOR = >=,
  RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (ulid, ulid) IS 'less than';

CREATE FUNCTION ulid_le(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_le';
COMMENT ON FUNCTION ulid_le(ulid, ulid) IS 'implements <=';
CREATE OPERATOR <= (
  FUNCTION = ulid_le, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = >=, NEGATOR = >,
  RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (ulid, ulid) IS 'less than or equal';

CREATE FUNCTION ulid_gt(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_gt';
COMMENT ON FUNCTION ulid_gt(ulid, ulid) IS 'implements >';
CREATE OPERATOR > (
  FUNCTION = ulid_gt, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = <, NEGATOR = <=,
  RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (ulid, ulid) IS 'greater than';

CREATE FUNCTION ulid_ge(ulid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ge';
COMMENT ON FUNCTION ulid_ge(ulid, ulid) IS 'implements >=';
CREATE OPERATOR >= (
  FUNCTION = ulid_ge, LEFTARG = ulid, RIGHTARG = ulid, COMMUTATOR = <=, NEGATOR = <,
  RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (ulid, ulid) IS 'greater than or equal';

CREATE FUNCTION ulid_cmp(ulid, ulid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_cmp';
COMMENT ON FUNCTION ulid_cmp(ulid, ulid) IS 'B-tree support';
-- Indexes and aggregates of ulid.

CREATE FUNCTION ulid_sortsupport(internal) RETURNS void
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_sortsupport';
COMMENT ON FUNCTION ulid_sortsupport(internal) IS 'B-tree support';

CREATE FUNCTION ulid_hash(ulid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash';
COMMENT ON FUNCTION ulid_hash(ulid) IS 'hash support';

CREATE FUNCTION ulid_hash_extended(ulid, bigint) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE internal AS 'uuid_hash_extended';
COMMENT ON FUNCTION ulid_hash_extended(ulid, bigint) IS 'hash support';

CREATE FUNCTION ulid_brin_distance(internal, internal) RETURNS float8
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_brin_distance';
COMMENT ON FUNCTION ulid_brin_distance(internal, internal) IS 'BRIN support';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING btree AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 ulid_cmp(ulid, ulid),
  FUNCTION 2 ulid_sortsupport(internal),
  FUNCTION 4 pg_catalog.btequalimage;
COMMENT ON OPERATOR CLASS ulid_ops USING btree IS 'byte order, which is time order';

CREATE OPERATOR CLASS ulid_ops DEFAULT FOR TYPE ulid USING hash AS
  OPERATOR 1 =,
  FUNCTION 1 ulid_hash(ulid),
  FUNCTION 2 ulid_hash_extended(ulid, bigint);
COMMENT ON OPERATOR CLASS ulid_ops USING hash IS 'a hash of all bytes';

CREATE OPERATOR CLASS ulid_minmax_ops DEFAULT FOR TYPE ulid USING brin AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 pg_catalog.brin_minmax_opcinfo,
  FUNCTION 2 pg_catalog.brin_minmax_add_value,
  FUNCTION 3 pg_catalog.brin_minmax_consistent,
  FUNCTION 4 pg_catalog.brin_minmax_union;
COMMENT ON OPERATOR CLASS ulid_minmax_ops USING brin IS 'one range for each block range';

CREATE OPERATOR CLASS ulid_minmax_multi_ops FOR TYPE ulid USING brin AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo,
  FUNCTION 2 pg_catalog.brin_minmax_multi_add_value,
  FUNCTION 3 pg_catalog.brin_minmax_multi_consistent,
  FUNCTION 4 pg_catalog.brin_minmax_multi_union,
  FUNCTION 5 pg_catalog.brin_minmax_multi_options,
  FUNCTION 11 ulid_brin_distance(internal, internal);
COMMENT ON OPERATOR CLASS ulid_minmax_multi_ops USING brin IS 'several ranges for each';

CREATE OPERATOR CLASS ulid_bloom_ops FOR TYPE ulid USING brin AS
  OPERATOR 1 =,
  FUNCTION 1 pg_catalog.brin_bloom_opcinfo,
  FUNCTION 2 pg_catalog.brin_bloom_add_value,
  FUNCTION 3 pg_catalog.brin_bloom_consistent,
  FUNCTION 4 pg_catalog.brin_bloom_union,
  FUNCTION 5 pg_catalog.brin_bloom_options,
  FUNCTION 11 ulid_hash(ulid);
COMMENT ON OPERATOR CLASS ulid_bloom_ops USING brin IS 'a Bloom filter for each block range';

CREATE FUNCTION ulid_smaller(ulid, ulid) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_smaller';
COMMENT ON FUNCTION ulid_smaller(ulid, ulid) IS 'aggregate support';
CREATE AGGREGATE min(ulid) (
  STYPE = ulid, SFUNC = ulid_smaller, COMBINEFUNC = ulid_smaller, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ulid) IS 'the lowest ulid';

CREATE FUNCTION ulid_larger(ulid, ulid) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_larger';
COMMENT ON FUNCTION ulid_larger(ulid, ulid) IS 'aggregate support';
CREATE AGGREGATE max(ulid) (
  STYPE = ulid, SFUNC = ulid_larger, COMBINEFUNC = ulid_larger, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ulid) IS 'the highest ulid';
-- The type ksuid, its casts and its functions.

CREATE TYPE ksuid;

CREATE FUNCTION ksuid_in(cstring) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_in';
COMMENT ON FUNCTION ksuid_in(cstring) IS 'I/O';

CREATE FUNCTION ksuid_out(ksuid) RETURNS cstring
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_out';
COMMENT ON FUNCTION ksuid_out(ksuid) IS 'I/O';

CREATE FUNCTION ksuid_recv(internal) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_recv';
COMMENT ON FUNCTION ksuid_recv(internal) IS 'I/O';

CREATE FUNCTION ksuid_send(ksuid) RETURNS bytea
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_send';
COMMENT ON FUNCTION ksuid_send(ksuid) IS 'I/O';

CREATE TYPE ksuid (
  INPUT = ksuid_in, OUTPUT = ksuid_out,
  RECEIVE = ksuid_recv, SEND = ksuid_send,
  INTERNALLENGTH = 20, ALIGNMENT = char
);
COMMENT ON TYPE ksuid IS 'a time-ordered ID of 20 bytes';

CREATE FUNCTION ksuid_from_bytea(bytea) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_from_bytea';
COMMENT ON FUNCTION ksuid_from_bytea(bytea) IS 'cast';

CREATE CAST (bytea AS ksuid) WITH FUNCTION ksuid_from_bytea(bytea);
CREATE CAST (ksuid AS bytea) WITH FUNCTION ksuid_send(ksuid);
CREATE CAST (text AS ksuid) WITH INOUT AS ASSIGNMENT;
CREATE CAST (varchar AS ksuid) WITH INOUT AS ASSIGNMENT;
CREATE CAST (bpchar AS ksuid) WITH INOUT AS ASSIGNMENT;

CREATE FUNCTION ksuid_generate() RETURNS ksuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_generate';
COMMENT ON FUNCTION ksuid_generate() IS 'a new ksuid';

CREATE FUNCTION ksuid_generate(t timestamptz) RETURNS ksuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_generate_at';
COMMENT ON FUNCTION ksuid_generate(timestamptz) IS 'a random ksuid of a time';

CREATE FUNCTION ksuid_timestamp(id ksuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_timestamp';
COMMENT ON FUNCTION ksuid_timestamp(ksuid) IS 'the time of a ksuid';

CREATE FUNCTION ksuid_min(t timestamptz) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_min';
COMMENT ON FUNCTION ksuid_min(timestamptz) IS 'the lowest ksuid of a time';

CREATE FUNCTION ksuid_max(t timestamptz) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_max';
COMMENT ON FUNCTION ksuid_max(timestamptz) IS 'the highest ksuid of a time';
-- Comparisons of ksuid with ksuid.

CREATE FUNCTION ksuid_eq(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_eq';
COMMENT ON FUNCTION ksuid_eq(ksuid, ksuid) IS 'implements =';
CREATE OPERATOR = (
  FUNCTION = ksuid_eq, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = =, NEGATOR = <>,
  RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (ksuid, ksuid) IS 'equal';

CREATE FUNCTION ksuid_ne(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_ne';
COMMENT ON FUNCTION ksuid_ne(ksuid, ksuid) IS 'implements <>';
CREATE OPERATOR <> (
  FUNCTION = ksuid_ne, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = <>, NEGATOR = =,
  RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (ksuid, ksuid) IS 'not equal';

CREATE FUNCTION ksuid_lt(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_lt';
COMMENT ON FUNCTION ksuid_lt(ksuid, ksuid) IS 'implements <';
CREATE OPERATOR < (
  FUNCTION = ksuid_lt, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = >, NEGATOR = >=,
  RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (ksuid, ksuid) IS 'less than';

CREATE FUNCTION ksuid_le(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_le';
COMMENT ON FUNCTION ksuid_le(ksuid, ksuid) IS 'implements <=';
CREATE OPERATOR <= (
  FUNCTION = ksuid_le, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = >=, NEGATOR = >,
  RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (ksuid, ksuid) IS 'less than or equal';

CREATE FUNCTION ksuid_gt(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_gt';
COMMENT ON FUNCTION ksuid_gt(ksuid, ksuid) IS 'implements >';
CREATE OPERATOR > (
  FUNCTION = ksuid_gt, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = <, NEGATOR = <=,
  RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (ksuid, ksuid) IS 'greater than';

CREATE FUNCTION ksuid_ge(ksuid, ksuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_ge';
COMMENT ON FUNCTION ksuid_ge(ksuid, ksuid) IS 'implements >=';
CREATE OPERATOR >= (
  FUNCTION = ksuid_ge, LEFTARG = ksuid, RIGHTARG = ksuid, COMMUTATOR = <=, NEGATOR = <,
  RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (ksuid, ksuid) IS 'greater than or equal';

CREATE FUNCTION ksuid_cmp(ksuid, ksuid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_cmp';
COMMENT ON FUNCTION ksuid_cmp(ksuid, ksuid) IS 'B-tree support';
-- Indexes and aggregates of ksuid.

CREATE FUNCTION ksuid_sortsupport(internal) RETURNS void
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_sortsupport';
COMMENT ON FUNCTION ksuid_sortsupport(internal) IS 'B-tree support';

CREATE FUNCTION ksuid_hash(ksuid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_hash';
COMMENT ON FUNCTION ksuid_hash(ksuid) IS 'hash support';

CREATE FUNCTION ksuid_hash_extended(ksuid, bigint) RETURNS bigint
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_hash_extended';
COMMENT ON FUNCTION ksuid_hash_extended(ksuid, bigint) IS 'hash support';

CREATE FUNCTION ksuid_brin_distance(internal, internal) RETURNS float8
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_brin_distance';
COMMENT ON FUNCTION ksuid_brin_distance(internal, internal) IS 'BRIN support';

CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING btree AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 ksuid_cmp(ksuid, ksuid),
  FUNCTION 2 ksuid_sortsupport(internal),
  FUNCTION 4 pg_catalog.btequalimage;
COMMENT ON OPERATOR CLASS ksuid_ops USING btree IS 'byte order, which is time order';

CREATE OPERATOR CLASS ksuid_ops DEFAULT FOR TYPE ksuid USING hash AS
  OPERATOR 1 =,
  FUNCTION 1 ksuid_hash(ksuid),
  FUNCTION 2 ksuid_hash_extended(ksuid, bigint);
COMMENT ON OPERATOR CLASS ksuid_ops USING hash IS 'a hash of all bytes';

CREATE OPERATOR CLASS ksuid_minmax_ops DEFAULT FOR TYPE ksuid USING brin AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 pg_catalog.brin_minmax_opcinfo,
  FUNCTION 2 pg_catalog.brin_minmax_add_value,
  FUNCTION 3 pg_catalog.brin_minmax_consistent,
  FUNCTION 4 pg_catalog.brin_minmax_union;
COMMENT ON OPERATOR CLASS ksuid_minmax_ops USING brin IS 'one range for each block range';

CREATE OPERATOR CLASS ksuid_minmax_multi_ops FOR TYPE ksuid USING brin AS
  OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
  FUNCTION 1 pg_catalog.brin_minmax_multi_opcinfo,
  FUNCTION 2 pg_catalog.brin_minmax_multi_add_value,
  FUNCTION 3 pg_catalog.brin_minmax_multi_consistent,
  FUNCTION 4 pg_catalog.brin_minmax_multi_union,
  FUNCTION 5 pg_catalog.brin_minmax_multi_options,
  FUNCTION 11 ksuid_brin_distance(internal, internal);
COMMENT ON OPERATOR CLASS ksuid_minmax_multi_ops USING brin IS 'several ranges for each';

CREATE OPERATOR CLASS ksuid_bloom_ops FOR TYPE ksuid USING brin AS
  OPERATOR 1 =,
  FUNCTION 1 pg_catalog.brin_bloom_opcinfo,
  FUNCTION 2 pg_catalog.brin_bloom_add_value,
  FUNCTION 3 pg_catalog.brin_bloom_consistent,
  FUNCTION 4 pg_catalog.brin_bloom_union,
  FUNCTION 5 pg_catalog.brin_bloom_options,
  FUNCTION 11 ksuid_hash(ksuid);
COMMENT ON OPERATOR CLASS ksuid_bloom_ops USING brin IS 'a Bloom filter for each block range';

CREATE FUNCTION ksuid_smaller(ksuid, ksuid) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_smaller';
COMMENT ON FUNCTION ksuid_smaller(ksuid, ksuid) IS 'aggregate support';
CREATE AGGREGATE min(ksuid) (
  STYPE = ksuid, SFUNC = ksuid_smaller, COMBINEFUNC = ksuid_smaller, SORTOP = <, PARALLEL = SAFE
);
COMMENT ON AGGREGATE min(ksuid) IS 'the lowest ksuid';

CREATE FUNCTION ksuid_larger(ksuid, ksuid) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_larger';
COMMENT ON FUNCTION ksuid_larger(ksuid, ksuid) IS 'aggregate support';
CREATE AGGREGATE max(ksuid) (
  STYPE = ksuid, SFUNC = ksuid_larger, COMBINEFUNC = ksuid_larger, SORTOP = >, PARALLEL = SAFE
);
COMMENT ON AGGREGATE max(ksuid) IS 'the highest ksuid';
-- Comparisons of ulid with uuid.

CREATE FUNCTION ulid_eq(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION ulid_eq(ulid, uuid) IS 'implements =';
CREATE OPERATOR = (
  FUNCTION = ulid_eq, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = =, NEGATOR = <>,
  RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (ulid, uuid) IS 'equal';

CREATE FUNCTION ulid_ne(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION ulid_ne(ulid, uuid) IS 'implements <>';
CREATE OPERATOR <> (
  FUNCTION = ulid_ne, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = <>, NEGATOR = =,
  RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (ulid, uuid) IS 'not equal';

CREATE FUNCTION ulid_lt(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_lt';
COMMENT ON FUNCTION ulid_lt(ulid, uuid) IS 'implements <';
CREATE OPERATOR < (
  FUNCTION = ulid_lt, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = >, NEGATOR = >=,
  RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (ulid, uuid) IS 'less than';

CREATE FUNCTION ulid_le(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_le';
COMMENT ON FUNCTION ulid_le(ulid, uuid) IS 'implements <=';
CREATE OPERATOR <= (
  FUNCTION = ulid_le, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = >=, NEGATOR = >,
  RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (ulid, uuid) IS 'less than or equal';

CREATE FUNCTION ulid_gt(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_gt';
COMMENT ON FUNCTION ulid_gt(ulid, uuid) IS 'implements >';
CREATE OPERATOR > (
  FUNCTION = ulid_gt, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = <, NEGATOR = <=,
  RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (ulid, uuid) IS 'greater than';

CREATE FUNCTION ulid_ge(ulid, uuid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ge';
COMMENT ON FUNCTION ulid_ge(ulid, uuid) IS 'implements >=';
CREATE OPERATOR >= (
  FUNCTION = ulid_ge, LEFTARG = ulid, RIGHTARG = uuid, COMMUTATOR = <=, NEGATOR = <,
  RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (ulid, uuid) IS 'greater than or equal';

CREATE FUNCTION ulid_cmp(ulid, uuid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_cmp';
COMMENT ON FUNCTION ulid_cmp(ulid, uuid) IS 'B-tree support';
-- Comparisons of uuid with ulid.

CREATE FUNCTION ulid_eq(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_eq';
COMMENT ON FUNCTION ulid_eq(uuid, ulid) IS 'implements =';
CREATE OPERATOR = (
  FUNCTION = ulid_eq, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = =, NEGATOR = <>,
  RESTRICT = pg_catalog.eqsel, JOIN = pg_catalog.eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (uuid, ulid) IS 'equal';

CREATE FUNCTION ulid_ne(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ne';
COMMENT ON FUNCTION ulid_ne(uuid, ulid) IS 'implements <>';
CREATE OPERATOR <> (
  FUNCTION = ulid_ne, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = <>, NEGATOR = =,
  RESTRICT = pg_catalog.neqsel, JOIN = pg_catalog.neqjoinsel
);
COMMENT ON OPERATOR <> (uuid, ulid) IS 'not equal';

CREATE FUNCTION ulid_lt(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_lt';
COMMENT ON FUNCTION ulid_lt(uuid, ulid) IS 'implements <';
CREATE OPERATOR < (
  FUNCTION = ulid_lt, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = >, NEGATOR = >=,
  RESTRICT = pg_catalog.scalarltsel, JOIN = pg_catalog.scalarltjoinsel
);
COMMENT ON OPERATOR < (uuid, ulid) IS 'less than';

CREATE FUNCTION ulid_le(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_le';
COMMENT ON FUNCTION ulid_le(uuid, ulid) IS 'implements <=';
CREATE OPERATOR <= (
  FUNCTION = ulid_le, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = >=, NEGATOR = >,
  RESTRICT = pg_catalog.scalarlesel, JOIN = pg_catalog.scalarlejoinsel
);
COMMENT ON OPERATOR <= (uuid, ulid) IS 'less than or equal';

CREATE FUNCTION ulid_gt(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_gt';
COMMENT ON FUNCTION ulid_gt(uuid, ulid) IS 'implements >';
CREATE OPERATOR > (
  FUNCTION = ulid_gt, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = <, NEGATOR = <=,
  RESTRICT = pg_catalog.scalargtsel, JOIN = pg_catalog.scalargtjoinsel
);
COMMENT ON OPERATOR > (uuid, ulid) IS 'greater than';

CREATE FUNCTION ulid_ge(uuid, ulid) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_ge';
COMMENT ON FUNCTION ulid_ge(uuid, ulid) IS 'implements >=';
CREATE OPERATOR >= (
  FUNCTION = ulid_ge, LEFTARG = uuid, RIGHTARG = ulid, COMMUTATOR = <=, NEGATOR = <,
  RESTRICT = pg_catalog.scalargesel, JOIN = pg_catalog.scalargejoinsel
);
COMMENT ON OPERATOR >= (uuid, ulid) IS 'greater than or equal';

CREATE FUNCTION ulid_cmp(uuid, ulid) RETURNS integer
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF LANGUAGE internal AS 'uuid_cmp';
COMMENT ON FUNCTION ulid_cmp(uuid, ulid) IS 'B-tree support';
-- How ulid mixes with uuid.

CREATE CAST (ulid AS uuid) WITHOUT FUNCTION AS ASSIGNMENT;
CREATE CAST (uuid AS ulid) WITHOUT FUNCTION AS ASSIGNMENT;

-- With these members a ulid index serves a uuid parameter. A family must have every pair of its
-- types, so uuid's own operators join too.
ALTER OPERATOR FAMILY ulid_ops USING btree ADD
  OPERATOR 1 < (ulid, uuid), OPERATOR 2 <= (ulid, uuid), OPERATOR 3 = (ulid, uuid),
  OPERATOR 4 >= (ulid, uuid), OPERATOR 5 > (ulid, uuid), FUNCTION 1 ulid_cmp(ulid, uuid),
  OPERATOR 1 < (uuid, ulid), OPERATOR 2 <= (uuid, ulid), OPERATOR 3 = (uuid, ulid),
  OPERATOR 4 >= (uuid, ulid), OPERATOR 5 > (uuid, ulid), FUNCTION 1 ulid_cmp(uuid, ulid),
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
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_timestamp';
COMMENT ON FUNCTION ulid_timestamp(uuid) IS 'the time of a ULID stored as uuid';

-- Without this one, a literal argument would be ambiguous.
CREATE FUNCTION ulid_timestamp(id text) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_text_timestamp';
COMMENT ON FUNCTION ulid_timestamp(text) IS 'the time of a ULID stored as text';
-- UUIDs of versions 7 and 6.

CREATE FUNCTION uuidv7_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_generate';
COMMENT ON FUNCTION uuidv7_generate() IS 'a new UUIDv7';

CREATE FUNCTION uuidv7_generate(t timestamptz) RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_generate_at';
COMMENT ON FUNCTION uuidv7_generate(timestamptz) IS 'a random UUIDv7 of a time';

CREATE FUNCTION uuidv7_timestamp(id uuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE SUPPORT snowid_planner_support
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_timestamp';
COMMENT ON FUNCTION uuidv7_timestamp(uuid) IS 'the time of a UUIDv7, or NULL';

CREATE FUNCTION uuidv7_min(t timestamptz) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_min';
COMMENT ON FUNCTION uuidv7_min(timestamptz) IS 'the lowest UUIDv7 of a time';

CREATE FUNCTION uuidv7_max(t timestamptz) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv7_max';
COMMENT ON FUNCTION uuidv7_max(timestamptz) IS 'the highest UUIDv7 of a time';

CREATE FUNCTION uuidv6_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuidv6_generate';
COMMENT ON FUNCTION uuidv6_generate() IS 'a new UUIDv6';

CREATE FUNCTION uuid_timestamp(id uuid) RETURNS timestamptz
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_uuid_timestamp';
COMMENT ON FUNCTION uuid_timestamp(uuid) IS 'the time of a UUID of version 1, 6 or 7, or NULL';
-- Flake IDs, stored as uuid.

CREATE FUNCTION flake_generate() RETURNS uuid
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_generate';
COMMENT ON FUNCTION flake_generate() IS 'a new Flake';

CREATE FUNCTION flake_decode(id uuid,
    OUT created_at timestamptz, OUT worker_id bigint, OUT sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_decode';
COMMENT ON FUNCTION flake_decode(uuid) IS 'the parts of a Flake';

CREATE FUNCTION flake_to_text(id uuid) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_to_text';
COMMENT ON FUNCTION flake_to_text(uuid) IS 'a Flake in base62';

CREATE FUNCTION flake_from_text(id text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_flake_from_text';
COMMENT ON FUNCTION flake_from_text(text) IS 'the Flake of a base62 text';
-- Prefixed IDs, by the TypeID 0.3 specification.

CREATE FUNCTION typeid_generate(prefix text) RETURNS text
  VOLATILE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_generate';
COMMENT ON FUNCTION typeid_generate(text) IS 'a new TypeID';

CREATE FUNCTION typeid_format(prefix text, id uuid) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_format';
COMMENT ON FUNCTION typeid_format(text, uuid) IS 'a UUID as a TypeID';

CREATE FUNCTION typeid_prefix(id text) RETURNS text
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_prefix';
COMMENT ON FUNCTION typeid_prefix(text) IS 'the prefix of a TypeID';

CREATE FUNCTION typeid_uuid(id text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_uuid';
COMMENT ON FUNCTION typeid_uuid(text) IS 'the UUID of a TypeID';

CREATE FUNCTION typeid_uuid(id text, expected_prefix text) RETURNS uuid
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_typeid_uuid';
COMMENT ON FUNCTION typeid_uuid(text, text) IS 'the UUID of a TypeID that must have this prefix';
CREATE FUNCTION snowid_inspect(id text)
  RETURNS TABLE (format text, created_at timestamptz, worker_id bigint, sequence integer)
  IMMUTABLE STRICT PARALLEL SAFE ROWS 4 LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_inspect';
COMMENT ON FUNCTION snowid_inspect(text) IS 'each way in which a text reads as an ID';
-- Date-named range partitions on an ID key.
--
-- Here and in the adoption files, the search path is pg_catalog alone and our own functions are
-- reached through `home`, so that the extension can move to any schema.

CREATE PROCEDURE snowid_create_partitions(
    relation regclass, start_at timestamptz, end_at timestamptz, step interval,
    layout snowflake_layout DEFAULT NULL)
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

  SELECT c.relnamespace::regnamespace AS schema, c.relname, a.attname,
         coalesce(nullif(t.typbasetype, 0), t.oid)::regtype AS type,
         coalesce(pg_get_expr(d.adbin, d.adrelid), pg_get_expr(t.typdefaultbin, 0)) AS generator
    INTO key
    FROM pg_partitioned_table p
    JOIN pg_class c ON c.oid = p.partrelid
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (p.partrelid, p.partattrs[0])
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
   WHERE p.partrelid = relation AND p.partstrat = 'r' AND p.partnatts = 1;
  IF NOT FOUND THEN
    RAISE wrong_object_type USING
      MESSAGE = format('%s is not partitioned by the range of one column', relation);
  END IF;

  IF key.type::text IN ('bigint', home || '.snowflake') THEN
    key_layout := coalesce(layout::text,
                           substring(key.generator FROM 'snowflake_nextval\(''([^'']*)'''), 'default');
    bound := format('%s.snowflake_min(at, %L)', home, key_layout);
  ELSIF layout IS NOT NULL THEN
    RAISE invalid_parameter_value USING
      MESSAGE = format('a key of type %s takes no layout', key.type);
  ELSIF key.generator ~ '(flake|uuidv6)_generate\(' THEN
    RAISE feature_not_supported USING
      MESSAGE = 'a uuid partition key must hold UUIDv7s or ULIDs',
      DETAIL = format('The default of %I is %s.', key.attname, key.generator);
  ELSIF key.type::text IN ('uuid', home || '.ulid') THEN
    -- A ULID's bound divides UUIDv7s by time too, but not the other way round.
    bound := format('%s.ulid_min(at)::%s', home, key.type);
  ELSIF key.type::text = home || '.ksuid' THEN
    bound := format('%s.ksuid_min(at)', home);
  ELSE
    RAISE datatype_mismatch USING
      MESSAGE = format('partition key %I has type %s, which holds no time-ordered ID', key.attname, key.type),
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
  snowid_create_partitions(regclass, timestamptz, timestamptz, interval, snowflake_layout) IS
  'make date-named range partitions on an ID key';
-- What snowid_adopt_plan finds out about a key before it plans.

CREATE FUNCTION snowid_adopt_key(relation regclass, column_name text) RETURNS name
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  candidates name[];
  key record;
BEGIN
  IF NOT EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind IN ('r', 'p')) THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is not a table', coalesce(relation::text, 'NULL'));
  END IF;

  IF column_name IS NULL THEN
    -- Of a key with several columns, the one that is generated.
    candidates := ARRAY(
      SELECT attname
        FROM pg_constraint
        JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
        LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
       WHERE conrelid = relation AND contype = 'p'
         AND (cardinality(conkey) = 1 OR attidentity <> ''
              OR pg_get_expr(adbin, adrelid) ~ 'nextval\(|uuid[a-z0-9_]*\(|_generate\('));
    IF cardinality(candidates) <> 1 THEN
      RAISE invalid_parameter_value USING
        MESSAGE = format('cannot tell which column of %s is its ID', relation),
        DETAIL = 'It has no primary key with exactly one generated column.',
        HINT = 'Give the column''s name as the second argument.';
    END IF;
    column_name := candidates[1];
  END IF;

  SELECT attname, attinhcount, attgenerated INTO key
    FROM pg_attribute
   WHERE attrelid = relation AND attname = column_name AND attnum > 0 AND NOT attisdropped;
  IF NOT FOUND THEN
    RAISE undefined_column USING
      MESSAGE = format('column %I of %s does not exist', left(column_name, 100), relation);
  ELSIF key.attinhcount > 0 THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is inherited', key.attname, relation),
      HINT = 'Adopt the parent table, which changes all its partitions and children.';
  ELSIF key.attgenerated <> '' THEN
    RAISE wrong_object_type USING
      MESSAGE = format('column %I of %s is computed from other columns', key.attname, relation);
  END IF;
  RETURN key.attname;
END
$$;
COMMENT ON FUNCTION snowid_adopt_key(regclass, text) IS 'internal: the column to adopt';

-- Follows foreign keys to any depth, and inheritance both ways, since a family shares one type.
CREATE FUNCTION snowid_adopt_columns(relation regclass, key name)
RETURNS TABLE (rel regclass, column_number smallint, narrow boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE reached (rel, name) AS (
    SELECT relation::oid, key
    UNION
    SELECT next.*
      FROM reached r
      JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name),
      LATERAL (
        SELECT c.conrelid, f.attname
          FROM pg_constraint c, unnest(c.confkey, c.conkey) AS k (referenced, referencing), pg_attribute f
         WHERE c.confrelid = r.rel AND k.referenced = a.attnum
           AND (f.attrelid, f.attnum) = (c.conrelid, k.referencing)
        UNION ALL
        SELECT inhrelid, r.name FROM pg_inherits WHERE inhparent = r.rel
        UNION ALL
        SELECT inhparent, r.name FROM pg_inherits WHERE inhrelid = r.rel AND a.attinhcount > 0
      ) AS next
  )
  SELECT a.attrelid::regclass, a.attnum, a.attlen IN (2, 4)
    FROM reached r JOIN pg_attribute a ON (a.attrelid, a.attname) = (r.rel, r.name)
$$;
COMMENT ON FUNCTION snowid_adopt_columns(regclass, name) IS
  'internal: the columns that will hold a key''s new values';

CREATE FUNCTION snowid_adopt_widening_blockers(rel regclass, column_number smallint) RETURNS SETOF text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
  SELECT DISTINCT format('%s.%I cannot become bigint, because %s', rel, a.attname, cause)
    FROM pg_attribute a, LATERAL (
      -- A view depends on the column through its rule.
      SELECT format('%s depends on it. Drop that first, and make it again afterwards.',
                    coalesce(pg_describe_object('pg_class'::regclass, r.ev_class, 0),
                             pg_describe_object(d.classid, d.objid, d.objsubid)))
        FROM pg_depend d
        LEFT JOIN pg_rewrite r
          ON (d.classid, d.objid, r.rulename) = ('pg_rewrite'::regclass, r.oid, '_RETURN')
       WHERE (d.refclassid, d.refobjid, d.refobjsubid) = ('pg_class'::regclass, rel, a.attnum)
         AND (d.classid::regclass IN ('pg_rewrite', 'pg_trigger', 'pg_policy', 'pg_proc', 'pg_publication_rel')
              OR (d.classid, d.objid) = ('pg_class'::regclass, rel) AND d.objsubid > 0
              OR d.classid = 'pg_attrdef'::regclass
                 AND d.objid IN (SELECT oid FROM pg_attrdef WHERE adnum <> a.attnum))
      UNION ALL
      SELECT 'it is part of the partition key. Copy the rows into a new table instead.'
        FROM pg_depend
       WHERE (classid, objid, objsubid, deptype) = ('pg_class'::regclass, rel, a.attnum, 'i')
      UNION ALL
      SELECT format('column %I of %s stores rows of that table.', s.attname, s.attrelid::regclass)
        FROM pg_type t
        JOIN pg_attribute s ON s.atttypid IN (t.oid, t.typarray)
        JOIN pg_class c ON c.oid = s.attrelid
       WHERE t.typrelid = rel AND c.relkind IN ('r', 'p', 'm')
      UNION ALL
      SELECT format('its type is %s, whose rules would be lost.', a.atttypid::regtype)
       WHERE a.atttypid::regtype NOT IN ('smallint', 'integer')
      UNION ALL
      SELECT format('%s owns that table.', relowner::regrole)
        FROM pg_class WHERE oid = rel AND NOT pg_has_role(relowner, 'USAGE')
    ) AS found (cause)
   WHERE (a.attrelid, a.attnum) = (rel, column_number)
$$;
COMMENT ON FUNCTION snowid_adopt_widening_blockers(regclass, smallint) IS
  'internal: what keeps a column from widening';

-- Tries an ID on the column's type, partitions, checks, generated columns and indexes.
CREATE FUNCTION snowid_adopt_rejections(rel regclass, column_number smallint, next_id bigint)
RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  key record;
  new_row text;
  trial record;
  rejected boolean;
BEGIN
  SELECT attname, atttypid::regtype AS type, attlen INTO key
    FROM pg_attribute WHERE (attrelid, attnum) = (rel, column_number);
  SELECT string_agg(CASE attnum WHEN column_number THEN format('$1 AS %I', attname)
                                ELSE format('(NULL::%s).%I', rel, attname) END, ', ')
    INTO new_row
    FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped;

  FOR trial IN
    WITH by_key AS (
      -- The partitions of rel and of its ancestors, where this column comes first in the key.
      SELECT inhparent, inhrelid,
             bounds = 'DEFAULT' OR coalesce(
               next_id >= replace(edge[1], 'MINVALUE', '-1e19')::numeric AND
               next_id < replace(edge[2], 'MAXVALUE', '1e19')::numeric, false) AS takes_it
        FROM pg_partition_ancestors(rel)
        JOIN pg_partitioned_table ON partrelid = relid AND partstrat <> 'h'
        JOIN pg_attribute ON (attrelid, attnum, attname) = (partrelid, partattrs[0], key.attname)
        JOIN pg_inherits ON inhparent = partrelid
        JOIN pg_class c ON c.oid = inhrelid,
        pg_get_expr(relpartbound, c.oid) AS bounds,
        regexp_match(bounds, '^FOR VALUES FROM \(''?([-\w]+).*\) TO \(''?([-\w]+)') AS edge
    )
    SELECT * FROM (
      SELECT 'every partition', (NOT bool_or(takes_it))::text FROM by_key WHERE inhparent = rel HAVING count(*) > 0
      UNION ALL
      SELECT format('type %s', key.type), format('$1::%s IS NULL', key.type) WHERE key.attlen = 8
      UNION ALL
      -- The other columns are NULL, so what may read them is only run: num_nulls is never below 0.
      SELECT format('constraint %I', conname),
             format(CASE cardinality(conkey) WHEN 1 THEN '(%s) IS FALSE' ELSE 'num_nulls(%s) < 0' END,
                    pg_get_expr(conbin, conrelid))
        FROM pg_constraint WHERE conrelid = rel AND contype = 'c' AND column_number = ANY (conkey) AND conislocal
      UNION ALL
      SELECT format('column %I', attname), format('num_nulls((%s)::%s) < 0', pg_get_expr(adbin, adrelid), atttypid::regtype)
        FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
       WHERE adrelid = rel AND attgenerated <> '' AND attinhcount = 0
      UNION ALL
      SELECT format('index %s', indexrelid::regclass),
             format('num_nulls(%s) < 0', concat_ws(', ', pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid)))
        FROM pg_index WHERE indrelid = rel AND num_nonnulls(indexprs, indpred) > 0
    ) AS trials (name, test)
    -- A partition that will get no new row may keep any rule.
    WHERE NOT EXISTS (SELECT FROM by_key JOIN pg_partition_ancestors(rel) ON relid = inhrelid WHERE NOT takes_it)
  LOOP
    BEGIN
      EXECUTE format('SELECT %s FROM (SELECT %s) AS new_row', trial.test, new_row)
         INTO rejected USING next_id;
    EXCEPTION WHEN data_exception OR check_violation OR undefined_function THEN
      rejected := true;
    END;
    IF rejected THEN
      RETURN NEXT format('%s of %s would reject a Snowflake such as %s.', trial.name, rel, next_id);
    END IF;
  END LOOP;
END
$$;
COMMENT ON FUNCTION snowid_adopt_rejections(regclass, smallint, bigint) IS
  'internal: why a column cannot take a Snowflake';

-- Row security is off, since a hidden row could be the highest: a policy that applies is an error.
CREATE FUNCTION snowid_adopt_too_high(relation regclass, key name, next_id bigint) RETURNS SETOF text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET row_security = off AS $$
DECLARE
  highest bigint;
BEGIN
  EXECUTE format('SELECT max(%I::bigint) FROM %s', key, relation) INTO highest;
  IF highest >= next_id THEN
    RETURN NEXT format('%s.%I holds %s, and the next Snowflake, about %s, is not above it. '
                       'Set the default by hand, with a layout whose IDs are higher.',
                       relation, key, highest, next_id);
  END IF;
END
$$;
COMMENT ON FUNCTION snowid_adopt_too_high(regclass, name, bigint) IS
  'internal: whether a stored value is in the way of new Snowflakes';
-- Moves an existing key onto snowid.

CREATE FUNCTION snowid_adopt_plan(relation regclass, column_name text DEFAULT NULL)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
LANGUAGE plpgsql VOLATILE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'snowid');
  reached_columns text := format('%s.snowid_adopt_columns($1, $2)', home);
  key_name name;
  key record;
  counter record;
  alter_key text;
  generator text;
  next_id bigint;
  has_our_default boolean;
  must_widen boolean;
BEGIN
  EXECUTE format('SELECT %s.snowid_adopt_key($1, $2)', home) INTO key_name USING relation, column_name;
  alter_key := format('ALTER TABLE %s ALTER COLUMN %I', relation, key_name);
  SELECT a.attnum, a.attidentity, coalesce(nullif(t.typbasetype, 0), t.oid)::regtype::text AS type,
         d.oid AS default_oid, pg_get_expr(d.adbin, d.adrelid) AS old_default
    INTO key
    FROM pg_attribute a
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_attrdef d ON (d.adrelid, d.adnum) = (a.attrelid, a.attnum)
   WHERE (a.attrelid, a.attname) = (relation, key_name);

  PERFORM FROM pg_depend used
    JOIN pg_depend member ON (member.classid, member.objid) = (used.refclassid, used.refobjid)
    JOIN pg_extension e ON (e.tableoid, e.oid) = (member.refclassid, member.refobjid)
   WHERE (used.classid, used.objid) = ('pg_attrdef'::regclass, key.default_oid)
     AND used.refclassid = 'pg_proc'::regclass AND e.extname = 'snowid';
  has_our_default := FOUND;
  EXECUTE format('SELECT bool_or(narrow) FROM %s', reached_columns) INTO must_widen USING relation, key_name;
  IF has_our_default AND NOT must_widen THEN
    RETURN;
  END IF;

  generator := CASE
    WHEN key.type IN ('smallint', 'integer', 'bigint', home || '.snowflake') THEN 'snowflake_nextval'
    WHEN key.type = 'uuid' THEN 'uuidv7_generate'
    WHEN key.type = home || '.ulid' THEN 'ulid_generate'
    WHEN key.type = home || '.ksuid' THEN 'ksuid_generate'
  END;
  IF generator IS NULL THEN
    RAISE datatype_mismatch USING
      MESSAGE = format('cannot adopt column %I of %s, whose type is %s', key_name, relation, key.type),
      HINT = 'The column must be an integer type, snowflake, uuid, ulid or ksuid.';
  END IF;

  -- The sequence of a serial or an identity, and the other columns that draw on it.
  SELECT s.*, seqrelid::regclass AS name,
         (SELECT string_agg(format('%s.%I', attrelid::regclass, attname), ', ' ORDER BY attrelid, attnum)
            FROM pg_depend
            JOIN pg_attrdef d ON (d.tableoid, d.oid) = (classid, objid)
            JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
           WHERE (refclassid, refobjid) = ('pg_class'::regclass, seqrelid)
             AND d.oid IS DISTINCT FROM key.default_oid AND attinhcount = 0) AS other_users
    INTO counter
    FROM pg_sequence s
   WHERE seqrelid IN (SELECT refobjid FROM pg_depend
                       WHERE (classid, objid) = ('pg_attrdef'::regclass, key.default_oid)
                      UNION ALL
                      SELECT pg_get_serial_sequence(relation::text, key_name)::regclass
                       WHERE key.attidentity <> '');

  -- First what blocks the change, as rows with a note alone.
  FOR note IN
    SELECT format('%s.%I takes its values from %s, through constraint %I. Adopt that table instead.',
                  relation, key_name, confrelid::regclass, conname)
      FROM pg_constraint
     WHERE conrelid = relation AND contype = 'f' AND conkey = ARRAY[key.attnum] AND conparentid = 0
    UNION ALL
    SELECT format('the identity''s sequence %s is also used by %s.', counter.name,
                  pg_describe_object(classid, objid, objsubid))
      FROM pg_depend
     WHERE (refclassid, refobjid, deptype) = ('pg_class'::regclass, counter.seqrelid, 'n') AND key.attidentity <> ''
  LOOP
    note := 'Blocked: ' || note;
    RETURN NEXT;
  END LOOP;
  IF generator = 'snowflake_nextval' THEN
    EXECUTE format('SELECT %s.snowflake_max(clock_timestamp()) + 1', home) INTO next_id;
    FOR note IN EXECUTE format(
      $query$SELECT 'Blocked: ' || cause FROM (
               SELECT %1$s.snowid_adopt_too_high($1, $2, $3) WHERE $4
               UNION ALL
               SELECT %1$s.snowid_adopt_rejections(rel, column_number, $3) FROM %2$s
               UNION ALL
               SELECT %1$s.snowid_adopt_widening_blockers(rel, column_number) FROM %2$s WHERE narrow
             ) AS found (cause) ORDER BY 1$query$, home, reached_columns)
      USING relation, key_name, next_id, NOT has_our_default
    LOOP
      RETURN NEXT;
    END LOOP;
  END IF;

  step := 0;
  lock := 'ACCESS EXCLUSIVE';
  IF key.attidentity <> '' THEN
    step := step + 1;
    statement := alter_key || ' DROP IDENTITY';
    rewrites_table := false;
    EXECUTE format('SELECT format(''SELECT setval(%%L, %%s, %%L);'', $1, last_value, is_called) FROM %s',
                   counter.name) INTO undo USING counter.name;
    -- The last statement allows for rows that come between this plan and its run.
    undo := format('%s ADD GENERATED %s AS IDENTITY (SEQUENCE NAME %s START %s INCREMENT %s '
                   'MINVALUE %s MAXVALUE %s CACHE %s %s); %s '
                   'SELECT setval(%3$L, max(%11$I)) FROM %12$s WHERE %5$s > 0 AND %11$I '
                   'BETWEEN (SELECT last_value FROM %3$s) AND %13$s',
                   alter_key, CASE key.attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END,
                   counter.name, counter.seqstart, counter.seqincrement, counter.seqmin, counter.seqmax,
                   counter.seqcache, CASE WHEN counter.seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END, undo,
                   key_name, relation, least(counter.seqmax, next_id / 2));
    note := concat_ws(' ', format('Drops the sequence %s.', counter.name),
      CASE key.attidentity WHEN 'a' THEN
        'GENERATED ALWAYS is lost: an INSERT or UPDATE that gives its own value is no longer refused.'
      END);
    RETURN NEXT;
  END IF;

  -- One statement for each table, so that it is rewritten once.
  FOR statement, undo IN EXECUTE format(
    $query$SELECT format('ALTER TABLE %%s %%s', rel, string_agg(change || 'bigint', ', ' ORDER BY attnum)),
                  format('ALTER TABLE %%s %%s', rel, string_agg(change || atttypid::regtype, ', ' ORDER BY attnum))
             FROM %s JOIN pg_attribute ON (attrelid, attnum) = (rel, column_number),
                  format('ALTER COLUMN %%I TYPE ', attname) AS change
            WHERE attinhcount = 0 AND narrow
            GROUP BY rel ORDER BY rel <> $1, rel::text$query$, reached_columns)
    USING relation, key_name
  LOOP
    step := step + 1;
    rewrites_table := true;
    note := 'Rewrites the table and its indexes, and checks its foreign keys again. Applications must '
            'read these columns as 64 bits. The undo fails once they hold a Snowflake.';
    RETURN NEXT;
  END LOOP;

  IF has_our_default THEN
    RETURN;
  END IF;
  step := step + 1;
  statement := format('%s SET DEFAULT %s.%s()', alter_key, home, generator);
  rewrites_table := false;
  -- The statement reaches every partition and child, and some may have had a default of their own.
  WITH RECURSIVE family (rel, depth) AS (
    SELECT relation::oid, 0
    UNION ALL
    SELECT inhrelid, depth + 1 FROM family JOIN pg_inherits ON inhparent = rel
  )
  SELECT string_agg(format('ALTER TABLE %s%s ALTER COLUMN %I %s', CASE WHEN depth > 0 THEN 'ONLY ' END,
                           rel::regclass, key_name, coalesce('SET DEFAULT ' || own_default, 'DROP DEFAULT')),
                    '; ' ORDER BY depth, rel)
    INTO undo
    FROM family
    JOIN pg_attribute ON (attrelid, attname) = (rel, key_name)
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum),
    pg_get_expr(adbin, adrelid) AS own_default
   WHERE depth = 0 OR own_default IS DISTINCT FROM key.old_default;
  note := concat_ws(' ',
    CASE WHEN generator = 'snowflake_nextval' THEN
      'lastval() and currval() no longer give this table''s IDs: use RETURNING or snowflake_currval(). '
      'New IDs exceed JavaScript''s 53 bits: send them as strings, or change the type to snowflake.'
    ELSE
      'Existing values stay as they are: random ones remain unordered, and have no time.'
    END,
    CASE WHEN counter.seqincrement > 1 THEN format(
      'Sequence %s has INCREMENT %s, so an application may take IDs from it in blocks, as Hibernate''s '
      'pooled allocation does. It must use the column''s default instead.', counter.name, counter.seqincrement)
    END,
    CASE WHEN key.attidentity = '' AND counter.other_users IS NOT NULL THEN format(
      'Sequence %s stays, and is still used by %s.', counter.name, counter.other_users)
    END);
  RETURN NEXT;
END
$$;
COMMENT ON FUNCTION snowid_adopt_plan(regclass, text) IS
  'the steps that move a key onto snowid; changes nothing';

CREATE PROCEDURE snowid_adopt(
    relation regclass, column_name text DEFAULT NULL, allow_rewrite boolean DEFAULT false)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  home text := (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'snowid');
  key_name name;
  plan record;
  next_id bigint;
  blockers text;
BEGIN
  EXECUTE format('SELECT %s.snowid_adopt_key($1, $2)', home) INTO key_name USING relation, column_name;
  IF NOT pg_has_role((SELECT relowner FROM pg_class WHERE oid = relation), 'USAGE') THEN
    RAISE insufficient_privilege USING MESSAGE = format('must be owner of table %s', relation);
  ELSIF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
    RAISE invalid_transaction_state USING
      MESSAGE = 'snowid_adopt needs the isolation level READ COMMITTED',
      DETAIL = 'An older snapshot would hide rows that were committed while it waited for the table.';
  END IF;

  -- The plan is made under the lock, so no row can come between its checks and its steps.
  EXECUTE format('LOCK TABLE %s IN ACCESS EXCLUSIVE MODE', relation);
  EXECUTE format(
    $query$SELECT string_agg(note, E'\n' ORDER BY note COLLATE "C") FILTER (WHERE step IS NULL) AS blockers,
                  string_agg(statement, E'\n' ORDER BY step) FILTER (WHERE rewrites_table) AS rewrites,
                  string_agg(statement, E';\n' ORDER BY step) AS statements,
                  string_agg(undo, E';\n' ORDER BY step DESC) AS undo,
                  bool_or(statement LIKE '%%.snowflake_nextval()') AS makes_snowflakes
             FROM %s.snowid_adopt_plan($1, $2)$query$, home) INTO plan USING relation, key_name::text;

  blockers := plan.blockers;
  IF plan.statements IS NULL AND blockers IS NULL THEN
    RAISE NOTICE 'column % of % already uses snowid', quote_ident(key_name), relation;
    RETURN;
  ELSIF blockers IS NULL AND plan.makes_snowflakes THEN
    -- A real ID, from a later tick than the plan's, tests the worker id and the clock, and moves the
    -- horizon above the old rows for good.
    PERFORM pg_sleep(0.001);
    EXECUTE format('SELECT %s.snowflake_nextval()', home) INTO next_id;
    EXECUTE format('SELECT %s.snowid_adopt_too_high($1, $2, $3)', home)
       INTO blockers USING relation, key_name, next_id;
  END IF;

  IF blockers IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('cannot adopt column %I of %s', key_name, relation), DETAIL = blockers;
  ELSIF plan.rewrites IS NOT NULL AND allow_rewrite IS NOT TRUE THEN
    RAISE object_not_in_prerequisite_state USING
      MESSAGE = format('adopting column %I of %s would rewrite tables', key_name, relation),
      DETAIL = plan.rewrites,
      HINT = 'Pass allow_rewrite => true. Reads and writes of those tables wait until it is done.';
  END IF;

  EXECUTE plan.statements;
  RAISE NOTICE 'column % of % now uses snowid', quote_ident(key_name), relation
    USING DETAIL = format(E'To undo:\n%s;', plan.undo);
END
$$;
COMMENT ON PROCEDURE snowid_adopt(regclass, text, boolean) IS 'move a key onto snowid, all or nothing';
