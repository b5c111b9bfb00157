#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fieldcast {

/// The files that decide a model's results. The results are stored under the files' digests, so no
/// result may come from a later version of a file.
class SourceFiles {
 public:
  /// Records the contents of a file that the model reads only once.
  void record(const std::string& name, std::string_view contents);

  /// Records a file that the model reads again as it solves, and returns its contents.
  std::string watch(const std::string& name, const std::filesystem::path& path);

  /// Throws std::logic_error if a watched file has other contents now. Model::run() does not catch
  /// that type, so the campaign stops without recording the point as a failure.
  void require_unchanged();

  [[nodiscard]] const std::map<std::string, std::string>& digests() const { return digests_; }

 private:
  /// The time of the last write, and the size.
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  struct Watched {
    std::filesystem::path path;
    Stamp stamp;
    std::string digest;
  };
  [[nodiscard]] static Stamp stamp_of(const std::filesystem::path& path);

  std::map<std::string, std::string> digests_;
  std::vector<Watched> watched_;
};

}  // namespace fieldcast
