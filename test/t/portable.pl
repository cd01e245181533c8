# What is the portable edition's own: its generator, its installation, and dumps between the editions.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my $owner = $server->add_database('plain', 'portable');
my $visitor = $server->session(database => 'plain', user => 'visitor');
my $worker = 'SELECT (snowflake_decode(snowflake_generate())).worker_id';

is($visitor->value($worker), 0, 'any role makes IDs');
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

my @loads =
  map { $server->start_load($_, qw(-c 6 -t 150), { database => 'plain' }) }
  'INSERT INTO calls SELECT FROM generate_series(1, 20)',
  "BEGIN;\nINSERT INTO calls DEFAULT VALUES;\nROLLBACK;\nINSERT INTO calls DEFAULT VALUES;";
for (1 .. 6) {
    $server->step_clock(-0.02);
    $owner->run('SELECT pg_sleep(0.05)');
}
is(scalar(grep { $_->finish } @loads),
    2, '12 clients insert and roll back, while the clock steps back');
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

$owner->run($worker,
    q{SELECT setval('snowid_counter_1', last_value | 2097100) FROM snowid_counter_1});
$server->step_clock(-7200);
like($owner->error($worker), qr/^55000 .*s behind/, 'beyond max_drift, it refuses');
cmp_ok($owner->value('SELECT last_value & 2097151 FROM snowid_counter_1'),
    '<', 1_500_000, 'and failing calls do not count on into the next tick');

# There and back, each time to a clock that is further behind.
$server->set_clock(60);
$server->session->run(<<'SQL');
ALTER TABLE ids DROP flake;
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_nextval('js53');
CREATE TABLE things (id snowflake PRIMARY KEY DEFAULT snowflake_generate(), js js_id, ulid ulid UNIQUE DEFAULT ulid_generate(),
                     ksuid ksuid DEFAULT ksuid_generate(), held uuid DEFAULT ulid_to_uuid(ulid_generate()), v7 uuid DEFAULT uuidv7_generate(),
                     short text DEFAULT shortid_generate(), typeid text DEFAULT typeid_generate('thing'), layout snowflake_layout DEFAULT 'js53',
                     at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED, parent ulid REFERENCES things (ulid) CHECK (parent < ulid));
CREATE INDEX ON things (ulid_timestamp(ulid));
CREATE VIEW newest AS SELECT max(id) AS id, max(ulid) AS ulid, min(ksuid) FROM things WHERE ulid > '01K00000000123456789ABCDEF' AND ulid <> held;
CREATE TABLE logs (id ulid DEFAULT ulid_generate()) PARTITION BY RANGE (id);
CALL snowid_create_partitions('logs', now() - interval '1 day', now() + interval '1 day', '1 day');
CREATE TABLE adopted (id serial PRIMARY KEY);
CALL snowid_adopt('adopted', allow_rewrite => true, keep_lastval => true);
INSERT INTO things SELECT FROM generate_series(1, 50);
INSERT INTO logs DEFAULT VALUES
SQL
my $contents =
  'SELECT array_agg(t ORDER BY ksuid)::text, (SELECT newest::text FROM newest), (SELECT array_agg(id)::text FROM logs) FROM things t';

sub has_moved {
    my ($name, $from, $to) = @_;
    my ($source, $target) = map { $server->session(database => $_) } $from, $to;
    is($target->value($contents), $source->value($contents), "$name: every row reads the same");
    is($target->value(<<'SQL'), '1 1 1', "$name: new IDs are above the old, with the clock behind");
WITH made AS (INSERT INTO things DEFAULT VALUES RETURNING *), counted AS (INSERT INTO adopted DEFAULT VALUES)
SELECT bool_and(now() < old.at), bool_and(made.id > old.id), bool_and(made.js > old.js) FROM made, things AS old
SQL
    return;
}

my ($script) = run_command([ 'pg_dump', '-U', 'owner', '-d', $server->connstr('app') ]);
$server->set_clock(-60);
$server->add_database('hosted', 'portable');
$script =~ s/^(CREATE|COMMENT ON) EXTENSION .*\n//mg;
IPC::Run::run([ qw(psql -Xq -U owner -d), $server->connstr('hosted') ],
    \$script, \my $output, \my $errors);
is($errors, q{}, 'a dump of the extension restores');
has_moved('to the portable edition', 'app', 'hosted');

my $dump = $server->dump_database('hosted', 'owner');
my $patterns = $server->session(database => 'hosted')
  ->value(q{SELECT string_agg(pattern, E'\n') FROM snowid_portable_entries() AS pattern});
IPC::Run::run(
    [ 'pg_restore', '--list', $dump ],
    '|', [ 'grep', '-vE', '-e', $patterns ],
    '>', "$dump.list"
);
$server->set_clock(-120);
$server->restart;
my $back = $server->add_database('back');
is($server->restore($dump, 'back', 'owner', '--use-list', "$dump.list"),
    q{}, 'a dump of the portable edition restores beside the extension');
is($back->value(q{SELECT count(*) FROM pg_class WHERE relname ~ 'snowid_(counter|floor)'}),
    0, 'and leaves that edition behind');
has_moved('back to the extension', 'hosted', 'back');

done_testing;
