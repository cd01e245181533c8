# Like prove, and leaves the counts of passed and failed tests in tap.counts.
use strict;
use warnings;

use TAP::Harness;

# The slow tests start first, so that none is left to run alone at the end.
my $slow = qr/five_servers|planner_agrees|many_ids|_live|_under_|_moves|editions|update|upgrade/;
my @files = ((grep { /$slow/ } @ARGV), (grep { !/$slow/ } @ARGV));

# More than there are processors, since the tests spend much of their time waiting.
my $results = TAP::Harness->new({ jobs => $ENV{JOBS} // 4, timer => 1 })->runtests(@files);
open my $counts, '>', 'tap.counts' or die "cannot write tap.counts: $!";
printf {$counts} "%d %d\n", scalar $results->passed, scalar $results->failed;
close $counts;
exit !$results->all_passed;
