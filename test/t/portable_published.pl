# PostgREST lets an anonymous role call every function of a schema, and hosts such as Supabase grant
# that role all that is made there. Even so, no routine of ours lets it change anything.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my @roles = qw(anon authenticated);
$server->superuser->run((map { "CREATE ROLE $_ LOGIN" } @roles),
    'CREATE DATABASE hosted OWNER owner');
my $owner = $server->session(database => 'hosted');
my @kinds = qw(TABLES SEQUENCES FUNCTIONS);
$owner->run(map { "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON $_ TO anon" } @kinds);
is($server->install_portable('hosted'), q{}, 'anon gets every right by default');
$owner->run(
    (map { "GRANT ALL ON ALL $_ IN SCHEMA public TO authenticated" } @kinds),
    'CREATE TABLE orders (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY)',
    'CREATE SEQUENCE invoice_numbers',
    'GRANT ALL ON invoice_numbers TO authenticated',
    'SELECT snowid_set_worker_id(5)'
);

# With the clock behind the last ID, a counter that is set to the clock goes back.
$owner->run('SELECT snowflake_generate()');
$server->set_clock(-60);
my $state = <<'SQL';
SELECT worker_id, horizon, (SELECT last_value >> 21 FROM snowid_counter_1),
       (SELECT array_agg(last_value ORDER BY sequencename)::text FROM pg_sequences
         WHERE sequencename !~ '^snowid_counter'),
       (SELECT sum(xmin::text::bigint) FROM pg_proc WHERE pronamespace = 'public'::regnamespace),
       (SELECT sum(xmin::text::bigint) FROM pg_class WHERE relnamespace = 'public'::regnamespace)
  FROM snowid_status
SQL
my $before = $owner->value($state);

# Each routine is called once for each place in these lists. Other types get NULL.
my %samples = (
    bigint => [ 1, 4_000_000_000_000, 1, 1 ],
    integer => [ (1) x 4 ],
    boolean => [qw(true false true true)],
    interval => [ ('1 day') x 4 ],
    text => [qw(id public adopt id)],
    regclass => [qw(snowid_horizon snowid_counter_1 invoice_numbers orders)],
    snowflake_layout => [ ('default') x 4 ],
    _snowid_bits => [
        '(0,4398046511103,1,41,10,12,12,0,22)', '(0,4398046511103,1,41,10,,12,0,22)',
        '(0,4398046511103,600000,41,10,12,12,0,22)', '(0,4398046511103,-1,41,10,-1,12,0,22)'
    ],
);
my $routines = $owner->handle->selectall_arrayref(<<'SQL');
SELECT proname, prokind, proargtypes::regtype[]::text[] FROM pg_proc
 WHERE pronamespace = 'public'::regnamespace AND provolatile = 'v' ORDER BY oid
SQL
cmp_ok(scalar @$routines, '>', 40, 'the internal routines are among those called');

for my $role (@roles) {
    my $session =
      $server->session(database => 'hosted', user => $role)->run(q{SET statement_timeout = '5s'});
    my (%succeeded, @changers);
    for (@$routines) {
        my ($name, $kind, $types) = @$_;
        my %calls;
        for my $place (0 .. 3) {
            my @arguments =
              map { ($samples{$_} ? "'$samples{$_}[$place]'" : 'NULL') . "::$_" } @$types;
            $calls{ ($kind eq 'p' ? 'CALL' : 'SELECT') . " $name(@{[ join ', ', @arguments ]})" } =
              1;
        }
        $succeeded{$name} += $session->error($_) eq 'no error' for sort keys %calls;
        my $after = $owner->value($state);
        push @changers, $name if $after ne $before;
        $before = $after;
    }
    is("@changers", q{}, "$role: changes no worker id, horizon, tick, sequence or object");
    is(
        join(q{ },
            grep { $succeeded{$_} }
              qw(snowflake_nextval snowflake_advance snowid_reset snowid_set_worker_id snowid_uninstall)
        ),
        'snowflake_nextval',
        "$role: makes IDs, and is refused the controls"
    );
}

is(
    $owner->value(q{SELECT string_agg(object, ', ') FROM snowid_check() WHERE object ^@ 'role '}),
    'role authenticated, role authenticated',
    'the install takes back default privileges on its sequences and its table, and the check finds a later grant'
);

is($owner->value(<<'SQL'), 0, q{no view of ours can be written to, but for the cursors'});
SELECT max(pg_relation_is_updatable(oid, true)) FROM pg_class
 WHERE relnamespace = 'public'::regnamespace AND relkind = 'v'
   AND relname NOT IN ('_snowid_own_positions', '_snowid_tables_positions')
SQL
$owner->run(q{CALL snowid_add_cursor('orders', 'mailer')});
my $anon = $server->session(database => 'hosted', user => 'anon');
$anon->error("DELETE FROM _snowid_$_") for qw(positions own_positions tables_positions);
is($owner->value('SELECT count(*) FROM snowid_cursors'),
    1, q{which keep a role from another's cursor});

done_testing;
