# Preloading changes no promise, and reserves the shared memory.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create(
    'main',
    clock => 1,
    conf => "snowid.max_drift = '1h'\nrestart_after_crash = on"
);
$server->append_conf('postgresql.conf', 'max_locks_per_transaction = 10');
my $overflow_locks = 'SELECT count(pg_advisory_xact_lock(n)) FROM generate_series(1, 1000000) AS n';

# The lock table grows in steps of some kB, so what it leaves may be enough for snowid. Each restart
# shifts the start of the spare memory, until it is not.
my $spare_bytes = 'SELECT size FROM pg_shmem_allocations WHERE name IS NULL AND off IS NOT NULL';
for my $connections (50 .. 99) {
    $server->append_conf('postgresql.conf', "max_connections = $connections");
    $server->restart;
    $server->session->error($overflow_locks);
    last if $server->pg_version->major >= 19 || $server->superuser->value($spare_bytes) < 2000;
}
SKIP: {
    skip 'from PostgreSQL 19 on, the lock table does not grow', 1
      if $server->pg_version->major >= 19;
    cmp_ok($server->superuser->value($spare_bytes),
        '<', 2000, 'the lock table takes all spare memory');
}
my $outcome = $server->session->error('SELECT snowflake_nextval()');
if ($server->pg_version >= 17) {
    is($outcome, 'no error', 'from 17 on, snowid needs none of it');
}
else {
    like($outcome, qr/^53200 .*HINT: .*shared_preload_libraries/s, 'the error names preloading');
}

$server->append_conf('postgresql.conf', "shared_preload_libraries = snowid\nsnowid.worker_id = 5");
$server->restart;
is(
    $server->superuser->value(q{SELECT count(*) FROM pg_shmem_allocations WHERE name = 'snowid'}),
    $server->pg_version < 17 ? 1 : 0,
    'before 17, the postmaster sets its memory aside'
);
like(
    $server->session->error($overflow_locks),
    qr/out of shared memory/,
    'the lock table overflows again'
);
is($server->session->value('SELECT (snowflake_decode(snowflake_nextval())).worker_id'),
    5, 'preloaded, it has its memory');
like(
    eval { $server->session(options => '-c snowid.worker_id=9') } // $@,
    qr/permission denied/,
    'a user cannot connect with a worker id'
);
isnt(
    substr($server->session->value('SELECT ulid_generate()'), -12),
    substr($server->session->value('SELECT ulid_generate()'), -12),
    'backends inherit no random bytes'
);

my $victim = $server->session->run('INSERT INTO ids DEFAULT VALUES');
my $bystander = $server->session;
kill 'KILL', $victim->pid;
Snowid::Session::wait_until(sub { $bystander->error('SELECT') ne 'no error' });
$server->step_clock(-60);
Snowid::Session::wait_until(
    sub {
        eval { $server->session }
    }
);
$server->is_durable('the postmaster makes its memory anew after a crash');

done_testing;
