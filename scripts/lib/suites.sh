# shellcheck shell=bash
# The test suites. Each adds to PASSED and FAILED, and goes on after a failure.

# shellcheck source=scripts/lib/sandbox.sh
. "$(dirname "${BASH_SOURCE[0]}")/sandbox.sh"
# shellcheck source=scripts/lib/releases.sh
. "$ROOT/scripts/lib/releases.sh"

PASSED=0
FAILED=0
SKIPPED=0

# tally STATUS PASSED FAILED. A suite that died, or ran nothing, counts as a failure.
tally() {
  PASSED=$((PASSED + $2))
  FAILED=$((FAILED + $3 + ($3 == 0 && ($1 != 0 || $2 == 0))))
}

# run_job NAME COMMAND...: for a subshell, which leaves its output and counts to collect_job.
run_job() {
  trap - INT # or it would ignore Ctrl-C
  PASSED=0 FAILED=0
  "${@:2}" </dev/null &>"$1.log"
  echo $PASSED $FAILED >"$1.counts"
}

# collect_job NAME PID
collect_job() {
  local status=0 passed=0 failed=0
  wait "$2" || status=$?
  cat "$1.log"
  [[ -f $1.counts ]] && read -r passed failed <"$1.counts"
  tally $status "$passed" "$failed"
}

# in_background COMMAND...: runs suites on the processor time that the others leave, until report_total.
in_background() {
  (
    renice -n 10 -p $BASHPID >/dev/null || true
    run_job background "$@"
  ) &
  BACKGROUND=$!
}

report_total() {
  [[ -z $BACKGROUND ]] || collect_job background "$BACKGROUND"
  BACKGROUND=
  # Last, where a log that is cut short still has it.
  [[ ! -s failures ]] || { say "What failed" && cut -c 1-300 failures; }
  echo "$PASSED passed, $FAILED failed, $SKIPPED skipped"
  ((FAILED == 0))
}

# Sets TAP_MODULES from the system's PostgreSQL, as conda-forge's has none.
need_test_tools() {
  need_postgres
  need_packages libgtest-dev libipc-run-perl libdbd-pg-perl perl binutils
  need_pgbouncer
  need_packaged_extensions cron partman plpgsql-check
  TAP_MODULES=$(dirname "$("$PG_CONFIG" --pgxs)")/../test/perl
  [[ -d $TAP_MODULES ]] || die "$PG_CONFIG has no TAP modules: it was built without --enable-tap-tests"
}

# With warnings as errors, and with bitcode where the server's own clang is at hand.
install_snowid_for_tests() {
  local clang llvm=no
  clang=$(sed -n 's/^CLANG = //p' "$(dirname "$("$PG_CONFIG" --pgxs)")/../Makefile.global")
  command -v "$clang" >/dev/null && llvm=yes
  install_snowid COPT=-Werror with_llvm=$llvm
  # Two more versions: the IDs with no command, and the script that pg_tle would run.
  local share
  share=$DESTINATION$("$PG_CONFIG" --sharedir)/extension
  "$ROOT/src/sql/assemble" extension ../../test/lib/ids_alone.sql >"$share/snowid--ids_alone.sql"
  "$ROOT/src/sql/assemble" portable install/tle_script.sql >"$share/snowid--tle.sql"
  printf '%s = false\n' superuser trusted relocatable >"$share/snowid--tle.control"
}

run_unit_tests() {
  say "Unit, property and simulation tests"
  quietly make -j "$(nproc)" -C "$ROOT" -f test/unit/Makefile
  local program status
  for program in core threads simulation; do
    status=0
    # The sanitizers' runtimes can fail to map memory under full address randomisation.
    setarch -R "$ROOT/build/unit/$program" >unit.log 2>&1 || status=$?
    grep -A 6 ': Failure$' unit.log >>failures || true
    if ((status)); then cat unit.log; else tail -n 2 unit.log; fi
    tally $status "$(grep -c '^\[       OK \]' unit.log)" "$(grep -c '^\[  FAILED  \].*ms)$' unit.log)"
  done
}

pg_regress_program() { echo "$(dirname "$("$PG_CONFIG" --pgxs)")/../test/regress/pg_regress"; }

# The files that the portable edition must pass too.
PORTABLE_REGRESSIONS=(00_catalog_facts 00_helpers adopt adopt_check adopt_random adopt_schema adopt_sequences cursors foreign_code namesakes partition_upkeep partitions retention widen widen_kinds)
PORTABLE_TAP_TESTS=(test/t/{adopt_application,adopt_bodies,adopt_live,cursors_live,durable_after_death,five_servers,lastval_rights,loss_of_power,partition_histories,partitions_default,partitions_live,pgbouncer,retype_dumps,retype_live,settled_under_load}.pl)

# run_regression_tests [portable|ids_alone]. Needs a running server.
run_regression_tests() {
  say "pg_regress${1:+, $1}"
  local output=$SANDBOX/output-${1:-extension}
  rm -rf "$output"
  as_tester mkdir "$output"
  cp -R "$ROOT"/{sql,expected} "$output"
  give_to_tester "$output"
  local names name status=0 same=0 database=(--use-existing --dbname="${1:-}")
  local psql=("$BINDIR/psql" -X -v ON_ERROR_STOP=1 -c "CREATE DATABASE ${1:-}" -c "\\connect ${1:-}")
  case ${1:-} in
    portable)
      names=("${PORTABLE_REGRESSIONS[@]}")
      "$ROOT/scripts/portable" | quietly "${psql[@]}" -f -
      ;;
    ids_alone)
      mapfile -t names < <(grep -LE 'snowid_(adopt|widen|convert|check|poll|[a-z]+_partitions)|pg_extension' "$ROOT"/sql/*.sql |
        xargs basename -s .sql)
      quietly "${psql[@]}" -c 'CREATE EXTENSION snowid VERSION ids_alone'
      ;;
    *)
      mapfile -t names < <(basename -s .sql "$ROOT"/sql/*.sql)
      database=(--load-extension=snowid)
      ;;
  esac
  as_tester "$(pg_regress_program)" --bindir="$BINDIR" --{in,out}putdir="$output" "${database[@]}" \
    --encoding=UTF8 "${names[@]}" || status=$?
  for name in "${names[@]}"; do
    cmp -s "$output"/{expected,results}/"$name.out" && same=$((same + 1))
  done
  if ((status)); then
    cat "$output/regression.diffs"
    head -n 20 "$output/regression.diffs" >>failures
    cp -R "$output/results" "$ROOT/build/"
  fi
  tally $status $same $((${#names[@]} - same))
}

# run_tap_tests [FILE...]
run_tap_tests() {
  say "TAP tests${EDITION:+, $EDITION edition}"
  make_for_postgres . -f "$ROOT/Makefile" COPT=-Werror tap_helpers
  copy_to_sandbox test/t test/lib test/clients test/releases docs \
    scripts/move scripts/lib/dump_entries.sql README.md CHANGELOG.md SECURITY.md
  rm -rf tmp_check log tap.counts
  touch failures
  give_to_tester failures
  local status=0 passed=0 failed=0 skipped=0
  (($#)) || set -- test/t/*.pl
  if grep -q 'Snowid::Release' "$@"; then install_past_releases; fi
  as_tester env EDITION="${EDITION:-extension}" PATH="$BINDIR:$PATH" PG_REGRESS="$(pg_regress_program)" TESTDIR="$SANDBOX" \
    TESTDATADIR="$SANDBOX/tmp_check" TESTLOGDIR="$SANDBOX/tmp_check/log" TMPDIR="$SANDBOX" \
    PERL5LIB="$SANDBOX/test/lib:$TAP_MODULES" perl test/lib/harness.pl "$@" || status=$?
  [[ -f tap.counts ]] && read -r passed failed skipped <tap.counts
  SKIPPED=$((SKIPPED + skipped))
  if ((status)); then
    rm -rf "$ROOT/build/log"
    cp -R tmp_check/log "$ROOT/build/"
    say "The logs are in build/log"
  fi
  tally $status "$passed" "$failed"
}

run_portable_regression_tests() {
  start_server "portable-$(basename "$(build_folder)")" 'fsync = off'
  run_regression_tests portable
  stop_server
}

run_portable_tests() {
  run_portable_regression_tests
  EDITION=portable run_tap_tests "${PORTABLE_TAP_TESTS[@]}"
}

# run_check NAME COMMAND...: one test, which passes if the command does.
run_check() {
  say "$1"
  if "${@:2}"; then tally 0 1 0; else
    echo "$1" >>failures
    tally 1 0 1
  fi
}
