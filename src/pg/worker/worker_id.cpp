#include "pg/worker/worker_id.h"

#include "core/text/worker_list.h"
#include "pg/support/errors.h"
#include "pg/worker/this_server.h"
#include "pg/worker/writer_store.h"

namespace snowid {

int64_t known_worker_id = kNoWorkerId;

namespace {

constexpr const char* kWorkerId = "snowid.worker_id";
constexpr const char* kMaxDrift = "snowid.max_drift";

char* worker_id_text;
bool defining = false;

// Until the library is loaded, anyone can overwrite a setting's placeholder. Loading then refuses
// that value and falls back on the default, not on what the administrator had set.
const char* displaced_setting = nullptr;

Parsed<std::span<ListedWorker>> parse_list(std::string_view text) {
  const size_t most = std::min(text.size(), kMostListedWorkers);
  return parse_worker_list(text,
                           {static_cast<ListedWorker*>(palloc(most * sizeof(ListedWorker))), most});
}

// Refusing a value from a file would leave the old one, or 0, in place with only a line in the
// log. So junk is refused only where someone is there to see it; otherwise generation fails.
bool check_worker_id(char** value, void** /*extra*/, GucSource source) {
  const bool interactive =
      !defining && ActivePortal != nullptr &&
      (source >= PGC_S_INTERACTIVE || ActivePortal->commandTag == CMDTAG_ALTER_SYSTEM);
  if (!interactive) return true;
  const std::string_view text = trim(*value);
  const Fault fault = is_worker_list(text) ? parse_list(text).fault : parse_worker_id(text).fault;
  if (fault.kind == Fault::none) return true;
  const char* detail = fault_detail(text, fault);
  GUC_check_errdetail("%s", detail);
  return false;
}

// A reload does not mend it, as the lost value may have been the database's or the role's.
bool is_displaced(GucSource source) {
  return displaced_setting != nullptr &&
         (displaced_setting != kWorkerId || source != PGC_S_SESSION);
}

WorkerId junk(std::string_view text, const Fault& fault, const char* source) {
  return {kNoWorkerId,
          source,
          false,
          ERRCODE_INVALID_PARAMETER_VALUE,
          psprintf("invalid value for parameter \"%s\": \"%s\"", kWorkerId, excerpt(text)),
          fault_detail(text, fault),
          psprintf("Correct it where it was set (%s).", source)};
}

// Invariant: a server that the list does not name has no worker id, so no copy inherits one.
WorkerId find_in_list(std::string_view text, const char* source) {
  const auto list = parse_list(text);
  if (!list) return junk(text, list.fault, source);
  const char* server = psprintf("%s:%d", host_name(), PostPortNumber);
  for (const ListedWorker& worker : list.value) {
    if (worker.is_server(host_name(), PostPortNumber))
      return {worker.id, psprintf("%s, list entry for %s", source, server)};
  }
  return {kNoWorkerId,
          source,
          false,
          ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
          psprintf("this server, %s, is not listed in %s", server, kWorkerId),
          "A server takes the entry for its own host name and port.",
          psprintf("Add \"%s=" INT64_FORMAT
                   "\" to the list where it was set (%s), on every server, and reload.",
                   server, list.value.back().id + 1, source)};
}

}  // namespace

void define_worker_id() {
  const bool worker_id_was_set = setting_source(kWorkerId) != PGC_S_DEFAULT;
  const bool client_set_max_drift = setting_source(kMaxDrift) == PGC_S_CLIENT;

  defining = true;
  DefineCustomStringVariable(
      kWorkerId, "Sets the worker id in Snowflake and Flake IDs.",
      "A number that no other writer has, or a list of host[:port]=id for all of them.",
      &worker_id_text, "0", PGC_SUSET, GUC_ALLOW_IN_PARALLEL, check_worker_id,
      [](const char*, void*) { known_worker_id = kNoWorkerId; }, nullptr);
  defining = false;

  if (worker_id_was_set && setting_source(kWorkerId) == PGC_S_DEFAULT)
    displaced_setting = kWorkerId;
  if (client_set_max_drift) displaced_setting = kMaxDrift;

  // Citus announces a node's new group id as a change to a table that may not exist yet.
  CacheRegisterRelcacheCallback([](Datum, Oid) { known_worker_id = kNoWorkerId; }, 0);
}

WorkerId find_worker_id(Oid function) {
  const GucSource set_by = setting_source(kWorkerId);
  const char* source = GucSource_Names[set_by];
  if (is_displaced(set_by)) {
    return {kNoWorkerId,
            source,
            false,
            ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
            psprintf("the configured value of \"%s\" is lost in this session", displaced_setting),
            "The session set it, without the right to, before snowid was loaded.",
            "Connect again without setting it."};
  }
  if (set_by == PGC_S_DEFAULT) {
    if (const auto group = citus_group_id()) return {*group, "citus group id"};
    if (const auto own = automatic_worker_id(function)) return {*own, "automatic", true};
  }
  const std::string_view text = trim(worker_id_text);
  if (is_worker_list(text)) return find_in_list(text, source);
  const auto number = parse_worker_id(text);
  return number ? WorkerId{number.value, source} : junk(text, number.fault, source);
}

WorkerId require_worker_id(Oid function, int bits) {
  const WorkerId worker = find_worker_id(function);
  if (worker.value == kNoWorkerId) {
    ereport(ERROR, errcode(worker.error_code), errmsg("%s", worker.problem),
            errdetail("%s", worker.detail), errhint("%s", worker.hint));
  }
  if (worker.value >> bits != 0 && !worker.is_automatic) {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("%s " INT64_FORMAT " does not fit the layout", kWorkerId, worker.value),
            errdetail("The layout has %d worker bits, which hold 0 to " UINT64_FORMAT
                      ". The id's source is: %s.",
                      bits, low_bits(bits), worker.source),
            errhint("Use a lower worker id, or a layout with more worker bits."));
  }
  return worker;
}

}  // namespace snowid
