// Public IDs: a key, encrypted, behind a prefix.
#include "pg/generator/issue.h"
#include "pg/publicid/keyring.h"
#include "pg/support/entropy.h"
#include "pg/support/errors.h"

namespace snowid {
namespace {

// Longer than any ID with the spaces that get pasted around it.
constexpr size_t kLongestInput = 1024;

// What a query can see of the keys.
struct View {
  TransactionId xmin;
  TransactionId xmax;
  uint32 running;
  int32 running_below;  // subtransactions, among which a standby counts all that is running
  CommandId command;
  SubTransactionId subtransaction;

  bool operator==(const View&) const = default;
};

// Invariant: keys are kept only with a call site and for one view, so a key that was rolled back or
// deleted is gone with the next statement.
const Keyring& keys_for(FunctionCallInfo fcinfo) {
  struct Kept {
    std::optional<View> view;
    Keyring keyring;
  };
  void*& extra = fcinfo->flinfo->fn_extra;
  if (unlikely(extra == nullptr))
    extra = new (MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(Kept))) Kept;
  auto& kept = *static_cast<Kept*>(extra);

  std::optional<View> view;
  if (likely(ActiveSnapshotSet())) {
    const SnapshotData* snapshot = GetActiveSnapshot();
    view = {snapshot->xmin,    snapshot->xmax,   snapshot->xcnt,
            snapshot->subxcnt, snapshot->curcid, GetCurrentSubTransactionId()};
  }
  if (unlikely(!view || view != kept.view)) {
    kept.view.reset();  // in case reading fails
    read_keys(kept.keyring);
    kept.view = view;
  }
  return kept.keyring;
}

std::string_view prefix_argument(FunctionCallInfo fcinfo) {
  const std::string_view input = text_argument(fcinfo, 1);
  return value_or_error("the prefix of a public ID", input, parse_typeid_prefix(input));
}

Datum encrypt(const Keyring& keys, int number, std::string_view prefix, const Bytes16& block) {
  const Bytes16 hidden = run_cipher(keys.secrets[number], prefix, Direction::encrypt, block);
  return text_datum(print_public_id(prefix, {number, hidden}).view());
}

Datum encode(FunctionCallInfo fcinfo, const Bytes16& block) {
  const std::string_view prefix = prefix_argument(fcinfo);
  const Keyring& keys = keys_for(fcinfo);
  if (keys.newest == 0) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("this database has no key for public IDs"),
            errhint("Have the database's owner call publicid_add_key()."));
  }
  if (PG_NARGS() == 2 && keys.in_use == 0) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("no key for public IDs is in use"),
            errhint("Have the database's owner call publicid_use_key(%d).", keys.newest));
  }
  const int number = PG_NARGS() > 2 ? PG_GETARG_INT32(2) : keys.in_use;
  require_key(keys, number);
  return encrypt(keys, number, prefix, block);
}

// Empty if it is too long to be an ID.
std::string_view pasted(Datum input) {
  if (toast_raw_datum_size(input) > kLongestInput) return {};
  const text* typed = DatumGetTextPP(input);
  return trim({VARDATA_ANY(typed), VARSIZE_ANY_EXHDR(typed)});
}

std::optional<Bytes16> decrypt(FunctionCallInfo fcinfo, std::string_view prefix) {
  const auto id = parse_public_id(prefix, pasted(PG_GETARG_DATUM(0)));
  if (!id) return std::nullopt;
  const Keyring& keys = keys_for(fcinfo);
  if (!keys.has(id->key_number)) return std::nullopt;
  return run_cipher(keys.secrets[id->key_number], prefix, Direction::decrypt, id->block);
}

}  // namespace

SQL_FUNCTION(snowid_publicid_add_key) {
  require_database_owner(fcinfo);
  require_writable(fcinfo);
  const Oid self = fcinfo->flinfo->fn_oid;
  if (PG_NARGS() == 0) PG_RETURN_INT32(add_key(random_value<Secret>(), self));
  if (PG_ARGISNULL(0) || text_argument(fcinfo, 0).size() != sizeof(Secret)) {
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("a secret must be 32 bytes long"),
        errhint("Write it as '\\x' and 64 hexadecimal digits, or give none to get a random one."));
  }
  PG_RETURN_INT32(add_key(binary_value<Secret>("a secret", text_argument(fcinfo, 0)), self));
}

SQL_FUNCTION(snowid_publicid_use_key) {
  require_database_owner(fcinfo);
  require_writable(fcinfo);
  if (PG_ARGISNULL(0))
    ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the key's number is null"));
  use_key(PG_GETARG_INT32(0), fcinfo->flinfo->fn_oid);
  PG_RETURN_VOID();
}

SQL_FUNCTION(snowid_publicid_encode) { return encode(fcinfo, from_words(PG_GETARG_INT64(0), 0)); }
SQL_FUNCTION(snowid_publicid_encode_uuid) { return encode(fcinfo, argument<Bytes16>(fcinfo, 0)); }

// Only a genuine ID gives back the eight zero bytes.
SQL_FUNCTION(snowid_publicid_decode) {
  const auto block = decrypt(fcinfo, prefix_argument(fcinfo));
  if (!block || low_word(*block) != 0) PG_RETURN_NULL();
  PG_RETURN_UINT64(high_word(*block));
}

SQL_FUNCTION(snowid_publicid_decode_uuid) {
  const auto block = decrypt(fcinfo, prefix_argument(fcinfo));
  if (!block) PG_RETURN_NULL();
  return copy_to_datum(*block);
}

SQL_FUNCTION(snowid_publicid_aliases) {
  const std::string_view id = pasted(PG_GETARG_DATUM(0));
  const size_t separator = id.rfind('_');
  const auto prefix = parse_typeid_prefix(slice(id, 0, separator != id.npos ? separator : 0));
  const auto block = prefix ? decrypt(fcinfo, prefix.value) : std::nullopt;
  const Keyring& keys = keys_for(fcinfo);
  Datum aliases[kLastKeyNumber];
  int count = 0;
  for (int number = 1; block && number <= keys.newest; ++number) {
    if (keys.has(number)) aliases[count++] = encrypt(keys, number, prefix.value, *block);
  }
  PG_RETURN_ARRAYTYPE_P(construct_array(aliases, count, TEXTOID, -1, false, TYPALIGN_INT));
}

}  // namespace snowid
