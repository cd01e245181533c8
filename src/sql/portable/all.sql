-- The ID types and functions of the portable edition, in the order in which they are made.

\i portable/stored.sql
\i portable/text.sql
\i portable/layout.sql
\i portable/snowflake.sql
\i portable/counters.sql
\i portable/generator.sql
\i portable/lastval.sql
\i portable/operations.sql
\i portable/polling.sql
\i portable/uuid.sql
\i portable/ulid.sql
\i portable/ksuid.sql
\i portable/typeid.sql
-- A dump of the extension names these operators. They also give a literal the domain's check, so
-- that an ID in another spelling fails, and does not just match nothing.
\i each_comparison portable/domain_operator.sql.in ulid
\i each_comparison portable/domain_operator.sql.in ulid ulid uuid
\i each_comparison portable/domain_operator.sql.in ulid uuid ulid
\i each_comparison portable/domain_operator.sql.in ksuid
\i portable/own_objects.sql
\i portable/dumps.sql
\i portable/uninstall.sql
\i portable/key_info.sql
