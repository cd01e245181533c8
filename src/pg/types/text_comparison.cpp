// Comparisons of a ulid or a ksuid with a string, as drivers bind one. None of these can fail.
#include <functional>

#include "core/text/text_order.h"
#include "pg/support/datums.h"

namespace snowid {
namespace {

template <class Order>
int compare(FunctionCallInfo fcinfo, int id_index) {
  const Order order(text_argument(fcinfo, 1 - id_index));
  return order.compare(argument<decltype(order.spelled.value)>(fcinfo, id_index));
}

// The first or last ID that passes "id <strategy> string", or NULL if none does.
template <class Order>
Datum bound(FunctionCallInfo fcinfo) {
  const Order order(text_argument(fcinfo, 0));
  const int strategy = PG_GETARG_INT32(1);
  if (strategy == BTEqualStrategyNumber && !order.spelled) PG_RETURN_NULL();
  const auto id =
      order.nearest(strategy > BTEqualStrategyNumber ? Edge::lowest : Edge::highest,
                    strategy != BTLessStrategyNumber && strategy != BTGreaterStrategyNumber);
  return return_maybe(fcinfo, id ? copy_to_datum(*id) : MaybeDatum{});
}

}  // namespace

#define COMPARISONS(name, holds)                                \
  SQL_FUNCTION(snowid_ulid_text_##name) {                       \
    PG_RETURN_BOOL((holds)(compare<UlidOrder>(fcinfo, 0), 0));  \
  }                                                             \
  SQL_FUNCTION(snowid_text_ulid_##name) {                       \
    PG_RETURN_BOOL((holds)(0, compare<UlidOrder>(fcinfo, 1)));  \
  }                                                             \
  SQL_FUNCTION(snowid_ksuid_text_##name) {                      \
    PG_RETURN_BOOL((holds)(compare<KsuidOrder>(fcinfo, 0), 0)); \
  }                                                             \
  SQL_FUNCTION(snowid_text_ksuid_##name) {                      \
    PG_RETURN_BOOL((holds)(0, compare<KsuidOrder>(fcinfo, 1))); \
  }

COMPARISONS(lt, std::less{})
COMPARISONS(le, std::less_equal{})
COMPARISONS(eq, std::equal_to{})
COMPARISONS(ne, std::not_equal_to{})
COMPARISONS(ge, std::greater_equal{})
COMPARISONS(gt, std::greater{})

SQL_FUNCTION(snowid_ulid_text_bound) { return bound<UlidOrder>(fcinfo); }
SQL_FUNCTION(snowid_ksuid_text_bound) { return bound<KsuidOrder>(fcinfo); }

}  // namespace snowid
