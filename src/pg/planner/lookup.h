// A look-up names a key by a text: encoder(key) = text, or the key itself compared with a string.
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

// What a look-up says of the key.
struct KeyCondition {
  Expr* condition;
  // It is true for the same rows, and so can take the look-up's place. Otherwise it is only
  // implied: an ID of an older key decodes, but does not equal what the encoder gives.
  bool is_equivalent;
  const Var* column;  // null if it is equivalent
  Expr* value;        // what an index would compute early; null if that is as in the look-up
};

// The call of ours in a look-up; null for any other condition. It reads no key.
const FuncExpr* lookup_call(Node* condition);

std::optional<KeyCondition> match_lookup(Node* condition);

}  // namespace snowid
