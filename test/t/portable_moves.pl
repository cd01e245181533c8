# scripts/move carries a database from one edition to the other.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
$server->superuser->run('CREATE ROLE clerk');

sub new_database {
    my ($name, $edition, $encoding) = @_;
    $server->session->run(
        "CREATE DATABASE $name TEMPLATE template0 ENCODING " . ($encoding // 'LATIN1'));
    $server->install_portable($name) if $edition eq 'portable';
    $server->session(database => $name)->run('CREATE EXTENSION snowid') if $edition eq 'extension';
    return $server->superuser(database => $name);
}

# Returns its complaints.
sub move {
    my (@databases) = @_;
    return (run_command([ 'scripts/move', map { $server->connstr($_) } @databases ]))[1];
}

# There and back, each time to a clock that is further behind.
$server->set_clock(60);
new_database('own', 'extension')->run(<<'SQL');
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_nextval('js53');
CREATE TABLE things (id snowflake PRIMARY KEY DEFAULT snowflake_generate(), js js_id, ulid ulid UNIQUE DEFAULT ulid_generate(),
                     ksuid ksuid DEFAULT ksuid_generate(), held uuid DEFAULT ulid_to_uuid(ulid_generate()), v7 uuid DEFAULT uuidv7_generate(),
                     short text DEFAULT shortid_generate(), typeid text DEFAULT typeid_generate('thing'), layout snowflake_layout DEFAULT 'js53',
                     at timestamptz GENERATED ALWAYS AS (snowflake_timestamp(id)) STORED, parent ulid REFERENCES things (ulid) CHECK (parent < ulid));
CREATE INDEX ON things (ulid_timestamp(ulid));
CREATE VIEW newest AS SELECT max(id) AS id, max(ulid) AS ulid, min(ksuid) FROM things WHERE ulid > '01K00000000123456789ABCDEF' AND ulid_to_uuid(ulid) <> held;
CREATE TABLE logs (id ulid DEFAULT ulid_generate()) PARTITION BY RANGE (id);
CALL snowid_create_partitions('logs', now() - interval '1 day', now() + interval '1 day', '1 day');
CREATE TABLE adopted (id serial PRIMARY KEY);
CALL snowid_adopt('adopted', allow_rewrite => true, keep_lastval => true, layout => 'default');
INSERT INTO things SELECT FROM generate_series(1, 50);
INSERT INTO logs DEFAULT VALUES;
CREATE TABLE hashed (id ulid) PARTITION BY HASH (id);
CREATE TABLE even PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE odd PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT ulid FROM things;

-- Bytes that are no UTF-8, a row that reads like a line of the dump, and names like ours.
CREATE SCHEMA shop;
CREATE TABLE shop.U&"caf\00E9" AS VALUES (U&'cr\00E8me'), ('CREATE EXTENSION IF NOT EXISTS snowid WITH SCHEMA public;');
CREATE TABLE shop.snowflake (ulid text);
CREATE SEQUENCE shop.snowid_floor;
SELECT setval('shop.snowid_floor', 7);
CREATE FUNCTION shop.ulid_generate() RETURNS integer RETURN 1;
CREATE FUNCTION public.snowflake_min(text) RETURNS text RETURN $1;
COMMENT ON TABLE shop.snowflake IS 'mine';
ALTER TABLE shop.snowflake OWNER TO visitor;
GRANT ALL ON ALL TABLES IN SCHEMA shop, public TO clerk;
GRANT ALL ON ALL SEQUENCES IN SCHEMA shop TO clerk;
GRANT ALL ON ALL ROUTINES IN SCHEMA shop, public TO clerk;
REVOKE ALL ON FUNCTION snowflake_nextval(), public.snowflake_min(text) FROM PUBLIC
SQL
my $contents = <<'SQL';
SELECT array_agg(t ORDER BY ksuid)::text, (SELECT newest::text FROM newest), (SELECT array_agg(id)::text FROM logs),
       (SELECT md5(convert_to(array_agg(column1)::text, 'UTF8')) FROM shop.U&"caf\00E9"), (SELECT last_value FROM shop.snowid_floor),
       (SELECT count(*) FROM hashed WHERE id IN (SELECT ulid FROM things))
  FROM things t
SQL
my $rights = <<'SQL';
SELECT (SELECT array_agg((relowner::regrole, relacl, obj_description(oid)) ORDER BY relname)::text
          FROM pg_class WHERE relnamespace = 'shop'::regnamespace OR relname = 'things'),
       array_agg((has_function_privilege('visitor', oid, 'EXECUTE'), proacl::text ~ 'clerk'))::text
  FROM unnest('{snowflake_nextval(), snowflake_min(text), shop.ulid_generate()}'::regprocedure[]) AS routine
  JOIN pg_proc ON oid = routine
SQL

sub has_moved {
    my ($name, $from, $to) = @_;
    my ($source, $target) = map { $server->superuser(database => $_) } $from, $to;
    is($target->value($contents), $source->value($contents), "$name: every row reads the same");
    is($target->value($rights), $source->value($rights), "$name: owners and grants are the same");
    is($target->value(<<'SQL'), '1 1 1', "$name: new IDs are above the old, with the clock behind");
WITH made AS (INSERT INTO things DEFAULT VALUES RETURNING *), counted AS (INSERT INTO adopted DEFAULT VALUES)
SELECT bool_and(now() < old.at), bool_and(made.id > old.id), bool_and(made.js > old.js) FROM made, things AS old
SQL
    return;
}

$server->set_clock(-60);
my $hosted = new_database('hosted', 'none');
like(move('own', 'hosted'), qr/first install snowid in the target/, 'the target needs snowid');
$server->install_portable('hosted');
$hosted->run('SELECT snowid_set_worker_id(3)', 'CREATE TABLE things ()');
like(move('own', 'hosted'), qr/"things" already exists/, 'a move that fails');
is($hosted->value(q{SELECT to_regnamespace('shop')}), 'NULL', 'leaves nothing');
$hosted->run('DROP TABLE things');

is(move('own', 'hosted'), q{}, 'a LATIN1 database moves to the portable edition');
has_moved('to the portable edition', 'own', 'hosted');
is($hosted->value('SELECT worker_id FROM snowid_status'), 3, 'which keeps its worker id');

$server->set_clock(-120);
$server->restart;
$hosted = $server->superuser(database => 'hosted');
my $back = new_database('back', 'extension', 'UTF8');
is(move('hosted', 'back'), q{}, 'and back to the extension, in UTF8');
has_moved('back to the extension', 'hosted', 'back');
my $strays = <<'SQL';
SELECT string_agg(DISTINCT (pg_identify_object(classid, objid, 0)).type, ' ')
  FROM pg_depend
 WHERE refobjid = 'public'::regnamespace AND pg_describe_object(classid, objid, 0) ~ '^\w+ (_?snowid_|public.m)'
   AND (classid, objid) NOT IN (SELECT classid, objid FROM pg_depend WHERE deptype = 'e')
SQL
is($back->value($strays),
    'aggregate', 'of that edition, only the aggregates that a view calls stay');

# A restore without the script.
my $dump = $server->dump_database('hosted', 'postgres', '--load-via-partition-root');
my $patterns = $server->session(database => 'hosted')
  ->value(q{SELECT string_agg(pattern, E'\n') FROM snowid_portable_entries() AS pattern});
IPC::Run::run(
    [ 'pg_restore', '--list', $dump ],
    '|', [ 'grep', '-avE', '-e', $patterns ],
    '>', "$dump.list"
);
my $listed = new_database('listed', 'extension');
is($server->restore($dump, 'listed', 'postgres', '--use-list', "$dump.list"),
    q{}, 'snowid_portable_entries() still serves');
is($listed->value($strays), 'aggregate', 'and leaves that edition behind');
is($listed->value($contents), $hosted->value($contents), 'but nothing else');

done_testing;
