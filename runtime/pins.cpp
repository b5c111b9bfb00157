#include "runtime/pins.hpp"

#include <algorithm>
#include <fstream>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/sharing.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast {
namespace {

std::filesystem::path pin_file(const Store& store, const std::string& name) {
  return store.folder() / "artifacts" / name / "pinned";
}

/// Throws InputError unless the store has versions of that name.
void require_stored(const Store& store, const std::string& name) {
  if (store.versions(name).empty())
    throw InputError({store.folder()}, "holds no artifact '{}'. Name one of the store.", name);
}

}  // namespace

std::optional<int> pinned_version(const Store& store, const std::string& name) {
  const auto file = pin_file(store, name);
  std::ifstream text(file);
  if (int version = 0; text >> version && version > 0) return version;
  if (!text.is_open() && !exists(file)) return {};
  throw InputError({file}, "cannot be read. Pin a version again, or release the pin.");
}

int pin(const Store& store, const std::string& reference) {
  const auto name = reference.substr(0, reference.find('@'));
  require_stored(store, name);
  const auto artifact = load_artifact(store.resolve(reference));
  const int version = artifact.manifest.version;
  if (version == 0) reject_damaged(artifact.file, "its manifest lacks a version");
  write_file(pin_file(store, name), fmt::format("{}\n", version));
  share_with_group(pin_file(store, name));
  return version;
}

int roll_back(const Store& store, const std::string& name) {
  require_stored(store, name);
  const int current = store.current(name).value_or(0);
  auto versions = store.versions(name);
  std::reverse(versions.begin(), versions.end());
  for (const int version : versions) {
    const auto reference = fmt::format("{}@{}", name, version);
    if (version < current && !load_manifest(store.resolve(reference)).failed_gate())
      return pin(store, reference);
  }
  throw InputError({store.folder()}, "holds no sound version of '{}' before the current one.",
                   name);
}

void release_pin(const Store& store, const std::string& name) {
  require_stored(store, name);
  remove(pin_file(store, name));
  sync_folder_of(pin_file(store, name));
}

}  // namespace fieldcast
