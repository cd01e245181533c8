-- Comparisons with the strings that drivers bind: see text_order.h.

\since 0.3.0
\i each_comparison ids/templates/text_operator.sql.in ulid ulid text
\i each_comparison ids/templates/text_operator.sql.in ulid text ulid
\i each_comparison ids/templates/text_operator.sql.in ksuid ksuid text
\i each_comparison ids/templates/text_operator.sql.in ksuid text ksuid

CREATE FUNCTION _snowid_ulid_text_bound(string text, strategy integer) RETURNS ulid
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ulid_text_bound';

CREATE FUNCTION _snowid_ksuid_text_bound(string text, strategy integer) RETURNS ksuid
  IMMUTABLE STRICT PARALLEL SAFE LEAKPROOF
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ksuid_text_bound';
