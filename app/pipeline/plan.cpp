#include "app/pipeline/plan.hpp"

#include "core/files.hpp"

namespace fieldcast::app {

Plan::Plan(std::filesystem::path study_file)
    : file(std::move(study_file)), text(read_file(file)), study(Section::parse(text, file)) {
  static_cast<void>(study.root.at("model"));
  for (const auto* key : {"outputs", "design"}) static_cast<void>(study.root.find(key));
  study.root.reject_unknown_keys();
}

}  // namespace fieldcast::app
