# A database of each past release stays whole at each stage of its way to this one.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1d'});

sub run_file {
    my ($database, $file) = @_;
    my (undef, $errors) = run_command(
        [
            qw(psql -Xq1 -U owner -v ON_ERROR_STOP=1 -c),
            'SET client_min_messages = warning',
            '-f', "test/releases/$file", '-d', $server->connstr($database)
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

sub is_whole {
    my ($stage, $database, $before) = @_;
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
    return;
}

for my $version (qw(0.1.0 0.2.0 0.3.0)) {
    $server->stop;
    $server->set_clock(0);
    $server->start;
    my $old = Snowid::Release->install_with_own_library($server, 'extension', $version);
    my $database = $old->database;
    is(run_file($database, 'fill.sql'), q{}, "$version: its own library writes the rows");
    my $has_gist = $version ge '0.3.0';
    my $book = q{INSERT INTO booked VALUES ('01K00000000123456789ABCDEF', '[1, 5)')};
    $old->session->run(
        'CREATE TABLE booked (room ulid, during int4range, EXCLUDE USING gist (room WITH =, during WITH &&))',
        $book,
        'CREATE VIEW by_text AS SELECT room FROM booked WHERE room = lower(room::text)'
    ) if $has_gist;
    my $before = contents($old->session);
    cmp_ok(scalar keys %$before, '>', 25, "$version: of many relations");
    my $dump = $server->dump_database($database, 'owner');

    is_whole("$version with the new library", $old->replace_library->database, $before);

    my $misread = 'BEGIN; INSERT INTO misread DEFAULT VALUES; ROLLBACK';
    is($old->session->error($misread), 'no error',
        "$version: a stored misreading works until then");

    like(
        $old->update,
        qr/^55000 (?=.*misread_js_check)(?=.*column at ).*misread_times/s,
        "$version: and then stops the update"
    );
    $old->session->run('DROP INDEX misread_times',
        'ALTER TABLE misread DROP CONSTRAINT misread_js_check, ALTER COLUMN at DROP EXPRESSION');
    like(
        $old->session->run('ALTER EXTENSION snowid UPDATE')->notices,
        qr/WARNING: .*column created_at .*index \S*counted_times/s,
        "$version: updates, and names what may hold the time of a counted ID"
    );
    is_whole("$version updated", $database, $before);
    is(run_file($database, 'program.sql'), q{}, "$version: its SQL still runs");

    $server->session->run("CREATE DATABASE ${database}_restored");
    is($server->restore($dump, "${database}_restored", 'owner'), q{},
        "$version: its dump restores");
    is_whole("$version restored", "${database}_restored", $before);

    my $restored = $server->session(database => "${database}_restored");
    like(
        $restored->run('SET enable_seqscan = off')->value('EXPLAIN (FORMAT YAML) TABLE compared'),
        qr/Merge Cond|Hash Cond|Index Cond/,
        "$version: with operators that the planner knows"
    );
    like($restored->error($book), qr/^23P01/, "$version: and its exclusion constraint")
      if $has_gist;
}

done_testing;
