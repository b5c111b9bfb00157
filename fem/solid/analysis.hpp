#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "core/study.hpp"
#include "fem/mesh/geometry.hpp"

namespace fieldcast::fem {

class HeatField;
class StiffnessCache;

/// One analysis of a structural study, while it is being read.
struct Analysis {
  /// What the analyses of one study have in common. The first that needs a part makes it.
  struct Commons {
    std::optional<Geometry> geometry;
    std::map<std::filesystem::path, std::shared_ptr<HeatField>> heat_fields;
    std::set<std::string> used_load_cases;
    std::shared_ptr<StiffnessCache> stiffness;
  };

  /// The only analysis of a study.
  explicit Analysis(const Study& study) : study(study), keys(study.root.at("model").section()) {}

  const Study& study;
  Section keys;  ///< The table with its `type`, its loads and its settings.
  std::optional<std::set<std::string>> outputs;  ///< Their names, unless it gives them all.
  std::shared_ptr<Commons> commons = std::make_shared<Commons>();
};

}  // namespace fieldcast::fem
