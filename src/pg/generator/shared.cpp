#include "pg/generator/shared.h"

namespace snowid {

Shared* attached_shared = nullptr;

void attach_shared() {
  const auto initialize = [](void* memory) {
    auto* fresh = new (memory) Shared{};
    SpinLockInit(&fresh->horizons_lock);
  };
  attached_shared =
      static_cast<Shared*>(attach_shared_memory("snowid", sizeof(Shared), initialize));
}

void reserve_shared() { reserve_shared_memory<sizeof(Shared), attach_shared>(); }

}  // namespace snowid
