-- Noticing a copy.

CREATE FUNCTION _snowid_read_writer(
    OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_writer';

CREATE FUNCTION snowid_confirm_worker_id() RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION snowid_confirm_worker_id() IS
  'say that no other server writes with this worker id';
