#include "core/input_file.hpp"

#include "core/files.hpp"

namespace fieldcast {

// It stands apart from the writers, which need POSIX, since an FMU for Windows reads files too.
std::string read_file(const std::filesystem::path& path) {
  InputFile file(path);
  std::string bytes;
  std::error_code unknown;
  if (const auto size = file_size(path, unknown); !unknown) bytes.reserve(size);
  while (!file.ended()) bytes += file.read_block();
  return bytes;
}

}  // namespace fieldcast
