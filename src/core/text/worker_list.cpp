#include "core/text/worker_list.h"

#include <strings.h>

#include <algorithm>

#include "core/format/layout.h"

namespace snowid {
namespace {

int64_t compare_servers(const ListedWorker& left, const ListedWorker& right) {
  if (left.port != right.port) return left.port - right.port;
  if (left.host.size() != right.host.size()) return left.host.size() < right.host.size() ? -1 : 1;
  return strncasecmp(left.host.data(), right.host.data(), left.host.size());
}

int64_t compare_ids(const ListedWorker& left, const ListedWorker& right) {
  return left.id - right.id;
}

Parsed<ListedWorker> parse_entry(std::string_view entry) {
  const auto wrong = [&](const char* rule) { return Fault{Fault::word, entry, rule}; };
  constexpr const char* kRule = "An entry is host=id or host:port=id, with commas between entries.";
  const size_t equals = entry.find('=');
  if (equals == std::string_view::npos || equals != entry.rfind('=')) return wrong(kRule);
  const std::string_view server = slice(entry, 0, equals);
  const size_t colon = std::min(server.find(':'), server.size());

  const std::string_view host = trim(slice(server, 0, colon));
  if (host.empty() || host.find_first_of(" \t\r\n") != std::string_view::npos) return wrong(kRule);
  const auto port = colon < server.size() ? parse_decimal(trim(after(server, colon)))
                                          : Parsed<int64_t>(kDefaultPort);
  if (!port || port.value < 1 || port.value > UINT16_MAX)
    return wrong("A port is a number from 1 to 65535.");
  const auto id = parse_worker_id(trim(after(entry, equals)));
  if (!id) return wrong(id.fault.rule);
  return ListedWorker{host, static_cast<int>(port.value), id.value, entry};
}

// Sorts the workers, and finds one that `compare` cannot tell from the one before.
const ListedWorker* find_repeat(std::span<ListedWorker> workers, decltype(compare_ids) compare) {
  std::sort(workers.begin(), workers.end(),
            [&](const auto& left, const auto& right) { return compare(left, right) < 0; });
  for (size_t i = 1; i < workers.size(); ++i) {
    if (compare(workers[i - 1], workers[i]) == 0) return &workers[i];
  }
  return nullptr;
}

}  // namespace

bool ListedWorker::is_server(std::string_view other_host, int other_port) const {
  return compare_servers(*this, {other_host, other_port, 0, {}}) == 0;
}

Parsed<int64_t> parse_worker_id(std::string_view text) {
  const auto number = parse_decimal(text);
  if (number && number.value >> kMostWorkerBits == 0) return number;
  return Fault{Fault::word, text, "A worker id is a whole number from 0 to 281474976710655."};
}

Parsed<std::span<ListedWorker>> parse_worker_list(std::string_view text,
                                                  std::span<ListedWorker> room) {
  size_t count = 0;
  while (!text.empty()) {
    const size_t comma = std::min(text.find(','), text.size());
    const std::string_view entry = trim(slice(text, 0, comma));
    text.remove_prefix(std::min(comma + 1, text.size()));
    if (entry.empty()) continue;
    if (count == room.size()) return Fault{Fault::word, entry, "A list has at most 8192 entries."};
    const auto worker = parse_entry(entry);
    if (!worker) return worker.fault;
    room[count++] = worker.value;
  }

  const std::span<ListedWorker> workers(room.data(), count);
  if (const ListedWorker* repeat = find_repeat(workers, compare_servers)) {
    return Fault{Fault::word, repeat->entry, "The list gives that server twice."};
  }
  if (const ListedWorker* repeat = find_repeat(workers, compare_ids)) {
    return Fault{Fault::word, repeat->entry, "The list gives that worker id twice."};
  }
  return workers;
}

}  // namespace snowid
