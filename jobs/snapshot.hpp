#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// A study and the files that it needs, to be copied with their relative paths preserved. Any
/// string in a TOML file that names a file is followed, whatever its key. So are a folder in a list
/// of `files`, any quoted name in a Gmsh script or a JSON model, and any neighbouring file that a
/// script mentions. Absolute paths are rewritten to the copies, except in a command's arguments,
/// which may be installed programs or output files.
class Snapshot {
 public:
  /// Adds a file and all that it names. Returns the handle for place_of().
  std::filesystem::path add(const std::filesystem::path& file, const Overrides& overrides = {});

  /// Where the copy of an added file lies, relative to the folder of copies.
  [[nodiscard]] std::filesystem::path place_of(const std::filesystem::path& handle) const;
  /// The copies are not synced to disk.
  void write(const std::filesystem::path& folder) const;

 private:
  struct File {
    std::filesystem::path source;
    /// The rewritten contents, if the file is not copied verbatim.
    std::optional<std::string> text;
  };

  void take(const std::filesystem::path& place, const std::filesystem::path& source,
            const Overrides& overrides = {});
  void take_folder(const std::filesystem::path& place, const std::filesystem::path& source);
  /// If `name`, as written in the file `from`, refers to a file, adds that file and returns the
  /// name that the copy must use.
  std::optional<std::string> follow(const std::filesystem::path& from, const std::string& name,
                                    bool may_be_folder = false);
  [[nodiscard]] std::string follow_toml(const std::filesystem::path& place,
                                        const Overrides& overrides);
  [[nodiscard]] std::string follow_quoted(const std::filesystem::path& place, bool full_paths);
  void follow_words(const std::filesystem::path& place);
  [[nodiscard]] std::filesystem::path root() const;

  /// Keyed by lexically normalised absolute path, which fixes the layout of the copies.
  std::map<std::filesystem::path, File> files_;
  std::set<std::filesystem::path> folders_;  ///< The folders that the paths pass through.
};

}  // namespace fieldcast::jobs
