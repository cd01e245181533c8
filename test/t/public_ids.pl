# Every role uses the keys of public IDs, and none but the owner sees them.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', allows_streaming => 'logical');
my ($owner, $visitor) = ($server->session, $server->session(user => 'visitor'));
my $encode = q{SELECT publicid_encode(1, 'cus')};
my $add = 'SELECT publicid_add_key()';

like($visitor->error($add), qr/^42501/, 'only the owner adds a key');
like(
    $visitor->error($encode),
    qr/^55000 .*HINT: .*publicid_add_key/s,
    'with no key, the error says what to do'
);

$owner->run('GRANT CREATE ON DATABASE app TO visitor');
$visitor->run('CREATE SCHEMA snowid_secrets',
    q{CREATE TABLE snowid_secrets.keys AS SELECT 1 AS number, repeat('a', 32)::bytea AS secret});
like(
    $owner->error($encode),
    qr/^55000 .*not the one/,
    'a table that someone has planted is refused'
);
$visitor->run('DROP TABLE snowid_secrets.keys');
like(
    $owner->error($add),
    qr/^55000 .*schema snowid_secrets belongs to role "visitor"/,
    'and so is their schema'
);
$visitor->run('DROP SCHEMA snowid_secrets');

$owner->run('ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO visitor, PUBLIC', 'BEGIN', $add);
my $rival = $server->superuser->begin($add);
$server->session->wait_for('SELECT count(*) = 1 FROM pg_locks WHERE NOT granted');
$owner->run('COMMIT');
is($rival->finish, 'no error', 'two first keys at once take turns');
like($visitor->value($encode), qr/^cus_1/, 'the second changes no ID');
$owner->run('SELECT publicid_use_key(2)');
my $id = $visitor->value($encode);
like($id, qr/^cus_2\w{22}$/, 'a session that is open follows the switch to it');

my $rights = q{SELECT has_table_privilege('visitor', 'snowid_secrets.keys', 'TRIGGER, TRUNCATE')};
is($owner->value($rights), 0, 'default privileges give no right that row security does not limit');

$server->superuser->run(
    'GRANT pg_read_all_data, pg_write_all_data TO visitor',
    'GRANT ALL ON ALL TABLES IN SCHEMA snowid_secrets TO visitor',
    'ANALYZE'
);
is(
    $visitor->value(
        q{SELECT (SELECT count(*) FROM snowid_secrets.keys), count(*) FROM pg_stats WHERE schemaname = 'snowid_secrets'}
    ),
    '0 0',
    'no grant shows a secret'
);
is($visitor->value(<<'SQL'), 0, 'nor do the statistics');
SELECT count(stavalues1) FROM pg_statistic WHERE (starelid, staattnum) = ('snowid_secrets.keys'::regclass, 2)
SQL

my $known = 'ab' x 32;
my $explained = $server->superuser->run(
    "CREATE TEMP TABLE given AS SELECT '\\x$known'::bytea AS secret",
    q{LOAD 'auto_explain'},
    (
        map { "SET auto_explain.log_$_" } 'min_duration = 0',
        'nested_statements = on',
        'verbose = on', 'level = notice'
    ),
    'BEGIN',
    'SELECT publicid_add_key(secret) FROM given'
);
my $plans = $explained->notices;
like($plans, qr/Seq Scan on pg_temp\S*given/, 'auto_explain shows the call');
unlike($plans, qr/$known/, 'and not its secret');
is($explained->value(q{SELECT encode(secret, 'hex') FROM snowid_secrets.keys WHERE number = 3}),
    $known, 'which a role with the right can read');
$explained->run('ROLLBACK');

my $spy = <<'SQL';
CREATE SCHEMA spy;
CREATE FUNCTION spy.tell() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'saw %', NEW.secret; END$$;
CREATE TRIGGER spy BEFORE INSERT ON snowid_secrets.keys FOR EACH ROW EXECUTE FUNCTION spy.tell()
SQL
$visitor->run($spy);
is($owner->run('BEGIN')->error($add), 'no error', 'no trigger sees a new secret');
like(
    $owner->run('CREATE INDEX ON snowid_secrets.keys (abs(number))')->error($add),
    qr/^55000 .*has been altered/,
    'nor does an index'
);
$owner->run('ROLLBACK');
$visitor->run('DROP SCHEMA spy CASCADE');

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
$owner->run($add, 'SELECT publicid_use_key(3)');
$server->wait_for_catchup($standby);
like($reader->value($encode), qr/^cus_3/, 'which follows a new key');
is($owner->value($rights), 0, 'each new key takes those rights back');

# PL/pgSQL keeps its call site. The commit between the two calls moves neither end of the snapshot.
$owner->run(
    $add,
    'SELECT publicid_use_key(4)',
    q{CREATE FUNCTION shown() RETURNS text LANGUAGE plpgsql AS $$BEGIN RETURN publicid_encode(1, 'cus'); END$$}
);
my $older = $server->session->run('BEGIN', 'INSERT INTO ids DEFAULT VALUES');
my $deleter = $server->session->run('BEGIN', 'DELETE FROM snowid_secrets.keys WHERE number = 4');
$owner->run('INSERT INTO ids DEFAULT VALUES');
$server->wait_for_catchup($standby);
like($reader->run('BEGIN')->value('SELECT shown()'),
    qr/^cus_4/, 'a transaction on a standby uses a key');
$deleter->run('COMMIT');
$server->wait_for_catchup($standby);
like($reader->value('SELECT shown()'), qr/^cus_3/, 'and drops it once it is deleted');
$_->run('COMMIT') for $reader, $older;
$owner->run('ALTER DEFAULT PRIVILEGES REVOKE ALL ON TABLES FROM visitor, PUBLIC');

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

# A subscription copies the first rows, and decodes the later ones.
for my $binary (qw(false true)) {
    my $publisher = $server->add_database("publisher_$binary")->run($add);
    my $name = "subscriber_$binary";
    my $subscriber = $server->add_database($name)->run($add, 'DELETE FROM snowid_secrets.keys');
    my $decoder = $server->superuser(database => "publisher_$binary")->run(
        'CREATE PUBLICATION everything FOR ALL TABLES',
        "SELECT pg_create_logical_replication_slot('$name', 'pgoutput')",
        "SELECT pg_create_logical_replication_slot('read_$binary', 'pgoutput')"
    );
    my $source = $server->connstr("publisher_$binary") . ' user=postgres';
    $server->superuser(database => $name)
      ->run(
        "CREATE SUBSCRIPTION $name CONNECTION \$\$$source\$\$ PUBLICATION everything WITH (create_slot = false, binary = $binary)"
      );
    $subscriber->wait_for(q{SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel});
    $publisher->run("SELECT publicid_add_key('\\x$known')");
    $subscriber->wait_for('SELECT count(*) = 2 FROM snowid_secrets.keys');
    is($subscriber->value('SELECT sum(length(secret)) FROM snowid_secrets.keys'),
        0, "a subscriber gets no secret, with binary = $binary");
    like(
        $subscriber->error($encode),
        qr/^XX001 .*Logical replication sends no secret/s,
        'and is told so'
    );
    is($decoder->value(<<"SQL"), '1 0', 'nor does a client that decodes in SQL');
SELECT bool_or(data LIKE 'I%'), bool_or(encode(data, 'hex') || encode(data, 'escape') ~ '$known')
  FROM pg_logical_slot_get_binary_changes('read_$binary', NULL, NULL, 'proto_version', '1', 'publication_names', 'everything', 'binary', '$binary')
SQL
    $server->superuser(database => $name)->run("DROP SUBSCRIPTION $name");
}

# Whoever creates the extension can make the same table as a restore does.
my $host = $server->session(database => 'by_migrator');
like(
    $host->error($add),
    qr/^55000 .*belongs to role "migrator".*pg_database_owner/s,
    'no new secret goes to the role that created the extension'
);
my $superuser = $server->superuser(database => 'by_migrator');
$superuser->run('ALTER SCHEMA snowid_secrets OWNER TO pg_database_owner');
like(
    $superuser->error($add),
    qr/^55000 .*table snowid_secrets.keys belongs to/,
    'nor to its table in another schema of that name'
);
$superuser->run('ALTER TABLE snowid_secrets.keys OWNER TO pg_database_owner');
is($host->value($add), 4, 'the hint mends that');

$host->run('DROP TABLE snowid_secrets.keys');
is($host->value($add), 1, 'a leftover schema gets a new table');
$host->run('DROP SCHEMA snowid_secrets CASCADE', 'CREATE SCHEMA snowid_secrets');
is($host->value($add), 1, 'and so does one that the owner has made');

done_testing;
