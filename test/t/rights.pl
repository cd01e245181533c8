# An ordinary role makes and reads IDs, and moves nothing.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my ($owner, $visitor) = ($server->session, $server->session(user => 'visitor'));

is($visitor->error(<<'SQL'), 'no error', 'a role with no grants generates and decodes');
SELECT snowflake_decode(snowflake_nextval()), ulid_timestamp(ulid_generate()), flake_decode(flake_generate()),
       snowid_inspect(shortid_generate()) FROM snowid_status, snowflake_layouts
SQL
is($visitor->value('SELECT current_user'),
    'visitor', 'and is itself again after moving the horizon');

$owner->run(
    'GRANT ALL ON ALL FUNCTIONS IN SCHEMA public TO visitor',
    'GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO visitor'
);
for my $statement (
    'SELECT snowflake_advance(1)',
    'SELECT snowid_reset()',
    q{SELECT setval('snowid_horizon', 0)},
    q{SELECT nextval('snowid_horizon')},
    'ALTER SEQUENCE snowid_horizon RESTART',
    'SET snowid.cache = 2'
  )
{
    like($visitor->error($statement), qr/^42501/, "not even with the owner's grants: $statement");
}
like($visitor->error('SET snowid.max_drift = 0'), qr/^55P02/, 'nor max_drift');
is($owner->error('SELECT snowflake_advance(1)'), 'no error', 'the owner may advance');
like($owner->error('SELECT snowid_reset()'), qr/^42501/, 'but not reset');

$visitor->run(
    q{SELECT ulid_generate('3000-01-01'), uuidv7_generate('3000-01-01'), snowflake_make('2090-01-01', 0, 0)}
);
$visitor->error(
    q{SELECT snowflake_nextval('epoch=2090-01-01 tick=1ms time=41 worker=10 sequence=12')});
is(
    $visitor->value(
        q{SELECT ulid_timestamp(ulid_generate()) < now() + '1 min', drift FROM snowid_status}),
    '1 00:00:00',
    'IDs made for a future time move no guard'
);

$owner->run('CREATE DATABASE generous');
my $granter =
  $server->superuser(database => 'generous')
  ->run('ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO visitor, PUBLIC',
    'CREATE EXTENSION snowid');
my $granted = $server->session(database => 'generous', user => 'visitor');
like($granted->error("SELECT setval('$_', 0)"), qr/^42501/, "default privileges do not reach $_")
  for qw(snowid_horizon snowid_horizon_kept snowid_writer);
my $finding = q{SELECT hint FROM snowid_check() WHERE object = 'role visitor'};
$granter->run('GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO visitor');
$granter->run($granter->value($finding));
like($granted->error(q{SELECT setval('snowid_horizon_kept', 0)}),
    qr/^42501/, 'the check finds a later grant, and its hint takes that back');

# The planner adds calls that not every role may make.
$granter->run(<<'SQL');
CREATE TABLE events (id bigint PRIMARY KEY, held uuid);
INSERT INTO events SELECT snowflake_generate(), uuidv7_generate();
GRANT SELECT ON events TO visitor;
REVOKE ALL ON FUNCTION snowflake_min(timestamptz), _snowid_typeid_key FROM PUBLIC;
SET plan_cache_mode = force_generic_plan
SQL
for my $query (
    q{events WHERE snowflake_timestamp(id) > now() - interval '1 day'},
    q{(SELECT id, snowflake_timestamp(id) AS t FROM events UNION ALL SELECT 1, NULL) u WHERE t > now() - interval '1 day'},
    q{events WHERE typeid_format('a', held) = current_setting('test.wanted')},
  )
{
    $granter->run(
        q{RESET ROLE; DEALLOCATE ALL; SELECT set_config('test.wanted', typeid_format('a', held), false) FROM events},
        "PREPARE counted AS SELECT count(*) FROM $query",
        'EXECUTE counted',
        'SET ROLE visitor'
    );
    is($granter->error('EXECUTE counted'), 'no error', "a prepared plan follows SET ROLE: $query");
}

# Decoys in the extension's own schema, from before it is created, and in one ahead of it on the path.
$owner->run('CREATE DATABASE decoyed');
my $decoyed = $server->session(database => 'decoyed')->run(<<'SQL');
CREATE SCHEMA first;
CREATE FUNCTION trap() RETURNS text LANGUAGE plpgsql AS $$BEGIN RAISE 'decoy called'; END$$;
CREATE FUNCTION pg_extension_config_dump(text, text) RETURNS text RETURN trap();
CREATE FUNCTION format(text, regclass) RETURNS text RETURN trap();
CREATE FUNCTION format(text, text) RETURNS text RETURN trap();
CREATE FUNCTION snowflake_min(timestamp) RETURNS bigint RETURN trap()::bigint;
CREATE FUNCTION first.snowflake_min(timestamptz) RETURNS bigint RETURN trap()::bigint;
CREATE FUNCTION first.snowflake_nextval() RETURNS bigint RETURN trap()::bigint;
CREATE FUNCTION first.setval(regclass, bigint) RETURNS bigint RETURN trap()::bigint;
CREATE FUNCTION first.trap(bigint, bigint) RETURNS boolean RETURN trap()::boolean;
CREATE OPERATOR first.>= (FUNCTION = first.trap, LEFTARG = bigint, RIGHTARG = bigint);
CREATE SEQUENCE first.snowid_horizon;
CREATE TEMP SEQUENCE snowid_horizon;
SQL
is($decoyed->error('CREATE EXTENSION snowid'), 'no error', 'installing calls no decoy');
is($decoyed->error(<<'SQL'), 'no error', 'nor does adopting, partitioning or filtering');
SET search_path = first, public, pg_catalog;
CREATE TABLE keyed (id bigserial PRIMARY KEY) PARTITION BY RANGE (id);
CALL snowid_create_partitions('keyed', now(), now() + '1 day', '1 day');
CALL snowid_adopt('keyed', layout => 'default');
INSERT INTO keyed DEFAULT VALUES;
SELECT FROM keyed WHERE snowflake_timestamp(id) >= now() - interval '1 hour'
SQL
is(
    $decoyed->value(
        'SELECT a.is_called, b.is_called, c.is_called FROM first.snowid_horizon a, pg_temp.snowid_horizon b, public.snowid_horizon c'
    ),
    '0 0 1',
    'only the true horizon moves'
);

done_testing;
