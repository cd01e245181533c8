# Many writers with delays, rollbacks, savepoints and prepared commits, and pollers that must get each
# committed row once and in order. SEED and SECONDS_EACH choose the run; "make soak" sets them.
use strict;
use warnings;

use POSIX ();
use PostgreSQL::Test::Utils;
use Snowid::Fleet;
use Test::More;
use Time::HiRes qw(sleep time);

my ($seed, $seconds) = ($ENV{SEED} // 1, $ENV{SECONDS_EACH} // 2);
my $WRITERS = 8;

@Snowid::Fleet::WRITERS = (0);
my $is_extension = $Snowid::Server::EDITION eq 'extension';
my $fleet = Snowid::Fleet->new(<<'SQL');
CREATE TABLE events (id bigint PRIMARY KEY DEFAULT snowflake_nextval(), serial bigserial UNIQUE,
                     ulid ulid UNIQUE DEFAULT ulid_generate(), uuid uuid UNIQUE DEFAULT uuidv7_generate());
CREATE TABLE others (id bigint DEFAULT snowflake_nextval(), ulid ulid DEFAULT ulid_generate());
CREATE TABLE delivered (turn bigserial, cursor text, key text)
SQL
$fleet->writer(0)
  ->append_conf('postgresql.conf', "max_prepared_transactions = $WRITERS\nsnowid.cache = 4");
$fleet->writer(0)->restart;

# Each is a column, a bound, and what comes before the query.
my %POLLERS = (
    plain => [ 'id', '9e18::bigint' ],
    snowflake => [ 'id', 'snowflake_settled()' ],
    repeatable => [
        'id', 'snowflake_settled()',
        'BEGIN ISOLATION LEVEL REPEATABLE READ', 'SELECT pg_sleep(0.005)'
    ],
    ulid => [ 'ulid', 'ulid_settled()' ],
    uuidv7 => [ 'uuid', 'uuidv7_settled()' ],
);
%POLLERS = (plain => $POLLERS{plain}) if !$is_extension;
my @CURSORS = (qw(id serial), $is_extension ? qw(ulid uuid) : ());
my %LOWEST = (id => 0, ulid => '0' x 26, uuid => '0' x 32);

sub write_once {
    my ($session, $name) = @_;
    my $insert = sub { 'INSERT INTO events SELECT FROM generate_series(0, ' . int(rand 4) . ')' };
    $session->run('BEGIN', rand() < 0.3 ? 'INSERT INTO others DEFAULT VALUES' : ());
    my $fetched = rand() < 0.2 && $session->value('SELECT snowflake_nextval()');
    sleep rand 0.005 if $fetched;
    $session->run($fetched ? "INSERT INTO events (id) VALUES ($fetched)" : $insert->());
    sleep rand 0.01;
    $session->run('SAVEPOINT attempt', $insert->(), rand() < 0.5 ? 'ROLLBACK TO attempt' : ())
      if rand() < 0.3;
    my $outcome = rand() < 0.15 ? 'ROLLBACK' : 'COMMIT';
    return $session->run($outcome) if rand() < 0.8;
    $session->run("PREPARE TRANSACTION '$name'");
    sleep rand 0.01;
    return $session->run("$outcome PREPARED '$name'");
}

sub commit_leftovers {
    my ($session, $pattern) = @_;
    my $names = $session->handle->selectcol_arrayref(
        "SELECT gid FROM pg_prepared_xacts WHERE gid ~ '$pattern'");
    return $session->run(map { "COMMIT PREPARED '$_'" } @$names);
}

# Repeats a step in a process of its own until it returns true, and reconnects after each error.
sub start_client {
    my ($number, $on_connect, $step) = @_;
    my $pid = fork // die "cannot fork: $!";
    return $pid if $pid;
    srand $seed * 100 + $number;
    my ($parent, $session, $done) = getppid;
    while (!$done && getppid == $parent) {
        next if eval {
            $session //=
              $on_connect->($fleet->connect_client(0)->run('SET client_min_messages = error'));
            $done = $step->($session);
            1;
        };
        undef $session;
        sleep 0.02;
    }
    POSIX::_exit(0);    # END blocks would stop the parent's servers
}

# Its cursor is outside the database, and what it gets goes to a file.
sub start_poller {
    my ($name, $folder) = @_;
    my ($column, $bound, @before) = @{ $POLLERS{$name} };
    my $cursor = $LOWEST{$column};
    my $step = sub {
        my ($session) = @_;
        my $writers_are_done = -e "$folder/written";
        my $ids =
          $session->run(@before)
          ->handle->selectcol_arrayref(
            "SELECT $column FROM events WHERE $column > '$cursor' AND $column <= $bound ORDER BY 1 LIMIT 100"
          );
        append_to_file("$folder/$name", join q{}, map { "$_\n" } @$ids);
        $cursor = $ids->[-1] // $cursor;
        $session->run('COMMIT') if @before;
        sleep 0.003;
        return $writers_are_done && !@$ids;
    };
    return start_client(0, sub { $_[0] }, $step);
}

# Its work is in the poll's transaction, which sometimes rolls back. Two copies of it run.
sub start_consumer {
    my ($column, $folder) = @_;
    my $step = sub {
        my ($session) = @_;
        my $writers_are_done = -e "$folder/written";
        my $rows = $session->run('BEGIN')->handle->do(<<"SQL");
INSERT INTO delivered (cursor, key)
SELECT '$column', $column FROM snowid_poll(NULL::events, '$column', 100, '20 ms')
SQL
        $session->run(rand() < 0.1 ? 'ROLLBACK' : 'COMMIT');
        sleep 0.01;
        return $writers_are_done && $rows == 0;
    };
    return map {
        start_client($_, sub { $_[0] }, $step)
    } 1, 2;
}

sub start_writer {
    my ($number, $folder) = @_;
    return start_client(
        $number,
        sub { commit_leftovers($_[0], "^w$number\$") },
        sub { write_once($_[0], "w$number"); -e "$folder/enough" }
    );
}

sub kill_backend {
    $fleet->writer(0)
      ->superuser->run(
        q{SELECT pg_terminate_backend(pid) FROM (SELECT pid FROM pg_locks WHERE relation = 'events'::regclass AND mode = 'RowExclusiveLock' LIMIT 1) AS victim}
      );
    return sleep 0.05;
}

sub run_mode {
    my ($mode, $pollers, @faults) = @_;
    my $folder = PostgreSQL::Test::Utils::tempdir();
    $fleet->writer(0)->session->run('TRUNCATE events, delivered',
        map { "CALL snowid_add_cursor('events', '$_', '$_')" } @CURSORS);
    my @pollers = (
        (map { start_poller($_, $folder) } @$pollers),
        map { start_consumer($_, $folder) } @CURSORS
    );
    my @writers = map { start_writer($_, $folder) } 1 .. $WRITERS;
    my ($end, $turn) = (time + $seconds, 0);
    while (time < $end || $turn < @faults) {
        my $fault = $faults[ $turn++ % @faults ];
        ref $fault ? $fault->() : $fleet->$fault(0);
        $fleet->writer(0)
          ->session->wait_for('SELECT count(*) > '
              . ($fleet->writer(0)->session->value('SELECT count(*) FROM events') + 100)
              . ' FROM events');
    }
    append_to_file("$folder/enough", q{});
    waitpid $_, 0 for @writers;
    append_to_file("$folder/written", q{});
    waitpid $_, 0 for @pollers;

    for my $name (@$pollers) {
        my $column = $POLLERS{$name}[0];
        my $stored = $fleet->writer(0)
          ->session->handle->selectcol_arrayref("SELECT $column FROM events ORDER BY 1");
        my @got = split /\n/, slurp_file("$folder/$name");
        my $summary = sprintf '%s, seed %d, %d faults: the %s poller got %d of %d rows', $mode,
          $seed, $turn, $name,
          scalar @got, scalar @$stored;
        $ENV{SECONDS_EACH} ? diag $summary : note $summary;
        if ($name eq 'plain') {
            cmp_ok(scalar @got, '<', scalar @$stored, "$mode: a plain poller loses rows");
        }
        else {
            is_deeply(\@got, $stored, "$mode: the $name poller gets each row once, in order")
              or diag $summary;
        }
    }
    for my $column (@CURSORS) {
        my $session = $fleet->writer(0)->session;
        is_deeply(
            $session->handle->selectcol_arrayref(
                "SELECT key FROM delivered WHERE cursor = '$column' ORDER BY turn"),
            $session->handle->selectcol_arrayref("SELECT $column FROM events ORDER BY 1"),
            "$mode: the cursor on $column gets each row once, in order"
        );
        $session->run("CALL snowid_drop_cursor('events', '$column')");
    }
    return;
}

sub crash { $fleet->writer(0)->crash; return $fleet->writer(0)->start }
srand $seed;
run_mode('true clock', [ sort keys %POLLERS ], \&kill_backend, \&crash);
run_mode('chaos', [ sort keys %POLLERS ],
    \&kill_backend, qw(step_clock kill_writer cut_power fail_over));

done_testing;
