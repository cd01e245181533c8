# Clients that ask a fleet for IDs, in the manner of Maelstrom's unique-ids workload, and the checker
# of their history.
package Snowid::Workload;

use strict;
use warnings;

use List::Util qw(max);
use POSIX ();
use PostgreSQL::Test::Utils;
use Snowid::Fleet;
use Time::HiRes qw(clock_gettime sleep CLOCK_MONOTONIC);

my $CLIENTS = 10;
my $RATE = 1000;    # requests a second, from all clients together

sub _now { return clock_gettime(CLOCK_MONOTONIC) }

# Returns a line for each request: its name, writer, start, end, and ID or "failed".
sub _run_client {
    my ($fleet, $name, $writer, $start, $seconds) = @_;
    my ($session, @lines);
    for my $count (1 .. $seconds * $RATE / $CLIENTS) {
        sleep max(0, $start + $count * $CLIENTS / $RATE - _now());
        my $began = _now();
        my $id = eval {
            $session //= $fleet->connect_client($writer);
            $session->value("INSERT INTO requests (request) VALUES ('$name-$count') RETURNING id");
        };
        undef $session unless $id;
        push @lines, join(q{ }, "$name-$count", $writer, $began, _now(), $id // 'failed') . "\n";
    }
    return join q{}, @lines;
}

# Strikes with each of `faults` in turn, on a random writer, until the clients are done.
sub run {
    my ($fleet, $name, $seconds, @faults) = @_;
    my ($folder, $start) = (PostgreSQL::Test::Utils::tempdir(), _now());
    my @clients;
    for my $client (0 .. $CLIENTS - 1) {
        push @clients, fork // die "cannot fork: $!";
        next if $clients[-1];
        my $done = eval {
            append_to_file(
                "$folder/$client",
                _run_client(
                    $fleet, "$name$client", $client % @Snowid::Fleet::WRITERS,
                    $start, $seconds
                )
            );
            1;
        };
        POSIX::_exit(!$done);    # END blocks would stop the parent's servers
    }

    my %struck;
    for (my $turn = 0 ; @faults && ($turn < @faults || _now() < $start + $seconds) ; $turn++) {
        my $fault = $faults[ $turn % @faults ];
        $fleet->$fault(int rand @Snowid::Fleet::WRITERS);
        $struck{$fault}++;
    }
    waitpid $_, 0 for @clients;

    my @history;
    for my $line (map { split /\n/, slurp_file("$folder/$_") } 0 .. $CLIENTS - 1) {
        my %request;
        @request{qw(name writer began ended id)} = split / /, $line;
        push @history, \%request;
    }
    return (\@history, \%struck);
}

sub acknowledged {
    my ($history) = @_;
    return grep { $_->{id} ne 'failed' } @$history;
}

sub duplicates {
    my ($history) = @_;
    my %seen;
    return scalar grep { $seen{ $_->{id} }++ } acknowledged($history);
}

# Requests that ended before one with a lower ID from the same writer began.
sub out_of_order {
    my ($history) = @_;
    my ($count, %latest_start) = (0);
    for my $request (sort { $a->{id} <=> $b->{id} } acknowledged($history)) {
        my $latest = $latest_start{ $request->{writer} } // 0;
        $count++ if $request->{ended} < $latest;
        $latest_start{ $request->{writer} } = max($latest, $request->{began});
    }
    return $count;
}

sub missing_at_hub {
    my ($history, $fleet) = @_;
    my $arrived = $fleet->rows_at_hub;
    return scalar grep { ($arrived->{ $_->{name} } // q{}) ne $_->{id} } acknowledged($history);
}

1;
