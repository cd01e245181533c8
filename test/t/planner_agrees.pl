# Random queries on random schemas give the same rows, order and errors with the planner's rewrites on
# and off. SEED picks them, and QUERIES says how many.
use strict;
use warnings;

use List::Util qw(min);
use Snowid::RandomChoice qw(one_of chance);
use Snowid::RandomQuery;
use Snowid::RandomSchema;
use Snowid::Server;
use Test::More;

my $seed = $ENV{SEED} // 1;
my $wanted = $ENV{QUERIES} // 5000;
my $per_schema = int sqrt $wanted;
my $PER_BATCH = 25;    # under the same settings
my $MOST_FAULTS = 10;

# Plans are compared for a sample, to show that the rewrites take part.
my $explained_share = min(1, 2500 / $wanted + 0.01);

my @PLAN_PARTS = split /,\s+/, <<'PARTS' =~ s/\n$//r;
Nested Loop, Hash Join, Merge Join, Left Join, Right Join, Full Join, Semi Join, Anti Join, SubPlan,
InitPlan, Subquery Scan, Merge Append, Subplans Removed, Gather Merge, Parallel Append,
Parallel Index Scan, Index Only Scan, Index Scan Backward, BitmapOr, Incremental Sort, LockRows
PARTS

my $server = Snowid::Server->create('main', conf => <<'CONF');
jit = off
synchronous_commit = off
client_min_messages = warning
max_parallel_workers_per_gather = 0
search_path = 'random, public'
CONF

# The queries run in batches, as a server with assertions checks all its memory after each message.
$server->session->run(Snowid::RandomSchema::prerequisites(), <<'SQL');
CREATE FUNCTION run(statement text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE statement; END';

-- Unlike a loop, RETURN QUERY allows a parallel plan.
CREATE FUNCTION rows_of(statement text) RETURNS TABLE (t timestamptz, x integer, y integer)
LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE statement; END';
CREATE FUNCTION lines_of(statement text) RETURNS SETOF text
LANGUAGE plpgsql AS 'BEGIN RETURN QUERY EXECUTE statement; END';

CREATE FUNCTION outcome(rewrite text, setup text, statement text, OUT result text) LANGUAGE plpgsql AS $$
BEGIN
  result := set_config('snowid.rewrite_time_filters', rewrite, true);
  IF setup <> '' THEN EXECUTE setup; END IF;
  IF statement ^@ 'EXPLAIN' THEN
    SELECT string_agg(line, E'\n') INTO result FROM lines_of(statement) AS line;
  ELSE
    SELECT coalesce(string_agg(r::text, E'\n'), '') INTO result FROM rows_of(statement) AS r;
  END IF;
  RAISE SQLSTATE 'UNDO0';
EXCEPTION
  WHEN SQLSTATE 'UNDO0' THEN NULL;
  WHEN OTHERS THEN result := format('ERROR %s %s', SQLSTATE, SQLERRM);
END
$$
SQL
my $switches = $server->session->handle->selectcol_arrayref(
    q{SELECT name FROM pg_settings WHERE name ^@ 'enable_' ORDER BY 1});

# The tables are so small that the planner needs a push toward their indexes, and toward joins that
# pass values down to them.
sub random_settings {
    my ($schema) = @_;
    my %share_off = (enable_seqscan => 0.6, enable_sort => 0.5, enable_bitmapscan => 0.3);
    @share_off{qw(enable_hashjoin enable_mergejoin enable_material)} = (1, 1, 0.5) if chance(0.3);
    my @switched =
      map { "$_ = " . (chance($share_off{$_} // (/partitionwise/ ? 0.6 : 0.12)) ? 'off' : 'on') }
      @$switches;
    return join '; ', 'RESET ALL', map { "SET $_" } (chance(0.1) ? () : @switched),
      'random_page_cost = ' . one_of(4, 1, 0.01),
      q{timezone = '} . one_of(($schema->{zone}) x 3, 'UTC', 'Asia/Kathmandu') . q{'};
}

# For each query, what its statement of that name gives with the rewrites off and on.
sub outcomes {
    my ($session, $statement, @queries) = @_;
    return @{
        $session->handle->selectall_arrayref(
            q{SELECT outcome('off', a, b), outcome('on', a, b) FROM unnest(?::text[], ?::text[]) AS q (a, b)},
            undef,
            [ map { $_->{setup} } @queries ],
            [ map { $_->{$statement} } @queries ]
        )
    };
}

my (%count, %explained, %rewritten, %planned, %reported);

# Prints a script for psql.
sub report {
    my ($schema, $settings, $query, $fault) = @_;
    ++$count{faults};
    diag(join ";\n", "-- Seed $seed, schema $count{schemas}", @{ $schema->{statements} }, q{})
      if !$reported{ $count{schemas} }++;
    return diag(
        "$settings;\nBEGIN; $query->{setup};\n$query->{statement};\nROLLBACK;\n/* $fault */");
}

sub fault_in {
    my ($query, $off, $on) = @_;
    return "The query is wrong: $off" if $off =~ /^ERROR (?!2[123])/;
    return "The query must not fail: $off" if $off =~ /^ERROR/ && !$query->{may_fail};
    return if $off eq $on || $query->settled($off) eq $query->settled($on);
    return "Off:\n$off\nOn:\n$on";
}

sub find_crash {
    my ($schema, $settings, @queries) = @_;
    $server->stop('immediate', fail_ok => 1);
    $server->start;
    my $session = $server->session->run($settings);
    for my $query (@queries) {
        next if eval { outcomes($session, 'statement', $query) };
        return report($schema, $settings, $query, 'This crashes the server');
    }
    return;
}

sub try_batch {
    my ($session, $schema, $size) = @_;
    my $settings = random_settings($schema);
    my @queries = map { Snowid::RandomQuery->new($schema) } 1 .. $size;
    my @outcomes = eval { outcomes($session->run($settings), 'statement', @queries) };
    if (my $error = $@) {
        find_crash($schema, $settings, @queries);
        die $error;
    }
    for my $query (@queries) {
        my ($off, $on) = @{ shift @outcomes };
        ++$count{ $off =~ /^ERROR/ ? 'errors' : $off ? 'with_rows' : 'empty' };
        my $fault = fault_in($query, $off, $on);
        report($schema, $settings, $query, $fault) if $fault;
    }
    $count{queries} += $size;

    my @sample = grep { chance($explained_share) } @queries;
    for my $plans (outcomes($session, 'explain', @sample)) {
        my @names = ('all', @{ shift @sample }{qw(shape way)});
        ++$explained{$_} for @names;
        next if $plans->[0] eq $plans->[1];
        ++$rewritten{$_} for @names;
        ++$planned{$_} for grep { index($plans->[1], $_) >= 0 } @PLAN_PARTS;
    }
    return;
}

@count{qw(queries faults schemas errors)} = (0) x 4;
while ($count{queries} < $wanted && $count{faults} < $MOST_FAULTS) {
    srand $seed * 1_000_003 + ++$count{schemas};
    my $schema = Snowid::RandomSchema->new;
    $server->session->run(join ';', @{ $schema->{statements} });
    my $session = $server->session;
    my $last = min($wanted, $count{queries} + $per_schema);
    try_batch($session, $schema, min($PER_BATCH, $last - $count{queries}))
      while $count{queries} < $last;
    diag("$count{queries} queries, $count{faults} faults") if $count{schemas} % 100 == 0;
}

is($count{faults}, 0, "$count{queries} queries on $count{schemas} schemas agree, with seed $seed");
cmp_ok($count{with_rows} / $count{queries}, '>', 0.6, 'most of them give rows');
cmp_ok($count{errors}, '>', 0, 'and some an error');
my %share = map { $_ => ($rewritten{$_} // 0) / $explained{$_} } keys %explained;

# A server with the pruning fault gets no bound on a table that has a default partition.
my $prunes_rightly = $server->session->run(<<'SQL')->value('TABLE probed');
CREATE TABLE probe (id bigint) PARTITION BY RANGE (id);
CREATE TABLE probe_high PARTITION OF probe FOR VALUES FROM (10) TO (MAXVALUE);
CREATE TABLE probe_rest PARTITION OF probe DEFAULT;
INSERT INTO probe VALUES (1);
CREATE VIEW probed AS SELECT count(*) FROM probe WHERE id < 5 AND (id > 100 OR id IS NOT NULL)
SQL
cmp_ok($share{all}, '>', $prunes_rightly ? 0.5 : 0.4, 'the rewrites change many plans');
cmp_ok($share{$_} // 0, '>', 0.15, "and a good share for $_") for Snowid::RandomQuery::names();
is(join(', ', grep { !$planned{$_} } @PLAN_PARTS), q{},
    'the changed plans have parts of each kind');
diag(
    join ', ',
    (map { "$_ $count{$_}" } sort keys %count),
    'plans changed:',
    map { sprintf '%s %.0f%%', $_, 100 * $share{$_} } sort keys %share
) if $ENV{QUERIES};

done_testing;
