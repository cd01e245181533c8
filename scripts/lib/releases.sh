# shellcheck shell=bash
# The past releases, built from their commits for the tests of updates.

RELEASES=(0.1.0:11a5a73 0.2.0:f4ac13e 0.3.0:fc85e94)

# build_release COMMIT FOLDER. Unoptimised, the library needs the C++ run time.
build_release() {
  [[ -e $2/complete ]] && return
  say "Building $1 in $2"
  rm -rf "$2"
  mkdir -p "$2"
  git -C "$ROOT" archive "$1" | tar -xf - -C "$2"
  make_for_postgres "$2" with_llvm=no COPT='-O0 -g0' PG_LDFLAGS=-lstdc++
  if [[ -x $2/scripts/portable ]]; then make_for_postgres "$2" portable; fi
  touch "$2/complete"
}

# Installs each as a version with a library of its own, beside its portable files. A source archive
# has no history, and its tests then say what they skip.
install_past_releases() {
  local release version built share
  share=$DESTINATION$("$PG_CONFIG" --sharedir)/extension
  [[ $("$PG_CONFIG" --version) < 'PostgreSQL 19' ]] || return 0 # none of them builds there
  need_cache
  for release in "${RELEASES[@]}"; do
    version=${release%:*}
    git -C "$ROOT" cat-file -e "${release#*:}^{commit}" 2>/dev/null || continue
    built=$CACHE/$(basename "$(build_folder)")-$version
    (flock 7 && build_release "${release#*:}" "$built") 7>"$built.lock"
    cp "$built/snowid.so" "$DESTINATION$("$PG_CONFIG" --pkglibdir)/snowid-$version.so"
    cp "$built"/snowid--*"$version".sql "$share"
    printf '%s\n' "module_pathname = '\$libdir/snowid-$version'" 'relocatable = true' >"$share/snowid--$version.control"
    [[ ! -f $built/snowid-portable.sql ]] || cp "$built/snowid-portable.sql" "$share/snowid-portable-$version.sql"
    [[ -f $built/snowid-tle.sql ]] || continue
    sed -n '/:= [$]script[$]$/,/^[$]script[$];$/{//!p}' "$built/snowid-tle.sql" >"$share/snowid--tle_$version.sql"
    cp "$share/snowid--tle.sql" "$share/snowid--tle_$version--tle.sql"
    cp "$share/snowid--tle.control" "$share/snowid--tle_$version.control"
  done
}
