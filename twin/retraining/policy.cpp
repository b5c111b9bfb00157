#include "twin/retraining/policy.hpp"

#include <algorithm>
#include <cmath>

#include "core/study.hpp"

namespace fieldcast::twin {
namespace {

const Input* named(std::span<const Input> inputs, const std::string& name) {
  const auto found = std::find_if(inputs.begin(), inputs.end(),
                                  [&](const Input& input) { return input.name == name; });
  return found != inputs.end() ? &*found : nullptr;
}

double on_scale(const Input& input, double value) {
  return input.logarithmic ? std::log(value) : value;
}
double breadth(const Input& input) {
  return on_scale(input, input.high) - on_scale(input, input.low);
}

/// Like Input::at(), but also outside the range.
double beyond(const Input& input, double fraction) {
  const double scaled = on_scale(input, input.low) + fraction * breadth(input);
  const double value = input.logarithmic ? std::exp(scaled) : scaled;
  return !input.integer ? value : fraction < 0 ? std::floor(value) : std::ceil(value);
}

Input read_limit(const std::string& name, const Setting& setting, const Description& model) {
  const auto* input = named(model.inputs, name);
  if (input == nullptr)
    throw InputError(setting.place(), "is no input of {}. See them with `fieldcast inspect`.",
                     model.name);
  auto limit = *input;
  const auto ends = setting.list(2);
  limit.low = ends[0].number();
  limit.high = ends[1].number();
  if (!(limit.low < limit.high) || !std::isfinite(breadth(limit)))
    throw InputError(setting.place(), "is no range of that input. Write [LOW, HIGH].");
  return limit;
}

}  // namespace

Policy::Policy(const std::filesystem::path& file, const Description& model) {
  const auto root = Section::read(file);
  const auto study = root.at("study");
  base.study = absolute(study.file());
  if (const auto name = Study(base.study).name; name != model.name)
    throw InputError(study.place(), "publishes '{}', but the twin runs '{}'. Name its study.", name,
                     model.name);
  const auto folder = root.at("folder");
  base.folder = absolute(file).parent_path() / folder.text();
  if (!is_directory(base.folder))
    throw InputError(folder.place(), "is no folder. Name the one that holds the study's runs.");
  most_points = root.at("most_points").integer(1, 1'000'000);

  if (const auto value = root.find("backend")) base.backend = value->choice({"local", "slurm"});
  if (const auto value = root.find("profile")) base.profile = absolute(value->file());
  if (const auto value = root.find("window")) window = value->integer(1, 1'000'000);
  if (const auto value = root.find("margin")) margin = value->positive_number();
  if (const auto value = root.find("campaigns_per_day"))
    campaigns_per_day = value->integer(0, 1000);
  if (const auto value = root.find("share"); value && (share = value->positive_number()) > 1)
    throw InputError(value->place(), "is above 1. Write 20% as 0.2.");
  if (const auto table = root.find("limits"))
    for (const auto& [name, setting] : table->section().entries())
      limits.push_back(read_limit(name, setting, model));
  root.reject_unknown_keys();
}

bool Policy::allows(const Description& model, std::span<const double> query) const {
  const auto holds = [](const Input* range, double value) {
    return range != nullptr && value >= range->low && value <= range->high;
  };
  for (std::size_t i = 0; i < query.size(); ++i)
    if (!holds(&model.inputs[i], query[i]) && !holds(named(limits, model.inputs[i].name), query[i]))
      return false;
  return true;
}

Order Policy::order(const Description& model, int points, std::span<const double> queries) const {
  auto order = base;
  double growth = 1;
  for (std::size_t i = 0; i < model.inputs.size(); ++i) {
    const auto& present = model.inputs[i];
    const auto* limit = named(limits, present.name);
    if (limit == nullptr) continue;
    auto range = present;
    for (auto at = i; at < queries.size(); at += model.inputs.size()) {
      range.low = std::min(range.low, queries[at]);
      range.high = std::max(range.high, queries[at]);
    }
    // A surrogate is at its worst on the edge of its range, so the queries are kept off it.
    auto wider = range;
    if (range.low < present.low) wider.low = std::max(beyond(range, -margin), limit->low);
    if (range.high > present.high) wider.high = std::min(beyond(range, 1 + margin), limit->high);
    if (breadth(present) > 0) growth *= breadth(wider) / breadth(present);
    if (wider.low < wider.high) order.ranges.push_back(wider);
  }
  // The new region gets the old density of runs, and doubt within the old one gets half as many
  // again.
  if (!queries.empty() && growth == 1) growth = 1.5;
  order.points =
      std::max<double>(points, std::min<double>(std::ceil(points * growth), most_points));
  return order;
}

}  // namespace fieldcast::twin
