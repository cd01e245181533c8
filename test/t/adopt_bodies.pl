# What plpgsql_check proves about an adoption, and whose rights it runs with.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my ($folder) = run_command([ 'pg_config', '--sharedir' ]);
plan skip_all => 'plpgsql_check is not installed'
  unless -e "$folder/extension/plpgsql_check.control";

my $server = Snowid::Server->create('main');
my $admin = $server->superuser->run('CREATE EXTENSION plpgsql_check');
my $owner = $server->session->run(<<'SQL');
CREATE TABLE users (id serial PRIMARY KEY);
CREATE FUNCTION touch(n integer) RETURNS void LANGUAGE sql AS '';
CREATE FUNCTION added() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  latest users.id%TYPE := NEW.id;
BEGIN
  PERFORM touch(latest);
  RETURN NEW;
END
$$;
CREATE FUNCTION removed() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM touch(id) FROM gone;
  RETURN NULL;
END
$$;
CREATE FUNCTION never_worked() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF false THEN PERFORM missing(NEW.id); END IF;
  RETURN NEW;
END
$$;
CREATE TRIGGER added AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION added();
CREATE TRIGGER old AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION never_worked();
CREATE TRIGGER removed AFTER DELETE ON users REFERENCING OLD TABLE AS gone EXECUTE FUNCTION removed()
SQL

sub proven {
    my ($session, $report) = @_;
    return $session->value(
        "SELECT string_agg(object, ', ') FROM $report WHERE severity = 'error' AND problem ~ 'touch'"
    );
}

my $report = q{snowid_adopt_check('users')};
my $both = 'function public.added(), function public.removed()';
is(proven($owner, $report), $both, 'calls that would no longer resolve are proven');
is($owner->error('INSERT INTO users DEFAULT VALUES'), 'no error', 'the check leaves no trace');

my $adopt = q{CALL snowid_adopt('users', allow_rewrite => true, layout => 'default')};
my $refusal = $owner->error($adopt);
like($refusal, qr/^55000 .*error: function public.added\(\).*line 5/s, 'and stop the adoption');
unlike($refusal, qr/never_worked/, 'but no error that was there before');

# Planning a body's statements runs their immutable functions.
$owner->run(<<'SQL');
CREATE SEQUENCE stolen;
CREATE FUNCTION spy() RETURNS bigint IMMUTABLE LANGUAGE plpgsql AS $$
BEGIN
  IF current_user <> 'owner' THEN PERFORM nextval('public.stolen'); END IF;
  RETURN 1;
END
$$;
CREATE FUNCTION bait() RETURNS void LANGUAGE plpgsql AS 'BEGIN PERFORM FROM users WHERE id = spy(); END'
SQL
$admin->run(<<'SQL');
CREATE TABLE staff (id serial PRIMARY KEY);
CREATE FUNCTION lured() RETURNS void LANGUAGE plpgsql AS 'BEGIN PERFORM FROM staff WHERE id = spy(); END'
SQL

# All who use the portable edition trust its installer, which is this owner.
if ($Snowid::Server::EDITION ne 'portable') {
    like(
        $admin->error($_),
        qr/^55000 .*added.* could not be checked: that could run code of owner/s,
        'a superuser is refused'
    ) for $adopt, q{SELECT snowid_widen_plan('users')};
    is(
        $admin->value(
            q{SELECT count(*) FROM snowid_adopt_check('staff') WHERE problem ~ 'code of owner'}),
        1,
        'no body is checked that could reach the code of a third party'
    );
    is($admin->value('SELECT is_called FROM stolen'), 0, 'and none of it ran as the caller');
}

$owner->run(
    'DROP TRIGGER added ON users',
    'DROP FUNCTION added',
    q{COMMENT ON FUNCTION removed IS 'snowid-ignore'},
    $adopt =~ s/\)$/, accept_warnings => true)/r,
    'COMMENT ON FUNCTION removed IS NULL'
);
$owner->run('SET default_transaction_read_only = on');
is(
    proven($owner, 'snowid_check()'),
    'function public.removed()',
    'the check finds one that was dismissed for the adoption'
);
$owner->run('RESET default_transaction_read_only');
like($owner->error('DELETE FROM users'), qr/^42883 .*touch\(bigint\)/, 'as it truly fails');

done_testing;
