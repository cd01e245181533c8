-- Comparisons with the strings that drivers bind: see text_order.h.

\i each_comparison templates/text_operator.sql.in ulid ulid text
\i each_comparison templates/text_operator.sql.in ulid text ulid
\i each_comparison templates/text_operator.sql.in ksuid ksuid text
\i each_comparison templates/text_operator.sql.in ksuid text ksuid

CREATE FUNCTION _snowid_ulid_text_bound(string text, strategy integer) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_text_bound';
COMMENT ON FUNCTION _snowid_ulid_text_bound IS 'internal: the ID to compare with, for a string';

CREATE FUNCTION _snowid_ksuid_text_bound(string text, strategy integer) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_text_bound';
COMMENT ON FUNCTION _snowid_ksuid_text_bound IS 'internal: the ID to compare with, for a string';
