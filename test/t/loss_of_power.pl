# The power fails, all that was not flushed is lost, and the clock comes back behind.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    disk => 1,
    conf => "snowid.max_drift = '1d'\nautovacuum = off"
);
$server->session->run(<<'SQL');
CREATE UNLOGGED TABLE scratch (id bigint DEFAULT snowflake_nextval());
CREATE TABLE outbox (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), serial bigserial UNIQUE);
CREATE TABLE delivered (cursor text, id bigint);
CALL snowid_add_cursor('outbox', 'id');
CALL snowid_add_cursor('outbox', 'serial', 'serial');
CREATE PROCEDURE consume() BEGIN ATOMIC
  INSERT INTO delivered SELECT 'id', id FROM snowid_poll(NULL::outbox, 'id', 100000);
  INSERT INTO delivered SELECT 'serial', id FROM snowid_poll(NULL::outbox, 'serial', 100000);
END
SQL
my $instant = time;

# So that only a commit or snowid flushes. While it waits for work it holds no lock.
sub pause_wal_writer {
    my $admin = $server->superuser;
    my $pid;
    Snowid::Session::wait_until(
        sub {
            kill 'CONT', $pid if $pid;
            my $waiting = q{SELECT pid FROM pg_stat_activity WHERE wait_event = 'WalWriterMain'};
            ($pid = $admin->value($waiting)) && kill('STOP', $pid) && $admin->value($waiting);
        }
    );
    return;
}

# Gives what the work returns. The clock then shows a time that it has shown before.
sub before_the_loss {
    my ($work) = @_;
    $server->freeze_clock($instant += 100);
    pause_wal_writer();
    my $result = $work->();
    $server->lose_power;
    $server->freeze_clock($instant - 60);
    $server->start;
    return $result;
}

sub next_is_above {
    my ($generator, $name, $work) = @_;
    my $before = before_the_loss($work);
    my $after = $server->session->value("SELECT $generator");
    return cmp_ok($after, $after =~ /^[1-9]\d+$/ ? '>' : 'gt', $before, $name);
}

my $next = 'snowflake_nextval()';
my $insert = sub { $server->session->value('INSERT INTO ids DEFAULT VALUES RETURNING id') };
my $open;
my $move_horizon = sub { $open = $server->session->run('BEGIN', "SELECT $next") };

next_is_above($next, 'a committed ID', $insert);
next_is_above(
    $next,
    q{one under the horizon of a transaction that is still open},
    sub { $move_horizon->(); $insert->() }
);
next_is_above(
    $next,
    'one whose pages a checkpoint has written',
    sub { my $id = $insert->(); $server->superuser->run('CHECKPOINT'); $id }
);

if ($Snowid::Server::EDITION eq 'extension') {
    next_is_above(
        $next,
        'one in an unlogged table',
        sub {
            my $writer = $server->session->run('INSERT INTO scratch DEFAULT VALUES');
            $server->freeze_clock($instant += 100);
            $move_horizon->();
            $writer->value('INSERT INTO scratch DEFAULT VALUES RETURNING id');
        }
    );
    next_is_above(
        $next,
        q{a poller's answer},
        sub { $move_horizon->(); $open->run('ROLLBACK')->value('SELECT snowflake_settled()') }
    );
    next_is_above(
        'ulid_generate()',
        'and one for ULIDs, in a transaction that is still open',
        sub {
            ($open = $server->session)->run('SELECT ulid_generate()', 'BEGIN')
              ->value('SELECT ulid_settled()');
        }
    );
}

# Asynchronous commits are lost, the consumer's with the writers'.
for my $round (1 .. 3) {
    my $seen = before_the_loss(
        sub {
            my $session = $server->session;
            my @work = ('INSERT INTO outbox SELECT FROM generate_series(1, 20)', 'CALL consume()');
            $session->run(@work, 'SET synchronous_commit = off', $work[0]);
            $server->session->run($work[1]) if $round > 1;
            $server->superuser->run('CHECKPOINT') if $round > 2;
            $session->run(@work)->value('SELECT count(*) FROM outbox');
        }
    );
    my $session = $server->session;
    cmp_ok($session->value('SELECT count(*) FROM outbox'), '<', $seen, "round $round loses rows");
    $server->set_clock($instant - 60 - time);
    $session->run('INSERT INTO outbox SELECT FROM generate_series(1, 20)', 'CALL consume()');
    is(
        $session->value(
            "SELECT array_agg(id ORDER BY id)::text FROM delivered WHERE cursor = '$_'"),
        $session->value('SELECT array_agg(id ORDER BY id)::text FROM outbox'),
        "and the cursor on $_ has got each row that is left, and each new one, once"
    ) for qw(id serial);
}

# The simulation bites: a server that does not flush forgets an ID that a kill would have kept.
$server->reconfigure('fsync = off');
my $forgotten = before_the_loss($insert);
cmp_ok($server->session->value("SELECT $next"), '<', $forgotten, 'without fsync, IDs go back');

done_testing;
