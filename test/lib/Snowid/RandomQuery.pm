# Random queries on a Snowid::RandomSchema. For a new rule of the planner, add what it matches to
# %PARTS, or a whole query to %SHAPES.
#
# {name a b} stands for one of the choices of that part, in which %1 and %2 are a and b. A choice may
# be a function of the schema and the arguments. [[value]] is a parameter, where there are any.
package Snowid::RandomQuery;

use strict;
use warnings;

use Snowid::RandomChoice qw(one_of chance);

# The value is mostly the same reading of a nearby time, so that "=" finds rows.
sub compare_reading {
    my ($schema, $alias, $value) = @_;
    my $reading = expand($schema, '{reading}');
    my $other = one_of(($reading) x 4, '#', '#::date', '#::timestamp') =~ s/#/({$value})/r;
    $other = "[[$other]]" if $value eq 'moment' && $other !~ /\[\[/;
    my @sides = ($reading =~ s/#/{time $alias}/r, $other);
    return join ' {compares} ', chance(0.8) ? @sides : reverse @sides;
}

sub look_up_public_id {
    my ($schema, $alias, $test) = @_;
    return $schema->has_public_ids ? "{shown $alias} $test" : "$alias.kind = 1";
}

# Mostly in the same way on both sides.
sub join_public_ids {
    my ($schema, $one, $other) = @_;
    return "$one.id = $other.id" if !$schema->has_public_ids;
    my $shown = expand($schema, '{shown _}');
    return ($shown =~ s/\b_\./$one./gr) . ' = '
      . (chance(0.7) ? $shown =~ s/\b_\./$other./gr : "{shown $other}");
}

# The values are the same reading of nearby times.
sub reading_in_list {
    my ($schema, $alias) = @_;
    my $reading = one_of('#', (expand($schema, '{reading}')) x 4);
    my @values = map { $reading =~ s/#/({moment})/r } 1 .. one_of(1, 2, 3, 12);
    @values = map { /\[\[/ ? $_ : "[[$_]]" } @values if chance(0.5);
    return ($reading =~ s/#/{time $alias}/r) . ' IN (' . join(', ', @values, 'NULL') . ')';
}

sub range {
    my ($schema) = @_;
    my $start = one_of(-1500, -48, -2 .. 2, 46);
    my @ends = map { chance(0.1) ? 'NULL::timestamptz' : $schema->moment($_) } $start,
      $start + one_of(0, 1, 2, 48);
    my $kind = one_of(q{}, map { ", '$_'" } '[]', '()', '(]');
    return chance(0.3)
      ? "[[tstzrange($ends[0], $ends[1]$kind)]]"
      : "tstzrange([[$ends[0]]], [[$ends[1]]]$kind)";
}

# Leaves out two errors that follow the plan: an index on the time itself computes its bound early, and
# any index skips the rows with no time, which may be the only ones to reach the value.
sub doubtful_filter {
    my ($schema, $alias) = @_;
    my $column = $schema->{indexes_time} || chance(0.2) ? 'ref' : 'id';
    return "{time_in $alias $column} IS NOT NULL AND {doubtful_test $alias $column}";
}

my %PARTS = (
    table => [ sub { one_of(@{ $_[0]{tables} }) } ],
    self_join => [ sub { one_of(@{ $_[0]{tables} }) =~ s/(.+)/$1 a JOIN $1 b/r } ],
    source => [ sub { one_of(@{ $_[0]{sources} }) } ],
    moment => [ sub { $_[0]->moment } ],
    key => [ sub { $_[0]->any_key('id') } ],
    public_id => [ sub { $_[0]->public_id } ],
    shown =>
      [ (q{publicid_encode(%1.id, 'p')}) x 2, q{publicid_encode(%1.id, 'p', {key_number %1})} ],
    key_number =>
      [ 1, '[[2]]', 'mod(%1.kind, 2) + 1', 'CASE WHEN %1.id < {key} THEN 1 ELSE 2 END' ],
    printed => [ sub { $_[0]->printed("$_[1].id") } ],
    string => [
        ('{key_text}') x 4, 'lower({key_text})',
        q{' ' || {key_text}}, 'left({key_text}, {few})',
        q{{key_text} || '0'}, q{''::text},
        q{'zz'::text}, 'NULL::text',
    ],
    key_text => [ sub { $_[0]->printed($_[0]->any_key('id')) . '::text' } ],
    range => [ \&range ],
    stride => [ map { "interval '$_'" } '15 min', '1 hour', '1 day', '7 min 1 s', '1 ms' ],
    origin => [ '{moment}', q{timestamptz '2000-01-01 00:00+00'}, q{timestamptz '2100-01-01'} ],
    time => [ ('{time_in %1 id}') x 5, '{time_in %1 ref}' ],
    time_in => [ sub { $_[0]->time_of($_[2], "$_[1].$_[2]") } ],
    zone => [ (sub { "'$_[0]{zone}'" }) x 4, qw('UTC' 'PST' 'Asia/Kathmandu' 'UTC+3') ],
    unit => [qw('second' 'minute' 'hour' 'hour' 'day' 'day' 'week' 'month' 'year')],
    compares => [qw(< <= = >= > >=)],
    few => [ 1, 2, 3, 5, 10, 30 ],
    kind => [ '[[0]]', '[[1]]', '1' ],
    direction => [ q{}, 'DESC', 'DESC', 'NULLS FIRST', 'DESC NULLS LAST' ],
    join => [ 'JOIN', 'JOIN', 'LEFT JOIN', 'RIGHT JOIN' ],

    # What is done to a time, #, before it is compared.
    reading => [
        '#::date',
        '#::timestamp',
        'date_trunc({unit}, #)',
        'date_trunc({unit}, #)::date',
        'date_trunc({unit}, #, {zone})',
        '(# AT TIME ZONE [[{zone}::text]])',
        '(# AT TIME ZONE {zone})::date',
        'date_trunc({unit}, # AT TIME ZONE {zone})',
        'date_bin({stride}, #, {origin})',
        'date_bin([[{stride}]], #, [[{origin}]])',
    ],
    value => [
        ('[[{moment}]]') x 8,
        '[[({moment})::date]]',
        '[[({moment})::timestamp]]',
        q{[[{moment}]] - [[{few}]] * interval '30 min'},
        q{[[{moment}]] + [[interval '1 day']]},
        'coalesce([[NULL::timestamptz]], {moment})',
        '(SELECT max(at) FROM {table} WHERE kind = {kind})',
        '(SELECT at FROM {source} ORDER BY n LIMIT 1)',
        '(SELECT at FROM {table} WHERE n = {few})',
        '[[{extreme}]]',
        'now()',
    ],
    extreme => [
        'NULL::timestamptz',
        q{timestamptz 'infinity'},
        q{timestamptz '-infinity'},
        q{date '5000000-01-01'},
        q{timestamp '4000-01-01 BC'},
        q{timestamptz '294276-01-01'},
    ],
    column_value => [ ('%1.at') x 3, q{%1.at - interval '1 hour'}, '{time %1}' ],

    # What a rule of the planner matches.
    test => [
        ('{time %1} {compares} {value}') x 5,
        '{value} {compares} {time %1}',
        '{time %1} BETWEEN {value} AND {value}',
        (sub { compare_reading(@_, 'moment') }) x 4,
        sub { look_up_public_id(@_, '= [[{public_id}]]') },
        sub { look_up_public_id(@_, '= ANY ([[ARRAY[{public_id}, NULL, {public_id}] ]])') },
        sub { look_up_public_id(@_, '= ANY (publicid_aliases([[{public_id}]]))') },
        (\&reading_in_list) x 2,
        '{time %1} <@ {range}',
        '{range} @> {time %1}',
        q{{time %1} <@ tstzrange([[{moment}]] - [[interval '90 days']], [[{moment}]])},
        '{printed %1} = [[({string})::varchar]]',
        '{printed %1} {compares} [[{string}]]',
        '[[{string}]] {compares} {printed %1}',
        '{printed %1} {compares} ANY ([[ARRAY[{string}, {string}] ]])',
    ],
    other_test => [
        ('%1.kind = {kind}') x 4,
        '%1.kind IN (0, 2)',
        '%1.kind >= {kind}',
        '%1.n > 10',
        '%1.id {compares} [[{key}]]',
        '%1.id IN ({key}, {key}, {key})',
        '%1.id IS NULL',
        '{time %1} IS NULL',
        '{time %1} IS NOT NULL',
        '{kind} = 1',
    ],
    filter => [
        ('{test %1}') x 8,
        ('{test %1} AND {other_test %1}') x 3,
        '{test %1} AND {test %1}',
        '({filter %1} OR {filter %1})',
        '({test %1} OR {other_test %1})',
        'NOT ({filter %1})',
        '({test %1}) IS NOT FALSE',
    ],
    any_filter => [ 'true', 'true', '{other_test %1}', '{other_test %1}', '{filter %1}' ],
    equal => [
        ('%1.id = %2.id') x 2,
        '%1.ref = %2.ref',
        '%1.n = %2.n',
        '%1.n = mod(%2.n * 5, 72)',
        'mod(%1.n, 24) = mod(%2.n, 24)',
        '{time %1} = {time %2}'
    ],
    link => [
        ('{equal %1 %2}') x 3,
        '%1.kind = %2.kind AND mod(%2.n, 8) = 0',
        '{equal %1 %2} AND {filter %1}',
        '{equal %1 %2} AND {filter %2}',
        '{equal %1 %2} AND ({test %1} OR {test %2})',
        '{time %1} = {column_value %2}',
        '{time %1} {compares} {column_value %2} AND mod(%2.n, 8) = 0',
        sub { compare_reading(@_[ 0, 1 ], "column_value $_[2]") . " AND mod($_[2].n, 8) = 0" },
        sub { look_up_public_id(@_[ 0, 1 ], "= $_[2].label") },
        (\&join_public_ids) x 2,
        '{printed %1} = {printed %2}::text',
        q{{time %1} <@ tstzrange(%2.at, %2.at + interval '1 hour') AND mod(%2.n, 8) = 0},
        '{time %1} IN (%2.at, {moment}) AND mod(%2.n, 8) = 0',
    ],
    either_link => [ '{link %1 %2}', '{link %2 %1}' ],

    # These may fail, and then must do so in the same cases.
    doubtful_filter => [ \&doubtful_filter ],
    doubtful_test => [
        q{{time_in %1 %2} > [['junk'::text]]::timestamptz},
        q{{time_in %1 %2} > [[timestamptz '294276-12-31']] + interval '1 year'},
        q{{time_in %1 %2} < now() - [[1e300::float8]] * interval '1 day'},
        '{time_in %1 %2} {compares} (SELECT at FROM {table})',
        '{time_in %1 %2} {compares} now()::future',
        q{date_trunc('fortnight', {time_in %1 %2}) = {moment}},
        '({time_in %1 %2} AT TIME ZONE [[{doubtful_zone}::text]]) {compares} ({moment})::timestamp',
        q{date_trunc('day', {time_in %1 %2}, [[{doubtful_zone}::text]]) {compares} {moment}},
        '{time_in %1 %2} <@ tstzrange([[{moment}]], [[{moment}]])',
        q{date_bin([[{doubtful_stride}]], {time_in %1 %2}, {origin}) {compares} {moment}},
        q{date_bin({stride}, {time_in %1 %2}, [[timestamptz 'infinity']]) {compares} {moment}},
        q{{time_in %1 %2} IN ({moment}, [['junk'::text]]::timestamptz)},
    ],
    doubtful_stride => [ map { "interval '$_'" } '0', '-1 hour', '200000000 days' ],
    doubtful_zone => [ q{''}, q{''}, q{' '}, q{'?'}, q{'Mars/Olympus'}, 'NULL' ],
);

# Each query gives a time and two integers. `order` says what is asked of its rows' order: none, that of
# the `time`, or one that is `total`. `cut` means that a LIMIT may fall among rows of one time.
# `setup` runs first.
my %SHAPES = (
    scan => { weight => 8, sql => ['SELECT {time a}, n, kind FROM {source} a WHERE {filter a}'] },
    errors => {
        weight => 2,
        may_fail => 1,
        sql => ['SELECT at, n, kind FROM {table} a WHERE n < {few} - 2 AND {doubtful_filter a}']
    },
    joins => {
        weight => 3,
        sql => [
            'SELECT a.at, a.n, b.n FROM {source} a {join} {source} b ON {either_link a b} WHERE {any_filter a}',
            'SELECT a.at, a.n, b.n FROM {source} a {join} {source} b ON {either_link a b} WHERE {filter b}',
            'SELECT a.at, a.n, b.n FROM {source} a FULL JOIN {source} b ON {equal a b} AND {filter a} WHERE {any_filter b}',
            'SELECT a.at, b.n, c.n FROM {table} a {join} ({table} b {join} {table} c ON {link b c}) ON {link a b}',
        ]
    },

    # With a unique index, the planner takes a table out after we have seen it.
    needless_joins => {
        order => 'time',
        sql => [
            'SELECT {time a}, a.n, b.kind FROM {self_join} ON a.n = b.n WHERE {any_filter a} AND {filter b} ORDER BY 1 {direction}',
            'SELECT {time a}, a.n, 0 FROM {source} a LEFT JOIN {table} b ON a.n = b.n AND {either_link a b} ORDER BY 1 {direction}',
        ]
    },

    # PostgreSQL 15 itself fails to plan some of these by partition.
    placeholders => {
        setup => 'SET LOCAL enable_partitionwise_join = off;',
        sql => [
            'SELECT a.at, a.n, b.n FROM {source} a LEFT JOIN (SELECT n, kind, label, id, ref, coalesce(at, now()) AS at FROM {table}) b ON {equal a b} WHERE {link a b}',
            'SELECT t, a.n, b.n FROM {source} a LEFT JOIN (SELECT n, id, ref, coalesce({time b}, at) AS t FROM {source} b WHERE {filter b}) b ON {equal a b}',
            'SELECT t, a.n, b.n FROM {source} a LEFT JOIN (SELECT n, id, ref, coalesce({time b}, at) AS t FROM {source} b) b ON {equal a b} ORDER BY {time b} {direction}',
        ]
    },
    subqueries => {
        weight => 3,
        sql => [
            'SELECT at, n, kind FROM {source} a WHERE EXISTS (SELECT FROM {source} b WHERE {either_link a b})',
            'SELECT at, n, kind FROM {source} a WHERE NOT EXISTS (SELECT FROM {source} b WHERE {either_link a b})',
            'SELECT at, n, kind FROM {source} a WHERE id IN (SELECT id FROM {source} b WHERE {filter b})',
            'SELECT (SELECT max({time b}) FROM {source} b WHERE {link b a}), n, kind FROM {source} a',
            'WITH b AS MATERIALIZED (SELECT * FROM {source} b WHERE {filter b}) SELECT at, n, kind FROM b WHERE {any_filter b}',
            'SELECT at, n, kind FROM (SELECT * FROM {source} OFFSET 0) a WHERE {filter a}',
            'SELECT t, n, kind FROM (SELECT {time a} AS t, n, kind FROM {source} a UNION ALL SELECT {time b}, n, kind FROM {source} b) s WHERE t {compares} {value}',
            'SELECT at, n, kind FROM {source} a WHERE {filter a} EXCEPT SELECT at, n, kind FROM {source} b WHERE {filter b}',
        ]
    },
    lateral => {
        sql => [
            'SELECT t, a.n, b.n FROM {source} a, LATERAL (SELECT {time b} AS t, n FROM {source} b WHERE {link b a} OFFSET 0) b',
            'SELECT t, a.n, 0 FROM {source} a LEFT JOIN LATERAL (SELECT {time b} AS t FROM {source} b WHERE b.kind = a.kind ORDER BY 1 {direction} LIMIT 2) b ON true',
            'SELECT t, a.n, b.n FROM {source} a LEFT JOIN LATERAL (SELECT {time b} AS t, n, a.kind FROM {source} b WHERE {link b a}) b ON true',
        ]
    },
    extremes => {
        weight => 2,
        sql => [
            'SELECT max({time a}), 0, 0 FROM {source} a WHERE {any_filter a}',
            'SELECT min({time a}), (max({time a}) IS NULL)::integer, 0 FROM {source} a WHERE {any_filter a}',
        ]
    },
    groups => {
        sql => [
            'SELECT {time a}, count(*)::integer, min(n) FROM {source} a WHERE {any_filter a} GROUP BY 1',
            'SELECT DISTINCT {time a}, kind, 0 FROM {source} a WHERE {any_filter a}',
            'SELECT at, n, rank() OVER (ORDER BY {time a} {direction})::integer FROM {source} a WHERE {any_filter a}',
            'SELECT max(at), kind, min(n) FROM {source} a WHERE {filter a} GROUP BY ROLLUP (kind)',
            'SELECT {time a}, count(*)::integer, 0 FROM {source} a WHERE {any_filter a} GROUP BY ROLLUP (1) ORDER BY 1 {direction}',
        ]
    },
    first_rows => {
        weight => 5,
        order => 'time',
        cut => 1,
        sql => [
            'SELECT {time a}, n, kind FROM {source} a WHERE {any_filter a} ORDER BY 1 {direction} LIMIT [[{few}]]',
            'SELECT {time a}, 0, 0 FROM {source} a WHERE {any_filter a} ORDER BY 1 {direction} LIMIT {few} OFFSET 1',
        ]
    },
    time_order => {
        weight => 3,
        order => 'time',
        sql => [
            'SELECT {time a}, n, kind FROM {source} a WHERE {any_filter a} ORDER BY 1 {direction}',
            'SELECT {time a}, hashtext(a::text), hashtid(ctid) FROM {table} a WHERE {any_filter a} ORDER BY 1 {direction}',
            'SELECT {time a}, a.n, b.n FROM {source} a {join} {source} b ON {either_link a b} ORDER BY 1 {direction}',
            'SELECT {time a}, a.n, b.n FROM {table} a JOIN {table} b ON {equal a b} WHERE {other_test b} ORDER BY 1 {direction}',
            'SELECT {time a}, a.n, b.n FROM {source} a RIGHT JOIN {table} b ON {equal a b} WHERE b.n IN (3, 27, 51) ORDER BY 1 {direction}',
            'SELECT {time a}, a.n, b.n FROM {source} a JOIN (VALUES (3), (40), (70)) b (n) ON a.n BETWEEN b.n AND b.n + 1 ORDER BY 1 {direction}',
        ]
    },
    total_order => {
        weight => 2,
        order => 'total',
        sql => [
            'SELECT at, n, kind FROM {source} a WHERE {any_filter a} ORDER BY {time a} {direction}, n LIMIT {few}',
            'SELECT DISTINCT ON (1) {time a}, n, kind FROM {source} a WHERE {any_filter a} ORDER BY 1 {direction}, n',
        ]
    },
    writes => {
        writes => 1,
        sql => [
            'UPDATE {table} a SET at = NULL WHERE {filter a} RETURNING {time a}, n, kind',
            'DELETE FROM {table} a WHERE {filter a} RETURNING at, n, kind',
            'DELETE FROM {table} a USING {source} b WHERE {either_link a b} RETURNING a.at, a.n, a.kind',
            'SELECT {time a}, n, kind FROM {table} a WHERE {any_filter a} ORDER BY 1 {direction} FOR UPDATE',
        ]
    },
);

sub with_values {
    my ($sql) = @_;
    return $sql =~ s/\[\[(.*?)\]\]/($1)/gr;
}

sub prepared {
    my ($sql, $mode) = @_;
    my @values;
    $sql =~ s/\[\[(.*?)\]\]/push @values, $1; '$' . @values/ge;
    my $types = join ', ', map { "%s" } @values;
    my $listed = join q{}, map { ", pg_typeof($_)" } @values;
    my $prepare = @values ? "PREPARE query ($types) AS " : 'PREPARE query AS ';
    return "SET LOCAL plan_cache_mode = force_${mode}_plan; DEALLOCATE ALL; "
      . "SELECT run(format('$prepare'$listed) || \$sql\$$sql\$sql\$)",
      'EXECUTE query' . (@values ? '(' . join(', ', @values) . ')' : q{});
}

# Within one string, PostgreSQL's own assertions allow nothing after DECLARE.
sub through_cursor {
    my ($sql, $moves, $direction) = @_;
    my $declare = 'DECLARE rows SCROLL CURSOR FOR ' . with_values($sql);
    return "SELECT run(\$sql\$$declare\$sql\$); $moves", "FETCH $direction ALL rows", $declare;
}

my $PARALLEL = join '; ', map { "SET LOCAL $_" } 'max_parallel_workers_per_gather = 2',
  map { "$_ = 0" }
  qw(parallel_setup_cost parallel_tuple_cost min_parallel_table_scan_size min_parallel_index_scan_size);

# Each gives the statements that come first, the one that gives the rows, and if that cannot be
# explained, one that can.
my %WAYS = (
    plain => { weight => 12, sql => sub { q{}, with_values(@_) } },
    custom_plan => { sql => sub { prepared(@_, 'custom') } },
    generic_plan => { weight => 3, sql => sub { prepared(@_, 'generic') } },
    plan_from_another_zone => {
        sql => sub {
            my ($prepare, $execute) = prepared(@_, 'generic');
            return "$prepare; EXPLAIN $execute; SET LOCAL timezone = 'Pacific/Kiritimati'",
              $execute;
        }
    },

    # Workers are slow to start, so the leader runs most of these plans alone.
    parallel => {
        weight => 2,
        reads_only => 1,
        sql => sub {
            "$PARALLEL; SET LOCAL max_parallel_workers = " . (chance(0.05) ? 2 : 0),
              with_values(@_);
        }
    },
    cursor => {
        reads_only => 1,
        sql => sub { through_cursor(@_, 'MOVE 3 rows; MOVE BACKWARD ALL rows', 'FORWARD') }
    },
    cursor_backward => {
        reads_only => 1,
        backward => 1,
        sql => sub { through_cursor(@_, 'MOVE ALL rows', 'BACKWARD') }
    },
);

sub by_weight {
    my ($table) = @_;
    return map { ($_) x ($table->{$_}{weight} // 1) } sort keys %$table;
}
my @SHAPES = by_weight(\%SHAPES);
my @WAYS = by_weight(\%WAYS);

sub names { return (sort keys %SHAPES), (sort keys %WAYS) }

sub choose {
    my ($schema, $name, @arguments) = @_;
    my $choices = $PARTS{$name} or die "there is no part named $name";
    my $choice = $choices->[ rand @$choices ];
    return ref $choice ? $choice->($schema, @arguments) : $choice =~ s/%(\d)/$arguments[$1 - 1]/gr;
}

sub expand {
    my ($schema, $text) = @_;
    1 while $text =~ s/\{([\w ]+)\}/choose($schema, split q{ }, $1)/ge;
    return $text;
}

sub new {
    my ($class, $schema) = @_;
    my ($shape, $way) = (one_of(@SHAPES), one_of(@WAYS));
    $way = 'plain' if $SHAPES{$shape}{writes} && $WAYS{$way}{reads_only};

    # A Gather runs subqueries before any row needs them, with the rewrites or without.
    $way = 'plain' if $SHAPES{$shape}{may_fail} && $way eq 'parallel';
    my ($setup, $statement, $explained) =
      $WAYS{$way}{sql}->(expand($schema, one_of(@{ $SHAPES{$shape}{sql} })));
    return bless {
        shape => $shape,
        way => $way,
        may_fail => $SHAPES{$shape}{may_fail},
        setup => ($SHAPES{$shape}{setup} // q{}) . $setup,
        statement => $statement,
        explain => 'EXPLAIN (COSTS OFF) ' . ($explained // $statement)
    }, $class;
}

# Takes from an outcome, a row a line, all that the query leaves open.
sub settled {
    my ($self, $outcome) = @_;
    my $shape = $SHAPES{ $self->{shape} };
    my @rows = split /\n/, $outcome;
    return $outcome if $outcome =~ /^ERROR/ || ($shape->{order} // q{}) eq 'total';
    return join "\n", sort @rows if !$shape->{order};

    my (@ties, $last);
    for my $row ($WAYS{ $self->{way} }{backward} ? reverse @rows : @rows) {
        my ($time) = split /,/, $row;
        push @ties, [] if !@ties || $time ne $last;
        push @{ $ties[-1] }, $row;
        $last = $time;
    }
    $ties[-1] = [ ($last) x @{ $ties[-1] } ] if $shape->{cut} && @ties;
    return join "\n", map { sort @$_ } @ties;
}

1;
