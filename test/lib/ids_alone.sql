-- The install script, less the commands.
\i install/begin.sql
\i ids/all.sql
\i install/end.sql
