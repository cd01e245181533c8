# With max_drift = 0 the generator waits for the clock, and the wait can be ended.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = 0\nsnowid.max_wait = '2h'"
);
my $watcher = $server->superuser;
my $insert = 'INSERT INTO ids DEFAULT VALUES';

# The deadline comes before authentication_timeout's leftover alarm, which would wake any sleep.
sub waiting_session {
    my $session = $server->session->run(q{SET statement_timeout = '30s'})->begin($insert);
    $watcher->wait_for(
        q{SELECT wait_event_type = 'Extension' FROM pg_stat_activity WHERE pid = } . $session->pid);
    return $session;
}

$watcher->run($insert);
$server->step_clock(-1);
is($server->session->value(<<'SQL'), '1 1', 'the classic rule: wait, then issue at the true time');
SELECT id > (SELECT max(id) FROM ids), snowflake_timestamp(id) <= clock_timestamp() FROM snowflake_nextval() AS id
SQL

# After a restart, the waiter learns from the horizon that the clock is behind.
$server->step_clock(-3600);
$server->restart;
$watcher = $server->superuser;
my $session = waiting_session();
is(
    $watcher->value(
        q{SELECT count(*) FROM pg_locks WHERE locktype = 'object' AND pid = } . $session->pid
    ),
    0,
    'a wait does not hold the horizon'
);
is(
    $watcher->value('SELECT wait_event FROM pg_stat_activity WHERE pid = ' . $session->pid),
    $server->pg_version >= 17 ? 'SnowidClock' : 'Extension',
    'it shows in pg_stat_activity'
);
$watcher->run('SELECT pg_cancel_backend(' . $session->pid . ')');
like($session->finish, qr/^57014 .*user request/, 'cancel ends it');

like(
    $session->run('SET statement_timeout = 100')->error($insert),
    qr/^57014 .*statement timeout/,
    'statement_timeout ends it'
);
like($server->session->run('SET snowid.max_wait = 1000')->error($insert),
    qr/^55000/, 'one that would outlast max_wait never starts');

$session = waiting_session();
$server->step_clock(3602);
is($session->finish, 'no error', 'mending the clock ends it');
is($watcher->value('SELECT clock_waits, refusals FROM snowid_status'),
    '3 1', 'the status counts them');

$server->step_clock(-3600);
$session = waiting_session();
$server->stop('fast');
like($session->finish, qr/terminating connection due to administrator command/, 'shutdown ends it');

done_testing;
