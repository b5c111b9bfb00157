#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "jobs/job.hpp"

namespace fieldcast::jobs {

/// A study and the files that it needs, to be copied as they lie to each other.
///
/// Any text in a TOML file that names a file counts, whatever its key. So do a folder in a list of
/// `files`, any quoted name in a Gmsh script or a JSON model, and any neighbour that a script
/// mentions. A path in full is changed to lead to the copy, except for a command's words, which may
/// be installed programs or files to write.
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
    std::optional<std::string> text;  ///< If it is not copied as it stands.
  };

  void take(const std::filesystem::path& place, const std::filesystem::path& source,
            const Overrides& overrides = {});
  void take_folder(const std::filesystem::path& place, const std::filesystem::path& source);
  /// Takes the file that `name` means in the file at `from`, if it means one, and returns the name
  /// by which the copy finds it.
  std::optional<std::string> follow(const std::filesystem::path& from, const std::string& name,
                                    bool may_be_folder = false);
  [[nodiscard]] std::string follow_toml(const std::filesystem::path& place,
                                        const Overrides& overrides);
  [[nodiscard]] std::string follow_quoted(const std::filesystem::path& place, bool full_paths);
  void follow_words(const std::filesystem::path& place);
  [[nodiscard]] std::filesystem::path root() const;

  /// By their absolute paths with ".." resolved as text, which is how the copies will lie.
  std::map<std::filesystem::path, File> files_;
  std::set<std::filesystem::path> folders_;  ///< That a name passes through.
};

/// Whether `path` names a file. It may be any text, however long.
[[nodiscard]] bool names_a_file(const std::filesystem::path& path);

}  // namespace fieldcast::jobs
