// A look-up by public ID: publicid_encode(key, 'prefix') = value, or = ANY (values).
#pragma once

#include "pg/support/postgres_api.h"

namespace snowid {

struct PublicLookup {
  const FuncExpr* call;
  Expr* key;
  const Var* column;
  Expr* value;
  bool is_list;
};

std::optional<PublicLookup> match_public_lookup(Node* condition);

// key = publicid_decode(value, 'prefix'), or null. The look-up itself must stay: an ID from an
// older key decodes, but does not equal what is encoded today.
Expr* key_equality(const PublicLookup& lookup);

}  // namespace snowid
