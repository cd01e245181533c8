# A database of 0.1.0 stays whole at each stage of its way to this version.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1d'});
$server->session->run('CREATE DATABASE old');
$server->session(database => 'old')->run(q{CREATE EXTENSION snowid VERSION '0.1.0'});

sub use_library {
    my ($library) = @_;
    return $server->superuser(database => 'old')
      ->run("UPDATE pg_proc SET probin = '\$libdir/$library' WHERE probin ~ 'snowid'");
}

sub run_file {
    my ($database, $file) = @_;
    my (undef, $errors) = run_command(
        [
            qw(psql -Xq1 -U owner -v ON_ERROR_STOP=1 -c), 'SET client_min_messages = warning',
            '-f', "test/releases/0.1.0/$file",
            '-d', $server->connstr($database)
        ]
    );
    return $errors;
}

sub contents {
    my ($session) = @_;
    my $relations = $session->handle->selectcol_arrayref(<<'SQL');
SELECT relname FROM pg_class c WHERE relowner = 'owner'::regrole AND relkind IN ('r', 'v', 'm') AND relname !~ '^logs'
SQL
    return {
        map {
            $_ => $session->value("SELECT md5(string_agg(r::text, '' ORDER BY r::text)) FROM $_ r")
        } @$relations
    };
}

my ($folder) = run_command([ 'pg_config', '--pkglibdir' ]);
SKIP: {
    skip 'no git history to build the library of 0.1.0 from, so this one writes the rows', 1
      unless -e "$folder/snowid-0.1.0.so";
    use_library('snowid-0.1.0');
    like($server->session(database => 'old')->error(q{SELECT 'sonyflake2'::snowflake_layout}),
        qr/^22P02/, 'the library of 0.1.0 writes the rows');
}
is(run_file('old', 'fill.sql'), q{}, 'the database is filled');
my $before = contents($server->session(database => 'old'));
cmp_ok(scalar keys %$before, '>', 25, 'with many relations');
my $dump = $server->dump_database('old', 'owner');
use_library('snowid');

sub is_whole {
    my ($stage, $database) = @_;
    $server->stop;    # takes away the guards
    $server->step_clock(-600);
    $server->start;
    my $session = $server->session(database => $database);
    is_deeply(contents($session), $before, "$stage: the values are unchanged");

    $session->run('SET enable_seqscan = off', 'SET jit = off');
    for my $type (qw(typed ulid ksuid)) {
        my @lost = grep {
            $session->value(
                "SELECT count(*) FROM everything WHERE (SELECT count(*) FROM ${type}_$_ WHERE id = $type) = 1"
            ) != 500
        } qw(btree hash minmax minmax_multi bloom parts);
        is("@lost", q{}, "$stage: each index and partition of $type finds each row");
    }
    is($session->run('BEGIN')
          ->value(
            <<'SQL'), '1 1 1 1 1 1', "$stage: new IDs are above the old, with the clock behind");
WITH new AS (INSERT INTO everything DEFAULT VALUES RETURNING *)
SELECT bool_and(now() < old.created_at), bool_and(new.id > old.id), bool_and(new.typed > old.typed), bool_and(new.js > old.js),
       bool_and(new.short > old.short), bool_and(new.flake > old.flake)
  FROM new, everything AS old
SQL
    $session->run('ROLLBACK');
    return is(run_file($database, 'program.sql'), q{}, "$stage: its SQL still runs");
}

is_whole('the new library alone', 'old');

$server->session(database => 'old')->run('ALTER EXTENSION snowid UPDATE');
is_whole('updated', 'old');

$server->session->run('CREATE DATABASE restored');
is($server->restore($dump, 'restored', 'owner'), q{}, 'the old dump restores');
is_whole('restored', 'restored');

$server->superuser(database => 'old')->run(
    'CREATE SCHEMA "New $$ home"',
    'GRANT USAGE ON SCHEMA "New $$ home" TO PUBLIC',
    'ALTER EXTENSION snowid SET SCHEMA "New $$ home"',
    'ALTER DATABASE old SET search_path = public, "New $$ home"'
);
is_whole('moved', 'old');

done_testing;
