-- The ID types and functions of the extension, in the order in which they are made.

\i ids/planner.sql
\i ids/time_filters.sql
\i ids/time_spans.sql
\i ids/layout.sql
\i ids/snowflake.sql
\i ids/snowflake_generate.sql
\i ids/snowflake_type.sql
\i ids/snowflake_casts.sql
\i ids/shortid.sql
\i ids/sequences.sql
\i ids/operations.sql
\i ids/writer.sql
\i ids/brin.sql
\i ids/ulid.sql
\i ids/ksuid.sql
\i ids/text_comparisons.sql
\i ids/gist.sql
\i ids/aliases.sql
\i ids/uuid.sql
\i ids/flake.sql
\i ids/typeid.sql
\i ids/polling.sql
\i ids/inspect.sql
\i ids/key_info.sql
\i ids/publicid.sql
\i ids/portability.sql
