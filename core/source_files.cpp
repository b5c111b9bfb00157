#include "core/source_files.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "core/digest.hpp"
#include "core/files.hpp"

namespace fieldcast {

SourceFiles::Stamp SourceFiles::stamp_of(const std::filesystem::path& path) {
  std::error_code missing;
  return {last_write_time(path, missing), file_size(path, missing)};
}

void SourceFiles::record(const std::string& name, std::string_view contents) {
  digests_[name] = digest(contents);
}

std::string SourceFiles::watch(const std::string& name, const std::filesystem::path& path) {
  const Stamp stamp = stamp_of(path);
  auto contents = read_file(path);
  record(name, contents);
  watched_.push_back({absolute(path), stamp, digests_[name]});
  return contents;
}

void SourceFiles::require_unchanged() {
  for (auto& file : watched_) {
    const Stamp stamp = stamp_of(file.path);
    if (stamp == file.stamp) continue;
    if (!names_a_file(file.path) || digest(read_file(file.path)) != file.digest)
      throw std::logic_error(
          fmt::format("{} has changed since this run began. Run it again.", file.path.string()));
    file.stamp = stamp;
  }
}

}  // namespace fieldcast
