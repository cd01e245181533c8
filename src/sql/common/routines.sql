-- What both editions share. Each floor calls only those that are listed before it.

\i common/messages.sql

-- Facts from the catalogs.
\i common/catalog/roles.sql
\i common/catalog/columns.sql
\i common/catalog/conversions.sql
\i common/catalog/defaults.sql
\i common/catalog/keys.sql
\i common/catalog/partitions.sql
\i common/catalog/replication.sql
\i common/catalog/grants.sql
\i common/catalog/properties.sql
\i common/catalog/indexes.sql
\i common/catalog/triggers.sql
\i common/catalog/definitions.sql
\i common/catalog/dependents.sql
\i common/catalog/foreign_code.sql
\i common/catalog/names.sql
\i common/catalog/bodies.sql
\i common/catalog/shadows.sql
\i common/catalog/snapshots.sql

-- Facts that take a query on a user's table, or on a stand-in for it.
\i common/rows/trials.sql
\i common/rows/stored_ids.sql
\i common/rows/body_checks.sql
\i common/rows/questions.sql
\i @edition@/ask_as_owner.sql
\i common/rows/ask.sql
\i common/rows/rehearsal.sql
\i common/rows/body_rehearsal.sql
\i common/rows/renamed_index.sql

-- Plans and findings. They change nothing.
\i common/plans/steps.sql
\i common/plans/locks.sql
\i common/plans/identity.sql
\i common/plans/recompiling.sql
\i common/plans/broken.sql
\i common/plans/obstacles.sql
\i common/plans/check/finding.sql
\i common/plans/hazards/hazard.sql
\i common/plans/hazards/columns.sql
\i common/plans/hazards/casts.sql
\i common/plans/hazards/routines.sql
\i common/plans/hazards/all.sql
\i common/plans/adopt/keys.sql
\i common/plans/adopt/rejections.sql
\i common/plans/adopt/blockers.sql
\i common/plans/adopt/changes.sql
\i common/plans/adopt/plan.sql
\i common/plans/adopt/report.sql
\i @edition@/retype.sql
\i common/plans/retype/job.sql
\i common/plans/retype/twins.sql
\i common/plans/retype/sequences.sql
\i common/plans/retype/calls.sql
\i common/plans/retype/obstacles.sql
\i common/plans/retype/backfill.sql
\i common/plans/retype/plan.sql
\i common/plans/retype/swap.sql
\i common/plans/retype/finish.sql
\i common/plans/partitions/key.sql
\i common/plans/partitions/periods.sql
\i common/plans/partitions/move.sql
\i common/plans/partitions/create.sql
\i common/plans/partitions/drop.sql
\i common/plans/check/writers.sql
\i common/plans/check/layouts.sql
\i common/plans/check/horizon.sql
\i common/plans/check/hazards.sql
\i common/plans/check/counters.sql
\i common/plans/check/widenings.sql
\i common/plans/check/search_path.sql
\i common/plans/check/unsettled.sql

-- The runner, and the public routines.
\i common/commands/run.sql
\i common/commands/adopt.sql
\i common/commands/retype.sql
\i common/commands/backfill.sql
\i common/commands/create_partitions.sql
\i common/commands/drop_partitions.sql
\i common/commands/check.sql
