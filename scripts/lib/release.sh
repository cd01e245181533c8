# shellcheck shell=bash
# The tree that the packages are made from.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/lib/packages.sh
. "$ROOT/scripts/lib/packages.sh"

VERSION=$("$ROOT/scripts/version")
OUTPUT=$ROOT/build/dist
RELEASE=snowid-$VERSION

# Copies the sources to $OUTPUT/$RELEASE, with META.json and the portable edition.
lay_out_release() {
  rm -rf "${OUTPUT:?}/$RELEASE"
  mkdir -p "$OUTPUT/$RELEASE"
  tar -cf - --exclude='*.o' --exclude='*.bc' --exclude=__pycache__ -C "$ROOT" \
    CHANGELOG.md Dockerfile LICENSE Makefile META.json.in README.md SECURITY.md snowid.control \
    debian docs expected scripts sql src test |
    tar -xf - -C "$OUTPUT/$RELEASE"
  "$ROOT/scripts/portable" >"$OUTPUT/$RELEASE/snowid-portable.sql"
  "$ROOT/scripts/portable" tle >"$OUTPUT/$RELEASE/snowid-tle.sql"
  sed "s/@VERSION@/$VERSION/" "$ROOT/META.json.in" >"$OUTPUT/$RELEASE/META.json"
}
