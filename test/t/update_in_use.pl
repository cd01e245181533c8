# What users have built on a past release survives its update, in both editions.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1d'});
$server->superuser->run('CREATE ROLE trusted');

my $contents = <<'SQL';
SELECT (SELECT md5(array_agg(t ORDER BY id)::text) FROM app.things t),
       (SELECT n::text FROM app.newest n), (SELECT count(*) FROM app.layouts), (TABLE app.status),
       (SELECT count(*) FROM app.things t
         WHERE EXISTS (SELECT FROM app.things WHERE ulid_timestamp(ulid) = ulid_timestamp(t.ulid) OFFSET 0)),
       (SELECT count(*) FROM pg_views WHERE schemaname = 'app')
SQL
my @guarded = qw(snowflake_nextval snowid_create_partitions snowid_adopt);
my $rights = <<"SQL";
SELECT string_agg(DISTINCT concat_ws(' ', proname, role, has_function_privilege(role, oid, 'EXECUTE')), ', '),
       has_table_privilege('visitor', 'snowid_status', 'SELECT'),
       has_table_privilege('trusted', 'snowid_status', 'SELECT')
  FROM pg_proc, unnest('{visitor, trusted}'::name[]) AS role
 WHERE proname = ANY ('{@{[ join ',', @guarded ]}}')
SQL

sub guard_routines {
    my ($superuser, @names) = @_;
    my $routines = $superuser->value(
        "SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE proname = ANY ('{@{[ join ',', @names ]}}')"
    );
    return $superuser->run(
        "REVOKE ALL ON ROUTINE $routines FROM PUBLIC",
        "GRANT ALL ON ROUTINE $routines TO trusted, owner"
    );
}

# Returns a superuser's session in the copy.
sub restored {
    my ($old, $name) = @_;
    my $copy = $old->database . '_' . $name =~ s/\W/_/gr;
    $server->session->run("CREATE DATABASE $copy");
    is($server->restore($server->dump_database($old->database, 'postgres'), $copy, 'postgres'),
        q{}, "$name restores");
    return $server->superuser(database => $copy);
}

for my $release (Snowid::Release::all()) {
    my $old = Snowid::Release->install($server, @$release);
    my $owner = $old->session;
    $server->set_clock(0);
    $owner->run('SELECT snowid_set_worker_id(7)') if $release->[0] eq 'portable';
    is($old->run_file('test/releases/in_use.sql'), q{}, "@$release: is filled");
    cmp_ok($owner->value(q{SELECT count(*) FROM pg_views WHERE viewname ^@ 'on_'}),
        '>', 40, "@$release: with a view on each public function");
    my $before = $owner->value($contents);
    is(restored($old, "@$release")->value($contents), $before, "@$release: and reads the same");

    guard_routines($old->session('postgres'), @guarded)->run(
        'REVOKE ALL ON snowid_status FROM PUBLIC',
        'GRANT SELECT ON snowid_status TO trusted, owner'
    );
    my $rights_before = $owner->value($rights);
    my $writer = $old->session->run('BEGIN', 'INSERT INTO app.things DEFAULT VALUES');
    is($old->update, 'no error', "@$release: updates, while a transaction holds a new ID");
    is($writer->error('INSERT INTO app.things DEFAULT VALUES; ROLLBACK'),
        'no error', "@$release: which goes on");
    is($owner->run('SET enable_seqscan = off', 'SET jit = off')->value($contents),
        $before, "@$release: rows, views, indexes and the worker id are as before");
    is($owner->value($rights), $rights_before, "@$release: and so are grants and revocations");
    is(restored($old, "@$release updated")->value($rights),
        $rights_before, "@$release: a dump carries those");
    like($owner->error(q{INSERT INTO app.things (ulid) VALUES ('no ULID')}),
        qr/^22P02/, "@$release: bad values still fail");

    $server->stop;    # takes away the guards
    $server->set_clock(-600);
    $server->start;
    is(
        $old->session->value(
            <<'SQL'), '1 1 1', "@$release: the horizon holds, with the clock behind");
WITH new AS (INSERT INTO app.things DEFAULT VALUES RETURNING *)
SELECT bool_and(now() < old.created_at), bool_and(new.id > old.id), bool_and(new.js > old.js)
  FROM new, app.things AS old
SQL
}
$server->set_clock(0);

my $waiting = Snowid::Release->install($server, 'extension', '0.2.0');
$waiting->run_file('test/releases/in_use.sql');
my $plan = $waiting->session->handle->selectcol_arrayref(
    q{EXPLAIN SELECT FROM app.things WHERE snowflake_timestamp(id) >= date '2025-06-05'});
like("@$plan", qr/\(snowid_instant\(/, 'before the update, the planner uses the names of 0.2.0');

# A view that was made with 0.1.0, in a dump of 0.2.0.
my $twice = Snowid::Release->install($server, 'extension', '0.1.0');
$twice->session->run(
    'CREATE TABLE pending (id serial PRIMARY KEY)',
    q{CREATE VIEW planned AS SELECT bool_or(rewrites_table) FROM snowid_adopt_plan('pending')},
    q{ALTER EXTENSION snowid UPDATE TO '0.2.0'}
);
is(restored($twice, 'the plan of 0.1.0')->value('TABLE planned'), 1, 'and its view works');
is($twice->update . $twice->session->value('TABLE planned'), 'no error1', 'as after the update');

# A made-up past, in which a function had fewer arguments and another has since gone.
for my $edition (qw(extension portable)) {
    my $old = Snowid::Release->install($server, $edition, '0.2.0');
    my $author = $old->session($edition eq 'portable' ? 'owner' : 'postgres');
    $author->run('ALTER EXTENSION snowid DROP FUNCTION snowid_adopt_schema_plan')
      if $edition eq 'extension';
    $author->run(<<'SQL');
DROP FUNCTION snowid_adopt_schema_plan;
CREATE FUNCTION snowid_adopt_schema_plan(schema text)
RETURNS TABLE (step integer, statement text, lock text, rewrites_table boolean, undo text, note text)
LANGUAGE sql AS 'SELECT 1, text $$$$, text $$$$, false, text $$$$, text $$$$';
CREATE FUNCTION snowid_gone() RETURNS integer RETURN 1
SQL
    $author->run(
        $edition eq 'portable'
        ? "COMMENT ON FUNCTION $_ IS 'snowid: of old'"
        : "ALTER EXTENSION snowid ADD FUNCTION $_"
    ) for qw(snowid_adopt_schema_plan snowid_gone);
    guard_routines($author, 'snowid_adopt_schema_plan');
    my $owner = $old->session->run(
        'CREATE TABLE pending (id serial PRIMARY KEY)',
        q{CREATE VIEW planned AS SELECT bool_or(rewrites_table) FROM snowid_adopt_schema_plan('public')},
        'CREATE VIEW stuck AS SELECT snowid_gone()'
    );
    like($old->update, qr/view public.stuck depends/, "$edition: no update drops a user's view");
    $owner->run('DROP VIEW stuck');
    is($old->update, 'no error', "$edition: a function gains arguments");
    is($owner->value(q{SELECT (TABLE planned), to_regproc('snowid_gone')}),
        '1 NULL', "$edition: a view on it gets today's result");
    like(
        $old->session('visitor')->error(q{SELECT snowid_adopt_schema_plan('public')}),
        qr/^42501 .* function snowid_adopt_schema_plan/,
        "$edition: its grants carry over"
    );
    is(restored($old, "$edition with that view")->value('TABLE planned'), 1, 'and the view works');
}

done_testing;
