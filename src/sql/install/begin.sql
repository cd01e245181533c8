-- This script runs as a superuser, for a role that may be none and may have prepared our schema. So
-- it works in a schema of its own, which no other session can see or add to, and moves its objects
-- home at the end. No name is ever resolved among a stranger's.
CREATE SCHEMA _snowid_loading;
SET LOCAL search_path = _snowid_loading, pg_temp;
