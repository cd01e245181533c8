-- The portable edition, over whichever release of it is there, or none.

\i install/strangers.sql
\i updates/half_done.sql
\i updates/retire.sql
\i updates/portable_before.sql
\i portable/all.sql
\i admin/all.sql
\i updates/portable_after.sql
\i updates/sweep.sql
\i updates/stored_times.sql

-- Another session may have added one meanwhile.
\i install/strangers.sql
