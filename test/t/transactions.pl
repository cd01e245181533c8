# Subtransactions, prepared transactions and parallel workers.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = '1h'\nmax_prepared_transactions = 2"
);
my $session = $server->session;
my $insert = 'INSERT INTO ids DEFAULT VALUES';

sub crash_with_clock_behind {
    $server->crash;
    $server->step_clock(-60);
    $server->start;
    return $session = $server->session;
}

$server->freeze_clock;
$session->run('BEGIN', 'SAVEPOINT attempt');
my $abandoned = $session->value('SELECT snowflake_nextval()');
$session->run('ROLLBACK TO attempt', $insert, 'COMMIT');
cmp_ok($session->value('SELECT max(id) FROM ids'),
    '>', $abandoned, 'a rolled-back ID is not given again');
crash_with_clock_behind();
$server->is_durable('the horizon was moved in a rolled-back subtransaction');

$server->set_clock(100);
$session->run('BEGIN', $insert, q{PREPARE TRANSACTION 'pending'});
$server->step_clock(10);
is($server->session->run('SET lock_timeout = 10000')->error('SELECT snowflake_nextval()'),
    'no error', 'a prepared transaction does not hold the horizon');
crash_with_clock_behind()->run(q{COMMIT PREPARED 'pending'});
$server->is_durable('a prepared transaction, committed after a crash');

for my $call ('snowflake_nextval()', 'snowflake_advance(1)', 'snowid_reset()') {
    like($server->superuser->error("BEGIN READ ONLY; SELECT $call"), qr/^25006/,
        "read only: $call");
}

$server->set_clock(200);
$session->run(<<'SQL');
CREATE TABLE many WITH (parallel_workers = 2) AS SELECT generate_series(1, 20000);
CREATE FUNCTION mislabelled() RETURNS bigint PARALLEL SAFE LANGUAGE plpgsql AS 'BEGIN RETURN snowflake_nextval(); END';
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
SELECT ulid_generate()
SQL
my $in_workers = 'SELECT ulid_generate() AS ulid, ksuid_generate() AS ksuid FROM many';
like(
    $session->value("EXPLAIN (ANALYZE, FORMAT YAML) $in_workers"),
    qr/Workers Launched: 2/,
    'ULIDs come from parallel workers'
);
$session->run("CREATE TABLE made AS $in_workers");
is(
    $session->value(
        'SELECT count(DISTINCT substr(ulid::bytea, 1, 8)), count(DISTINCT substr(ulid::bytea, 9)), count(DISTINCT ksuid) FROM made'
    ),
    '20000 20000 20000',
    'which share the tickets, and no random bytes'
);
unlike($session->value('EXPLAIN (FORMAT YAML) SELECT snowflake_nextval() FROM many'),
    qr/Gather/, 'Snowflakes are not planned there');
like(
    $session->error('SELECT count(mislabelled()) FROM many'),
    qr/^25000 .*snowflake_nextval\(\) during a parallel operation/,
    'and refuse if taken there'
);

done_testing;
