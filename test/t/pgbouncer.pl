# Behind PgBouncer in transaction mode, a client's next ID comes from any backend.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $folder = $server->basedir;
my ($host, $port) = ($server->host, $server->port);
my $pool_port = PostgreSQL::Test::Cluster::get_free_port();
append_to_file("$folder/pgbouncer.ini", <<"INI");
[databases]
app = host=$host port=$port user=owner
[pgbouncer]
unix_socket_dir = $host
listen_port = $pool_port
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
pidfile = $folder/pgbouncer.pid
INI
my $pool = IPC::Run::start([ 'pgbouncer', "$folder/pgbouncer.ini" ], '>&', "$folder/pgbouncer.log");
END { local $? = $?; $pool->kill_kill if $pool }
Snowid::Session::wait_until(sub { -S "$host/.s.PGSQL.$pool_port" });

local $ENV{PGMAXPROTOCOLVERSION} = '3.0';    # a beta's clients ask for one that does not exist
my $session = $server->session->run(<<'SQL');
CREATE TABLE calls (n serial, client integer, backend integer DEFAULT pg_backend_pid(),
                    id bigint PRIMARY KEY DEFAULT snowflake_nextval(), ulid ulid UNIQUE DEFAULT ulid_generate())
SQL
Snowid::Server::loads_succeed(
    [
        $server->start_load(
            'INSERT INTO calls (client) VALUES (:client_id)',
            qw(-c 12 -t 300 -p), $pool_port
        )
    ],
    '12 clients share 3 backends'
);
is($session->value(<<'SQL'), '3600 1 1', 'each client sees its IDs rise as it changes backend');
SELECT count(*), bool_or(backend <> last_backend), bool_and(id > last_id AND ulid > last_ulid)
  FROM (SELECT *, lag(backend) OVER w AS last_backend, lag(id) OVER w AS last_id, lag(ulid) OVER w AS last_ulid
          FROM calls WINDOW w AS (PARTITION BY client ORDER BY n)) AS pairs
SQL

done_testing;
