#include "pg/generator/worker_id.h"

#include "pg/support/errors.h"

namespace snowid {
namespace {

constexpr const char* kWorkerId = "snowid.worker_id";
constexpr const char* kMaxDrift = "snowid.max_drift";
constexpr int64_t kJunk = -1;

char* worker_id_text;
int64_t parsed_worker_id = 0;
bool defining = false;

// Until the library is loaded, anyone can overwrite a setting's placeholder. Loading then refuses
// that value and falls back on the default, not on what the administrator had set.
const char* displaced_setting = nullptr;

int64_t parse_worker_id(const char* value) {
  const auto number = parse_decimal(trim(value));
  return number && number.value >> kMostWorkerBits == 0 ? number.value : kJunk;
}

// Refusing a value from a file would leave the old one, or 0, in place with only a line in the
// log. So junk is refused only where someone is there to see it; otherwise generation fails.
bool check_worker_id(char** value, void** /*extra*/, GucSource source) {
  const bool interactive =
      !defining && ActivePortal != nullptr &&
      (source >= PGC_S_INTERACTIVE || ActivePortal->commandTag == CMDTAG_ALTER_SYSTEM);
  if (!interactive || parse_worker_id(*value) != kJunk) return true;
  GUC_check_errdetail("A worker id is a whole number from 0 to 281474976710655.");
  return false;
}

void assign_worker_id(const char* value, void* /*extra*/) {
  parsed_worker_id = parse_worker_id(value);
}

// A reload does not mend it, as the lost value may have been the database's or the role's.
bool is_displaced() {
  return displaced_setting != nullptr &&
         (displaced_setting != kWorkerId || setting_source(kWorkerId) != PGC_S_SESSION);
}

[[noreturn]] void refuse_worker_id(int bits) {
  if (is_displaced()) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("the configured value of \"%s\" is lost in this session", displaced_setting),
            errdetail("The session set it, without the right to, before snowid was loaded."),
            errhint("Connect again without setting it."));
  }
  if (parsed_worker_id == kJunk) {
    ereport(
        ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
        errmsg("invalid value for parameter \"%s\": \"%s\"", kWorkerId, excerpt(worker_id_text)),
        errdetail("A worker id is a whole number from 0 to 281474976710655."),
        errhint("Correct it where it was set (%s).", worker_id_source()));
  }
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("%s " INT64_FORMAT " does not fit the layout", kWorkerId, parsed_worker_id),
          errdetail("The layout has %d worker bits, which hold 0 to " UINT64_FORMAT ".", bits,
                    low_bits(bits)),
          errhint("Use a lower worker id, or a layout with more worker bits."));
}

}  // namespace

void define_worker_id() {
  const bool worker_id_was_set = setting_source(kWorkerId) != PGC_S_DEFAULT;
  const bool client_set_max_drift = setting_source(kMaxDrift) == PGC_S_CLIENT;

  defining = true;
  DefineCustomStringVariable(kWorkerId, "Sets the worker id in Snowflake and Flake IDs.",
                             "It must differ between servers that write IDs into one key space.",
                             &worker_id_text, "0", PGC_SUSET, GUC_ALLOW_IN_PARALLEL,
                             check_worker_id, assign_worker_id, nullptr);
  defining = false;

  if (worker_id_was_set && setting_source(kWorkerId) == PGC_S_DEFAULT)
    displaced_setting = kWorkerId;
  if (client_set_max_drift) displaced_setting = kMaxDrift;
}

std::optional<int64_t> worker_id() {
  if (parsed_worker_id == kJunk || is_displaced()) return std::nullopt;
  return parsed_worker_id;
}

const char* worker_id_source() { return GucSource_Names[setting_source(kWorkerId)]; }

int64_t require_worker_id(int bits) {
  if (parsed_worker_id >> bits != 0 || is_displaced()) refuse_worker_id(bits);
  return parsed_worker_id;
}

}  // namespace snowid
