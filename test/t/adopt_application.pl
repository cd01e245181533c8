# What an adoption sees of a running application's SQL, and what that gets from the old sequence.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server =
  Snowid::Server->create('main', conf => 'shared_preload_libraries = pg_stat_statements');
my $owner = $server->session->run('CREATE TABLE tasks (id serial PRIMARY KEY, n integer)',
    'CREATE TABLE jobs (task_id integer REFERENCES tasks, priority integer)');
my $unseen = q{SELECT min(problem) FROM snowid_adopt_check('tasks') WHERE object = 'application'};
like($owner->value($unseen), qr/not seen.*not installed/, 'the report says what it cannot see');
my $admin = $server->superuser->run('CREATE EXTENSION pg_stat_statements');
like($owner->value($unseen), qr/not seen.*all roles/, q{such as another role's statements});
$admin->run('GRANT pg_read_all_stats TO owner');
is($owner->value($unseen), 'NULL', 'and no more once it can');

my %warnings_for = (
    q{SELECT FROM jobs WHERE task_id = ANY ('{1}'::int[])} => 1,
    q{SELECT FROM jobs, unnest('{1}'::integer[]) AS wanted WHERE wanted = jobs.task_id} => 1,
    q{SELECT FROM tasks WHERE "id" = CAST('1' AS int4)} => 1,
    q{SELECT tasks.id::smallint FROM tasks} => 1,
    q{SELECT nextval('tasks_id_seq')} => 1,
    q{SELECT count(*)::int FROM jobs WHERE task_id = 1::bigint AND priority = 2::int} => 0,
    q{SELECT id::integer FROM ids} => 0,
);

for my $statement (sort keys %warnings_for) {
    $admin->run('SELECT pg_stat_statements_reset()');
    is(
        $owner->run($statement)
          ->value(q{SELECT count(*) FROM snowid_adopt_check('tasks') WHERE severity <> 'info'}),
        $warnings_for{$statement}, $statement
    );
}
my $adopt = q{CALL snowid_adopt('tasks', allow_rewrite => true, layout => 'default')};
like(
    $owner->run('SELECT id::int FROM tasks')->error($adopt),
    qr/^55000.*statement SELECT id::int/s,
    'such a statement stops the adoption'
);
$admin->run('SELECT pg_stat_statements_reset()');
$owner->run($adopt);

my $load = $server->start_load(<<'SQL', qw(-M prepared -c 4 -t 1000));
INSERT INTO tasks (n) VALUES (1) RETURNING id \gset
SELECT 1 / (lastval() = :id AND currval('tasks_id_seq') = :id)::integer;
SQL
$load->finish;
is($owner->value('SELECT count(*) FROM tasks'), 4000, 'each of several writers reads its own ID');

$server->crash;
$server->start;
$owner = $server->session;
like($owner->error(q{SELECT nextval('tasks_id_seq')}),
    qr/^2200H/, 'nextval still fails after a crash');
$server->add_database('restored');
is($server->restore($server->dump_database('app', 'owner', qw(-t tasks)), 'restored', 'owner'),
    q{}, 'a dump restores');
like($server->session(database => 'restored')->error(q{SELECT nextval('tasks_id_seq')}),
    qr/^2200H/, 'and there too');

done_testing;
