// The value of snowid.worker_id: a number, or a list such as "db1=1, db2=2, db2:5433=3".
#pragma once

#include <span>

#include "core/text/parsing.h"

namespace snowid {

constexpr int kDefaultPort = 5432;
constexpr size_t kMostListedWorkers = 8192;

struct ListedWorker {
  std::string_view host;
  int port;
  int64_t id;
  std::string_view entry;  // as it was written

  bool is_server(std::string_view other_host, int other_port) const;
};

Parsed<int64_t> parse_worker_id(std::string_view text);

inline bool is_worker_list(std::string_view text) {
  return text.find('=') != std::string_view::npos;
}

// Fills the start of `room`, in the order of the ids. Refuses an id or a server that comes twice.
Parsed<std::span<ListedWorker>> parse_worker_list(std::string_view text,
                                                  std::span<ListedWorker> room);

}  // namespace snowid
