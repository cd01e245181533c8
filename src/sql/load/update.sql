\echo Use "ALTER EXTENSION snowid UPDATE" to load this file. \quit

\i load/move_in.sql
\i updates/before_reload.sql
\i load/reload_extension.sql
\i updates/after_reload.sql
\i load/move_out.sql
