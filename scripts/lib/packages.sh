# shellcheck shell=bash
# Finds or installs the programs that the make goals need.

say() { printf '==> %s\n' "$*"; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Downloads that outlive a run. Not under $HOME, which the servers' user may be unable to read.
CACHE=${SNOWID_CACHE:-/var/tmp/snowid-cache-$EUID}
need_cache() {
  [[ -d $CACHE ]] || install -d -m 755 "$CACHE"
  [[ -O $CACHE && ! -L $CACHE ]] || die "$CACHE is not yours; set SNOWID_CACHE to another folder"
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || die "$* failed:"$'\n'"$output"
}

update_package_lists() {
  [[ ${LISTS_UPDATED:-} ]] || quietly as_root apt-get update
  LISTS_UPDATED=yes
}

apt_get() {
  update_package_lists
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get -y --no-install-recommends "$@"
}

# Where there is no apt, the programs must be there already.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing with apt-get: ${missing[*]}"
  apt_get install "${missing[@]}"
}

# need_unpacked NAME PACKAGE...: unpacks into $CACHE/NAME what must not be installed, such as a
# package that would start a service.
need_unpacked() {
  local target=$CACHE/$1 deb
  shift
  need_cache
  [[ -e $target/complete ]] && return
  say "Unpacking into $target: $*"
  update_package_lists
  install -d -m 755 "$target"
  (cd "$target" && quietly apt-get download "$@")
  for deb in "$target"/*.deb; do dpkg-deb -x "$deb" "$target"; done
  touch "$target/complete"
}

need_pgbouncer() {
  command -v pgbouncer >/dev/null && return
  need_packages libevent-dev libc-ares-dev # unlike the libraries' names, these hold in every release
  need_unpacked pgbouncer pgbouncer
  PATH=$PATH:$CACHE/pgbouncer/usr/sbin
}

has_server_and_headers() {
  [[ -x $("$1" --bindir 2>/dev/null)/initdb && -f $("$1" --includedir-server)/postgres.h ]]
}

# The server's package would make a cluster and start it.
install_postgres() {
  local no_cluster=/etc/postgresql-common/createcluster.d/zz-snowid.conf status=0
  need_packages postgresql-common
  echo 'create_main_cluster = false' | as_root install -D -m 644 /dev/stdin $no_cluster
  (need_packages "postgresql-$1" "postgresql-server-dev-$1") || status=$?
  as_root rm $no_cluster
  return $status
}

# Leaves in PG_CONFIG a PostgreSQL that has both its server and its headers.
need_postgres() {
  PG_CONFIG=${PG_CONFIG:-pg_config}
  need_packages g++ make libssl-dev
  has_server_and_headers "$PG_CONFIG" && return
  if [[ $PG_CONFIG != pg_config ]] || ! command -v apt-get >/dev/null; then
    die "$PG_CONFIG leads to no PostgreSQL with a server and its headers"
  fi
  local major
  major=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | grep -oE '[0-9]+' | sort -n | tail -n 1) || true
  if [[ -z $major ]]; then
    say "PostgreSQL is missing; asking apt-get for its version"
    update_package_lists
    major=$(apt-cache depends postgresql | sed -n 's/.*Depends: postgresql-\([0-9]*\)$/\1/p')
  fi
  PG_CONFIG=/usr/lib/postgresql/$major/bin/pg_config
  has_server_and_headers "$PG_CONFIG" || install_postgres "$major"
}

# For tests that skip what the distribution does not have for this server.
need_packaged_extensions() {
  local major name
  major=$("$PG_CONFIG" --bindir | sed -n 's|^/usr/lib/postgresql/\([0-9]*\)/bin$|\1|p')
  [[ $major ]] && command -v apt-get >/dev/null || return 0
  for name in "${@/#/postgresql-$major-}"; do
    dpkg-query -W "$name" &>/dev/null || update_package_lists
    if apt-cache show "$name" &>/dev/null; then need_packages "$name"; fi
  done
}

# need_conda NAME PACKAGE...: an environment from conda-forge in $CACHE/NAME.
need_conda() {
  local prefix=$CACHE/$1
  shift
  need_cache
  [[ -e $prefix/complete ]] && return
  command -v micromamba >/dev/null || die "micromamba is needed to install $*"
  say "Installing into $prefix: $*"
  rm -rf "$prefix"
  quietly flock "$CACHE/conda.lock" micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@"
  touch "$prefix/complete"
}

# need_npm NAME PACKAGE_JSON: its dependencies in $CACHE/NAME, and a Node.js that is new enough for them.
need_npm() {
  local prefix=$CACHE/$1
  need_conda nodejs nodejs=22
  PATH=$CACHE/nodejs/bin:$PATH
  cmp -s "$2" "$prefix/complete" && return
  say "Installing into $prefix: the packages of $2"
  install -D -m 644 "$2" "$prefix/package.json"
  quietly npm install --prefix "$prefix" --ignore-scripts --no-audit --no-fund
  cp "$2" "$prefix/complete"
}

# Like need_postgres, for one major version: the system's if it is there, or else conda-forge's.
need_postgres_version() {
  PG_CONFIG=/usr/lib/postgresql/$1/bin/pg_config
  has_server_and_headers "$PG_CONFIG" && return
  need_conda "postgres-$1" "postgresql=$1" gcc_linux-64 gxx_linux-64 sysroot_linux-64=2.17
  PG_CONFIG=$CACHE/postgres-$1/bin/pg_config
}

need_chosen_postgres() {
  if [[ ${POSTGRES:-} ]]; then need_postgres_version "$POSTGRES"; else need_postgres; fi
}
