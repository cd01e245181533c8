# The scripts trust nothing that they find: not a name, not a schema, not membership.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main');
my $databases = 0;

sub empty_database {
    my $database = 'empty' . ++$databases;
    $server->session->run("CREATE DATABASE $database");
    return ($server->session(database => $database), $database);
}

# For each of our functions, a domain of its name and functions that a literal or a text would prefer.
my $names = $server->session->handle->selectall_arrayref(<<'SQL');
SELECT proname, pronargs, bool_or('text'::regtype = ALL (proargtypes)), to_regtype(proname) IS NOT NULL
  FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND pronargs > 0 AND prokind = 'f' GROUP BY 1, 2
SQL

sub add_namesakes {
    my ($session) = @_;
    my %has_domain;
    for (@$names) {
        my ($name, $count, $is_taken, $is_type) = @$_;
        $session->run("CREATE DOMAIN $name AS text") unless $is_type || $has_domain{$name}++;
        $session->run(
            "CREATE FUNCTION $name(@{[ join ',', ('text') x $count ]}) RETURNS text RETURN ''")
          unless $is_taken;
    }
    return $session;
}

my $borrowed = <<'SQL';
WITH owners AS (SELECT tableoid, oid FROM pg_proc WHERE proowner = 'owner'::regrole
                UNION ALL SELECT tableoid, oid FROM pg_type WHERE typowner = 'owner'::regrole)
SELECT count(*) FROM pg_depend
 WHERE (refclassid, refobjid) IN (TABLE owners) AND (classid, objid) NOT IN (TABLE owners)
SQL

my ($owner) = empty_database();
is(add_namesakes($owner)->error('CREATE EXTENSION snowid') . $owner->value($borrowed),
    'no error0', 'the install uses no namesake');
for my $version (qw(0.1.0 0.2.0 0.3.0)) {
    my $old = Snowid::Release->install($server, 'extension', $version);
    add_namesakes($old->session);
    is($old->update . $old->session->value($borrowed),
        'no error0', "nor does the update from $version");
}

for my $object (
    'FUNCTION snowflake_min(t timestamptz) RETURNS bigint RETURN 1',
    'VIEW snowid_status AS SELECT',
    'SEQUENCE snowid_horizon',
    'DOMAIN ulid AS text',
    'SCHEMA _snowid_loading'
  )
{
    my ($session) = empty_database();
    like(
        $session->run("CREATE $object")->error('CREATE EXTENSION snowid'),
        qr/^42\w+ .*already exists/,
        "the install does not take over $object"
    );
}

for my $version (qw(0.1.0 0.2.0 0.3.0)) {
    my $old = Snowid::Release->install($server, 'extension', $version);
    $old->session('postgres')->run('GRANT CREATE ON SCHEMA public TO pg_database_owner');
    my $session = $old->session->run(
        'CREATE FUNCTION _snowid_secret_in(integer) RETURNS integer RETURN 1',
        'ALTER EXTENSION snowid ADD FUNCTION _snowid_secret_in'
    );
    for my $role (qw(owner pg_database_owner)) {
        $session->run("ALTER FUNCTION _snowid_secret_in OWNER TO $role");
        like(
            $old->update,
            qr/^55000 .*_snowid_secret_in.* belongs to role $role/,
            "from $version: a member that belongs to $role is refused"
        );
    }
    $session->run('ALTER EXTENSION snowid DROP FUNCTION _snowid_secret_in',
        'CREATE DOMAIN publicid_secret AS text');
    like(
        $old->update,
        qr/^42710 .*publicid_secret/,
        "from $version: and what is no member is not replaced"
    );
}

# The update to 0.2.0 takes any member whose name fits for a support function.
my $old = Snowid::Release->install($server, 'extension', '0.1.0');
$owner = $old->session->run('CREATE FUNCTION snowid_ulid_cmp(ulid, ulid) RETURNS integer RETURN 0',
    'ALTER EXTENSION snowid ADD FUNCTION snowid_ulid_cmp');
like($old->update, qr/^55000 .*snowid_ulid_cmp/, 'the way from 0.1.0 passes it by');
$old->update_to('0.2.0')->session->run('ALTER EXTENSION snowid DROP FUNCTION snowid_ulid_cmp');
like(
    $old->update,
    qr/^55000 .*operator class .*snowid_ulid_cmp/,
    'where it has run, the next update tells'
);

# The portable edition has no schema to itself, so it refuses what could pass for its own.
for my $case (
    [ visitor => 'DOMAIN _snowid_trim AS text' ],
    [ visitor => 'FUNCTION ulid_to_uuid(text) RETURNS uuid RETURN NULL::uuid' ],
    [ visitor => 'FUNCTION _snowid_stored_worker_id() RETURNS bigint RETURN 1' ],
    [ visitor => 'SEQUENCE snowid_floor' ],
    [ owner => 'DOMAIN ulid AS text' ]
  )
{
    my ($user, $object) = @$case;
    my ($session, $database) = empty_database();
    $server->superuser(database => $database)->run('GRANT CREATE ON SCHEMA public TO visitor');
    $server->session(database => $database, user => $user)->run("CREATE $object");
    like(
        $server->install_portable($database),
        $user eq 'owner' ? qr/already exists/ : qr/of role $user has a name that snowid needs/,
        "the portable file refuses $object"
    );
}

$old = Snowid::Release->install($server, 'portable', '0.2.0');
my (undef, $complaints) = run_command(
    [ qw(psql -Xq -U postgres -f snowid-portable.sql -d), $server->connstr($old->database) ]);
like(
    $complaints,
    qr/of role owner has a name/,
    'a superuser does not build on the functions of another role'
);
$owner = $old->session->run(
    'CREATE TABLE snowid_notes ()',
    'CREATE FUNCTION snowflake_min(text) RETURNS text RETURN $1',
    'COMMENT ON FUNCTION ksuid_send IS NULL'
);
like(
    $old->update,
    qr/ksuid_send.* has a name/,
    'the update does not replace a function that lacks our mark'
);
$owner->run('DROP FUNCTION ksuid_send');
is(
    $old->update
      . $owner->value(q{SELECT snowflake_min('mine'::text), to_regclass('snowid_notes')}),
    'no errormine snowid_notes',
    'and leaves those of the user alone'
);

done_testing;
