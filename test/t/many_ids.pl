# Five writers make IDS Snowflakes through FAULTS faults, or more. "make soak LONG=yes" sets them.
use strict;
use warnings;

use List::Util qw(max min sum);
use POSIX ();
use PostgreSQL::Test::Utils;
use Snowid::Fleet;
use Snowid::History qw(check now_us record);
use Test::More;
use Time::HiRes qw(sleep);

my ($seed, $least_ids, $least_faults) = ($ENV{SEED} // 1, $ENV{IDS} // 2e6, $ENV{FAULTS} // 4);
my ($clients, $batch, $pause) = (10, 10_000, 0.15);
my $bytes_each = 32 + 8 * $batch;
my $folder = PostgreSQL::Test::Utils::tempdir();
my @histories = map { "$folder/client$_" } 1 .. $clients;

# The promises are for transactions that store something. Each stores its last ID, and returns all.
my $fleet = Snowid::Fleet->new('CREATE TABLE batches (last_id bytea PRIMARY KEY)');
my $transaction = <<"SQL";
WITH made AS (SELECT string_agg(int8send(snowflake_nextval()), '') AS ids FROM (SELECT generate_series(1, $batch)) AS rows),
     stored AS (INSERT INTO batches SELECT substr(ids, length(ids) - 7) FROM made)
SELECT ids FROM made
SQL

sub ids_so_far {
    return $batch * sum(map { int((-s $_ || 0) / $bytes_each) } @histories);
}

# The pauses leave the processors to the faults.
sub run_client {
    my ($history, $writer) = @_;
    my $session;
    while (-e "$folder/running") {
        my $began = now_us();
        my $ids = eval { ($session //= $fleet->connect_client($writer))->value($transaction) };
        $ids ? record($history, $writer, $began, now_us(), $ids) : undef $session;
        sleep rand $pause;
    }
    return 1;
}

append_to_file("$folder/running", q{});
my @children;
for my $client (0 .. $#histories) {
    push @children, fork // die "cannot fork: $!";
    next if $children[-1];
    srand $seed + $client;
    my $done = eval { run_client($histories[$client], $client % @Snowid::Fleet::WRITERS) };
    POSIX::_exit(!$done);    # END blocks would stop the parent's servers
}
END { unlink "$folder/running" }

srand $seed;
my @faults = qw(kill_writer cut_power fail_over step_clock);
my ($started, $turn, %struck) = (time, 0);
while ($turn < $least_faults || ids_so_far() < $least_ids) {
    my $fault = $faults[ $turn++ % @faults ];
    $fleet->$fault(int rand @Snowid::Fleet::WRITERS);
    $struck{$fault}++;
    diag "$turn faults, ", ids_so_far(), ' IDs' unless $turn % 100;
}
unlink "$folder/running";
is(scalar(grep { waitpid $_, 0; $? } @children), 0, 'every client has kept its history');

my $ids = ids_so_far();
my $summary = sprintf 'seed %d: %d IDs in %d s; %s', $seed, $ids, time - $started, join ', ',
  map { "$_ x$struck{$_}" } @faults;
$ENV{IDS} ? diag $summary : note $summary;
is(check(@histories), "$ids 0 0", 'no ID twice, and none out of order');
cmp_ok(min(map { -s } @histories), '>', max(map { -s } @histories) / 10, 'all writers took part');

# The checker can fail. An ID from the middle of the run is made again, by a sixth writer.
my $middle = $bytes_each * int((-s $histories[0]) / $bytes_each / 2);
open my $first, '<', $histories[0] or die "cannot open: $!";
sysseek $first, $middle + 32 + 8 * ($batch / 2), 0;
sysread $first, my $twin, 8;
close $first;
record("$folder/twin", 5, 1, 2, $twin);
is(check(@histories, "$folder/twin"), ($ids + 1) . ' 1 0', 'a planted duplicate is caught');

record("$folder/early", 0, 1, 2, pack 'Q>', 20);
record("$folder/late", 0, 3, 4, pack 'Q>', 10);
is(check("$folder/early", "$folder/late"), '2 0 1', 'so is a step back between two clients');
record("$folder/falling", 0, 1, 2, pack 'Q>*', 20, 10);
is(check("$folder/falling"), '2 0 1', 'and one within a transaction');

done_testing;
