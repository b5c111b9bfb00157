#include "app/pipeline/plan.hpp"

#include <set>

#include "core/files.hpp"

namespace fieldcast::app {
namespace {

/// The entries of a top-level table, from a copy of the study: to open the table in the plan's own
/// copy would make the keys inside it the plan's to know.
std::vector<std::pair<std::string, Setting>> entries_of(const Plan& plan, std::string_view table) {
  const auto found = Section::parse(plan.text, plan.file).find(table);
  if (!found) return {};
  return found->section().entries();
}

}  // namespace

Plan::Plan(std::filesystem::path study_file)
    : file(std::move(study_file)),
      text(read_file(file)),
      study(Section::parse(text, file)),
      design(campaign::read_design(study)) {
  std::vector<std::string> names;
  std::vector<Output> outputs;
  for (const auto& entry : entries_of(*this, "outputs"))
    outputs.push_back({names.emplace_back(entry.first)});
  convergence = campaign::read_convergence(study.root, names);
  fit = read_fit_options(study.root, outputs);
  gate = read_quality_gate(study.root, names);
  reduced = study.root.find("reduced").has_value();
  static_cast<void>(study.root.find("outputs"));
  static_cast<void>(study.root.at("model"));
  study.root.reject_unknown_keys();
}

const campaign::Design& Plan::required_design() const {
  if (!design)
    throw InputError({file.string()}, "has no [design]. Add one, such as: [design] points = 40");
  return *design;
}

void Plan::check_for_campaign() const {
  constexpr std::size_t fewest_points = 3;
  if (required_design().count < fewest_points)
    throw InputError(study.root.at("design").place(),
                     "is too small for a surrogate. Give it at least {} points; ten for each input "
                     "is usual.",
                     fewest_points);
  if (entries_of(*this, "outputs").empty())
    throw InputError({file.string()},
                     "has no [outputs]. Add those that the surrogate should give.");

  std::set<std::string> columns{"point", "status", "reason"};
  for (const auto* table : {"inputs", "outputs"})
    for (const auto& [name, setting] : entries_of(*this, table))
      if (!columns.insert(name).second)
        throw InputError(setting.place(),
                         "the table of results has a column '{}' already. Choose another name.",
                         name);
}

}  // namespace fieldcast::app
