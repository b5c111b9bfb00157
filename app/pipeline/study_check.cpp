#include "app/pipeline/study_check.hpp"

#include "app/pipeline/plan.hpp"

namespace fieldcast::app {

void check_study(const std::string& command, const std::filesystem::path& study) {
  if (command == "simulate") return;
  // The rest of [model] is the worker's to read, but this slip should not wait out a queue.
  const auto model = Plan(study).study.root.at("model").section();
  for (const auto* key : {"geometry", "library"})
    if (const auto file = model.find(key)) static_cast<void>(file->file());
}

}  // namespace fieldcast::app
