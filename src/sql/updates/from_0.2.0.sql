\i updates/move_in.sql
\i updates/before_0.3.0.sql
\i updates/replace.sql
\i install/end.sql
