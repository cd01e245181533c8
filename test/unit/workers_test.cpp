#include <gtest/gtest.h>

#include <string>

#include "core/generator/writer.h"
#include "core/text/worker_list.h"

namespace snowid {
namespace {

std::string id_or_rule(std::string_view text, std::string_view host, int port) {
  std::array<ListedWorker, 4> room;
  const auto list = parse_worker_list(text, room);
  if (!list) return list.fault.rule;
  for (const ListedWorker& worker : list.value) {
    if (worker.is_server(host, port)) return std::to_string(worker.id);
  }
  return "unlisted";
}

TEST(WorkerList, GivesEachServerItsOwnEntry) {
  const std::string_view list = " DB1 = 1,\n db2=2 , db2 : 5433 = 3, ";
  EXPECT_EQ(id_or_rule(list, "db1", 5432), "1");
  EXPECT_EQ(id_or_rule(list, "Db2", 5432), "2");
  EXPECT_EQ(id_or_rule(list, "db2", 5433), "3");
  EXPECT_EQ(id_or_rule(list, "db1", 5433), "unlisted");
  EXPECT_EQ(id_or_rule(list, "db", 5432), "unlisted");
  EXPECT_EQ(id_or_rule(list, "db1.example", 5432), "unlisted");
}

TEST(WorkerList, NamesWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {{"a=1, b=2, c=01", "worker id twice"},
                                                       {"a=1, b=2, A:5432=3", "server twice"},
                                                       {"a=1 b=2", "commas"},
                                                       {"a=1, 2", "commas"},
                                                       {"=1", "commas"},
                                                       {"a:=1", "port"},
                                                       {"a:65536=1", "port"},
                                                       {"a=", "whole number"},
                                                       {"a=-1", "whole number"},
                                                       {"a=1,b=2,c=3,d=4,e=5", "at most"}};
  for (const auto& [list, words] : cases) {
    EXPECT_NE(id_or_rule(list, "a", 5432).find(words), std::string::npos) << list;
  }
}

TEST(Writer, IsACopyWithTheSameWorkerInAnotherPlace) {
  const Writer source(0, 0);
  const Writer copy(1, 0);
  EXPECT_FALSE(Writer(0).is_copied_by(source));
  EXPECT_FALSE(source.is_copied_by(source));
  EXPECT_FALSE(source.is_copied_by(Writer(1, 1)));
  EXPECT_TRUE(source.is_copied_by(copy));

  const Writer noticed = source.followed_by(copy);
  EXPECT_FALSE(noticed.is_copied_by(copy));
  EXPECT_TRUE(noticed.followed_by(copy).unconfirmed());
  EXPECT_FALSE(noticed.followed_by(Writer(1, 1)).unconfirmed());
  EXPECT_GT(Writer(UINT32_MAX, low_bits(48)).stored(), 0);
}

TEST(Writer, GivesACopyAnIdThatDiffersFromItsSourcesInJs53) {
  Writer last(0, 0);
  EXPECT_FALSE(last.automatic_id(0));
  EXPECT_FALSE(Writer(0).automatic_id(1));
  int64_t last_id = 0;
  for (uint32_t place = 1; place < 5000; ++place) {
    const int64_t id = last.automatic_id(place).value_or(-1);
    ASSERT_EQ(id / kFirstAutomaticId, 1);
    ASSERT_NE(narrowed(id, 4), narrowed(last_id, 4));
    last = last.followed_by(Writer(place, id));
    ASSERT_EQ(last.automatic_id(place), id);
    ASSERT_FALSE(last.unconfirmed());
    last_id = id;
  }
  EXPECT_EQ(narrowed(0b10'0000'0101, 4), 0b1101);
  EXPECT_EQ(narrowed(1023, 0), 0);
  EXPECT_EQ(narrowed(600, 16), 600);
}

}  // namespace
}  // namespace snowid
