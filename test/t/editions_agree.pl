# Both editions get the same seeded inputs, bad ones too, and give the same results and SQLSTATEs.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $native = $server->session;
my $portable = $server->add_database('portable', 'portable');
srand 1;

sub one_of {
    my (@choices) = @_;
    return $choices[ rand @choices ];
}

sub drawn {
    my ($length, @characters) = @_;
    return join q{}, map { one_of(@characters) } 1 .. $length;
}

# As it is, as it is pasted, or broken.
sub typed {
    my ($text) = @_;
    my $place = int rand length $text;
    my $changed =
        substr($text, 0, $place)
      . one_of(qw(I u _ - 9 z), q{ }, q{}, '00')
      . substr($text, $place + 1);
    return $native->handle->quote(
        one_of(
            $text, $text, $text, " $text\t", "\x{200E}$text\x{A0}", lc $text, $changed, $changed
        )
    );
}

my @presets = @{ $native->handle->selectcol_arrayref('SELECT name FROM snowflake_layouts') };
my @hex = (0 .. 9, 'a' .. 'f');
my @base32 = grep { !/[ILOU]/ } 0 .. 9, 'A' .. 'Z';
my @base62 = (0 .. 9, 'A' .. 'Z', 'a' .. 'z');
my %make = (
    layout => sub {
        my @fields = (
            'time=' . one_of(1, 20, 39, 41, 44, 63),
            one_of('worker=%d sequence=%d', 'sequence=%d worker=%d')
        );
        my $epoch =
          one_of(0, 1_700_000_000_000, 1_700_000_000_010, '2024-02-29', '2023-02-29', '1969-12-31');
        typed(
            one_of(
                @presets,
                (
                    sprintf "epoch=$epoch tick=%s @fields",
                    one_of(qw(1ms 10ms 100ms 1s)),
                    rand 22, rand 22
                ) x 10
            )
        );
    },
    id => sub {
        one_of(0, -1, '9223372036854775807', map { drawn($_, 0 .. 9) } 5, 12, 16, 18, 18)
          . '::bigint';
    },
    relation => sub { one_of(qw('keys' 'keys' 'shown' 'keys_by_id' 0)) . '::regclass' },
    column => sub { one_of(qw('id' 'ulid' 'Short' 'short' 'plain' 'list' 'gone' 'ctid' '')) },
    small => sub { one_of(0, 0, 1, 3, 15, 255, 1024, -1) },
    time => sub {
        one_of(
            q{'infinity'::timestamptz},
            q{'-infinity'::timestamptz},
            q{'294276-12-31'::timestamptz},
            q{'1969-12-31 23:59:59.9999'::timestamptz},
            map { sprintf 'to_timestamp(%.6f)', rand $_ } 2e9,
            2e9,
            2e9,
            7e9,
            4e11
        );
    },
    uuid => sub {
        q{'}
          . drawn(12, @hex)
          . one_of(1, 4, 6, 7, 7)
          . drawn(3, @hex)
          . one_of(qw(8 b 0))
          . drawn(15, @hex)
          . q{'::uuid};
    },
    ulid => sub {
        typed(
            one_of(
                one_of(0, 7, 8) . drawn(25, @base32),
                sprintf one_of('%s', '{%s}', '0x%s', '\\x%s'),
                join one_of(q{}, q{-}),
                map { drawn(8, @hex) } 1 .. 4
            )
        );
    },
    ksuid => sub { q{'} . drawn(one_of(27, 27, 27, 26), @base62) . q{'::ksuid} },
    short => sub { typed(one_of(0, 0, 'A') . drawn(one_of(10, 10, 8), @base62)) },
    prefix => sub { one_of(q{'user'}, typed(one_of(qw(user api_key a), 'x' x 63))) },
    typeid =>
      sub { typed(one_of(q{}, 'user_', 'api_key_') . one_of(0, 7, 8) . lc drawn(25, @base32)) },
);

my %null_of =
  (id => 'bigint', time => 'timestamptz', uuid => 'uuid', ulid => 'text', ksuid => 'ksuid');

sub argument {
    my ($kind) = @_;
    return $make{$kind}->() if rand > 0.02;
    return join '::', 'NULL', $null_of{$kind} // ();
}

$_->run(<<'SQL') for $native, $portable;
CREATE TABLE keys (id snowflake DEFAULT snowflake_generate(), ulid ulid DEFAULT ulid_generate(), gone integer,
                   "Short" text DEFAULT shortid_generate('js53'), plain integer, list ksuid[]);
ALTER TABLE keys DROP gone;
CREATE INDEX keys_by_id ON keys (id);
CREATE VIEW shown AS TABLE keys
SQL

for my $call (
    '(SELECT (type, format, snowflake_max(now(), layout) > 1e17) FROM snowid_key_info(<relation>, <column>))',
    'snowflake_decode(<id>)',
    'snowflake_decode(<id>, <layout>)',
    'snowflake_timestamp(<id>, <layout>)',
    'snowflake_min(<time>, <layout>)',
    'snowflake_max(<time>)',
    'snowflake_max(<time>, <layout>)',
    'snowflake_make(<time>, <small>, <small>, <layout>)',
    'shortid_encode(<id>, <layout>)',
    'shortid_decode(<short>)',
    'shortid_decode(<short>, <layout>)',
    'ulid_from_text(<ulid>)',
    'ulid_to_uuid(ulid_from_text(<ulid>))',
    'ulid_timestamp(<ulid>)',
    'ulid_timestamp(<uuid>)',
    'ulid_min(<time>)',
    'ulid_max(<time>)',
    'ulid_timestamp(ulid_generate(<time>))',
    'uuidv7_min(<time>)',
    'uuidv7_max(<time>)',
    'uuidv7_timestamp(<uuid>)',
    'uuidv7_timestamp(uuidv7_generate(<time>))',
    'uuid_timestamp(<uuid>)',
    'ksuid_min(<time>)',
    'ksuid_max(<time>)',
    'ksuid_timestamp(<ksuid>)',
    'ksuid_send(<ksuid>)',
    'ksuid_timestamp(ksuid_generate(<time>))',
    'typeid_format(<prefix>, <uuid>)',
    'typeid_prefix(<typeid>)',
    'typeid_uuid(<typeid>)',
    'typeid_uuid(<typeid>, <prefix>)',
    'typeid_prefix(typeid_generate(<prefix>))',
    'ARRAY(SELECT id FROM (VALUES (ulid_max(<time>)), (ulid_from_text(<uuid>::text))) AS v (id) ORDER BY id)',
    'ARRAY(SELECT id FROM (VALUES (ksuid_max(<time>)), (ksuid_min(<time>))) AS v (id) ORDER BY id)'
  )
{
    my (@differing, %outcomes);
    for (1 .. 150) {
        my $query = 'SELECT (' . $call =~ s/<(\w+)>/argument($1)/ger . ')::text';
        my ($theirs, $ours) = map {
            eval { $_->value($query) }
              // 'error '
              . $_->handle->state
        } $native, $portable;

        # As the manual's table says, a domain checks a literal only if it is evaluated.
        next if $query =~ /NULL/ && "$theirs, $ours" eq 'error 22P02, NULL';
        push @differing, "$query: $theirs, but $ours" if $theirs ne $ours;
        $outcomes{$theirs} = 1 if $theirs !~ /^error/;
    }
    is_deeply(
        [ grep { defined } @differing[ 0 .. 2 ], keys %outcomes < 4 ? 'too few results' : () ],
        [], $call);
}

my $presets = 'SELECT array_agg(l)::text FROM snowflake_layouts l';
is($portable->value($presets), $native->value($presets), 'the presets');

my $signatures = <<'SQL';
SELECT format('%s(%s) %s %s %s', proname, pg_get_function_identity_arguments(p.oid), pronargdefaults, pg_get_function_result(p.oid), provolatile)
  FROM pg_proc p, obj_description(p.oid, 'pg_proc') AS comment WHERE pronamespace = 'public'::regnamespace AND comment !~ 'internal'
SQL
my %in_native = map { $_ => 1 } @{ $native->handle->selectcol_arrayref($signatures) };
is_deeply(
    [
        sort map { s/\(.*//sr }
          grep { !$in_native{s/\b([ab]) (?=[uk])//gr} }
          @{ $portable->handle->selectcol_arrayref($signatures) }
    ],
    [qw(ksuid_send snowid_portable_entries snowid_set_worker_id snowid_uninstall ulid_send)],
    'the other public functions have the same arguments and results'
);

my $names = <<'SQL';
SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND NOT proname ^@ '_snowid_'
UNION SELECT viewname FROM pg_views WHERE schemaname = 'public' AND NOT viewname ^@ '_snowid_'
SQL
my %in_portable = map { $_ => 1 } @{ $portable->handle->selectcol_arrayref($names) };
my ($differences) = slurp_file('docs/portable.md') =~ /^## What differs\n(.*)/ms;
my $is_listed = join q{|}, map { s/[*]/.*/r } $differences =~ /`(\w[\w*]*)/g;
is_deeply(
    [
        grep { !$in_portable{$_} && !/^($is_listed)$/ }
          @{ $native->handle->selectcol_arrayref($names) }
    ],
    [],
    q{what the portable edition lacks is in the manual's table}
);

done_testing;
