# Partitions are made beside a default one under traffic, and nobody misses a row.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $owner = $server->session->run(<<'SQL');
CREATE TABLE kinds (id integer PRIMARY KEY, uses integer DEFAULT 0);
CREATE TABLE logs (id bigint PRIMARY KEY DEFAULT snowflake_generate(), kind integer REFERENCES kinds)
  PARTITION BY RANGE (id);
CREATE TABLE rest PARTITION OF logs DEFAULT;
CREATE TABLE notes (log bigint REFERENCES logs ON DELETE CASCADE);
INSERT INTO kinds VALUES (1);
INSERT INTO logs SELECT snowflake_min('2025-03-01'::timestamptz + n * interval '10 min'), 1
  FROM generate_series(0, 20 * 144 - 1) AS n;
SQL
my $old_rows = q{logs WHERE id < snowflake_min('2025-04-01')};

my $report = $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT 1');
like(
    $owner->run(q{CALL snowid_create_partitions('logs', '2025-03-20', '2025-03-23', '1 day')})
      ->notices,
    qr/^WARNING: .*logs_20250320 is not made.*\nHINT: .*\n$/,
    'a period with rows in the default partition is skipped'
);
is($owner->value(q{SELECT count(*) FROM pg_partition_tree('logs') WHERE isleaf}),
    3, 'the others are made');
is($report->value("SELECT count(*) FROM $old_rows"), 2880, 'and an older snapshot sees every row');
$report->run('COMMIT', 'BEGIN', 'INSERT INTO logs DEFAULT VALUES');
is(
    $owner->error(
        q{SET LOCAL lock_timeout = '5s'; CALL snowid_create_partitions('logs', '2025-03-20', '2025-03-23', '1 day')}
    ),
    'no error',
    'a call that can make nothing waits for no writer'
);
$report->run('ROLLBACK');

# Writers take the tables in each order, and hold them for a while. A reader fails if it misses a row.
my @loads = map { $server->start_load($_, qw(-c 2 -T 600)) } (
    <<'WRITER', <<'REFERRER', "SELECT 1 / (count(*) = 2880)::integer FROM $old_rows;\n\\sleep 5 ms\n");
BEGIN;
UPDATE kinds SET uses = uses + 1;
\sleep 10 ms
INSERT INTO logs (kind) VALUES (1);
COMMIT;
WRITER
BEGIN;
SELECT FROM notes LIMIT 1;
\sleep 10 ms
WITH log AS (INSERT INTO logs DEFAULT VALUES RETURNING id) INSERT INTO notes TABLE log;
COMMIT;
REFERRER
my $clients = q{SELECT count(*) = 6 FROM pg_stat_activity WHERE application_name = 'pgbench'};
$owner->wait_for($clients);
my %outcomes;
$outcomes{ $owner->error("CALL snowid_create_partitions('logs', now(), now() + '$_ days', '1 day')")
  }++
  for 1 .. 10;
is_deeply(\%outcomes, { 'no error' => 10 }, 'calls end under traffic');
my $count = $owner->value('SELECT count(*) FROM logs');
$owner->wait_for("SELECT count(*) > $count + 10 FROM logs");
is($owner->value($clients), 1, 'no reader missed a row, and no writer failed');
is($owner->value(<<'SQL'), '1 1 1', 'and no row is lost');
SELECT to_regclass('logs_' || to_char(now() + '9 days', 'YYYYMMDD')) IS NOT NULL, count(kind) = 2880 + (SELECT uses FROM kinds),
       count(*) - count(kind) = (SELECT count(*) FROM notes)
  FROM logs
SQL
$_->kill_kill for @loads;

done_testing;
