\i updates/move_in.sql
\i updates/replace.sql
\i install/end.sql
