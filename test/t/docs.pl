# The manual is true: its SQL runs, gives the results shown, and covers every object.
use strict;
use warnings;

use List::Util qw(any);
use PostgreSQL::Test::Utils;
use Snowid::Server;
use Test::More;

my $server = Snowid::Server->create('main');
$server->superuser->run('CREATE ROLE anon', 'CREATE ROLE authenticated');
my $clients = join q{},
  map { slurp_file($_) =~ s/^\s+//mgr }
  glob 'test/clients/{,shop/,shop/migrations/}*.{py,js,java,rb,prisma}';

sub leads_somewhere {
    my ($page, $link) = @_;
    my ($file, $anchor) = split /#/, $link;
    my $target = $file ? $page =~ s/[^\/]*$/$file/r : $page;
    return -e $target if !-e $target || !$anchor;
    my @headings = slurp_file($target) =~ /^#+ (.*)/mg;
    return any { lc(s/[^\w -]//gr =~ tr/ /-/r) eq $anchor } @headings;
}

for my $page ('README.md', 'CHANGELOG.md', 'SECURITY.md', glob 'docs/*.md') {
    my $text = slurp_file($page);
    my $database = lc $page =~ s/\W/_/gr;
    $page eq 'README.md'
      ? $server->session->run("CREATE DATABASE $database")
      : $server->add_database($database, $page eq 'docs/portable.md' ? 'portable' : 'extension');

    while ($text =~ /^```sql\n(.*?)^```\n(?:\n```text\n(.*?)^```)?/msg) {
        my ($statements, $shown) = ($1, $2);
        my ($output, $errors);
        my $failed =
          !IPC::Run::run([ qw(psql -Xq -v ON_ERROR_STOP=1 -d), $server->connstr($database) ],
            \$statements, \$output, \$errors);
        my $name = "$page: " . (split /\n/, $statements)[0];
        is($failed ? "failed: $errors" : 'no error', 'no error', $name);
        is($output =~ s/ +$//mgr =~ s/^\(\d+ rows?\)\n\n//mr, $shown, "$name: its result")
          if $shown;
    }
    while ($text =~ /^```(python|javascript|java|ruby|prisma)\n(.*?)^```/msg) {
        my ($language, $recipe) = ($1, $2);
        isnt(index($clients, $recipe =~ s/^\s+//mgr),
            -1, "$page: the $language recipe is a tested one")
          or diag "No client's test has:\n$recipe";
    }
    my @links = $text =~ /\]\(([\w.\/-]+\.(?:md|svg)|[\w.\/-]*#[\w-]+)\)/g;
    is_deeply([ grep { !leads_somewhere($page, $_) } @links ],
        [], "$page: its links lead somewhere");
    is_deeply([ grep { !-e "test/t/$_" } $text =~ /`(\w+\.pl)`/g ],
        [], "$page: the tests it names exist");
}

my $reference = slurp_file('docs/reference.md');
my $names = $server->superuser->run(q{LOAD 'snowid'})->handle->selectcol_arrayref(<<'SQL');
SELECT name FROM pg_settings WHERE name LIKE 'snowid.%'
UNION
SELECT substring((pg_identify_object(classid, objid, 0)).identity FROM '^public\.(\w+)')
  FROM pg_depend JOIN pg_description ON (classoid, objoid) = (classid, objid)
 WHERE refobjid = (SELECT oid FROM pg_extension WHERE extname = 'snowid') AND deptype = 'e'
   AND classid <> 'pg_operator'::regclass AND description !~ '^(internal|implements|I/O|cast)|support'
SQL
cmp_ok(scalar @$names, '>', 50, 'the catalog lists the public objects');
is_deeply([ grep { $reference !~ /\b\Q$_\E\b/ } @$names ], [], 'the reference names each of them');

for my $edition (qw(extension portable)) {
    my $manual = $reference . ($edition eq 'portable' ? slurp_file('docs/portable.md') : q{});
    my $shown = $server->add_database($edition, $edition)->handle->selectcol_arrayref(<<'SQL');
SELECT DISTINCT proname FROM pg_proc
 WHERE pronamespace = 'public'::regnamespace AND NOT proname ^@ '_snowid_'
SQL
    is_deeply([ grep { $manual !~ /\b$_\b/ } @$shown ],
        [], "$edition: a routine is in the manual, or has the mark of an internal one");
}

done_testing;
