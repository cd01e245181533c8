-- Noticing a copy.

CREATE FUNCTION _snowid_read_writer(
    OUT is_unconfirmed_copy boolean, OUT problem text, OUT hint text)
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_read_writer';

CREATE FUNCTION _snowid_first_writer() RETURNS bigint
  STABLE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_first_writer';
SELECT setval(sequence, _snowid_first_writer())
  FROM coalesce(to_regclass('snowid_writer'), to_regclass(@home_name@ || '.snowid_writer'))
       AS sequence
 WHERE coalesce(pg_sequence_last_value(sequence), 0) = 0;

CREATE FUNCTION snowid_confirm_worker_id() RETURNS void
  VOLATILE STRICT PARALLEL UNSAFE LANGUAGE c AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION snowid_confirm_worker_id() IS
  'say that no other server writes with this worker id';
