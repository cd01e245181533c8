# ULIDs and UUIDv7s follow a clock that is far behind. No reader may then pass over a row.
use strict;
use warnings;

use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1);

for my $format (qw(ulid uuidv7)) {
    my $type = $format eq 'ulid' ? 'ulid' : 'uuid';
    $server->set_clock(0);
    my $owner = $server->add_database($format)->run(
        (
            map { "CREATE TABLE $_ (id $type PRIMARY KEY DEFAULT ${format}_generate(), n integer)" }
              qw(events imports)
        ),
        q{CALL snowid_add_cursor('events', 'c')}
    );
    my $importer = $server->session(database => $format);
    my $poll = q{SELECT string_agg(n::text, ',') FROM snowid_poll(NULL::events, 'c')};

    # Another database's ID takes the server's order back, and the clock returns a little short.
    my $stumble_to = sub {
        $server->set_clock(-3600);
        $server->session->run("SELECT ${format}_generate()");
        $server->set_clock(@_);
    };

    $importer->run('BEGIN', 'INSERT INTO imports DEFAULT VALUES');
    $stumble_to->(-5);
    my $id = $importer->value('INSERT INTO imports DEFAULT VALUES RETURNING id');
    cmp_ok($owner->value("SELECT ${format}_settled()"),
        'lt', $id, "$format: the first answer is below an ID that went back in its transaction");

    # The import holds the settled ID back, but not the cursor.
    my $n = 0;
    for my $case ([ $owner, 'a new transaction' ], [ $importer, 'one from before' ]) {
        my ($writer, $name) = @$case;
        $server->set_clock(100 * ++$n);
        is($owner->run("INSERT INTO events (n) VALUES (-$n)")->value($poll),
            -$n, "$format: a cursor passes an import");
        $stumble_to->(100 * $n - 5);
        $writer->run("INSERT INTO events (n) VALUES ($n)", $writer == $importer ? 'COMMIT' : ());
        is($owner->value($poll), $n, "$format: and gets the next row of $name");
    }
}

done_testing;
