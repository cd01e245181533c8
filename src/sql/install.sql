-- The objects of the extension, in the order in which they are made. The install script and the
-- update scripts load all of them: see load/reload.sql.

\i native/planner.sql
\i native/time_filters.sql
\i native/time_spans.sql
\i native/layout.sql
\i native/snowflake.sql
\i native/snowflake_generate.sql
\i native/snowflake_type.sql
\i native/snowflake_numeric.sql
\i native/shortid.sql
\i native/operations.sql
\i native/writer.sql
\i native/horizon.sql
\i native/brin.sql
\i for_type templates/wide_type.sql.in ulid
\i for_type templates/comparisons.sql.in ulid
\i for_type templates/indexes.sql.in ulid
\i for_type templates/comparisons.sql.in ulid ulid uuid
\i for_type templates/comparisons.sql.in ulid uuid ulid
\i native/ulid.sql
\i for_type templates/wide_type.sql.in ksuid
\i for_type templates/comparisons.sql.in ksuid
\i for_type templates/indexes.sql.in ksuid
\i native/ksuid.sql
\i native/text_comparisons.sql
\i native/gist.sql
\i native/uuid.sql
\i native/flake.sql
\i native/typeid.sql
\i native/settled.sql
\i native/inspect.sql
\i native/key_info.sql
\i native/publicid.sql
\i native/portability.sql
\i common/routines.sql
\i native/former_names.sql
