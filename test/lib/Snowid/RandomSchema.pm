# A random schema for the planner's tests: small tables whose rows lie around a change of the clocks,
# and views on them. All have these columns:
#
#   n       unique in the schema        id, ref  keys, each of a random format
#   kind    0 to 2                      at       a time
#   label   some key's public ID
package Snowid::RandomSchema;

use strict;
use warnings;

use List::Util qw(shuffle uniq);
use POSIX qw(strftime);
use Snowid::RandomChoice qw(one_of chance);

my $ROWS = 24;
my $COLUMNS = 'n, kind, at, label, id, ref';

# In a call, % is the argument, and EDGE is min or max.
sub snowflake {
    my ($type, $layout) = @_;
    my $named = $layout ? ", '$layout'" : q{};
    return {
        type => $type,
        time => "snowflake_timestamp(%$named)",
        key => "snowflake_EDGE(%$named)",
        printed => "shortid_encode(%$named)",
        odd => [
            qw(-1 -9223372036854775808 0 7 3000000000 1099511627775 9007199254740992 9223372036854775807),
            $layout ? 1099511627776 : ()
        ]
    };
}

sub wide {
    my ($type, $name, @odd) = @_;
    return {
        type => $type,
        time => "${name}_timestamp(%)",
        key => "${name}_EDGE(%)",
        printed => $type eq 'uuid' ? q{typeid_format('p', %)} : '%',
        odd => \@odd
    };
}

my @ODD_UUIDS = map { $_ . '0' x 15 . '1' } qw(0000000000000000 019cccd000004000 ffffffffffff4fff);
my @FORMATS = (
    (snowflake('bigint')) x 2,
    (map { snowflake('bigint', $_) } qw(js53 twitter sonyflake sanic7)),
    (map { snowflake($_) } qw(snowflake bigint_domain)),
    (map { wide($_, 'ulid', '0' x 26, '7' . 'Z' x 25) } qw(ulid ulid_domain)),
    wide('uuid', 'ulid', @ODD_UUIDS),
    (wide('uuid', 'uuidv7', @ODD_UUIDS)) x 2,
    wide('ksuid', 'ksuid', '0' x 27),
);

# Clocks go forward and back, by an hour, by half an hour and at midnight; and a year begins.
my @CHANGES = (
    [ 'America/New_York', 1_772_953_200 ],
    [ 'America/New_York', 1_793_512_800 ],
    [ 'Australia/Lord_Howe', 1_775_314_800 ],
    [ 'America/Havana', 1_772_946_000 ],
    [ 'America/Havana', 1_793_509_200 ],
    [ 'CET', 1_774_746_000 ],
    [ 'Asia/Kolkata', 1_767_205_800 ],
);

my @INDEXES = (
    ('(id)') x 4,
    '(id DESC)',
    '(id NULLS FIRST)',
    '(kind, id)',
    '(kind DESC, id DESC)',
    '(id, kind)',
    '(id) INCLUDE (n, kind)',
    '(id) WHERE kind = 1',
    '(id) WHERE id IS NOT NULL',
    ('(ref)') x 2,
    '(ref, id)',
    '(n)',
    '(kind)',
    '(TIME)',
    'USING brin (id) WITH (pages_per_range = 1)',
    'USING hash (id)',
);

# Each makes the table of that name, and returns the tables that hold its rows.
my %LAYOUTS = (
    plain => sub {
        my ($self, $name) = @_;
        return $self->create_table($name, q{});
    },
    by_key => sub {
        my ($self, $name) = @_;
        return $self->create_ranges($name, 'id', sub { $self->key('id', 'min', @_) });
    },
    by_time => sub {
        my ($self, $name) = @_;
        return $self->create_ranges($name, $self->time_of('id', 'id'), sub { $_[0] });
    },
    by_hash => sub {
        my ($self, $name) = @_;
        $self->create_table($name, 'PARTITION BY HASH (' . one_of(qw(id n)) . ')');
        return
          map { $self->create_partition($name, $_, "FOR VALUES WITH (MODULUS 2, REMAINDER $_)") } 0,
          1;
    },
    by_kind_and_key => sub {
        my ($self, $name) = @_;
        my $middle = $self->key('id', 'min', $self->moment(0));
        $self->create_table($name, 'PARTITION BY LIST (kind)');
        my $inner = $self->create_partition($name, 0, 'DEFAULT PARTITION BY RANGE (id)');
        return $self->create_partition($name, 1, 'FOR VALUES IN (1)'),
          $self->create_partition($inner, 0, "FOR VALUES FROM ($middle) TO (MAXVALUE)"),
          $self->create_partition($inner, 1, 'DEFAULT');
    },
    inherited => sub {
        my ($self, $name) = @_;
        my @tables = map { $self->create_table($_, q{}) } $name, "${name}_0", "${name}_1";
        $self->add("ALTER TABLE ${name}_0 INHERIT $name",
            "ALTER TABLE ${name}_1 INHERIT " . one_of($name, "${name}_0"));
        return @tables;
    },
);

# What a database needs once.
sub prerequisites {
    return 'CREATE DOMAIN bigint_domain AS bigint', 'CREATE DOMAIN ulid_domain AS ulid',
      q{CREATE DOMAIN future AS timestamptz CHECK (VALUE > '3000-01-01')},
      map { "SELECT publicid_use_key(publicid_add_key(decode(repeat('$_', 32), 'hex')))" }
      qw(5a 6b);
}

sub new {
    my ($class) = @_;
    my $self = bless { id => one_of(@FORMATS), ref => one_of(@FORMATS), n => 0 }, $class;
    $self->{has_odd_ids} = chance(0.7);
    @$self{qw(zone change)} = @{ one_of(@CHANGES) };
    $self->add('DROP SCHEMA IF EXISTS random CASCADE', 'CREATE SCHEMA random');
    $self->add_table($_) for qw(t1 t2 t3);
    $self->add_views;
    return $self;
}

sub add {
    my ($self, @statements) = @_;
    return push @{ $self->{statements} }, @statements;
}

# The time so many half hours from the change, by default one that rows may have.
sub moment {
    my ($self, $half_hours) = @_;
    my $just_before = !defined $half_hours && chance(0.3);
    $half_hours //= one_of(-1500, -50, -48, -46, -3 .. 3, 34, 46, 48, 50);
    my $seconds = $self->{change} + 1800 * $half_hours - $just_before;
    my $text = strftime('%F %T', gmtime $seconds) . ($just_before ? '.999' : q{});
    return "timestamptz '$text+00'";
}

sub time_of {
    my ($self, $column, $value) = @_;
    return $self->{$column}{time} =~ s/%/$value/r;
}

sub key {
    my ($self, $column, $edge, $time) = @_;
    my $format = $self->{$column};
    return '(' . ($format->{key} =~ s/EDGE/$edge/r =~ s/%/$time/r) . ")::$format->{type}";
}

# Some have no time, or the first or last of their format.
sub any_key {
    my ($self, $column) = @_;
    return $self->key($column, one_of(qw(min max)), $self->moment)
      if chance(0.85) || ($column eq 'id' && !$self->{has_odd_ids});
    return q{'} . one_of(@{ $self->{$column}{odd} }) . "'::$self->{$column}{type}";
}

# What a string is compared with. A short ID of an odd key would fail.
sub printed {
    my ($self, $id) = @_;
    my $printed = $self->{id}{printed};
    return "($id)::text" if $printed =~ /^shortid/ && $self->{has_odd_ids};
    return $printed =~ s/%/$id/r;
}

sub has_public_ids {
    my ($self) = @_;
    return $self->{id}{type} ne 'ksuid';
}

sub public_id {
    my ($self) = @_;
    return q{'junk'::text} if !$self->has_public_ids || chance(0.1);
    return 'publicid_encode(' . $self->any_key('id') . q{, 'p', } . one_of(1, 2, 2) . ')';
}

# Each table has its own order of columns.
sub create_table {
    my ($self, $name, $options) = @_;
    my $columns = join ', ', shuffle 'n integer', 'kind integer', 'at timestamptz', 'label text',
      "id $self->{id}{type} $self->{not_null}", "ref $self->{ref}{type}";
    $self->add("CREATE TABLE $name ($columns) $options");
    return $name;
}

sub create_partition {
    my ($self, $parent, $number, $options) = @_;
    my ($bounds, $divided) = split /(?=PARTITION BY)/, $options;
    my $name = $self->create_table("${parent}_$number", $divided // q{});
    $self->add("ALTER TABLE $parent ATTACH PARTITION $name $bounds");
    return $name;
}

sub create_ranges {
    my ($self, $name, $by, $bound_at) = @_;
    my $middle = $bound_at->($self->moment(one_of(-2, 0, 1)));
    $self->create_table($name, "PARTITION BY RANGE ($by)");
    my $needs_default = !$self->{not_null} || $by ne 'id';
    return $self->create_partition($name, 0, "FOR VALUES FROM (MINVALUE) TO ($middle)"),
      $self->create_partition($name, 1, "FOR VALUES FROM ($middle) TO (MAXVALUE)"),
      $needs_default ? $self->create_partition($name, 2, 'DEFAULT') : ();
}

sub row {
    my ($self) = @_;
    my $or_null = sub { chance(0.08) ? 'NULL' : $_[0] };
    my $id = $self->any_key('id');
    my @values = (
        ++$self->{n}, int rand 3, $or_null->($self->moment),
        $self->public_id,
        $self->{not_null} ? $id : $or_null->($id),
        $or_null->($self->any_key('ref'))
    );
    return '(' . join(', ', @values) . ')';
}

sub add_table {
    my ($self, $name) = @_;
    local $self->{not_null} = one_of(q{}, 'NOT NULL');
    my $layout = one_of('plain', 'plain', sort keys %LAYOUTS);
    my @parts = $LAYOUTS{$layout}->($self, $name);
    my @targets = $layout eq 'inherited' ? @parts : $name;
    for my $target (@targets) {
        my $rows = join ', ', map { $self->row } 1 .. $ROWS / @targets;
        $self->add("INSERT INTO $target ($COLUMNS) VALUES $rows");
    }

    my $time = $self->time_of('id', 'id');
    my @indexes = uniq map { one_of(@INDEXES) =~ s/TIME/$time/r } 0 .. rand 3;
    $self->{indexes_time} ||= grep { $_ eq "($time)" } @indexes;
    for my $part (@parts) {

        # The planner adapts the other parts' scans to what one part's own index can do.
        my @own = chance(0.25) ? one_of('(n)', '(ref)') : ();
        $self->add(map { "CREATE INDEX ON $part $_" } @own, grep { chance(0.9) } @indexes);
    }
    $self->add("CREATE UNIQUE INDEX ON $name (n)") if $layout eq 'plain' && chance(0.6);
    $self->add("ANALYZE $name, " . join ', ', @parts) if chance(0.8);
    $self->add_policy($name) if chance(0.25);
    push @{ $self->{tables} }, $name;
    push @{ $self->{sources} }, ($name) x 3, $layout eq 'inherited' ? "ONLY $name" : ();
    return;
}

sub condition {
    my ($self) = @_;
    my $filter = $self->time_of('id', 'id') . one_of(' < ', ' >= ') . $self->moment(0);
    return one_of($filter, "$filter OR kind = 1", 'kind <> 2');
}

sub add_policy {
    my ($self, $name) = @_;
    return $self->add(
        "ALTER TABLE $name ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY",
        "CREATE POLICY some_rows ON $name USING (" . $self->condition . ')'
    );
}

sub add_views {
    my ($self) = @_;
    my ($one, $other) = map { "SELECT $COLUMNS FROM $_" } shuffle @{ $self->{tables} };
    my $constant = $self->any_key('id');
    my $branch =
      one_of($other, $other, "$other WHERE " . $self->condition, $other =~ s/\bid\b/$constant/r);
    $self->add(
        "CREATE VIEW filtered AS $one WHERE " . $self->condition,
        "CREATE VIEW guarded WITH (security_barrier) AS $other WHERE " . $self->condition,
        "CREATE VIEW united AS $one UNION ALL $branch"
    );
    return push @{ $self->{sources} }, qw(filtered guarded united united);
}

1;
