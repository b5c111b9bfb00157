#include "app/pipeline/plan.hpp"

#include <set>
#include <utility>

#include "core/text_file.hpp"
#include "runtime/staleness.hpp"
#include "surrogate/positivity.hpp"
#include "updating/options.hpp"

namespace fieldcast::app {
namespace {

/// The entries of a top-level table, read without marking its keys as used.
std::vector<std::pair<std::string, Setting>> entries_of(const Plan& plan, std::string_view table) {
  const auto found = plan.study.root.untracked().find(table);
  if (!found) return {};
  return found->section().entries();
}

std::optional<FieldOptions> read_field_surrogate(const Plan& plan) {
  auto options = read_field_options(Section::parse(plan.text, plan.file));
  if (!options) return options;
  bool has_mesh = false;
  for (const auto& entry : entries_of(plan, "model"))
    has_mesh |= entry.first == "geometry" || entry.first == "deck";
  if (!has_mesh || (plan.design && plan.design->replications > 0))
    throw InputError(options->place,
                     "fields come from a model with a geometry and no replications. Leave "
                     "[reduced] out.");
  for (const auto& material :
       plan.study.root.untracked().at("model").section().sections("materials"))
    if (const auto strength = material.find("yield_strength"))
      throw InputError(strength->place(),
                       "a surrogate of fields cannot check the stress against this. Leave it out, "
                       "or leave [reduced] out.");
  return options;
}

CampaignSettings read_campaign_settings(const Plan& plan) {
  CampaignSettings settings;
  if (const auto found = plan.study.root.find("campaign")) {
    const auto section = found->section();
    if (const auto retries = section.find("retries"))
      settings.failures.retries = static_cast<int>(retries->integer(0, 100));
    if (const auto keep = section.find("keep_fields")) {
      settings.keep_fields = keep->flag();
      if (settings.keep_fields && plan.is_command())
        throw InputError(keep->place(), "a command model gives no fields. Leave it out.");
    }
  }
  settings.keep_fields |= plan.fields.has_value();
  // A command is timed by its worker, which can end it without a restart.
  for (const auto& [key, setting] : entries_of(plan, "model"))
    if (key == "timeout")
      settings.failures.timeout =
          plan.is_command() ? INFINITY : measured(setting, measures::time).positive_number();
  return settings;
}

}  // namespace

Plan::Plan(const std::filesystem::path& study_file) : Plan(study_file, read_text(study_file)) {}

Plan::Plan(std::filesystem::path study_file, std::string study_text)
    : file(std::move(study_file)),
      text(std::move(study_text)),
      study(Section::parse(text, file)),
      design(campaign::read_design(study)) {
  std::vector<std::string> names;
  std::vector<Output> outputs;
  for (const auto& entry : entries_of(*this, "outputs"))
    outputs.push_back({names.emplace_back(entry.first)});
  convergence = campaign::read_convergence(study.root, names);
  fit = read_fit_options(study.root, outputs);
  fit.positive = positive_outputs(study.root.untracked());
  gate = read_quality_gate(study.root, names);
  field_model.name = field_model_name(updating::Options(study).model);
  fields = read_field_surrogate(*this);
  reduced = study.root.find("reduced") && !fields;
  static_cast<void>(study.root.find("outputs"));
  static_cast<void>(study.root.at("model"));
  campaign = read_campaign_settings(*this);
  study.root.reject_unknown_keys();
}

bool Plan::is_command() const {
  for (const auto& [key, setting] : entries_of(*this, "model"))
    if (key == "type") return setting.is_text() && setting.text() == "command";
  return false;
}

void Plan::set_range(const std::string& input, double low, double high) {
  const Place place{.key = "--range " + input};
  std::vector<std::string> names;
  for (auto& each : study.inputs) {
    if (names.emplace_back(each.name) != input) continue;
    if (!(low < high) || !std::isfinite(high - low) || (each.logarithmic && low <= 0))
      throw InputError(place, "cannot run from {:g} to {:g}. Write the lower end first{}.", low,
                       high, each.logarithmic ? ", and above zero" : "");
    each.low = each.integer ? std::floor(low) : low;
    each.high = each.integer ? std::ceil(high) : high;
    if (each.nominal < each.low || each.nominal > each.high) each.nominal = each.at(0.5);
    if (const auto before = std::exchange(design, campaign::read_design(study)))
      design->count = before->count;
    changes += fmt::format("{} = {}:{}; ", input, each.low, each.high);
    return;
  }
  throw InputError(place, "is not an input. {}", suggest(input, names));
}

void Plan::set_points(std::int64_t points) {
  const Place place{.key = "--points"};
  if (!required_design().is_spread())
    throw InputError(place, "cannot size a {} design. Change the study.", design->type);
  const auto most = campaign::most_points / static_cast<std::int64_t>(design->runs_a_point());
  if (points < 3 || points > most)
    throw InputError(place, "is {}. Give a number from 3 to {}.", points, most);
  design->count = points;
  changes += fmt::format("points = {}; ", points);
}

const campaign::Design& Plan::required_design() const {
  if (!design)
    throw InputError({file.string()}, "has no [design]. Add one, such as: [design] points = 40");
  return *design;
}

void Plan::check_for_campaign() const {
  const std::size_t fewest_points = fields ? fewest_field_runs : 3;
  if (required_design().high_fidelity_count() < fewest_points)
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

void check_study(const std::string& command, const std::filesystem::path& study) {
  if (command == "simulate") return;
  // The worker reads [model], but a missing file should be reported before the job is queued.
  const auto model = Plan(study).study.root.at("model").section();
  for (const auto* key : {"geometry", "deck", "library"})
    if (const auto file = model.find(key)) static_cast<void>(file->file());
}

}  // namespace fieldcast::app
