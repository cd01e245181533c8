#include "pg/generator/currval.h"
#include "pg/generator/issue.h"
#include "pg/generator/lastval.h"
#include "pg/generator/settings.h"
#include "pg/generator/shared.h"
#include "pg/planner/hooks.h"
#include "pg/polling/ledger_store.h"

extern "C" {

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init() {  // NOLINT(bugprone-reserved-identifier): the server's name for it
  snowid::define_settings();
  snowid::set_up_issuing();
  snowid::install_discard_hook();
  snowid::install_planner_hooks();
  if (process_shared_preload_libraries_in_progress) {
    snowid::reserve_shared();
    snowid::reserve_ledger();
    snowid::reserve_lastval();
  }
}
}
