-- BRIN's own support functions, for indexes on a domain too: see brin.cpp.

CREATE FUNCTION _snowid_brin_minmax_add_value(internal, internal, internal, internal)
  RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_add_value';

CREATE FUNCTION _snowid_brin_minmax_consistent(internal, internal, internal) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_consistent';

CREATE FUNCTION _snowid_brin_minmax_union(internal, internal, internal) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_union';

CREATE FUNCTION _snowid_brin_minmax_multi_add_value(internal, internal, internal, internal)
  RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_multi_add_value';

CREATE FUNCTION _snowid_brin_minmax_multi_consistent(internal, internal, internal, integer)
  RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_multi_consistent';

CREATE FUNCTION _snowid_brin_minmax_multi_union(internal, internal, internal) RETURNS boolean
  IMMUTABLE STRICT PARALLEL SAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_brin_minmax_multi_union';
