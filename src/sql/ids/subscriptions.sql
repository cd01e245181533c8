-- Keeps our sequences out of subscriptions. Older servers get it too, for pg_upgrade.

CREATE FUNCTION _snowid_unsubscribe() RETURNS event_trigger
  LANGUAGE c AS 'MODULE_PATHNAME', 'snowid_unsubscribe';

\since 0.4.0
CREATE EVENT TRIGGER _snowid_unsubscribe ON ddl_command_end
  WHEN TAG IN ('CREATE SUBSCRIPTION', 'ALTER SUBSCRIPTION') EXECUTE FUNCTION _snowid_unsubscribe();
ALTER EVENT TRIGGER _snowid_unsubscribe ENABLE ALWAYS;
