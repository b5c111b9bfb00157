#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fieldcast {

struct Artifact;

struct Published {
  int version = 0;
  std::filesystem::path file;
  bool is_new = false;  ///< False if the store already held this key.
};

/// A folder of named artifacts, each with immutable versions numbered from 1. Any number of
/// processes may use it at once, also on NFS.
class Store {
 public:
  /// An empty `folder` means $FIELDCAST_STORE, else `fieldcast/store` in the user's data folder.
  /// Nothing is created before the first publication.
  explicit Store(const std::filesystem::path& folder = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Adds the artifact as the next version, with "name", "version", "key" and "published" in its
  /// manifest, unless a version has this `key` already. If `as_current`, NAME then means that
  /// version, or a newer one published meanwhile.
  Published publish(const std::string& name, const std::string& key, Artifact artifact,
                    bool as_current = true) const;
  /// Throws WorkError if the store's folder for that name cannot be written. It leaves no files.
  void check_writable(const std::string& name) const;
  [[nodiscard]] std::optional<Published> find(const std::string& name, std::string_view key) const;

  /// The version numbers in ascending order.
  [[nodiscard]] std::vector<int> versions(const std::string& name) const;
  [[nodiscard]] std::optional<int> current(const std::string& name) const;
  void make_current(const std::string& name, int version) const;

  /// The file that FILE, NAME or NAME@VERSION stands for. Throws InputError if there is none.
  [[nodiscard]] std::filesystem::path resolve(const std::string& reference) const;

 private:
  [[nodiscard]] std::filesystem::path folder_of(const std::string& name) const;
  [[nodiscard]] std::filesystem::path file_of(const std::string& name, int version) const;
  void choose(const std::string& name, int version, bool unless_newer) const;

  std::filesystem::path folder_;
};

/// Like Store::resolve, but needs no store when `reference` is a file.
[[nodiscard]] std::filesystem::path resolve_artifact(const std::string& reference,
                                                     const std::filesystem::path& store = {});

}  // namespace fieldcast
