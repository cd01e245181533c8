# What one backend does reaches the others, whatever they hold.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = '1h'\nsnowid.cache = 100"
);
my ($holder, $owner) = ($server->session, $server->session);

sub is_covered {
    my ($session, $name) = @_;
    my $id = $session->value('SELECT snowflake_nextval()');
    return is($session->value("SELECT snowflake_timestamp($id) < horizon FROM snowid_status"), 1,
        $name);
}

# With the clock stopped, a run and a horizon would last for ever.
$server->freeze_clock;

# Runs grow with their transaction, and claim 1 + 2 + 4 + ... + 64 IDs before the first full one.
my $held =
  $holder->run('BEGIN')->value('SELECT max(snowflake_nextval()) FROM generate_series(1, 128)');
is($owner->value('SELECT snowflake_nextval()') - $held,
    100, 'a transaction holds a run of snowid.cache IDs');
is($holder->value('SELECT snowflake_nextval()') - $held, 1, 'and serves from it');

my $imported = $owner->value(q{SELECT snowflake_make(now() + '100 ms', 1023, 4095)});
$owner->run("SELECT snowflake_advance($imported)");
cmp_ok($holder->value('SELECT snowflake_nextval()'),
    '>', $imported, 'advance ends the runs of others');
$holder->run('COMMIT');
my $horizon = $owner->value('SELECT horizon FROM snowid_status');
$owner->run('SELECT snowflake_advance(0)');
is($owner->value('SELECT horizon FROM snowid_status'), $horizon,
    'advance never lowers the horizon');
like($owner->error('SELECT snowflake_advance(-1)'), qr/^22003/, 'advance refuses what is no ID');

$owner->run('CREATE SEQUENCE moments', <<'SQL');
CREATE FUNCTION advance_and_check() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  target timestamptz := now() + nextval('moments') * interval '1 ms';
BEGIN
  PERFORM snowflake_advance(snowflake_min(target));
  ASSERT (SELECT horizon > target FROM snowid_status);
END$$
SQL
Snowid::Server::loads_succeed(
    [
        $server->start_load(
            'SELECT advance_and_check() FROM generate_series(1, 5000)',
            qw(-c 4 -j 2 -t 1)
        )
    ],
    'backends that move the horizon at once never move it back'
);

my $impatient = 'SELECT snowflake_advance(0), snowflake_nextval() FROM generate_series(1, 300)';
Snowid::Server::loads_succeed(
    [ $server->start_load("SET lock_timeout = 1;\n$impatient", qw(-c 32 -j 2 -t 2)) ],
    "lock_timeout does not end a wait for the horizon's lock");
is($owner->run('SET lock_timeout = 7', $impatient)->value('SHOW lock_timeout'),
    '7ms', 'and stays as it was');
$owner->run('RESET lock_timeout');

$server->set_clock(600);
$holder->run('SELECT snowflake_nextval()');
$server->set_clock(10);
$server->superuser->run('SELECT snowid_reset()');
is($holder->value(q{SELECT snowflake_timestamp(snowflake_nextval()) < now() + '1 min'}),
    1, 'reset ends the runs of others');
$server->set_clock(20);
is_covered($holder, 'and their horizons');

$server->freeze_clock;
$holder->run('SELECT snowflake_nextval()');
$owner->run('DROP EXTENSION snowid CASCADE', 'CREATE EXTENSION snowid');
is_covered($holder, 'after DROP and CREATE EXTENSION, the new horizon is written');

$owner->run('DROP EXTENSION snowid', 'BEGIN', 'CREATE EXTENSION snowid');
my $rolled_back = $owner->value('SELECT snowflake_nextval()');
$owner->run('ROLLBACK');
$holder->run('CREATE EXTENSION snowid');
is_covered($owner, 'so it is after a rolled-back CREATE EXTENSION');
cmp_ok($holder->value('SELECT snowflake_nextval()'),
    '>', $rolled_back, 'whose IDs do not come again');

$owner->run(
    'BEGIN',
    'DROP EXTENSION snowid',
    'CREATE EXTENSION snowid',
    q{SELECT snowflake_advance(snowflake_min(now() + '1 hour 1 min'))}
);
like($owner->error('SELECT snowflake_nextval()'),
    qr/^55000/, 'a horizon inside a transaction holds');
$owner->run('ROLLBACK');
is_covered($owner, 'and goes with its sequence');

done_testing;
