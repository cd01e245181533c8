-- Steps by hand, before today's objects are loaded.
--
-- A new object of any kind needs none, and nor does a changed or removed routine or a changed view.
-- A step is for a type, cast, operator, operator class or sequence that exists and must change. Our
-- objects are on the search path, except for the sequences: see docs/development.md.

\i updates/mark_internals.sql
