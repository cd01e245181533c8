# Random histories of a partitioned table, beside a plain one with each row's true time. SEED picks
# them, and HISTORIES says how many.
use strict;
use warnings;

use Snowid::RandomChoice qw(one_of chance);
use Snowid::Server;
use Test::More;

my $seed = $ENV{SEED} // 1;
my $server = Snowid::Server->create('main', conf => "client_min_messages = error\njit = off");
my $session = $server->session;
my %DAYS_IN = ('6 hours' => 0.25, '1 day' => 1, '3 days' => 3, '1 week' => 7, '1 month' => 31);

# In each call, % is a time. Where the key can be adopted, `before` is its type and default until
# then, and `timeless` an ID of those days.
sub snowflake {
    my ($layout) = @_;
    return {
        type => 'bigint',
        layout => ", layout => '$layout'",
        default => "snowflake_generate('$layout')",
        id => "snowflake_min(%, '$layout')",
        bound => "snowflake_EDGE(%, '$layout')",
        before => 'bigserial',
        timeless => one_of(7, 3_000_000_000)
    };
}

sub wide {
    my ($type, $name) = @_;
    return {
        type => $type,
        layout => q{},
        default => "${name}_generate()",
        id => "${name}_generate(%)",
        bound => "${name}_EDGE(%)",
        $type ne 'uuid'
        ? ()
        : (
            before => 'uuid DEFAULT gen_random_uuid()',
            timeless => q{overlay(uuidv7_generate(%)::text PLACING '4' FROM 15)::uuid}
        )
    };
}

sub moment {
    my ($day) = @_;
    return sprintf 'to_timestamp(%.3f)', 1_740_787_200 + 86_400 * $day;
}

sub at {
    my ($call, $day) = @_;
    my $moment = moment($day);
    return $call =~ s/%/$moment/r =~ s/EDGE/one_of(qw(min min max))/er;
}

sub insert {
    my ($id, $true_time) = @_;
    return $session->error(<<"SQL");
WITH new AS (INSERT INTO t (id) VALUES ($id) RETURNING n) INSERT INTO truth SELECT n, $true_time FROM new
SQL
}

my (%faults, %count);

sub expect {
    my ($what, $outcome, $allowed) = @_;
    $faults{"history $count{histories}, $what: $outcome"} = 1 if $outcome !~ $allowed;
    return $outcome eq 'no error';
}

sub begin_history {
    my ($key) = @_;
    my $is_adopted = $key->{before} && chance(0.5);
    $key->{is_bare} = !$is_adopted && chance(0.25);
    my $column =
        $is_adopted
      ? $key->{before}
      : $key->{type} . ($key->{is_bare} ? q{} : " DEFAULT $key->{default}");
    $session->run(<<"SQL");
DROP SCHEMA IF EXISTS history CASCADE; CREATE SCHEMA history; SET search_path = history, public;
CREATE TABLE t (id $column, n serial) PARTITION BY RANGE (id);
CREATE TABLE truth (n integer, at timestamptz)
SQL
    $session->run('CREATE TABLE rest PARTITION OF t DEFAULT') if chance(0.5);
    return if !$is_adopted;
    $session->run('CREATE TABLE first PARTITION OF t FOR VALUES FROM (MINVALUE) TO ('
          . at($key->{bound}, 5) . ')')
      if chance(0.8);
    ++$count{timeless} if insert(at($key->{timeless}, rand 8), 'NULL') eq 'no error';
    return $session->run(
        "CALL snowid_create_partitions('t', now(), now() + '1 hour', '1 year'$key->{layout})",
        "CALL snowid_adopt('t', 'id'$key->{layout})");
}

my %EVENTS = (
    create => sub {
        my ($key, $today) = @_;
        my $step = one_of(sort keys %DAYS_IN);
        my $end = $today + 0.1 + rand 4 * $DAYS_IN{$step};
        my $call = sprintf q{CALL snowid_create_partitions('t', %s, %s, '%s'%s)}, moment($today),
          moment($end), $step, $key->{layout};
        expect($call, $session->error($call), qr/^no error$/);
        expect("an insert after $call", insert(at($key->{id}, $_), moment($_)), qr/^no error$/)
          for $today, $end - 1e-6, map { $today + rand $end - $today } 1 .. 6;
    },
    by_hand => sub {
        my ($key, $today) = @_;
        my $day = int $today + rand 20;
        my $making = sprintf 'CREATE TABLE hand_%d PARTITION OF t FOR VALUES FROM (%s) TO (%s)',
          ++$count{by_hand}, at($key->{bound}, $day), at($key->{bound}, $day + one_of(1, 0.3, 9));
        expect($making, $session->error($making), qr/^no error$|^42P17|^23514/);
    },
    early_row => sub {
        my ($key, $today) = @_;
        my $day = $today + rand 20;
        expect('an early row', insert(at($key->{id}, $day), moment($day)), qr/^no error$|^23514/);
    },
    retain => sub {
        my ($key, $today) = @_;
        my $cut = moment(one_of($today - rand 10, int $today, $today + 3));
        my $layout = chance(0.6) ? $key->{layout} : q{};
        my $call = "CALL snowid_drop_partitions('t', $cut, " . one_of(qw(true false)) . "$layout)";
        my $is_unknown = $key->{is_bare} && $key->{layout} && !$layout;
        expect($call, $session->error($call), $is_unknown ? qr/^55000/ : qr/^no error$/);
        my ($gone, $lost) = split q{ }, $session->value(<<"SQL");
WITH gone AS (DELETE FROM truth WHERE n NOT IN (SELECT n FROM t) RETURNING at)
SELECT count(*), count(*) FILTER (WHERE at IS NULL OR at >= $cut) FROM gone
SQL
        expect("rows lost by $call", $lost, qr/^0$/);
        $count{gone} += $gone;
    },
);

while (++$count{histories} <= ($ENV{HISTORIES} // 30)) {
    srand $seed * 1_000_003 + $count{histories};
    my $key = one_of(
        (map { snowflake($_) } qw(default default js53 twitter sonyflake sanic7)),
        (wide('uuid', 'uuidv7')) x 3,
        wide('ulid', 'ulid'),
        wide('ksuid', 'ksuid')
    );
    begin_history($key);
    for (my $today = 0 ; $today < 40 ; $today += rand 7) {
        $EVENTS{ one_of(qw(create create create by_hand early_row retain retain)) }->($key, $today);
    }
}

is(join("\n", sort keys %faults),
    q{}, "no young or undated row goes and no insert fails, with seed $seed");
cmp_ok($count{gone}, '>', 100, 'while old rows do go');
cmp_ok($count{timeless}, '>', 3, 'and some histories have rows with no time');

done_testing;
