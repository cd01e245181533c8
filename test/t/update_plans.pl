# The update refuses while a widening is half done. The statements of an adoption, which users keep
# in migration files, run after it.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main');

for my $release (grep { $_->[1] ne '0.1.0' } Snowid::Release::all()) {
    my $old = Snowid::Release->install($server, @$release);
    my $owner = $old->session->run(
        'CREATE TABLE users (id serial PRIMARY KEY, boss integer REFERENCES users)',
        'CREATE TABLE posts (id serial PRIMARY KEY)',
        q{CREATE VIEW steps AS SELECT * FROM snowid_widen_plan('posts')},
        $release->[1] eq '0.2.0'
        ? ()
        : q{CREATE VIEW more AS SELECT * FROM snowid_convert_plan('posts', 'uuid')}
    );
    my @steps = $owner->steps_of(q{snowid_widen_plan('users')});
    my $validation = pop @steps;
    $owner->run(@steps, ($owner->steps_of('steps'))[0]);
    like(
        $old->update,
        qr/half done, in public.posts, public.users.*snowid_widen_abandon/s,
        "@$release: refused before and after a swap"
    );
    $owner->run($validation, q{CALL snowid_widen_abandon('posts')});
    is($old->update, 'no error', "@$release: updates once they are finished or abandoned");
    is(
        $owner->run($owner->steps_of('steps'))
          ->value('INSERT INTO posts DEFAULT VALUES RETURNING pg_typeof(id)'),
        'bigint', "@$release: and a view gives today's plan"
    );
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
