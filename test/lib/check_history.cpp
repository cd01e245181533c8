// Checks the IDs that clients have committed, in memory that does not grow with their number.
//
// Each file is one client's history: transactions, each a header and its IDs, all in big-endian
// words. A client's IDs must rise, so a merge of the files brings any duplicate next to its twin.
#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <queue>
#include <vector>

#include "core/bytes.h"

namespace {

class History {
 public:
  explicit History(const char* path) : file_(path, std::ios::binary) {
    file_.exceptions(std::ios::failbit);  // a file that is missing or cut short
  }

  // Moves to the next ID, if there is one.
  bool advance() {
    if (++position_ < words_.size()) return true;
    if (file_.peek() == std::ifstream::traits_type::eof()) return false;
    read_words(4);
    writer = words_[0];
    began = words_[1];
    ended = words_[2];
    read_words(words_[3]);
    position_ = 0;
    return true;
  }

  uint64_t id() const { return words_.at(position_); }

  // Of the transaction that made the ID.
  uint64_t writer = 0;
  uint64_t began = 0;
  uint64_t ended = 0;

 private:
  void read_words(size_t count) {
    words_.resize(count);
    file_.read(reinterpret_cast<char*>(words_.data()), static_cast<std::streamsize>(count * 8));
    std::ranges::transform(words_, words_.begin(), snowid::big_endian);
  }

  std::ifstream file_;
  std::vector<uint64_t> words_;
  size_t position_ = 0;
};

}  // namespace

int main(int count, char** paths) {  // NOLINT(bugprone-exception-escape): that fails the test
  std::vector<History> histories(paths + 1, paths + count);
  using Head = std::pair<uint64_t, History*>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  for (History& history : histories) {
    if (history.advance()) heads.emplace(history.id(), &history);
  }

  uint64_t ids = 0;
  uint64_t duplicates = 0;
  uint64_t out_of_order = 0;
  std::map<uint64_t, uint64_t> latest_start;  // by writer, among the lower IDs
  for (uint64_t last = 0; !heads.empty(); ++ids) {
    const auto [id, history] = heads.top();
    heads.pop();
    uint64_t& latest = latest_start[history->writer];
    if (id == last) ++duplicates;
    if (id < last || history->ended < latest) ++out_of_order;
    latest = std::max(latest, history->began);
    last = id;
    if (history->advance()) heads.emplace(history->id(), history);
  }
  std::cout << ids << ' ' << duplicates << ' ' << out_of_order << '\n';
}
