#pragma once

#include "core/section.hpp"
#include "core/source_files.hpp"
#include "plugin/plugin.hpp"

namespace fieldcast::plugin {

/// A user's shared library, which stays loaded until the process ends.
class SharedLibrary {
 public:
  /// Loads `model.library`, and adds it to `sources` with `model.files` and the user's own
  /// libraries that it links. Throws InputError if it cannot be loaded.
  SharedLibrary(const Section& model, SourceFiles& sources);
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary();

  /// Readies deal.II for the library, and returns its entry. Throws InputError if it is no plug-in,
  /// or was built for another interface or against other libraries than this program.
  [[nodiscard]] const Entry& start() const;

 private:
  void require_same_library(const char* name, const char* symbol) const;

  Place place_;
  void* handle_ = nullptr;
};

}  // namespace fieldcast::plugin
