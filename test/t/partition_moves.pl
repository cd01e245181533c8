# Rows move out of a default partition without anyone missing one or getting it twice.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', allows_streaming => 'logical');
my $owner = $server->session->run(<<'SQL');
CREATE TABLE kinds (id integer PRIMARY KEY, uses integer DEFAULT 0);
CREATE TABLE logs (id bigint PRIMARY KEY DEFAULT snowflake_generate(), kind integer REFERENCES kinds)
  PARTITION BY RANGE (id);
CREATE TABLE rest PARTITION OF logs DEFAULT;
CREATE TABLE notes (log bigint REFERENCES logs ON DELETE CASCADE);
CREATE TABLE counts (seen bigint);
INSERT INTO kinds VALUES (1);
INSERT INTO logs SELECT snowflake_min('2025-03-01'::timestamptz + n * interval '10 min'), 1
  FROM generate_series(0, 20 * 144 - 1) AS n;
SQL
my $old_rows = q{logs WHERE id < snowflake_min('2025-04-01')};
my $day = 0;
my $move = sub {
    my $start = sprintf q{'2025-03-%02d'::timestamptz}, $day + 1;
    return "CALL snowid_create_partitions('logs', $start, $start + '2 days', '1 day')";
};
my $waiting = 'SELECT count(*) > 0 FROM pg_locks WHERE NOT granted';

# This table has no foreign key, whose dropping would lock it too.
$owner->run(
    'CREATE TABLE plain (LIKE logs INCLUDING DEFAULTS) PARTITION BY RANGE (id)',
    'CREATE TABLE plain_rest PARTITION OF plain DEFAULT',
    'INSERT INTO plain TABLE logs',
    'BEGIN',
    $move->() =~ s/logs/plain/r
);
my $reader = $server->session->begin('INSERT INTO counts SELECT count(*) FROM plain');
$server->session->wait_for($waiting);
$owner->run('COMMIT');
$reader->finish;
is($owner->value('TABLE counts'), 2880, 'a statement that waits for the move sees the moved rows');

my $report = $server->session->run('BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT 1');
like(
    $owner->error($move->()),
    qr/^55000 .*process ${\ $report->pid} has an older snapshot/s,
    'a move is refused while an older snapshot lasts'
);
like($report->error($move->()), qr/^25000/, 'and in such a transaction');
$report->run('ROLLBACK');

for my $case (
    [ q{publish = 'insert', publish_via_partition_root}, 'new rows' ],
    [ q{publish = 'delete', publish_via_partition_root}, 'deletes alone' ],
    [ 'publish_via_partition_root = false', 'deletes, and as inserts' ],
  )
{
    my ($options, $effect) = @{$case};
    $owner->run("CREATE PUBLICATION feed FOR TABLE logs WITH ($options)");
    like(
        $owner->error($move->()),
        qr/^55000 .*publication feed would send the move as $effect/s,
        "a move is refused where subscribers would get $effect"
    );
    $owner->run('DROP PUBLICATION feed');
}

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
for (; $day < 20 ; $day += 2) { $outcomes{ $owner->error($move->()) }++ }
$outcomes{
    $owner->error(
        q{CALL snowid_create_partitions('logs', now() - interval '1 day', now() + '1 day', '1 day')}
    )
}++;
is_deeply(\%outcomes, { 'no error' => 11 }, 'moves end under traffic');
my $count = $owner->value('SELECT count(*) FROM logs');
$owner->wait_for("SELECT count(*) > $count + 10 FROM logs");
is($owner->value($clients), 1, 'no reader missed a row, and no writer failed');
is($owner->value(<<'SQL'), '0 1 1', 'and no row is lost');
SELECT (SELECT count(*) FROM rest), count(kind) = 2880 + (SELECT uses FROM kinds),
       count(*) - count(kind) = (SELECT count(*) FROM notes)
  FROM logs
SQL
$_->kill_kill for @loads;

done_testing;
