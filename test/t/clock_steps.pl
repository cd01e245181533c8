# A clock that steps back, stops, or leaps ahead.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '10min'});
my $session = $server->session;
my $fill = 'INSERT INTO ids SELECT FROM generate_series(1, 100)';
my $random_ids = 'SELECT ulid_generate(), uuidv7_generate(), uuidv6_generate()';

sub random_ids_after {
    my ($earlier) = @_;
    my @earlier = split / /, $earlier;
    my @later = split / /, $server->session->value($random_ids);
    return scalar grep { $later[$_] gt $earlier[$_] } 0 .. 2;
}

$session->run($fill);
my $before = $session->value($random_ids);
$server->step_clock(-300);
$server->is_durable('back a little: IDs count on from the last');
is(random_ids_after($before), 3, 'back a little: ULIDs and UUIDs stay in order');
is($session->error('INSERT INTO ids SELECT FROM generate_series(1, 5000)'),
    'no error', 'back a little: IDs carry into later ticks');
is(
    $session->value(
        q{SELECT drift BETWEEN '3 min' AND '6 min', overflow_waits, clock_waits FROM snowid_status}
    ),
    '1 0 0',
    'back a little: there is drift, and nothing waits'
);

$server->set_clock(-3600);
for my $generator (qw(snowflake_nextval shortid_generate flake_generate)) {
    like(
        $session->error("SELECT $generator()"),
        qr/^55000 .*the clock is 3[56]\d\d\.\d+ s behind.*HINT: .*max_wait.*max_drift.*snowid_reset/s,
        "back an hour: $generator() refuses, with the gap and the ways out"
    );
}
is($session->value('SELECT clock_waits, refusals FROM snowid_status'),
    '0 3', 'back an hour: it does not wait first');
is(random_ids_after($before), 0, 'back an hour: ULIDs and UUIDs follow the clock');
is(random_ids_after($session->value($random_ids)), 3, 'back an hour: and are in order from there');
is(scalar(() = slurp_file($server->logfile) =~ /the clock stepped back/g),
    3, 'back an hour: each format logs it once');

# A Flake's guard has the same shape as a ULID's.
like($session->error('SELECT flake_generate()'), qr/^55000/, 'a ULID in between lowers no guard');
$server->set_clock(-300);
$server->is_durable('mended: IDs go on above the old ones');

$server->set_clock(0);
$server->freeze_clock;
is($session->value(<<'SQL'), '4096 1', 'frozen: one millisecond gives 4096 IDs');
SELECT count(DISTINCT id), count(DISTINCT snowflake_timestamp(id))
  FROM (SELECT snowflake_nextval() FROM generate_series(1, 4096)) AS made (id)
SQL
like(
    $session->error('SET snowid.max_wait = 0; SELECT snowflake_nextval()'),
    qr/^55000 .*the clock has stopped/,
    'frozen: the 4097th fails after max_wait'
);
is($session->value(<<'SQL'), '1 1', 'frozen: ULIDs carry into the next tick');
SELECT array_agg(id) = array_agg(id ORDER BY id), ulid_timestamp(max(id)) > now()
  FROM (SELECT ulid_generate() FROM generate_series(1, 66000)) AS made (id)
SQL
my $waiter = $server->session->run(q{SET snowid.max_wait = '5min'})->begin($fill);
$session->wait_for('SELECT overflow_waits = 2 FROM snowid_status');
$server->set_clock(5);
is($waiter->finish, 'no error', 'frozen: the 4097th gets the next tick when the clock moves');

my $other = $server->add_database('other');
$server->set_clock(86_400 * 365);
$session->run($fill);
$other->run('SELECT snowflake_nextval()');
$server->set_clock(5);
like(
    $session->error($fill),
    qr/^55000 .*the clock is 3153\d{4}\.\d+ s behind/,
    'far forward, then mended: refused'
);
my $superuser = $server->superuser->run('SELECT snowid_reset()');
like(
    $superuser->notices,
    qr/WARNING: .*can repeat them.*unused snowid.worker_id/s,
    'a reset warns of what it gives up'
);
is($session->value(q{SELECT snowflake_timestamp(snowflake_nextval()) - now() < '1 min'}),
    1, 'after it, IDs follow the clock');
like($other->error('SELECT snowflake_nextval()'),
    qr/^55000/, 'another database keeps its promise until its own reset');
$server->restart;
is($server->session->error($fill), 'no error', 'the reset outlasts a restart');

$server->set_clock(86_400 * 365 * 80);
like(
    $server->session->error($fill),
    qr/^2200H .*past the layout's last date/,
    'past the last date: refused'
);
$server->set_clock(-86_400 * 365 * 40);
like(
    $server->session->error($fill),
    qr/^22008 .*before the layout's epoch/,
    'before the epoch: refused'
);
$server->set_clock(5);
is($server->session->error($fill), 'no error', 'neither refusal has moved a guard');

$server->session->run(q{SELECT snowflake_advance(snowflake_min(now() + '1 day'), 'default')});
like(
    $server->complaints,
    qr/^\(error,clock,.*behind earlier IDs/m,
    'the check reports a clock that is behind'
);

done_testing;
