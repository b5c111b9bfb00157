#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "app/service/artifact_cache.hpp"
#include "twin/plant/plant.hpp"

namespace fieldcast::service {

/// The one folder whose plant models a client may read, write and run. A model may name only files
/// within it, and artifacts in the store. Each call throws InputError or Rejection otherwise.
class Workspace {
 public:
  Workspace(const std::filesystem::path& folder, const std::filesystem::path& store);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// The names of the plant models, without ".json".
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::string read(const std::string& name) const;
  /// `revision` is the digest of the text to be replaced, and empty for a new model.
  void save(const std::string& name, const std::string& text, const std::string& revision);
  /// The plant that `text` describes, as if it stood in the model's file.
  [[nodiscard]] std::unique_ptr<twin::Plant> open(const std::string& name,
                                                  const std::string& text) const;

 private:
  [[nodiscard]] std::filesystem::path file_of(const std::string& name) const;
  [[nodiscard]] bool holds(const std::filesystem::path& path) const;
  /// Checks each file that the model names, and returns the artifacts that it wants of the store.
  std::vector<std::string> confine(const std::string& name, const std::string& text) const;

  std::filesystem::path folder_;
  ArtifactCache cache_;
  std::mutex saving_;
};

}  // namespace fieldcast::service
