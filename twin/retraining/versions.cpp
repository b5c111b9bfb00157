#include "twin/retraining/versions.hpp"

#include <algorithm>
#include <utility>

#include "twin/catalogue.hpp"

namespace fieldcast::twin {

Versions::Versions(const Description& serving, const std::filesystem::path& store,
                   const Notify& notify)
    : first_(serving),
      store_(store),
      notify_(notify),
      last_seen_(serving.reference),
      background_([this] { look(); }, notify) {}

void Versions::look() {
  const auto file = store_.resolve(first_.name);
  if (file == last_seen_) return;
  auto simulator = open_artifact(file);
  last_seen_ = file;

  const auto& model = simulator->description();
  const auto alike = [](const auto& ours, const auto& theirs) {
    return std::equal(
        ours.begin(), ours.end(), theirs.begin(), theirs.end(),
        [](const auto& a, const auto& b) { return a.name == b.name && a.unit == b.unit; });
  };
  const auto label = fmt::format("{}@{}", first_.name, model.version);
  if (!alike(first_.inputs, model.inputs) || !alike(first_.outputs, model.outputs) ||
      first_.is_steady != model.is_steady)
    throw WorkError("{} has other inputs or outputs, so it is not taken up. Restart the twin.",
                    label);
  {
    const std::lock_guard lock(mutex_);
    ready_ = std::move(simulator);
  }
  if (notify_) notify_(label + " is loaded, and answers from the next reading on.");
}

std::unique_ptr<Simulator> Versions::take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(ready_, nullptr);
}

}  // namespace fieldcast::twin
