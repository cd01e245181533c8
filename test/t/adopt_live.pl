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
    my ($dump) = run_command(
        [
            'pg_dump', '--schema-only',
            '--table=(public|busy).*', '-U',
            'owner', '-d',
            $server->connstr($database)
        ]
    );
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

# A whole schema, while transactions read a view and write its tables in either order.
$session->run(<<'SQL');
CREATE SCHEMA busy;
CREATE TABLE busy.a (id serial PRIMARY KEY, b integer);
CREATE TABLE busy.b (id serial PRIMARY KEY, a integer REFERENCES busy.a);
ALTER TABLE busy.a ADD FOREIGN KEY (b) REFERENCES busy.b;
CREATE VIEW busy.both AS SELECT a.id FROM busy.a JOIN busy.b ON b.a = a.id
SQL
my @loads = map {
    $server->start_load(
        "BEGIN;\nINSERT INTO busy.$_->[0] DEFAULT VALUES;\nSELECT FROM busy.both LIMIT 1;\nINSERT INTO busy.$_->[1] DEFAULT VALUES;\nCOMMIT;",
        qw(-c 2 -T 120 -R 200)
    )
} [qw(a b)], [qw(b a)];
$session->wait_for('SELECT count(*) > 50 FROM busy.a');
$session->run('RESET lock_timeout', q{CALL snowid_adopt_schema('busy', allow_rewrite => true)});
$session->wait_for('SELECT count(*) > 50 FROM busy.b WHERE id > 2 ^ 53');
is($session->value(q{SELECT count(*) FROM pg_stat_activity WHERE application_name = 'pgbench'}),
    4, 'a schema is adopted, and no transaction fails');
$_->kill_kill for @loads;

# Adoption gives way where it would deadlock.
$session->run(
    'CREATE TABLE first (id serial PRIMARY KEY)',
    'CREATE TABLE second (id integer REFERENCES first)'
);
$blocker->run('BEGIN', 'INSERT INTO second DEFAULT VALUES');
$session->begin(q{CALL snowid_adopt('first', allow_rewrite => true)});
$blocker->wait_for(
    q{SELECT count(*) = 1 FROM pg_locks WHERE NOT granted AND relation = 'second'::regclass});
is(
    $blocker->error('INSERT INTO first DEFAULT VALUES; COMMIT') . ', ' . $session->finish,
    'no error, no error',
    'locks in opposite orders cost neither side its transaction'
);

# So it does once its attempts outlast deadlock_timeout. PostgreSQL looks for a deadlock only once in a
# wait, so the one who closes the circle after that would be cancelled.
$server->superuser->run(q{ALTER ROLE owner SET deadlock_timeout = '200 ms'});
my ($adopter, $application) = map { $server->session } 1 .. 2;
$server->superuser->run('ALTER ROLE owner RESET deadlock_timeout');
$session->run(
    'CREATE TABLE third (id serial PRIMARY KEY)',
    'CREATE TABLE fourth (id integer REFERENCES third)'
);
$blocker->run('BEGIN', 'TABLE fourth');
$adopter->begin(q{CALL snowid_adopt('third', allow_rewrite => true)});
my $waits =
  q{SELECT count(*) = 1 FROM pg_locks WHERE NOT granted AND relation = 'fourth'::regclass};
$session->wait_for("$waits AND now() - waitstart > '600 ms'");
my $long_wait = $session->value('SELECT now()');
$application->run('BEGIN', 'TABLE third');
$session->wait_for("$waits AND waitstart > '$long_wait'");
$blocker->run('COMMIT');
is(
    $application->error('SELECT pg_sleep(0.4); TABLE fourth; COMMIT') . ', ' . $adopter->finish,
    'no error, no error',
    'nor do they after many attempts'
);

# Two adoptions that both make one view again.
$session->run(
    (map { "CREATE TABLE $_ (id serial PRIMARY KEY)" } qw(east west)),
    'CREATE VIEW shared AS SELECT east.id AS east, west.id AS west FROM east, west'
);
$blocker->run('BEGIN', 'TABLE shared');
my @rivals = map {
    $server->session->run(q{SET lock_timeout = '30s'})
      ->begin("CALL snowid_adopt('$_', allow_rewrite => true)")
} qw(east west);
$session->wait_for(
    sprintf q{SELECT count(*) = 1 FROM pg_locks WHERE NOT granted AND pid = %d
                 AND mode = 'AccessExclusiveLock'}, $_->pid
) for @rivals;
$blocker->run('COMMIT');
is(join(', ', map { $_->finish } @rivals), 'no error, no error', 'adoptions take turns at a view');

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
