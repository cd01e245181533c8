# Backends that meet at the horizon, each stopped at the worst moment by a lock that it needs.
# The clock stands still, so a stale horizon would serve for ever, and no timeout ends a wait.
# After autovacuum of a catalog, a new connection would wait for one of those locks too.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = '2h'\nsnowid.worker_id = 0\nautovacuum = off"
);
my ($admin, $gate) = ($server->superuser, $server->superuser);
my $next_id = 'SELECT snowflake_nextval()';
my $instant = time + 10;

sub at_new_instant {
    $server->freeze_clock($instant += 10);
    return $server->session->value($next_id);
}

# Starts a statement. If it waits for a lock, that is left to finish.
sub attempt {
    my ($session, $statement) = @_;
    my $blocked = 'SELECT pg_blocking_pids(' . $session->pid . ") <> '{}'";
    $session->begin($statement);
    Snowid::Session::wait_until(sub { $session->handle->pg_ready || $admin->value($blocked) });
    return 'waits' if !$session->handle->pg_ready;
    $session->handle->pg_result;
    return 'goes on';
}

# Returns a new session that is stopped inside a statement, until the gate rolls back.
sub stop_inside {
    my ($obstacle, $statement) = @_;
    my $session = $server->session;
    $gate->run('BEGIN', $obstacle);
    attempt($session, $statement) eq 'waits' or die "$obstacle did not stop $statement";
    return $session;
}

sub let_go {
    my ($session) = @_;
    $gate->run('ROLLBACK');
    my $outcome = $session->finish;
    return $outcome eq 'no error' || die $outcome;
}

# A generator opens snowid_writer right after it has read the horizon, and before any lock.
my $after_the_read = 'ALTER SEQUENCE snowid_writer CACHE 1';

# A backend's first setval reads pg_sequence, which reading the horizon never does.
my $before_the_store = 'LOCK pg_catalog.pg_sequence';
my $imported_id = q{SELECT snowflake_make(now() + '1 min', 1023, 4095)};

at_new_instant();
my $reader = stop_inside($after_the_read, $next_id);
my $imported = $admin->value($imported_id);
$admin->run("SELECT snowflake_advance($imported)");
let_go($reader);
cmp_ok($reader->value('SELECT snowflake_currval()'),
    '<', $imported, 'an ID that began before an advance has read the old horizon');
cmp_ok($reader->value($next_id), '>', $imported, 'and the next is above the advance');

$instant += 60;
at_new_instant();
$imported = $admin->value($imported_id);
my $advancer = stop_inside($before_the_store, "SELECT snowflake_advance($imported)");
$reader = $server->session;
is(attempt($reader, $next_id), 'goes on', 'reading the horizon takes no lock');
cmp_ok($reader->value('SELECT snowflake_currval()'),
    '<', $imported, 'an ID in the middle of an advance reads the old horizon');
let_go($advancer);
cmp_ok($reader->value($next_id), '>', $imported, 'and the next is above the advance');

$instant += 3600;
my $far_ahead = at_new_instant();
$instant -= 3000;
$server->freeze_clock($instant);
$reader = stop_inside($after_the_read, $next_id);
$admin->run('SELECT snowid_reset()');
let_go($reader);
cmp_ok($reader->value('SELECT snowflake_currval()'),
    '>', $far_ahead, 'an ID that began before a reset has read the old horizon');
$server->freeze_clock($instant += 10);
my $id = $reader->value($next_id);
is($admin->value("SELECT snowflake_timestamp($id) = now(), now() < horizon FROM snowid_status"),
    '1 1', 'and the next follows the clock, under a horizon that is stored');

at_new_instant();
$reader->run($next_id);
$server->freeze_clock($instant + 0.22);
my $mover = stop_inside($before_the_store, $next_id);
is(attempt($reader, $next_id),
    'goes on', 'nobody waits for a backend that moves the horizon in good time');
is(attempt($server->session, $next_id), 'goes on', 'not even a new session');
$server->freeze_clock($instant + 0.26);
is(attempt($reader, $next_id), 'waits', 'but an ID past the old horizon waits for the new one');
let_go($mover);
is($reader->finish, 'no error', 'and is then made');

done_testing;
