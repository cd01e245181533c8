# A dump restores whole, whoever restores it, and no restore costs a promise.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1h'});
my $owner = $server->session;

# These look "=" up by name, and a restore has only pg_catalog on its path.
$owner->run(
    q{CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'changed'; END$$});
for my $type (qw(ulid ksuid)) {
    $owner->run(<<"SQL");
CREATE TABLE ${type}s (id $type PRIMARY KEY DEFAULT ${type}_generate(), parent $type CHECK (parent IS DISTINCT FROM id),
                       other $type GENERATED ALWAYS AS (NULLIF(id, parent)) STORED);
CREATE TRIGGER frozen BEFORE UPDATE ON ${type}s FOR EACH ROW WHEN (OLD.id IS DISTINCT FROM NEW.id) EXECUTE FUNCTION refuse();
CREATE VIEW ${type}_pairs AS
SELECT id, CASE a.parent WHEN b.parent THEN 'same' END, ${type}_timestamp(NULLIF(id, a.parent)),
       NULLIF(id, a.parent) = id AS kept, 'k:' || id AS label
  FROM ${type}s a JOIN ${type}s b USING (id);
CREATE POLICY hidden ON ${type}s AS RESTRICTIVE USING (id IS DISTINCT FROM current_setting('app.hidden', true));
INSERT INTO ${type}s (parent) SELECT ${type}_generate() FROM generate_series(1, 10)
SQL
}
my $fill = 'INSERT INTO ids SELECT FROM generate_series(1, 100)';
my $dump = $owner->run($fill) && $server->dump_database('app', 'owner');

$owner->run('CREATE DATABASE restored');
is($server->restore($dump, 'restored', 'owner'), q{}, 'comparisons of our types restore');
my $restored = $server->session(database => 'restored');
for my $type (qw(ulid ksuid)) {
    my $rows =
      "SELECT count(*), string_agg(pair::text, ' ' ORDER BY id) FROM ${type}_pairs AS pair";
    is($restored->value($rows), $owner->value($rows), "$type: the view gives the same rows");
    is($restored->value("SELECT permissive FROM pg_policies WHERE tablename = '${type}s'"),
        'RESTRICTIVE', "$type: the policy is there");
    like($restored->error("INSERT INTO ${type}s SELECT id, id FROM ${type}_generate() AS id"),
        qr/^23514/, "$type: the check holds");
    like($restored->error("UPDATE ${type}s SET id = ${type}_generate()"),
        qr/changed/, "$type: the trigger fires");
}

# A restore keeps each construct's type and value.
my $checked = $server->add_database('checked')->run(<<'SQL');
CREATE TABLE t (u ulid, k ksuid, s varchar);
INSERT INTO t SELECT u, ksuid_generate(), u FROM ulid_generate() AS u
SQL
for my $expression (
    'NULLIF(u, ulid_min(now()))',
    'NULLIF(k, ksuid_min(now()))',
    'NULLIF(s, u)',
    'NULLIF(u, gen_random_uuid())',
    'COALESCE(NULLIF(k, k), k)',
    'u IS DISTINCT FROM s',
    'CASE u WHEN s THEN 1 END',
    'CASE s WHEN u THEN 1 END',
    'u = s',
    'u IN (s, s || 0)',
    'k IS DISTINCT FROM s',
    'u IS DISTINCT FROM u::uuid',
    'CASE WHEN u = s THEN u END'
  )
{
    my $outcome = 'SELECT pg_typeof(result), result FROM v';
    $checked->run("CREATE VIEW v AS SELECT $expression AS result FROM t");
    my $before = $checked->value($outcome);
    my $dumped =
      $checked->run(q{SET search_path = ''})->value(q{SELECT pg_get_viewdef('public.v')});
    $checked->run('DROP VIEW public.v', "CREATE VIEW public.v AS $dumped", 'RESET search_path');
    is($checked->value($outcome), $before, "a restore keeps $expression");
    $checked->run('DROP VIEW v');
}

$server->superuser->run('CREATE ROLE migrator LOGIN');
$owner->run('CREATE DATABASE lent', 'GRANT CREATE ON DATABASE lent TO migrator');
$server->session(database => 'lent')->run('GRANT CREATE ON SCHEMA public TO migrator');
is($server->restore($dump, 'lent', 'migrator', '--no-owner'),
    q{}, 'a role that does not own the database restores');
like($server->session(database => 'lent', user => 'visitor')->error("SELECT setval('$_', 0)"),
    qr/^42501/, "no other role moves $_")
  for qw(snowid_horizon snowid_horizon_kept);

my $old_data = $server->dump_database('app', 'owner', qw(--data-only -T ids -T ulids -T ksuids));
$server->step_clock(600);
$owner->run($fill);
is($server->restore($old_data, 'app', 'owner'), q{}, 'older data is restored into a live database');
is(
    $owner->value(
        q{SELECT to_timestamp(last_value / 1000) < now() - interval '9 min' FROM snowid_horizon}),
    1,
    'which sets the sequence back'
);

$server->crash;
$server->set_clock(-600);
$server->start;
$server->is_durable(
    'the other role has restored the horizon',
    database => 'lent',
    user => 'migrator'
);
$server->is_durable('the live database has kept its own');
is(
    $server->session->value(
        q{SELECT to_timestamp(last_value / 1000.0) > (SELECT snowflake_timestamp(max(id)) FROM ids) FROM snowid_horizon}
    ),
    1,
    'and later dumps carry it'
);

done_testing;
