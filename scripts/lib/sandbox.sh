# shellcheck shell=bash
# A private copy of PostgreSQL with snowid in it, and throwaway servers. All of it goes on exit.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"

# The caller's connection settings and make flags are not meant for us.
unset MAKEFLAGS MAKELEVEL MFLAGS "${!PGH@}" "${!PGP@}" "${!PGD@}" "${!PGS@}" PGUSER PGOPTIONS PGTZ
umask 022
export LC_ALL=C.UTF-8

# PostgreSQL refuses to run as root.
as_tester() {
  if ((EUID == 0)); then
    setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups env HOME="$SANDBOX" "$@"
  else
    "$@"
  fi
}

give_to_tester() { if ((EUID == 0)); then chown -R nobody "$@"; fi; }

BACKGROUND= # a job that must not outlive the sandbox

close_sandbox() {
  local file pid
  cd /
  [[ -z $BACKGROUND ]] || kill "$BACKGROUND" 2>/dev/null || true
  while read -r file; do
    pid=$(head -n 1 "$file")
    # A killed server's file outlives it, and its number may be another process's by now.
    grep -qsF "$SANDBOX" "/proc/$pid/cmdline" || continue
    kill -QUIT "$pid"
    for _ in {1..600}; do
      kill -0 "$pid" 2>/dev/null || break
      sleep 0.05
    done
  done < <(find "$SANDBOX" -name postmaster.pid -o -name pgbouncer.pid)
  rm -rf "$SANDBOX"
}

open_sandbox() {
  SANDBOX=$(mktemp -d /tmp/snowid.XXXXXX) # mode 700, so the sockets in it are private
  trap close_sandbox EXIT
  trap 'exit 130' INT TERM HUP
  give_to_tester "$SANDBOX"
  cd "$SANDBOX" || exit
}

copy_to_sandbox() {
  (cd "$ROOT" && cp -R --parents "$@" "$SANDBOX")
  give_to_tester "${@/#/$SANDBOX/}"
}

# Sets BINDIR to a PostgreSQL that we may install into, and DESTINATION to its DESTDIR.
copy_postgres() {
  BINDIR=$("$PG_CONFIG" --bindir)
  DESTINATION=
  # A conda prefix does not run from a copy. The ones in our cache are ours to change.
  if [[ -d $BINDIR/../conda-meta ]]; then
    [[ $BINDIR == "$CACHE"/* ]] || die "will not install into your conda environment; use make installcheck"
    # Two runs that share the cache take turns, or each would test the other's build.
    exec 9>"$BINDIR/../in-use"
    flock 9
    return
  fi
  DESTINATION=$SANDBOX/postgres
  mkdir -p "$DESTINATION"
  local folders=("$BINDIR" "$("$PG_CONFIG" --pkglibdir)" "$("$PG_CONFIG" --sharedir)")
  tar -chf - --exclude={snowid,'snowid.*','snowid--*',man} -C / "${folders[@]#/}" |
    tar -xf - -C "$DESTINATION"
  BINDIR=$DESTINATION$BINDIR
}

# make_for_postgres FOLDER [ARGUMENT...]. A conda prefix has its compiler beside its server.
make_for_postgres() {
  PATH=$("$PG_CONFIG" --bindir):$PATH quietly make -j "$(nproc)" PG_CONFIG="$PG_CONFIG" -C "$@"
}

build_folder() { echo "$ROOT/build/postgres-$("$PG_CONFIG" | cksum | cut -d ' ' -f 1)"; }

# install_snowid [MAKE ARGUMENT...]: builds for $PG_CONFIG and installs into the private copy. Each
# PostgreSQL gets its own copy of the sources, as VPATH would pick up objects of a plain "make".
install_snowid() {
  local build
  build=$(build_folder)
  say "Building snowid for $("$PG_CONFIG" --version)"
  mkdir -p "$build"
  copy_postgres
  exec 8>"$build.lock" # another run may be building for the same server
  flock 8
  find "$build" -type f ! -name '*.o' ! -name '*.bc' ! -name 'precompiled_*' -delete
  tar -cf - --exclude='*.o' --exclude='*.bc' -C "$ROOT" Makefile snowid.control scripts/version src |
    tar -xf - -C "$build"
  make_for_postgres "$build" -f Makefile -f "$ROOT/scripts/lib/precompile.mk" DESTDIR="$DESTINATION" "$@" install
  exec 8>&-
}

# valgrind_launcher OPTION...: prints a program for LAUNCHER, which runs the server under Valgrind.
# PRELOAD names a library to preload.
valgrind_launcher() {
  printf '#!/bin/sh\nLD_PRELOAD=%s exec valgrind %s "%s" "$@"\n' "${PRELOAD:-}" "$*" \
    "$BINDIR/postgres" >"$SANDBOX/launcher"
  chmod +x "$SANDBOX/launcher"
  echo "$SANDBOX/launcher"
}

# start_server NAME [SETTING...]: starts a server and points the PG variables at it.
start_server() {
  export PGDATA=$SANDBOX/$1 PGHOST=$SANDBOX/$1 PGUSER=postgres PGDATABASE=postgres
  shift
  quietly as_tester "$BINDIR/initdb" --no-sync --auth-local=trust --auth-host=scram-sha-256 --username=postgres --encoding=UTF8 --locale=C
  printf '%s\n' "listen_addresses = ''" "unix_socket_directories = '$PGHOST'" "timezone = 'UTC'" "$@" \
    >>"$PGDATA/postgresql.conf"
  as_tester "$BINDIR/pg_ctl" --silent --log="$PGDATA/server.log" ${LAUNCHER:+-p "$LAUNCHER"} start ||
    die "the server did not start: $(cat "$PGDATA/server.log")"
}

stop_server() {
  as_tester "$BINDIR/pg_ctl" --silent --mode=fast stop
  unset PGDATA PGHOST PGUSER PGDATABASE
}
