#include "tests/support/support.hpp"

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"

namespace fieldcast::test {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return SOURCE_DIR / relative;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "fieldcast-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw WorkError("cannot make the folder {}", pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, std::string_view text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

}  // namespace fieldcast::test
