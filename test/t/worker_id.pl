# The worker id is never silently 0.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', conf => 'snowid.worker_id = 5');
my $worker = 'SELECT (snowflake_decode(snowflake_nextval())).worker_id';
my $status = 'SELECT worker_id, worker_id_source FROM snowid_status';
my $lasting = $server->session;

is($lasting->value($worker), 5, 'from the file');
is($lasting->value($status), '5 configuration file', 'the status says so');
$server->reconfigure('snowid.worker_id = 6');
is($lasting->value($worker), 6, 'changed by a reload');

for (
    [ 'seven', 'invalid value' ],
    [ -1, 'invalid value' ],
    [ q{}, 'invalid value' ],
    [ 1 << 48, 'invalid value' ],
    [ 1024, 'does not fit' ]
  )
{
    my ($value, $message) = @$_;
    $server->reconfigure("snowid.worker_id = '$value'");
    like($_->error($worker), qr/^22023 .*$message/, "'$value' in the file is an error")
      for $lasting, $server->session;
}
is($lasting->value('SELECT (flake_decode(flake_generate())).worker_id'),
    1024, 'a Flake has room for more');

$server->append_conf('postgresql.conf',
    "snowid.worker_id = 'junk'\nshared_preload_libraries = snowid");
$server->restart;
like(
    $server->session->error($worker),
    qr/^22023 .*"junk".*configuration file/s,
    'junk is an error when preloaded too'
);
is(
    $server->session->value("$status, ulid_generate()"),
    'NULL configuration file',
    'while the status and ULIDs work'
);
like($server->superuser->error(q{ALTER SYSTEM SET snowid.worker_id = 'junk'}),
    qr/^22023/, 'ALTER SYSTEM refuses junk');

$server->append_conf('postgresql.conf', "snowid.worker_id = 5\nshared_preload_libraries = ''");
$server->restart;
$server->superuser->run('ALTER DATABASE app SET snowid.worker_id = 7',
    'ALTER ROLE visitor SET snowid.worker_id = 8');
is($server->session->value("$status, LATERAL ($worker) AS made (made) WHERE made = worker_id"),
    '7 database', 'set for a database');
is($server->session(user => 'visitor')->value($worker), 8, 'set for a role');

$server->reconfigure(
    "snowid.max_drift = '1h'\nsnowid.max_wait = 7\nsnowid.cache = 3\nsnowid.rewrite_time_filters = off"
);
$server->session->run(<<'SQL');
CREATE TABLE many WITH (parallel_workers = 2) AS SELECT generate_series(1, 1000) AS n;
CREATE FUNCTION loads_snowid() RETURNS text PARALLEL SAFE LANGUAGE plpgsql
  AS $$BEGIN PERFORM ulid_generate(); RETURN current_setting('snowid.max_drift'); END$$
SQL
my $parallel = $server->session->run('SET parallel_setup_cost = 0', 'SET parallel_tuple_cost = 0');
my $loading = 'SELECT min(loads_snowid()), max(loads_snowid()) FROM many';
like($parallel->value("EXPLAIN (FORMAT YAML) $loading"),
    qr/Gather/, 'a parallel query is first to load the library');
is($parallel->value($loading), '1h 1h', 'all its processes have the settings');
is(
    $parallel->value(
        join ', ', $worker,
        map { "current_setting('snowid.$_')" } qw(max_wait cache rewrite_time_filters)
    ),
    '7 7ms 3 off',
    'and the session keeps them'
);

for my $option (qw(snowid.worker_id=9 snowid.worker_id=0 snowid.worker_id= snowid.max_drift=1)) {
    my $displaced = $server->session(options => "-c $option");
    like(
        $displaced->error($worker),
        qr/^55000 .*is lost in this session/,
        "displaced by -c $option"
    );
    $server->reconfigure(q{});
    like($displaced->error($worker), qr/^55000/, 'and a reload does not hide it');
}
is($server->session->run('SET snowid.worker_id = 9')->value($worker),
    7, 'a SET before loading is dropped');
like($server->session->run($worker)->error('SET snowid.worker_id = 9'),
    qr/^42501/, 'a SET after loading is refused');
is($server->superuser(options => '-c snowid.worker_id=9')->value($worker),
    9, 'a superuser may connect with one');
like($server->superuser->run(q{SET snowid.worker_id = 'junk'})->error($worker),
    qr/^22023/, 'junk set before loading is an error');

done_testing;
