-- What only C can do for an online change of type. Each step's statement is NULL in the portable
-- edition.

CREATE FUNCTION _snowid_mute_next_update(relation regclass) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_mute_next_update';

CREATE FUNCTION _snowid_refill_view(view regclass, kept_rows regclass) RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_refill_view';

CREATE FUNCTION _snowid_muting(relation regclass) RETURNS text STABLE
RETURN format('SELECT %s._snowid_mute_next_update(%L)', _snowid_home(), relation);

CREATE FUNCTION _snowid_refilling(view regclass, kept_rows text) RETURNS text STABLE
RETURN format('SELECT %s._snowid_refill_view(%L, %L)', _snowid_home(), view, kept_rows);
