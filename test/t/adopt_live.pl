# Adoption under write load, and a dump of the result.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $session = $server->session->run(<<'SQL');
CREATE TABLE parents (id serial PRIMARY KEY);
CREATE TABLE children (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, parent integer REFERENCES parents);
CREATE TABLE parts (id uuid PRIMARY KEY DEFAULT gen_random_uuid()) PARTITION BY HASH (id);
CREATE TABLE parts_all PARTITION OF parts FOR VALUES WITH (MODULUS 1, REMAINDER 0)
SQL

sub schema_of {
    my ($database) = @_;
    my ($dump) =
      run_command([ 'pg_dump', '--schema-only', '-U', 'owner', '-d', $server->connstr($database) ]);
    return $dump =~ s/^\\(un)?restrict .*//mgr;
}

my $before = schema_of('app');
my $load = $server->start_load('INSERT INTO parents DEFAULT VALUES', qw(-c 3 -T 120));
$session->wait_for('SELECT count(*) > 100 FROM parents');

# A reader of the referencing table lets adoption get its first lock, and not its second.
my $blocker = $server->session->run('BEGIN', 'SELECT FROM children');
like(
    $session->error(q{SET lock_timeout = 500; CALL snowid_adopt('parents', allow_rewrite => true)}),
    qr/^55P03/, 'lock_timeout fires'
);
is(schema_of('app'), $before, 'and nothing has changed');
$blocker->run('COMMIT');

$session->run(map { "CALL snowid_adopt('$_', allow_rewrite => true)" } qw(parents children parts));
like($session->notices, qr/To undo:.*TYPE integer/s, 'adoption says how to undo it');
$session->wait_for('SELECT count(*) > 100 FROM parents WHERE id > 2 ^ 53');
is($session->value(q{SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'}),
    3, 'no writer has failed');
$load->kill_kill;

# A row that commits while adoption waits for the table counts too.
$session->run('CREATE TABLE raced (id bigserial PRIMARY KEY)');
$blocker->run('BEGIN', 'INSERT INTO raced VALUES (9e18)');
$session->begin(q{CALL snowid_adopt('raced')});
$blocker->wait_for(
    q{SELECT count(*) = 1 FROM pg_locks WHERE NOT granted AND relation = 'raced'::regclass});
$blocker->run('COMMIT');
like($session->finish, qr/^55000 .*holds 9000000000000000000/s,
    'a value above the next ID is seen');

my $dump = $server->basedir . '/dump';
$session->run('CREATE DATABASE restored');
command_ok([ 'pg_dump', '-Fc', '-f', $dump, '-U', 'owner', '-d', $server->connstr('app') ],
    'an adopted database dumps');
command_ok(
    [ 'pg_restore', '--exit-on-error', '-U', 'owner', '-d', $server->connstr('restored'), $dump ],
    'and restores');
is(schema_of('restored'), schema_of('app'), 'to the same schema');
is(
    $server->session(database => 'restored')
      ->value('INSERT INTO parents DEFAULT VALUES RETURNING id > (SELECT max(id) FROM parents)'),
    1,
    'whose IDs go on rising'
);

done_testing;
