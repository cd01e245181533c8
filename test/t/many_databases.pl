# Each database has a horizon of its own, and all share the guards.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my $fill = 'INSERT INTO ids SELECT FROM generate_series(1, 10)';
my $admin = $server->superuser(database => 'postgres');

my $ahead = $server->add_database('ahead');
$ahead->run(q{SELECT snowflake_advance(snowflake_min(now() + '1 year'), 'default')});
like(
    $ahead->notices,
    qr/WARNING: .*further ahead of the clock/,
    'advancing far ahead gives a warning'
);
like($ahead->error('SELECT snowflake_nextval()'),
    qr/^55000/, 'a horizon far ahead holds up its database');
is($ahead->value(q{SELECT drift > '364 days' FROM snowid_status}), 1, 'whose status shows it');
is(
    $server->session->value(
        'SELECT snowflake_timestamp(snowflake_nextval()) <= clock_timestamp(), drift FROM snowid_status'
    ),
    '1 00:00:00',
    'and no other'
);

# The server remembers 64 horizons. With the clock stopped, none of them is safely in the past.
my @databases = map { "copy$_" } 1 .. 70;
my $strategy = $server->pg_version >= 15 ? 'STRATEGY file_copy' : q{};
$admin->run(map { "CREATE DATABASE $_ TEMPLATE app $strategy" } @databases);
$server->session(database => $_)->run($fill) for qw(copy1 copy70);
$server->freeze_clock;
my @ids;
for my $database ((@databases) x 2) {
    push @ids,
      $server->session(database => $database)
      ->value('INSERT INTO ids (coarse) VALUES (NULL) RETURNING id');
}
is(scalar(grep { $ids[$_] > $ids[ $_ - 1 ] } 1 .. $#ids),
    $#ids, 'IDs rise across more databases than are remembered');
is($server->session->value(q{SELECT drift <= '1 s' FROM snowid_status}),
    1, 'and forgetting adds up to no drift');
like($server->session(database => 'ahead')->error('SELECT snowflake_nextval()'),
    qr/^55000/, 'the horizon far ahead still holds');

$server->crash;
$server->set_clock(-600);
$server->start;
$server->is_durable("after a crash, in $_", database => $_) for qw(copy1 copy70);

done_testing;
