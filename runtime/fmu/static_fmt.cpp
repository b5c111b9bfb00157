// Debian has fmt only as a shared library, which an FMU may not need. Compiled header-only and
// without inlining, this file holds all that the runtime's objects expect to find there.

#include <fmt/format.h>

std::string format_statically(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}
