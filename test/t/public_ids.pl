# Every role uses the keys of public IDs, and none but the owner sees them.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', allows_streaming => 1);
my ($owner, $visitor) = ($server->session, $server->session(user => 'visitor'));
my $encode = q{SELECT publicid_encode(1, 'cus')};

like($visitor->error('SELECT publicid_add_key()'), qr/^42501/, 'only the owner adds a key');
like(
    $visitor->error($encode),
    qr/^55000 .*HINT: .*publicid_add_key/s,
    'with no key, the error says what to do'
);

$owner->run('GRANT CREATE ON DATABASE app TO visitor');
$visitor->run('CREATE SCHEMA snowid_secrets',
    q{CREATE TABLE snowid_secrets.keys AS SELECT 1 AS number, repeat('a', 32)::bytea AS secret});
like($owner->error($_), qr/^55000 .*not the one/, "a table that someone has planted is refused: $_")
  for $encode, 'SELECT publicid_add_key()';
$visitor->run('DROP SCHEMA snowid_secrets CASCADE');

$owner->run('ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO visitor',
    'BEGIN', 'SELECT publicid_add_key()');
my $rival = $server->superuser->begin('SELECT publicid_add_key()');
$server->session->wait_for('SELECT count(*) = 1 FROM pg_locks WHERE NOT granted');
$owner->run('COMMIT');
is($rival->finish, 'no error', 'two first keys at once take turns');
my $id = $visitor->value($encode);
like($id, qr/^cus_2\w{22}$/, 'a session that is open uses the newest key');

$server->superuser->run('GRANT pg_read_all_data TO visitor',
    'GRANT ALL ON ALL TABLES IN SCHEMA snowid_secrets TO visitor', 'ANALYZE');
is(
    $visitor->value(
        q{SELECT (SELECT count(*) FROM snowid_secrets.keys), count(*) FROM pg_stats WHERE schemaname = 'snowid_secrets'}
    ),
    '0 0',
    'no grant shows a secret'
);

$visitor->run(
    'CREATE SCHEMA own',
    'CREATE TABLE own.many WITH (parallel_workers = 2) AS SELECT generate_series(1, 10000) AS n',
    'SET parallel_setup_cost = 0',
    'SET parallel_leader_participation = off'
);
my $in_workers =
  q{SELECT count(*) FROM own.many WHERE publicid_decode(publicid_encode(n, 'a'), 'a') = n};
like(
    $visitor->value("EXPLAIN (ANALYZE, FORMAT YAML) $in_workers"),
    qr/Workers Launched: 2/,
    'parallel workers encode and decode'
);
is($visitor->value($in_workers), 10000, 'with the same keys');
$visitor->run('DROP SCHEMA own CASCADE');

$server->backup('base');
my $standby = $server->copy_of_backup('standby', 'base', has_streaming => 1);
my $reader = $standby->session(user => 'visitor');
is($reader->value($encode), $id, 'so does a standby');
$owner->run('SELECT publicid_add_key()');
$server->wait_for_catchup($standby);
like($reader->value($encode), qr/^cus_3/, 'which follows a new key');

$server->superuser->run('CREATE ROLE migrator LOGIN');
my $dump = $server->dump_database('app', 'owner');
for (['owner'], [ 'migrator', '--no-owner', '--no-acl' ]) {
    my ($role, @options) = @$_;
    $owner->run("CREATE DATABASE by_$role", "GRANT CREATE ON DATABASE by_$role TO $role");
    $server->session(database => "by_$role")->run("GRANT CREATE ON SCHEMA public TO $role");
    is($server->restore($dump, "by_$role", $role, @options),
        q{}, "the owner's dump is restored by $role");
    is(
        $server->session(database => "by_$role", user => 'visitor')
          ->value("SELECT publicid_decode('$id', 'cus'), count(*) FROM snowid_secrets.keys"),
        '1 0',
        'with its keys, still hidden'
    );
}

done_testing;
