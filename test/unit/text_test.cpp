#include <gtest/gtest.h>

#include "core/text/base32.h"
#include "core/text/id_text.h"
#include "samples.h"

namespace snowid {
namespace {

std::string ulid_text(const Bytes16& id) {
  std::string text(kBase32Length, ' ');
  print_base32(kUlidBase32, id, text.data());
  return text;
}

// Schoolbook division, one digit at a time, as an independent oracle.
template <size_t Size>
std::string slow_text(Bytes<Size> number, std::string_view alphabet, size_t length) {
  std::string text;
  while (text.size() < length) {
    size_t remainder = 0;
    for (uint8_t& byte : number) {
      remainder = remainder * 256 + byte;
      byte = static_cast<uint8_t>(remainder / alphabet.size());
      remainder %= alphabet.size();
    }
    text.insert(text.begin(), alphabet[remainder]);
  }
  return text;
}

constexpr std::string_view kBase62 =
    "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

TEST(UlidText, RoundTripsAndSortsAsItsBytes) {
  Samples samples(1);
  for (int i = 0; i < kRounds; ++i) {
    const auto a = samples.bytes<16>();
    const auto b = samples.bytes<16>();
    ASSERT_EQ(ulid_text(a), slow_text(a, "0123456789ABCDEFGHJKMNPQRSTVWXYZ", 26));
    ASSERT_EQ(parse_ulid(ulid_text(a)).value, a);
    ASSERT_EQ(parse_ulid(slow_text(a, "0123456789abcdefghjkmnpqrstvwxyz", 26)).value, a);
    ASSERT_EQ(parse_ulid(slow_text(a, "0123456789abcDEF", 32)).value, a);
    ASSERT_EQ(ulid_text(a) < ulid_text(b), a < b);
  }
}

TEST(UlidText, NamesEveryBadCharacterAtEveryPosition) {
  for (int code = 0; code < 256; ++code) {
    const bool valid =
        std::isalnum(code) != 0 &&
        std::string_view("ILOUilou").find(static_cast<char>(code)) == std::string_view::npos;
    for (size_t position = 1; position < kBase32Length; ++position) {
      std::string text(kBase32Length, '0');
      text[position] = static_cast<char>(code);
      const auto parsed = parse_ulid(text);
      ASSERT_EQ(static_cast<bool>(parsed), valid) << code;
      ASSERT_EQ(parsed.fault.part.data(), valid ? nullptr : &text[position]);
    }
  }
}

TEST(KsuidText, RoundTripsAndSortsAsItsBytes) {
  Samples samples(2);
  for (int i = 0; i < kRounds; ++i) {
    const auto a = samples.bytes<20>();
    const auto b = samples.bytes<20>();
    ASSERT_EQ(print_ksuid(a).view(), slow_text(a, kBase62, 27));
    ASSERT_EQ(parse_ksuid(print_ksuid(a).view()).value, a);
    ASSERT_EQ(print_ksuid(a).view() < print_ksuid(b).view(), a < b);
  }
}

TEST(KsuidText, RefusesOneMoreThanTheHighest) {
  Ksuid::Id highest;
  highest.fill(0xFF);
  std::string text(print_ksuid(highest).view());
  ++text.back();
  EXPECT_EQ(parse_ksuid(text).fault.kind, Fault::overflow);
}

TEST(FlakeText, RoundTripsWithoutPadding) {
  Samples samples(3);
  for (int i = 0; i < kRounds; ++i) {
    const auto id = samples.bytes<16>();
    const std::string text(print_flake(id).view());
    ASSERT_EQ(std::string(22 - text.size(), '0') + text, slow_text(id, kBase62, 22));
    ASSERT_TRUE(text == "0" || text[0] != '0');
    ASSERT_EQ(parse_flake(text).value, id);
  }
}

TEST(ShortId, RoundTripsAndSortsAsItsNumber) {
  Samples samples(4);
  for (int i = 0; i < kRounds; ++i) {
    const Layout layout = samples.layout();
    const int64_t a = samples.between(0, layout.highest_id());
    const int64_t b = samples.between(0, layout.highest_id());
    const auto parsed = parse_shortid(layout, print_shortid(layout, a).view());
    ASSERT_TRUE(parsed);
    ASSERT_EQ(parsed.value, a);
    ASSERT_EQ(print_shortid(layout, a).view() < print_shortid(layout, b).view(), a < b);
  }
}

TEST(TypeIdText, RoundTripsAndSortsAsItsUuid) {
  Samples samples(5);
  for (int i = 0; i < kRounds; ++i) {
    std::string prefix(samples.between(0, 63), 'a');
    for (size_t j = 1; j + 1 < prefix.size(); ++j) prefix[j] = samples.one_in(4) ? '_' : 'z';
    const TypeId a{prefix, samples.bytes<16>()};
    const TypeId b{prefix, samples.bytes<16>()};
    const IdText text = print_typeid(a);
    const auto parsed = parse_typeid(text.view());
    ASSERT_TRUE(parsed);
    ASSERT_EQ(parsed.value.prefix, prefix);
    ASSERT_EQ(parsed.value.uuid, a.uuid);
    ASSERT_EQ(text.view() < print_typeid(b).view(), a.uuid < b.uuid);
  }
}

TEST(Decimal, RoundTripsToBothEnds) {
  Samples samples(6);
  for (int i = 0; i < kRounds; ++i) {
    const int64_t number = samples.between(0, INT64_MAX);
    ASSERT_EQ(parse_decimal(std::to_string(number)).value, number);
    ASSERT_EQ(parse_decimal(std::to_string(-number - 1)).value, -number - 1);
  }
  for (const char* bad : {"", "-", "+-1", "1 2", "0x1", "-9223372036854775809"}) {
    EXPECT_FALSE(parse_decimal(bad)) << bad;
  }
}

TEST(UuidText, TakesAHyphenAfterAnyGroupOfFour) {
  const std::string digits = "0123456789abcdefFEDCBA9876543210";
  for (unsigned hyphens = 0; hyphens < 1U << 7; ++hyphens) {
    std::string text = digits;
    for (size_t group = 7; group > 0; --group) {
      if (hyphens >> (group - 1) & 1) text.insert(4 * group, "-");
    }
    for (const std::string& spelling : {text, "{" + text + "}"}) {
      ASSERT_EQ(parse_ulid(spelling).value, from_words(0x0123456789abcdef, 0xfedcba9876543210))
          << spelling;
    }
  }
  for (const std::string& bad : {"-" + digits, digits + "-", "{" + digits, digits + "0",
                                 "0x" + digits.substr(1), "0123--" + digits.substr(4)}) {
    EXPECT_FALSE(parse_ulid(bad)) << bad;
  }
}

TEST(Trim, DropsPastedSpaceAtTheEndsOnly) {
  EXPECT_EQ(trim("\xEF\xBB\xBF \ta b\xC2\xA0\r\n\xE2\x80\x8B"), "a b");
  EXPECT_EQ(trim(" \xC2\xA0 "), "");
  EXPECT_EQ(trim("a\xC3\xA0"), "a\xC3\xA0");
}

}  // namespace
}  // namespace snowid
