\echo Use "CREATE EXTENSION snowid" to load this file. \quit

\i load/move_in.sql
\i load/reload_extension.sql
\i load/move_out.sql
