-- The commands, which both editions share. They use the IDs' routines, and never the reverse.

-- What two or more commands need. Each file calls only those before it.
\i admin/catalog/messages.sql
\i admin/catalog/roles.sql
\i admin/catalog/columns.sql
\i admin/catalog/defaults.sql
\i admin/catalog/keys.sql
\i admin/catalog/candidates.sql
\i admin/catalog/partitions.sql
\i admin/catalog/grants.sql
\i admin/catalog/properties.sql
\i admin/catalog/indexes.sql
\i admin/catalog/definitions.sql
\i admin/catalog/dependents.sql
\i admin/catalog/foreign_code.sql
\i admin/catalog/ask.sql
\i admin/catalog/rehearsal.sql
\i admin/catalog/steps.sql
\i admin/catalog/locks.sql
\i admin/catalog/run.sql
\i admin/catalog/identity.sql
\i admin/catalog/recompiling.sql
\i admin/catalog/broken.sql
\i admin/catalog/obstacles.sql
\i admin/catalog/finding.sql
\i admin/catalog/positions.sql

-- What is too narrow for a 64-bit key, or would go on counting.
\i admin/hazards/trials.sql
\i admin/hazards/names.sql
\i admin/hazards/bodies.sql
\i admin/hazards/body_checks.sql
\i admin/hazards/body_rehearsal.sql
\i admin/hazards/hazard.sql
\i admin/hazards/values.sql
\i admin/hazards/columns.sql
\i admin/hazards/casts.sql
\i admin/hazards/routines.sql
\i admin/hazards/sequences.sql
\i admin/hazards/statements.sql
\i admin/hazards/survey.sql

-- No command calls another, but the check gathers the findings of all.
\i admin/adopt/keys.sql
\i admin/adopt/rejections.sql
\i admin/adopt/blockers.sql
\i admin/adopt/changes.sql
\i admin/adopt/plan.sql
\i admin/adopt/report.sql
\i admin/adopt/commands.sql

\i admin/retype/conversions.sql
\i admin/retype/job.sql
\i admin/retype/copies.sql
\i admin/retype/rows.sql
\i admin/retype/trigger.sql
\i admin/retype/validate.sql
\i admin/retype/sequences.sql
\i admin/retype/stored_ids.sql
\i admin/retype/calls.sql
\i admin/retype/obstacles.sql
\i admin/retype/prepare.sql
\i admin/retype/fill.sql
\i admin/retype/snapshots.sql
\i admin/retype/catch_up.sql
\i admin/retype/swap.sql
\i admin/retype/plan.sql
\i admin/retype/findings.sql
\i admin/retype/commands.sql

\i admin/partitions/catalog.sql
\i admin/partitions/key.sql
\i admin/partitions/periods.sql
\i admin/partitions/create.sql
\i admin/partitions/retention.sql
\i admin/partitions/drop.sql
\i admin/partitions/commands.sql

\i admin/cursors/key.sql
\i admin/cursors/poll.sql
\i admin/cursors/commands.sql
\i admin/cursors/states.sql

\i admin/check/keys.sql
\i admin/check/writers.sql
\i admin/check/layouts.sql
\i admin/check/horizon.sql
\i admin/check/hazards.sql
\i admin/check/counters.sql
\i admin/check/adoptions.sql
\i admin/check/partitions.sql
\i admin/check/secrets.sql
\i admin/check/unsettled.sql
\i admin/check/commands.sql
