CREATE FUNCTION _snowid_ask_as_owner(question _snowid_question) RETURNS text
  VOLATILE STRICT PARALLEL UNSAFE SET search_path = pg_catalog, pg_temp
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_ask_as_owner';
