# What only some builds of the server have. Each part is skipped openly where it is missing.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
my $session = $server->session;

SKIP: {
    skip 'soft errors came with PostgreSQL 16', 4 if $server->pg_version < 16;
    is(
        $session->value("SELECT sql_error_code, detail <> '' FROM pg_input_error_info('?', '$_')"),
        '22P02 1',
        "bad text is a soft error for $_"
    ) for qw(ulid ksuid snowflake snowflake_layout);
}

SKIP: {
    skip 'uuidv7() came with PostgreSQL 18', 1 if $server->pg_version < 18;
    is($session->value(<<'SQL'), '1 1 1', "the server's UUID functions agree with ours");
SELECT bool_and(uuid_extract_version(ours) = 7), bool_and(uuid_extract_timestamp(ours) = uuidv7_timestamp(ours)),
       bool_and(uuid_extract_timestamp(theirs) = uuidv7_timestamp(theirs))
  FROM (SELECT uuidv7_generate(), uuidv7() FROM generate_series(1, 1000)) AS ids (ours, theirs)
SQL
}

SKIP: {
    skip 'WITHOUT OVERLAPS came with PostgreSQL 18', 9 if $server->pg_version < 18;
    for my $type (qw(ulid ksuid snowflake)) {
        $session->run(<<"SQL");
CREATE TABLE ${type}_rooms (id $type DEFAULT ${type}_generate(), open int4range, PRIMARY KEY (id, open WITHOUT OVERLAPS));
CREATE TABLE ${type}_stays (room $type, during int4range, FOREIGN KEY (room, PERIOD during) REFERENCES ${type}_rooms);
INSERT INTO ${type}_rooms (open) VALUES ('[1, 5)'), ('[1, 5)')
SQL
        my $add =
          sub { $session->error("INSERT INTO ${type}_$_[0] SELECT id, '$_[1]' FROM ${type}_rooms") };
        like($add->('rooms', '[4, 9)'), qr/^23P01/, "$type: a key's periods cannot overlap");
        is($add->('stays', '[2, 4)'), 'no error', "$type: a foreign key finds its period");
        like($add->('stays', '[4, 9)'), qr/^23503/, "$type: and no other");
    }
}

SKIP: {
    skip 'row filters came with PostgreSQL 15', 2 if $server->pg_version < 15;
    $session->run(
        'CREATE TABLE filtered (id bigint, held uuid DEFAULT ulid_generate(), typed ulid)');
    my $publish = 'CREATE PUBLICATION recent FOR TABLE filtered WHERE';
    like($session->error("$publish (typed > '01K00000000123456789ABCDEF')"),
        qr/^0A000/, 'a row filter takes none of our types');
    is($session->error("$publish (id > 5 AND held > '01980000-0000-0044-3214-c74254b635cf')"),
        'no error', 'but takes their IDs in core types');
}

SKIP: {
    skip 'this server has no JIT', 3 unless $session->value('SELECT pg_jit_available()');
    $session->run(map { "SET jit_${_}above_cost = 0" } q{}, 'inline_', 'optimize_');
    my $query = <<'SQL';
SELECT count(DISTINCT ulid_generate()), count(snowflake_timestamp(snowflake_nextval())),
       count(DISTINCT ksuid_generate()::text), count(snowflake_currval()), count(_snowid_instant(now(), n > 1))
  FROM generate_series(1, 10) AS n
SQL
    my $plan = $session->value("EXPLAIN (ANALYZE, FORMAT YAML) $query");
    like($plan, qr/JIT:\s+Functions: [1-9].*Inlining: true/s, 'the JIT takes on calls to us');
    cmp_ok(($plan =~ /Emission: ([\d.]+)/)[0], '>', 0, 'and emits code for them');
    is($session->value($query), '10 10 10 10 10', 'which gives the right result');
}

SKIP: {
    my $owner = $server->session;
    skip 'this server has no ICU', 1
      if !$owner->value(q{SELECT to_regcollation('"und-x-icu"') IS NOT NULL});
    $owner->run(<<'SQL');
CREATE TABLE links (bytewise text COLLATE "C" DEFAULT shortid_generate(), short varchar(11) COLLATE "und-x-icu" DEFAULT shortid_generate(),
                    ksuid text COLLATE "und-x-icu" DEFAULT ksuid_generate(), ulid text COLLATE "und-x-icu" DEFAULT ulid_generate())
SQL
    is(
        $owner->value(
            q{SELECT string_agg(object, ' ') FROM snowid_check() WHERE problem ~ 'collation'}),
        'public.links.ksuid public.links.short',
        'the check names base 62 under a linguistic collation'
    );
}

done_testing;
