# The portable edition's generator.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my $owner = $server->add_database('plain', 'portable');
my $visitor = $server->session(database => 'plain', user => 'visitor');
my $worker = 'SELECT (snowflake_decode(snowflake_generate())).worker_id';

my $picked = $visitor->value($worker);
is($picked >> 9, 1, 'any role makes IDs, with a worker id from 512 to 1023');
is(
    $visitor->value('SELECT worker_id, worker_id_source FROM snowid_status'),
    "$picked automatic",
    'which the status shows'
);
is(
    $visitor->value(q{SELECT (snowflake_decode(snowflake_generate('js53'), 'js53')).worker_id}),
    8 + $picked % 8,
    'a narrow layout keeps its top bit and its lowest'
);
is($server->install_portable('plain') . $owner->value($worker), $picked, 'it is picked once');
my %picks = map { $server->add_database("pick_$_", 'portable')->value($worker) => 1 } 1 .. 3;
isnt(join(q{ }, keys %picks), $picked, 'and by each database for itself');

$owner->run(
    q{CREATE TABLE both_kinds (n serial, id bigint DEFAULT snowflake_generate(), js bigint DEFAULT snowflake_generate('js53'))},
    q{GRANT ALL ON both_kinds, both_kinds_n_seq TO visitor; SELECT setval('both_kinds_n_seq', 41)}
);
my $insert = 'INSERT INTO both_kinds DEFAULT VALUES';
is($owner->run($insert)->value('SELECT lastval()'), 42, 'a Snowflake leaves lastval() alone');
is($visitor->run($insert, $worker)->value('SELECT lastval()'), 43, 'for any role');
is($owner->value('SELECT lastval(), last_value FROM snowid_lastval'),
    '42 0', 'and shows it to no other session');

like($visitor->error($_), qr/^42501/, "but cannot $_")
  for 'SELECT snowid_set_worker_id(1)', 'SELECT snowflake_advance(1)', 'SELECT snowid_reset()',
  q{SELECT setval('snowid_counter_1', 0)}, q{SELECT setval('snowid_horizon', 0)},
  'SELECT _snowid_set_floor(0, true)';
$owner->run(
    'SELECT snowid_set_worker_id(5)',
    'CREATE TABLE calls (n bigserial, backend integer DEFAULT pg_backend_pid(), id bigint DEFAULT snowflake_generate(), ulid ulid DEFAULT ulid_generate(),'
      . q{ tight bigint DEFAULT snowflake_generate('epoch=0 tick=1ms time=44 worker=4 sequence=5'))}
);
is($visitor->value($worker), 5, 'the owner sets the worker id, for open sessions too');
is($server->install_portable('plain') . $owner->value($worker),
    5, 'running the file again keeps it');
like(
    $server->install_portable('app'),
    qr/has the extension/,
    'the file refuses a database with the extension'
);
like(
    $server->session(database => 'plain')
      ->error("SET snowid.worker_id = 6; SELECT pg_sleep(0.002); $worker"),
    qr/^22023/,
    'the setting is not silently ignored'
);
is(
    $server->superuser(database => 'plain')->run(q{LOAD 'snowid'}, 'SELECT pg_sleep(0.002)')
      ->value($worker),
    5,
    q{but a loaded library's default is}
);

my @loads =
  map { $server->start_load($_, qw(-c 6 -t 150), { database => 'plain' }) }
  'INSERT INTO calls SELECT FROM generate_series(1, 20)',
  "BEGIN;\nINSERT INTO calls DEFAULT VALUES;\nROLLBACK;\nINSERT INTO calls DEFAULT VALUES;";
for (1 .. 6) {
    $server->step_clock(-0.02);
    $owner->run('SELECT pg_sleep(0.05)');
}
Snowid::Server::loads_succeed(\@loads,
    '12 clients insert and roll back, while the clock steps back');
is(
    $owner->value(
        <<'SQL'), '18900 18900 18900 1', 'no ID comes twice, and those of each backend rise');
SELECT count(DISTINCT id), count(DISTINCT tight), count(DISTINCT ulid), bool_and(rises)
  FROM (SELECT *, id > lag(id) OVER (PARTITION BY backend ORDER BY n) AS rises FROM calls) AS ordered
SQL

like($owner->error(q{SELECT FROM calls WHERE ulid = '01k00000000123456789abcdef'}),
    qr/^22P02/, 'another spelling of a ULID fails, and does not just match nothing');

my $locks = q{SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'};
is($visitor->run('BEGIN', 'SELECT pg_sleep(0.002)', $worker)->value($locks),
    0, 'an open transaction holds no lock of the generator');
$visitor->run('COMMIT', 'SET lock_timeout = 1');
$owner->run('BEGIN', 'SELECT _snowid_lock_counters(), pg_sleep(0.002)');
$visitor->begin($worker);
$server->session->wait_for(
    'SELECT count(*) = 1 FROM pg_locks WHERE NOT granted AND waitstart < now() - interval \'50 ms\''
);
$server->superuser->run('SELECT pg_cancel_backend(' . $visitor->pid . ')');
like($visitor->finish, qr/^57014/, 'a wait for the lock outlasts lock_timeout, and ends on cancel');
is($owner->run('COMMIT')->value($locks), 0, 'which leaves none behind');

# The owner stands for a session that is opening the tick after the last.
$owner->run('BEGIN', <<'SQL');
SELECT pg_advisory_xact_lock('snowid_counter_1'::regclass::integer, (last_value >> 21)::bit(32)::integer), pg_sleep(0.002)
  FROM snowid_counter_1
SQL
my @followers = ($visitor, $server->session(database => 'plain'));
$server->step_clock(1);
$_->begin('SELECT snowflake_generate()') for @followers;
$server->session->wait_for(
    q{SELECT count(*) = 2 FROM pg_locks WHERE NOT granted AND mode = 'ShareLock'});
$owner->run('ROLLBACK');
is(
    join(q{, }, (map { $_->finish } @followers), $owner->value($locks)),
    'no error, no error, 0',
    'others wait for it together, and go on if it fails'
);

$owner->run($worker,
    q{SELECT setval('snowid_counter_1', last_value | 2097100) FROM snowid_counter_1});
$server->step_clock(-7200);
like($owner->error($worker), qr/^55000 .*s behind/, 'beyond max_drift, it refuses');
cmp_ok($owner->value('SELECT last_value & 2097151 FROM snowid_counter_1'),
    '<', 1_500_000, 'and failing calls do not count on into the next tick');

done_testing;
