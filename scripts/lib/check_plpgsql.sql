-- Runs plpgsql_check on both editions, from a database that has the extension.
\set ON_ERROR_STOP on
SELECT $check$
CREATE EXTENSION plpgsql_check SCHEMA pg_catalog;
DO $$
DECLARE
  findings CONSTANT text := string_agg(format('%s:%s: %s', proname, lineno, message), E'\n')
    FROM pg_proc, plpgsql_check_function_tb(oid, fatal_errors => false)
   WHERE pronamespace = 'public'::regnamespace AND prorettype <> 'trigger'::regtype
     AND prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql');
BEGIN
  IF findings IS NOT NULL THEN RAISE USING MESSAGE = findings; END IF;
END
$$
$check$ AS check \gset
:check;

CREATE DATABASE portable;
\connect portable
\set portable `scripts/portable`
:portable
:check;
