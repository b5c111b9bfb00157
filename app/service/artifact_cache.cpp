#include "app/service/artifact_cache.hpp"

#include <algorithm>

#include "app/service/router.hpp"
#include "core/error.hpp"
#include "runtime/artifact.hpp"

namespace fieldcast::service {

std::filesystem::path ArtifactCache::file_of(const std::string& reference) const {
  try {
    const auto at = reference.find('@');
    const auto name = reference.substr(0, at);
    const auto versions = store_.versions(name);
    const auto wanted = at == std::string::npos ? std::to_string(store_.current(name).value_or(0))
                                                : reference.substr(at + 1);
    for (const int version : versions)
      if (std::to_string(version) == wanted)
        return store_.resolve(fmt::format("{}@{}", name, version));
  } catch (const std::runtime_error&) {
    // An invalid name is also a 404.
  }
  throw Rejection(404, "there is no such artifact or version. /artifacts lists them.");
}

std::shared_ptr<const ArtifactCache::Model> ArtifactCache::model(const std::string& reference) {
  constexpr std::size_t most_loaded = 32;
  std::shared_ptr<const Model> known;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = loaded_.find(reference); entry != loaded_.end()) {
      known = entry->second.model;
      if (entry->second.since_checked.seconds() < 0.1) return known;
    }
  }
  if (const auto file = file_of(reference); !known || known->file != file) {
    try {
      known = std::make_shared<const Model>(
          Model{file, std::stoi(file.stem()), make_stepper(load_artifact(file))});
    } catch (const InputError& error) {
      throw Rejection(422, "this artifact cannot be evaluated{}",
                      std::string_view(error.what()).substr(file.string().size()));
    }
  }
  const std::scoped_lock lock(mutex_);
  loaded_[reference] = {known};
  if (loaded_.size() > most_loaded)
    loaded_.erase(std::ranges::max_element(
        loaded_, {}, [](const auto& entry) { return entry.second.since_checked.seconds(); }));
  return known;
}

}  // namespace fieldcast::service
