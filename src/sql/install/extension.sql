\echo Use "CREATE EXTENSION snowid" to load this file. \quit

\i install/begin.sql
\i ids/all.sql
\i admin/all.sql
\i install/end.sql
