# Durable: kill -9 under load, and the clock comes back behind.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = '1d'\nrestart_after_crash = on"
);
my $round = 0;

for my $victim (qw(backend postmaster)) {
    for my $checkpoint (0, 1) {
        for my $synchronous (qw(on off)) {

            # Each round starts past all earlier IDs, so that it must write a horizon of its own.
            $server->set_clock(100 * ++$round);
            my $watcher =
              $server->superuser->run("ALTER DATABASE app SET synchronous_commit = $synchronous");
            my $load = $server->start_load('INSERT INTO ids DEFAULT VALUES', qw(-c 4 -T 120));
            $watcher->wait_for(
                q{SELECT count(*) > 200 FROM ids WHERE snowflake_timestamp(id) > now() - interval '50 s'}
            );
            $watcher->run('SET synchronous_commit = on',
                $checkpoint ? 'CHECKPOINT' : 'INSERT INTO ids DEFAULT VALUES');

            if ($victim eq 'backend') {
                kill 'KILL',
                  $watcher->value(
                    q{SELECT pid FROM pg_stat_activity WHERE application_name = 'pgbench'});
                $load->finish;
                $server->step_clock(-60);
                Snowid::Session::wait_until(
                    sub {
                        eval { $server->session }
                    }
                );
            }
            else {
                $server->crash;
                $load->finish;
                $server->step_clock(-60);
                $server->start;
            }
            $server->is_durable(
                "killed a $victim, checkpoint $checkpoint, synchronous_commit $synchronous");
        }
    }
}

# One session moves the horizon and never commits; another relies on that move.
$server->set_clock(100 * ++$round);
$server->freeze_clock;
my $mover = $server->session->run('BEGIN', 'SELECT snowflake_nextval()');
$server->session->run('SET synchronous_commit = on', 'INSERT INTO ids DEFAULT VALUES');
$server->crash;
$server->step_clock(-60);
$server->start;
$server->is_durable('the horizon was moved by a transaction that never committed');

$server->set_clock(100 * ++$round);
$server->session->run('INSERT INTO ids DEFAULT VALUES');
$server->step_clock(-60);
$server->restart;
$server->is_durable('a clean restart');

$server->step_clock(-2 * 86_400);
$server->restart;
like(
    $server->session->error('SELECT snowflake_nextval()'),
    qr/^55000 .*s behind/,
    'beyond max_drift, it refuses'
);

done_testing;
