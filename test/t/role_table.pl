# Who may call what, as SECURITY.md says: each role calls each public routine, in both editions.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

# A row has the roles that succeed, and then names of routines and views, or one statement. Every
# other role must be refused. A superuser is in every row, and is named only where it is alone.
# Names expand as in the shell, and name/2 is the overload with two arguments.
#
#   visitor     has no grant             tenant     owns the tables
#   inserter    may insert into them     owner      owns the database
#   monitor     has pg_monitor           creator    installed snowid
#   writer      has pg_write_all_data
#
#   operator    the database's owner in the extension, and the creator in the portable edition
#   resetter    a superuser alone in the extension, and the creator in the portable edition
my @rows = map { [ split q{ }, $_, 2 ] } grep { /\S/ } split /\n/, <<'ROWS';
anyone    snowflake_nextval snowflake_generate/0 snowflake_generate/1 snowflake_currval
anyone    snowflake_decode snowflake_timestamp snowflake_min snowflake_max snowflake_make
anyone    shortid_generate shortid_encode shortid_decode
anyone    {ulid,ksuid,uuidv7}_{generate,timestamp,min,max} uuidv6_generate uuid_timestamp
anyone    ulid_from_text ulid_to_uuid flake_{generate,decode,to_text,from_text}
anyone    typeid_{generate,format,prefix,uuid} publicid_{encode,decode,decode_uuid}
anyone    snowid_inspect snowid_key_info snowid_check snowid_portable_entries
anyone    snowid_status snowflake_layouts {snowflake,ulid,uuidv7}_settled snowid_unsettled
anyone    {ulid,ksuid}_{send,from_bytea,hash,hash_extended} snowflake min max publicid_aliases

tenant,inserter,writer,creator    snowflake_generate/2
tenant    snowid_adopt snowid_adopt_plan snowid_adopt_schema snowid_adopt_schema_plan
anyone    snowid_adopt_check snowid_adopt_schema_check
tenant    snowid_widen_{plan,schema_plan,step,validate,abandon} snowid_name_partition_index
tenant    snowid_convert_plan snowid_create_partitions snowid_drop_partitions
anyone    snowid_drop_partitions_plan snowid_cursors
tenant    snowid_add_cursor snowid_drop_cursor snowid_poll

operator    snowflake_advance snowid_confirm_worker_id snowid_set_worker_id publicid_{add,use}_key
resetter    snowid_reset snowid_uninstall

operator,creator,writer    SELECT setval('snowid_horizon', last_value) FROM snowid_horizon
resetter,writer    SELECT setval('snowid_horizon_kept', last_value) FROM snowid_horizon
ROWS

# An argument, by "routine.parameter", or else by the parameter's name, or else by its type.
my %sample = (
    bigint => 1,
    integer => 1,
    smallint => 1,
    numeric => 1,
    boolean => 'false',
    interval => '1 day',
    'timestamp with time zone' => '2025-06-01',
    uuid => '01972b5c-ee00-7000-8000-000000000000',
    ulid => '01JWMEB1000000000000000000',
    ksuid => '0' x 27,
    snowflake => 1,
    snowflake_layout => 'default',
    text => 'a',
    bytea => 'a' x 16,
    relation => 'shop.orders',
    column_name => 'id',
    'snowid_widen_step.step' => 'prepare',
    columns => '{shop.orders.id}',
    schema => 'shop',
    allow_rewrite => 'true',
    pause => '0',
    home => 'public',
    cursor_name => 'mailer',
    'snowid_add_cursor.cursor_name' => 'another',
    secret => 'a' x 32,
    end_at => '2025-06-03',
    older_than => '2025-05-02',
    'snowflake_generate.sequence' => 'archive.reported',
    'snowid_widen_validate.constraint_name' => 'positive',
    'snowid_convert_plan.relation' => 'archive.tokens',
    'snowid_convert_plan.to_type' => 'uuid',
    to_type => 'bigint',
    also => '{}',
    exclude => '{}',
    'ksuid_from_bytea.' => 'a' x 20,
    'shortid_decode.id' => '0' x 11,
    'snowid_name_partition_index.top_index' => 'archive.logs_pkey',
    'snowid_name_partition_index.partition' => 'archive.logs_20250501',
    'snowid_name_partition_index.index_name' => 'renamed',
    'ulid_from_text.id' => '0' x 26,
    (map { ("typeid_$_.id" => 'a_' . '0' x 26) } qw(prefix uuid)),
    (
        map { ("snowid_$_.relation" => 'archive.logs') }
          qw(create_partitions drop_partitions drop_partitions_plan)
    ),
    'ulid_timestamp.text' => '0' x 26,
);

# These need a widening that has come as far as the step with this text.
my %first_step_left = (
    snowid_widen_abandon => 'swap',
    snowid_widen_validate => 'snowid_widen_validate',
);

# In the portable edition, the creator sets the sequence for those who insert.
my $tables = <<'SQL';
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS shop, archive CASCADE;
CREATE SCHEMA shop;
CREATE SCHEMA archive;
GRANT USAGE ON SCHEMA shop, archive TO PUBLIC;
CREATE SEQUENCE archive.reported;
GRANT ALL ON archive.reported TO creator;
CREATE TABLE shop.orders (id serial PRIMARY KEY, amount integer CONSTRAINT positive REFERENCES shop.orders);
INSERT INTO shop.orders (amount) VALUES (1);
CALL snowid_add_cursor('shop.orders', 'mailer');
CREATE TABLE archive.tokens (id text PRIMARY KEY);
CREATE TABLE archive.logs (id bigint PRIMARY KEY DEFAULT snowflake_generate('default', 'archive.reported'))
  PARTITION BY RANGE (id);
CALL snowid_create_partitions('archive.logs', '2025-05-01', '2025-05-03', '1 day');
GRANT INSERT ON shop.orders, archive.logs TO inserter
SQL

my $server = Snowid::Server->create('main');
my @roles = qw(visitor inserter monitor writer tenant owner creator postgres);
$server->superuser->run(
    (map { "CREATE ROLE $_ LOGIN" } qw(inserter monitor writer tenant creator)),
    'GRANT pg_monitor TO monitor',
    'GRANT pg_write_all_data TO writer'
);

# Returns a session for each role, in a database whose snowid is not its owner's.
sub set_up {
    my ($edition) = @_;
    $server->session->run("CREATE DATABASE $edition",
        "GRANT CREATE ON DATABASE $edition TO creator, tenant");
    my %as = map { $_ => $server->session(database => $edition, user => $_) } @roles;
    $as{postgres}->run('GRANT CREATE ON SCHEMA public TO creator');
    if ($edition eq 'portable') {
        is($server->install_portable($edition, 'creator'),
            q{}, 'a role that does not own the database installs');
        $as{creator}->run('CREATE TABLE keeps_snowid_installed (id ulid)');
    }
    else {
        $as{creator}->run('CREATE EXTENSION snowid');
        $as{owner}->run('SELECT publicid_add_key()');
    }
    $_->run('SELECT snowflake_nextval()') for values %as;
    return %as;
}

# Each public routine and view, as its name, its name with the number of its arguments, and a call.
sub public_objects {
    my ($session) = @_;
    my $found = $session->handle->selectall_arrayref(<<'SQL');
SELECT proname, prokind, proargtypes::regtype[]::text[], coalesce(proargnames, '{}')
  FROM pg_proc
 WHERE pronamespace = 'public'::regnamespace AND NOT proname ^@ '_snowid_'
UNION ALL
SELECT relname, relkind, '{}', '{}'
  FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'v' AND NOT relname ^@ '_snowid_'
SQL
    return map { [ $_->[0], "$_->[0]/" . @{ $_->[2] }, call_of(@$_) ] } @$found;
}

sub call_of {
    my ($name, $kind, $types, $parameters) = @_;
    return "TABLE $name" if $kind eq 'v';
    return "SELECT snowid_poll(NULL::shop.orders, 'mailer')" if $name eq 'snowid_poll';
    my @arguments;
    for my $place (keys @$types) {
        my ($parameter, $type) = ($parameters->[$place] // q{}, $types->[$place]);
        my ($value) =
          grep { defined } @sample{ "$name.$parameter", "$name.$type", $parameter, $type };
        push @arguments,
          defined $value ? "'$value'::$type" : die "no sample for $parameter of $name";
    }
    return ($kind eq 'p' ? 'CALL' : 'SELECT') . " public.$name(" . join(', ', @arguments) . ')';
}

# The role's name if its call succeeds, and nothing if it is refused for lack of a right. A plan
# lists that lack among the things that block it.
sub outcome {
    my ($as, $role, $name, $call) = @_;
    my $error = $as->{$role}->error($call);
    return if $error =~ /^42501|^55000 .*tenant owns/s;
    return $role if $error =~ /^2BP01 .*cannot uninstall/;
    return "$role: $error" if $error ne 'no error';
    return
      if $name =~ /_plan/
      && $as->{$role}->value("SELECT array_agg(plan)::text FROM ($call) AS plan") =~ /tenant owns/;
    reset_tables($as, $name) if $call =~ /^CALL|name_partition_index/;
    return $role;
}

sub reset_tables {
    my ($as, $name) = @_;
    my $tenant = $as->{tenant}->run($tables);
    my $stop = $first_step_left{$name} // return;
    for my $statement ($tenant->steps_of(q{snowid_widen_plan('shop.orders')})) {
        last if $statement =~ /$stop/;
        $tenant->run($statement);
    }
    return;
}

my (%roles_of, @statements, %unused);
for (@rows) {
    my ($who, $what) = @$_;
    if ($what =~ /^[A-Z]/) { push @statements, [ $what, $what, $what ] }
    $roles_of{$_} = $unused{$_} = $who for $what =~ /^[A-Z]/ ? $what : glob $what;
}

for my $edition (qw(extension portable)) {
    my %as = set_up($edition);
    my %meaning = (
        anyone => "@roles",
        operator => $edition eq 'portable' ? 'creator' : 'owner',
        resetter => $edition eq 'portable' ? 'creator' : 'postgres',
    );
    for (public_objects($as{visitor}), @statements) {
        my ($name, $overload, $call) = @$_;
        my ($key) = grep { $roles_of{$_} } $overload, $name;
        if (!$key) { fail("$edition: $name has a row"); next }
        delete $unused{$key};
        my %allowed = map { $_ => 1 } 'postgres', map { split q{ }, $meaning{$_} // $_ } split /,/,
          $roles_of{$key};
        reset_tables(\%as, $name) if $call =~ /shop|archive/;
        is(
            join(q{ }, map { outcome(\%as, $_, $name, $call) } @roles),
            join(q{ }, grep { $allowed{$_} } @roles),
            "$edition: $call"
        );
    }
}
is_deeply([ sort keys %unused ], [], 'no row is left over');

done_testing;
