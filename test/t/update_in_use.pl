# What users have built on a past release survives its update, in both editions.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Release;
use Snowid::Server;
use Test::More;

Snowid::Release::skip_all_if_lacking();
my $server = Snowid::Server->create('main', clock => 1, conf => q{snowid.max_drift = '1d'});
$server->superuser->run('CREATE ROLE trusted');

my $contents = <<'SQL';
SELECT (SELECT md5(array_agg(t ORDER BY id)::text) FROM app.things t),
       (SELECT n::text FROM app.newest n), (SELECT count(*) FROM app.layouts), (TABLE app.status),
       (SELECT count(*) FROM app.things t
         WHERE EXISTS (SELECT FROM app.things WHERE ulid_timestamp(ulid) = ulid_timestamp(t.ulid) OFFSET 0)),
       (SELECT count(*) FROM pg_views WHERE schemaname = 'app')
SQL
my @guarded = qw(snowflake_nextval snowid_create_partitions snowid_adopt);
my $rights = <<"SQL";
SELECT string_agg(DISTINCT concat_ws(' ', proname, role, has_function_privilege(role, oid, 'EXECUTE')), ', '),
       has_table_privilege('visitor', 'snowid_status', 'SELECT'),
       has_table_privilege('trusted', 'snowid_status', 'SELECT')
  FROM pg_proc, unnest('{visitor, trusted}'::name[]) AS role
 WHERE proname = ANY ('{@{[ join ',', @guarded ]}}')
SQL

sub guard_routines {
    my ($superuser, @names) = @_;
    my $routines = $superuser->value(
        "SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc WHERE proname = ANY ('{@{[ join ',', @names ]}}')"
    );
    return $superuser->run(
        "REVOKE ALL ON ROUTINE $routines FROM PUBLIC",
        "GRANT ALL ON ROUTINE $routines TO trusted, owner"
    );
}

# Returns a superuser's session in the copy.
sub restored {
    my ($old, $name) = @_;
    my $copy = $old->database . '_' . $name =~ s/\W/_/gr;
    $server->session->run("CREATE DATABASE $copy");
    is($server->restore($server->dump_database($old->database, 'postgres'), $copy, 'postgres'),
        q{}, "$name restores");
    return $server->superuser(database => $copy);
}

for my $release (Snowid::Release::all()) {
    my $old = Snowid::Release->install($server, @$release);
    my $owner = $old->session;
    $server->set_clock(0);
    $owner->run('SELECT snowid_set_worker_id(7)') if $release->[0] eq 'portable';
    is($old->run_file('test/releases/in_use.sql'), q{}, "@$release: is filled");
    cmp_ok($owner->value(q{SELECT count(*) FROM pg_views WHERE viewname ^@ 'on_'}),
        '>', 40, "@$release: with a view on each public function");
    my $before = $owner->value($contents);
    is(restored($old, "@$release")->value($contents), $before, "@$release: and reads the same");

    guard_routines($old->session('postgres'), @guarded)->run(
        'REVOKE ALL ON snowid_status FROM PUBLIC',
        'GRANT SELECT ON snowid_status TO trusted, owner'
    );
    my $rights_before = $owner->value($rights);
    my $writer = $old->session->run('BEGIN', 'INSERT INTO app.things DEFAULT VALUES');
    like(
        $old->update,
        qr/^no error$|^\S+ WARNING: .* old answer\nDETAIL: .*created_at.*\nHINT: .*$/,
        "@$release: updates, while a transaction holds a new ID"
    );
    is($writer->error('INSERT INTO app.things DEFAULT VALUES; ROLLBACK'),
        'no error', "@$release: which goes on");
    is($owner->run('SET enable_seqscan = off', 'SET jit = off')->value($contents),
        $before, "@$release: rows, views, indexes and the worker id are as before");
    is($owner->value($rights), $rights_before, "@$release: and so are grants and revocations");
    is(restored($old, "@$release updated")->value($rights),
        $rights_before, "@$release: a dump carries those");
    like($owner->error(q{INSERT INTO app.things (ulid) VALUES ('no ULID')}),
        qr/^22P02/, "@$release: bad values still fail");

    $server->stop;    # takes away the guards
    $server->set_clock(-600);
    $server->start;
    is(
        $old->session->value(
            <<'SQL'), '1 1 1', "@$release: the horizon holds, with the clock behind");
WITH new AS (INSERT INTO app.things DEFAULT VALUES RETURNING *)
SELECT bool_and(now() < old.created_at), bool_and(new.id > old.id), bool_and(new.js > old.js)
  FROM new, app.things AS old
SQL
}
$server->set_clock(0);

# A view that was made with 0.1.0 has had another name for its function since 0.2.0.
my $renamed = Snowid::Release->install($server, 'extension', '0.1.0');
my $planned = q{VIEW planned AS SELECT bool_or(rewrites_table) FROM snowid_adopt_plan('pending')};
$renamed->session->run('CREATE TABLE pending (id integer PRIMARY KEY DEFAULT snowflake_nextval())',
    "CREATE $planned");
$renamed->update_to('0.2.0');
like($renamed->update, qr/^2BP01 .*view public.planned depends/s, 'no update drops a view');
my ($dump, $target) = ($server->dump_database($renamed->database, 'owner'), 'with_that_view');
my ($step) = slurp_file('CHANGELOG.md') =~ /^ *(CREATE FUNCTION snowid_adopt_plan_0_1.*?END;)/ms;
$server->add_database($target)->run($step);
is(
    $server->restore($dump, $target, 'owner')
      . $server->session(database => $target)->value('TABLE planned'),
    1,
    q{its dump restores after the changelog's step}
);
$renamed->session->run("CREATE OR REPLACE $planned");
is($renamed->update . $renamed->session->value('TABLE planned'),
    'no error1', 'and the update works once the view has the usual name');

# A host that gives no right unasked, and an owner who has granted all.
for my $edition (qw(extension portable)) {
    my $old = Snowid::Release->install($server, $edition, '0.3.0');
    $old->session('postgres')->run(
        'ALTER DEFAULT PRIVILEGES FOR ROLE postgres, owner REVOKE ALL ON ROUTINES FROM PUBLIC',
        'REVOKE ALL ON ALL ROUTINES IN SCHEMA public FROM PUBLIC',
        'GRANT ALL ON ALL ROUTINES IN SCHEMA public TO owner, visitor',
        'GRANT UPDATE ON snowid_horizon_kept TO visitor'
    );
    $old->update;
    my $visitor = $old->session('visitor');
    is(
        $visitor->run('CREATE TEMP TABLE t (id bigserial PRIMARY KEY)')
          ->error(q{CALL snowid_adopt('t', layout => 'default')}),
        'no error',
        "$edition: the new internal routines have the grants of the old"
    );
    is(
        $visitor->value(
            q{SELECT has_function_privilege('trusted', '_snowid_highest_query'::regproc, 'EXECUTE')}
        ),
        0,
        "$edition: and no others"
    );
    like($visitor->error(q{SELECT setval('snowid_horizon_kept', 0)}),
        qr/^42501/, "$edition: no role keeps the right to lower the horizon");
}

my $keyed = Snowid::Release->install_with_own_library($server, 'extension', '0.3.0');
my $public_id =
  $keyed->session->run(('SELECT publicid_add_key()') x 2, 'ANALYZE snowid_secrets.keys')
  ->value(q{SELECT publicid_encode(7, 'a')});
my $secrets = <<"SQL";
SELECT publicid_decode('$public_id', 'a'), pg_typeof((SELECT secret FROM snowid_secrets.keys LIMIT 1)),
       (SELECT count(*) FROM pg_stats WHERE attname = 'secret' AND histogram_bounds IS NOT NULL),
       (SELECT count(*) FROM snowid_check() WHERE object = 'snowid_secrets.keys')
SQL
$dump = $server->dump_database($keyed->database, 'owner');
like(
    $keyed->replace_library->session->error('SELECT publicid_add_key()'),
    qr/^55000 .*must be updated first/,
    'a new key needs the update'
);
is($keyed->session->value($secrets), '7 bytea 1 0', 'the old ones serve before it');
is(
    $keyed->update . $keyed->session->value($secrets),
    'no error7 publicid_secret 0 0',
    'which takes their secrets out of the statistics'
);
is($keyed->session->run('SELECT publicid_add_key()')->value(q{SELECT publicid_encode(7, 'a')}),
    $public_id, 'and keeps the key in use, even beside a new one');
$server->session->run('CREATE DATABASE with_keys');
$server->restore($dump, 'with_keys', 'owner');
my $owner = $server->session(database => 'with_keys');
is($owner->value($secrets), '7 bytea 0 1', 'they serve from an old dump too, and the check warns');
like(
    $server->superuser(database => 'with_keys')->error('SELECT publicid_add_key()'),
    qr/^55000 .*ALTER TABLE/s,
    q{a superuser does not run the owner's checks}
);
is(
    $owner->run('SELECT publicid_add_key()')->value($secrets),
    '7 publicid_secret 0 0',
    q{the owner's next key mends it}
);
is($owner->value(q{SELECT publicid_encode(7, 'a')}), $public_id, 'and changes no ID');

done_testing;
