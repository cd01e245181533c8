-- These had fewer arguments in a past release. No command changes those, and users' views and
-- grants hang on the routines, so this changes the catalog, as contrib's updates do. CREATE OR
-- REPLACE does the rest.
UPDATE pg_proc
   SET proargtypes = array_to_string(types::oid[], ' ')::oidvector, pronargs = cardinality(types),
       proargnames = CASE prokind WHEN 'f' THEN proargnames END,
       pronargdefaults = 0, proargdefaults = NULL
  FROM (VALUES ('snowid_adopt', '{regclass, text, bool, snowflake_layout, bool, bool}'::regtype[]),
               ('snowid_adopt_plan', '{regclass, text, snowflake_layout, bool, bool}'),
               ('snowid_adopt_schema', '{text, bool, snowflake_layout, bool, regclass[], bool}'),
               ('snowid_adopt_schema_plan', '{text, snowflake_layout, bool, regclass[], bool}'),
               ('snowid_widen_plan', '{regclass, text, integer, interval, text[]}'),
               ('snowid_convert_plan',
                '{regclass, regtype, text, integer, interval, text[], bool}'),
               ('snowid_widen_abandon', '{regclass, text, text[]}')) AS today (name, types)
 WHERE (pronamespace, proname) = ('@home@'::regnamespace, name) AND pronargs < cardinality(types);
