# What holds a cursor back and what does not, how it waits, and what it survives.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $is_extension = $Snowid::Server::EDITION eq 'extension';
my $server =
  Snowid::Server->create('main', conf => "max_prepared_transactions = 2\nautovacuum = off");
my ($owner, $writer, $importer) = map { $server->session } 1 .. 3;

sub poll {
    my ($session, $table, $more) = @_;
    return $session->value("SELECT string_agg(n::text, ',') FROM snowid_poll(NULL::$table, 'c'"
          . ($more // q{})
          . ')');
}

sub is_waiting {
    my ($session, $event) = @_;
    return $server->session->wait_for(
        "SELECT wait_event = '$event' FROM pg_stat_activity WHERE pid = " . $session->pid);
}

my %keys = (
    counted => [ 'bigserial', q{nextval('counted_id_seq')} ],
    flakes => [ 'bigint DEFAULT snowflake_nextval()', 'snowflake_nextval()' ],
    $is_extension ? (ulids => [ 'ulid DEFAULT ulid_generate()', 'ulid_generate()' ]) : ()
);
for my $table (sort keys %keys) {
    my ($key, $call) = @{ $keys{$table} };
    $owner->run(
        (map { "CREATE TABLE $_ (id $key PRIMARY KEY, n integer)" } $table, "${table}_other"),
        "CALL snowid_add_cursor('$table', 'c')");

    $writer->run('BEGIN', "INSERT INTO $table (n) VALUES (1)");
    is(poll($owner->run("INSERT INTO $table (n) VALUES (2)"), $table),
        'NULL', "$table: a writer holds it back");
    is(
        $owner->value(
            "SELECT lag, held_back_by::text FROM snowid_cursors WHERE relation = '$table'::regclass"
        ),
        '1 {"process ' . $writer->pid . '"}',
        "$table: as the view says"
    );
    $importer->run('BEGIN', "INSERT INTO $table (n) VALUES (3)");
    $writer->run('COMMIT');
    is(poll($owner, $table), '1,2', "$table: a later writer does not");
    $importer->run('ROLLBACK');

    my $id =
      $writer->run('BEGIN', "INSERT INTO ${table}_other DEFAULT VALUES")->value("SELECT $call");
    is(poll($owner->run("INSERT INTO $table (n) VALUES (5)"), $table),
        'NULL', "$table: a fetched ID holds it back");
    $writer->run("INSERT INTO $table VALUES ('$id', 4)", 'COMMIT');
    is(poll($owner, $table), '4,5', "$table: until it is stored");

    # The portable edition cannot tell which table a Snowflake is for.
    next if !$is_extension && $table eq 'flakes';
    $importer->run(
        'BEGIN',
        "INSERT INTO ${table}_other (n) VALUES (1), (2)",
        "COPY ${table}_other (n) FROM STDIN"
    );
    $importer->handle->pg_putcopydata("3\n");
    $importer->handle->pg_putcopyend;
    is(poll($owner->run("INSERT INTO $table (n) VALUES (6)"), $table),
        6, "$table: an import into another table does not");
    $importer->run('COMMIT');
}

my $take = q{CREATE TABLE %s AS SELECT n FROM snowid_poll(NULL::counted, 'c', wait => '1 min')};
is_waiting($writer->begin(sprintf $take, 'awaited'), 'PgSleep');
is($owner->run(q{SET lock_timeout = '20s'})->error('BEGIN; LOCK counted; COMMIT'),
    'no error', 'a consumer that waits holds no lock');
$owner->run('INSERT INTO counted (n) VALUES (7)');
is($writer->finish . $owner->value('TABLE awaited'), 'no error7', 'and returns with the next row');

# Each wait is a transaction that writes nothing, so vacuum gets on once the next has begun.
my $idle = q{SELECT count(*) FROM snowid_poll(NULL::counted, 'c', wait => '%s')};
is(
    $writer->run('BEGIN', sprintf $idle, '10 ms')->value('SELECT pg_current_xact_id_if_assigned()'),
    'NULL',
    'an idle consumer takes no transaction id'
);
$owner->run('DELETE FROM counted WHERE n = 7');
is_waiting($writer->run('COMMIT')->begin(sprintf $idle, '1 min'), 'PgSleep');
like(
    $owner->run('VACUUM VERBOSE counted')->notices,
    qr/\b0 (are dead but not yet|dead row versions cannot be)/,
    'and holds vacuum back for one wait only'
);
$owner->run('SELECT pg_cancel_backend(' . $writer->pid . ')');
like($writer->finish, qr/^57014/, 'it can be cancelled');

$owner->run('CREATE TABLE narrow (id serial PRIMARY KEY, n integer)',
    q{CALL snowid_add_cursor('narrow', 'c')});
my @steps = $owner->steps_of(q{snowid_widen_plan('narrow')});
$owner->run(splice @steps, 0, 3);
is_waiting($writer->begin(q{SELECT count(*) FROM snowid_poll(NULL::narrow, 'c', wait => '1 min')}),
    'PgSleep');
$owner->run(@steps, 'INSERT INTO narrow (n) VALUES (1)');
is($writer->finish . poll($writer, 'narrow'),
    'no error1', 'a widening ends its wait, and it goes on with the new table');

$owner->run('INSERT INTO counted (n) VALUES (8), (9)');
poll($writer->run('BEGIN'), 'counted', ', 1');
is_waiting($importer->begin(sprintf $take, 'second'), 'transactionid');
$writer->run('COMMIT');
is($importer->finish . $owner->value('TABLE second'),
    'no error9', 'two copies of a consumer take turns');

for my $table (sort keys %keys) {
    $writer->run('BEGIN', "INSERT INTO $table (n) VALUES (10)");
    poll($owner->run("INSERT INTO $table (n) VALUES (11)"), $table);
    $writer->run("PREPARE TRANSACTION '$table'");
    $server->crash;
    $server->start;
    ($owner, $writer) = map { $server->session } 1, 2;
    is(poll($owner, $table), 'NULL',
        "$table: a prepared transaction holds it back through a crash");
    is(poll($owner->run("COMMIT PREPARED '$table'"), $table), '10,11', "$table: and its row comes");
}

$owner->run('INSERT INTO counted (n) VALUES (12)', 'GRANT SELECT ON counted TO visitor');
$owner->run(
    'CREATE TABLE gone (id serial PRIMARY KEY)',
    q{CALL snowid_add_cursor('gone', 'c')},
    'DROP TABLE gone',
    'CREATE DATABASE restored'
);
is($server->restore($server->dump_database('app', 'owner'), 'restored', 'owner'),
    q{}, 'its owner dumps and restores the database');
is(poll($server->session(database => 'restored'), 'counted'), 12, 'where the cursor goes on');

# Only an extension can keep rows out of a dump.
my $restored = $is_extension ? '_snowid_positions' : 'snowid_cursors';
is(
    $server->session(database => 'restored')->value("SELECT count(*) FROM $restored"),
    $owner->value('SELECT count(*) FROM snowid_cursors'),
    q{and a dropped table's does not come back}
);

my $visitor = $server->session(user => 'visitor');
$owner->run('GRANT SELECT ON counted_id_seq TO visitor') if !$is_extension;
is(
    $visitor->run(q{CALL snowid_add_cursor('counted', 'own')})
      ->value(q{SELECT n FROM snowid_poll(NULL::counted, 'own', 1)}),
    1, 'the right to read is enough for a cursor'
);
like($visitor->error(q{SELECT _snowid_last_drawn('narrow_id_seq')}),
    qr/^42501/, q{but not for another table's sequence});

done_testing;
