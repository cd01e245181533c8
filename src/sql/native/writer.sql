-- Noticing a copy.

CREATE SEQUENCE snowid_writer AS bigint MINVALUE 0;
COMMENT ON SEQUENCE snowid_writer IS
  'internal: where, and with which worker id, this database last made IDs';
SELECT pg_catalog.pg_extension_config_dump('snowid_writer', '');
GRANT SELECT ON SEQUENCE snowid_writer TO PUBLIC;
GRANT UPDATE ON SEQUENCE snowid_writer TO pg_database_owner;

CREATE FUNCTION _snowid_read_writer(
    OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_writer';
COMMENT ON FUNCTION _snowid_read_writer() IS 'internal: what is wrong with the worker id';

CREATE FUNCTION snowid_confirm_worker_id() RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION snowid_confirm_worker_id() IS
  'say that no other server writes with this worker id';
