DO $reload$
\i load/reload.sql
$reload$;
