-- What the reload cannot do for the portable edition. The file does not know which release it
-- meets, so each step here stays, and does nothing where it is not needed.

\i updates/mark_internals.sql
