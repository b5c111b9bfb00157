#include "app/pipeline/study_check.hpp"

#include "app/pipeline/plan.hpp"

namespace fieldcast::app {

void check_study(const std::string& command, const std::filesystem::path& study) {
  if (command == "simulate") return;
  // The rest of [model] is the worker's to read, but this slip should not wait out a queue.
  const auto geometry = Plan(study).study.root.at("model").section().find("geometry");
  if (geometry) static_cast<void>(geometry->file());
}

}  // namespace fieldcast::app
