# Both editions read the same generator and layout from a default, and evaluate none of it.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

# A column, and what snowid_key_info says of it.
my @cases = map { [ split /\s+=>\s+(?!.*=>)/ ] } split /\n/, <<'CASES';
bigint => NULL NULL
bigint DEFAULT snowflake_nextval() => snowflake default
snowflake DEFAULT snowflake_generate('js53') => snowflake js53
text DEFAULT snowflake_generate('js53') => snowflake js53
bigint DEFAULT snowflake_generate(layout => 'twitter'::text) => snowflake twitter
bigint DEFAULT snowflake_generate('twitter'::varchar::snowflake_layout) => snowflake twitter
bigint DEFAULT snowflake_generate(' Twitter '::text) => snowflake twitter
bigint DEFAULT snowflake_generate('epoch=2025-01-01 tick=1ms time=41 worker=4 sequence=8'::text) => snowflake js53
bigint DEFAULT snowflake_generate('js53', 'calls') => snowflake js53
bigint DEFAULT snowflake_generate(sequence => 'calls', layout => 'js53') => snowflake js53
bigint DEFAULT snowflake_generate('twiter'::text::snowflake_layout) => snowflake NULL
bigint DEFAULT snowflake_generate('it''s'::text) => snowflake NULL
bigint DEFAULT snowflake_generate(repeat('x', 100000000)) => snowflake NULL
bigint DEFAULT snowflake_generate(NULL) => snowflake NULL
bigint DEFAULT snowflake_generate(own_layout()) => snowflake NULL
bigint DEFAULT snowflake_generate('js53'::text || own_layout()::text) => snowflake NULL
bigint DEFAULT snowflake_generate((1 / 0)::text) => snowflake NULL
bigint DEFAULT snowflake_generate('js53'::preset::text) => snowflake NULL
bigint DEFAULT snowflake_generate(coalesce(current_setting('app.layout', true), 'js53')) => snowflake NULL
bigint DEFAULT coalesce(nullif(current_setting('app.id)', true), '')::bigint, snowflake_nextval('js53')) => snowflake js53
bigint DEFAULT greatest(snowflake_nextval('js53'), abs(-1) + 1) => snowflake js53
bigint DEFAULT nullif(snowflake_nextval('js53'), 0) => snowflake js53
bigint DEFAULT nullif(0, snowflake_nextval('js53')) => NULL NULL
bigint DEFAULT setval('calls', snowflake_nextval('js53')) => snowflake js53
bigint DEFAULT CASE WHEN now() > 'epoch' THEN snowflake_nextval('js53') ELSE 0 END => snowflake js53
bigint DEFAULT CASE WHEN now() > 'epoch' THEN snowflake_nextval('js53') ELSE snowflake_generate('js53') END => snowflake js53
bigint DEFAULT CASE WHEN now() > 'epoch' THEN snowflake_nextval('js53') ELSE snowflake_nextval() END => snowflake NULL
bigint DEFAULT CASE snowflake_nextval() WHEN 1 THEN 2 END => NULL NULL
bigint DEFAULT snowflake_nextval() % 1000 => NULL NULL
bigint DEFAULT -snowflake_nextval() => NULL NULL
bigint DEFAULT int8mod(snowflake_nextval(), 1000) => NULL NULL
bigint DEFAULT "Scramble"(snowflake_nextval()) => NULL NULL
bigint DEFAULT other.snowflake_nextval() => NULL NULL
text DEFAULT 'id' || snowflake_nextval()::text => NULL NULL
text DEFAULT 'public.snowflake_nextval()' => NULL NULL
text DEFAULT coalesce('public.snowflake_nextval()', md5(snowflake_nextval()::text)) => NULL NULL
text DEFAULT shortid_generate('twitter') => shortid twitter
text DEFAULT shortid_encode(snowflake_generate('js53'), 'js53') => snowflake js53
ulid DEFAULT ulid_generate() => ulid NULL
uuid DEFAULT ulid_to_uuid(ulid_generate()) => ulid NULL
uuid DEFAULT uuidv7_generate(now()) => uuidv7 NULL
ksuid DEFAULT ksuid_generate() => ksuid NULL
text DEFAULT typeid_generate('user') => typeid NULL
text DEFAULT typeid_format('user', uuidv7_generate()) => NULL NULL
nested_id => snowflake js53
js_id DEFAULT 1 => NULL NULL
bigint GENERATED ALWAYS AS (snowflake_min(to_timestamp(c0))) STORED => NULL NULL
CASES

my $server = Snowid::Server->create('main');
my %owners =
  (extension => $server->session, portable => $server->add_database('plain', 'portable'));
for my $edition (sort keys %owners) {
    my $owner = $owners{$edition}->run(<<'SQL');
CREATE SEQUENCE calls;
CREATE FUNCTION own_layout() RETURNS snowflake_layout IMMUTABLE LANGUAGE plpgsql
  AS $$BEGIN PERFORM nextval('calls'); RETURN 'twitter'; END$$;
CREATE FUNCTION "Scramble"(bigint) RETURNS bigint RETURN $1 # 12345;
CREATE TYPE preset AS ENUM ('js53');
CREATE DOMAIN js_id AS bigint DEFAULT snowflake_generate('js53');
CREATE DOMAIN nested_id AS js_id;
CREATE SCHEMA other;
CREATE FUNCTION other.snowflake_nextval() RETURNS bigint RETURN 1;
CREATE TABLE top (id bigint DEFAULT snowflake_generate()) PARTITION BY RANGE (id);
CREATE TABLE middle (id bigint DEFAULT snowflake_generate('js53')) PARTITION BY RANGE (id);
CREATE TABLE bottom (id bigint);
ALTER TABLE top ATTACH PARTITION middle DEFAULT;
ALTER TABLE middle ATTACH PARTITION bottom DEFAULT
SQL
    $owner->run('CREATE TABLE keys (' . join(', ', map { "c$_ $cases[$_][0]" } keys @cases) . ')');
    $owner->run(
        'ALTER SEQUENCE calls RESTART',
        'SET quote_all_identifiers = on',
        'SET lock_timeout = 5000'
    );
    my $holder =
      $server->session(database => $owner->handle->{pg_db})->run('BEGIN', 'LOCK keys, top');

    # The portable edition gives a layout as it was typed.
    my $info = sub {
        $owner->value(<<"SQL");
SELECT format, (SELECT name FROM snowflake_layouts WHERE name IN ('default', 'js53', 'twitter')
                   AND snowflake_max('2030-01-01', name) = snowflake_max('2030-01-01', layout))
  FROM snowid_key_info(@_)
SQL
    };
    is($info->("'keys', 'c$_'"), $cases[$_][1], "$edition: $cases[$_][0]") for keys @cases;
    is(
        $info->(q{'bottom', 'id'}),
        'snowflake js53',
        "$edition: a partition has its nearest parent's"
    );
    $holder->run('COMMIT');
    is(
        $owner->error(
            'SELECT '
              . join(', ',
                map { "snowflake_timestamp(c$_)" }
                grep { $cases[$_][1] eq 'snowflake NULL' } keys @cases)
              . ' FROM keys'
        ),
        'no error',
        "$edition: the planner lets a column of no known layout pass"
    );
    is($owner->value('SELECT is_called FROM calls'),
        0, "$edition: no function of a default has run");
}

done_testing;
