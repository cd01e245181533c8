# Users keep the statements of plans in migration files. Those of 0.2.0 run after the update, from
# wherever it interrupted them.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main');

# Each schema is widened up to that kind of statement before the update.
my %stops_at = (
    unstarted => 'snowid_widen_prepare',
    prepared => 'snowid_widen_backfill',
    filled => 'CREATE .*INDEX',
    indexed => 'snowid_widen_swap',
    swapped => 'snowid_widen_validate',
    replanned => 'snowid_widen_swap',
    abandoned => 'snowid_widen_swap'
);
my $tables = <<'SQL';
CREATE TABLE users (id serial PRIMARY KEY CHECK (id > 0), name text);
CREATE TABLE posts (author integer NOT NULL REFERENCES users, title text, UNIQUE (author, title));
CREATE INDEX by_shard ON posts ((author % 16), lower(title) DESC) INCLUDE (author)
  WITH (fillfactor = 70) WHERE author > 0;
CREATE INDEX by_text ON users ((id::text));
CREATE INDEX ranges ON users USING brin (id int4_minmax_multi_ops);
CREATE VIEW authors AS SELECT id, title FROM users JOIN posts ON author = id;
INSERT INTO users (name) SELECT n FROM generate_series(1, 50) AS n;
INSERT INTO posts SELECT id, name FROM users
SQL

sub state_of {
    my ($session, $schema) = @_;
    return $session->value(<<"SQL");
SELECT (SELECT concat_ws(' ', pg_typeof(min(id)), sum(id)) FROM $schema.authors),
       (SELECT string_agg(relname, ',' ORDER BY relname) FROM pg_class
         WHERE relnamespace = '$schema'::regnamespace AND relkind = 'i'),
       (SELECT bool_and(convalidated) FROM pg_constraint WHERE connamespace = '$schema'::regnamespace),
       (SELECT count(*) FROM pg_proc WHERE pronamespace = '$schema'::regnamespace)
SQL
}

sub column_of {
    my ($session, $query) = @_;
    return @{ $session->handle->selectcol_arrayref($query) };
}

sub errors_of {
    my ($session, @statements) = @_;
    return join "\n", grep { $_ ne 'no error' } map { $session->error($_) } @statements;
}

for my $edition (qw(extension portable)) {
    my $old = Snowid::Release->install($server, $edition, '0.2.0');
    my $owner = $old->session;
    my %rest;
    for my $schema (sort keys %stops_at) {
        $owner->run("CREATE SCHEMA $schema; SET LOCAL search_path = $schema; $tables");
        my @plan = column_of($owner, "SELECT statement FROM snowid_widen_plan('$schema.users')");
        $owner->run(shift @plan) while $plan[0] !~ $stops_at{$schema};
        $rest{$schema} = \@plan;
    }
    my $narrow = state_of($owner, 'unstarted');
    my $wide = $narrow =~ s/^integer/bigint/r;

    $owner->run(<<'SQL');
CREATE TABLE accounts (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY);
CREATE TABLE events (account integer REFERENCES accounts, day integer) PARTITION BY LIST (day);
CREATE TABLE monday PARTITION OF events FOR VALUES IN (1);
CREATE INDEX events_by_shard ON events ((account % 4));
ALTER INDEX monday_expr_idx RENAME TO named_by_hand;
INSERT INTO accounts DEFAULT VALUES
SQL
    my $adoption = q{snowid_adopt_plan('accounts', keep_lastval => true)};
    my @adopt = column_of($owner, "SELECT statement FROM $adoption ORDER BY step");
    my @undo = column_of($owner, "SELECT undo FROM $adoption WHERE undo <> '' ORDER BY step DESC");
    like("@adopt", qr/snowid_name_partition_index/, "$edition: the adoption calls a routine");

    is($old->update, 'no error', "$edition: updates");
    like(
        $owner->value(
            q{SELECT string_agg(object, ' ') FROM snowid_check() WHERE problem ~ 'half done'}),
        qr/prepared\.users/,
        "$edition: the check sees a widening that is half done"
    );
    $rest{replanned} =
      [ column_of($owner, q{SELECT statement FROM snowid_widen_plan('replanned.users')}) ];
    $rest{abandoned} = [q{CALL snowid_widen_abandon('abandoned.users')}];

    for my $schema (sort keys %rest) {
        is(
            errors_of($owner, @{ $rest{$schema} }) . state_of($owner, $schema),
            $schema eq 'abandoned' ? $narrow : $wide,
            "$edition: a widening, $schema"
        );
    }

    my $insert =
      q{INSERT INTO accounts DEFAULT VALUES RETURNING pg_typeof(id), id > 1e15, to_regclass('named_by_hand')};
    is(
        errors_of($owner, @adopt) . $owner->run('BEGIN')->value($insert),
        'bigint 1 named_by_hand',
        "$edition: an adoption"
    );
    is(
        errors_of($owner, 'ROLLBACK', @undo) . $owner->value($insert),
        'integer 0 named_by_hand',
        "$edition: and its undo"
    );
}

done_testing;
