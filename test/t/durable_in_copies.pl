# Durable in each kind of copy, made on a server whose clock is behind.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $drift = q{snowid.max_drift = '1h'};
my $primary = Snowid::Server->create(
    'primary',
    allows_streaming => 'logical',
    has_archiving => 1,
    conf => $drift
);
my $fill = 'INSERT INTO ids SELECT FROM generate_series(1, 1000)';
$primary->backup('base');

my $standby = $primary->copy_of_backup('standby', 'base', has_streaming => 1, clock => -600);
$primary->session->run($fill);
$primary->wait_for_catchup($standby);
my $reader = $standby->session;
like($reader->error("SELECT $_()"), qr/^25006 .*$_\(\)/, "a standby refuses $_()")
  for qw(snowflake_nextval flake_generate);
is(
    $reader->error(
        q{SELECT ulid_generate(), uuidv7_generate(), uuidv6_generate(), ksuid_generate(), typeid_generate('a')}
    ),
    'no error',
    'a standby makes the random formats'
);
is(
    $reader->value(
        'SELECT horizon > (SELECT snowflake_timestamp(max(id)) FROM ids) FROM snowid_status'),
    1,
    'a standby shows the horizon'
);
$standby->promote;
$standby->is_durable('promotion');
is($reader->error($fill), 'no error', 'a session from before the promotion goes on');

my $admin = $primary->superuser->run(q{SELECT pg_create_restore_point('wanted')}, $fill);
my $last_segment = $admin->value('SELECT pg_walfile_name(pg_switch_wal() - 1)');
$admin->wait_for("SELECT last_archived_wal >= '$last_segment' FROM pg_stat_archiver");
my $recovered = $primary->copy_of_backup(
    'recovered', 'base',
    has_restoring => 1,
    standby => 0,
    clock => -600,
    conf => "recovery_target_name = wanted\nrecovery_target_action = promote\narchive_mode = off"
);
$recovered->session->wait_for('SELECT NOT pg_is_in_recovery()');
is($recovered->session->value('SELECT count(*) FROM ids'), 1000, 'recovery stops at its target');
$recovered->is_durable('point-in-time recovery');

my $target = Snowid::Server->create('target', clock => 1, conf => $drift);
$target->set_clock(-600);
my $dump = $primary->basedir . '/dump';
command_ok([ 'pg_dump', '-Fc', '-f', $dump, '-U', 'owner', '-d', $primary->connstr('app') ],
    'the owner dumps');
$target->session->run('CREATE DATABASE restored');
command_ok(
    [ 'pg_restore', '--exit-on-error', '-U', 'owner', '-d', $target->connstr('restored'), $dump ],
    'the owner restores');

# The restart takes away the guards, which would otherwise cover for a missing horizon.
$target->is_durable('dump and restore', database => 'restored');
$target->session->run('CREATE DATABASE cloned TEMPLATE restored');
$target->restart;
$target->is_durable('CREATE DATABASE ... TEMPLATE', database => 'cloned');

$target->restart;
$primary->session->run('CREATE PUBLICATION moving FOR TABLE ids');
my $source = $primary->connstr('app');
$target->superuser->run(
    "CREATE SUBSCRIPTION moving CONNECTION \$\$$source user=postgres\$\$ PUBLICATION moving");
my $owner = $target->session;
$owner->wait_for('SELECT count(*) = 2000 FROM ids');
is($owner->value('SELECT snowflake_nextval() < max(id) FROM ids'),
    1, 'logical replication brings no horizon');
$owner->run(
    "SELECT snowflake_advance(max(id)), snowflake_advance(max(coarse), $Snowid::Server::COARSE) FROM ids"
);
$target->crash;
$target->start;
$target->is_durable('a logical cut-over with snowflake_advance, and then a crash');

done_testing;
