# Like prove. It names what was skipped, leaves the counts in tap.counts, and adds to the file
# "failures" what each failed test expected and got, or its last words.
use strict;
use warnings;

use File::Basename qw(basename);
use List::Util qw(sum0);
use TAP::Harness;

# The slow tests start first, so that none is left to run alone at the end.
my $slow = qr/five_servers|planner_agrees|many_ids|_live|_under_|_moves|editions|update|upgrade/;
my @files = ((grep { /$slow/ } @ARGV), (grep { !/$slow/ } @ARGV));

# More than there are processors, since the tests spend much of their time waiting.
my $harness = TAP::Harness->new({ jobs => $ENV{JOBS} // 4, timer => 1 });
my %skipped;
$harness->callback(
    made_parser => sub {
        my ($parser, $job) = @_;
        my $note = sub { $skipped{ "$job->[0]: " . $_[0]->explanation }++ if $_[0]->has_skip };
        $parser->callback($_ => $note) for qw(plan test);
    }
);
my $results = $harness->runtests(@files);
print "Skipped in $_\n" for sort keys %skipped;
open my $counts, '>', 'tap.counts' or die "cannot write tap.counts: $!";
printf {$counts} "%d %d %d\n", $results->passed - $results->skipped, scalar $results->failed,
  sum0 values %skipped;
close $counts;

open my $failures, '>>', 'failures' or die "cannot write failures: $!";
for my $file (grep { ($results->parsers($_))[0]->has_problems } @files) {
    my $log =
      do { local (@ARGV, $/) = "$ENV{TESTLOGDIR}/regress_log_" . basename($file, '.pl'); <> };
    my ($words) = $log =~ /(not ok (?:.*\n){1,9})/;
    ($words) = $log =~ /((?:.*\n){1,6})(?:.*Looks like|.*Tests were run|### Stopping|\z)/
      if !$words;
    print {$failures} "$file:\n$words";
}
close $failures;
exit !$results->all_passed;
