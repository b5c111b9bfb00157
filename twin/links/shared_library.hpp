#pragma once

#include <dlfcn.h>

#include "core/error.hpp"

namespace fieldcast::twin {

/// A library of the system, loaded for the rest of the process's life.
class SharedLibrary {
 public:
  /// `package` is what to install if it is missing.
  SharedLibrary(const char* file, const char* package) : handle_(dlopen(file, RTLD_NOW)) {
    if (handle_ == nullptr)
      throw WorkError("{}. This link needs it: install {}.", dlerror(), package);
  }

  template <typename Function>
  [[nodiscard]] Function* find(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw WorkError("{}. Install a newer version.", dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace fieldcast::twin

/// Declares a member that calls the function of that name in the member `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot stand in them.
#define FIELDCAST_IMPORT(name) decltype(::name)* const name = library.find<decltype(::name)>(#name)
