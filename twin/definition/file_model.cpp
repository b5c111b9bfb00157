#include "twin/definition/file_model.hpp"

#include <algorithm>
#include <cmath>

namespace fieldcast::twin {
namespace {

/// Rows and columns count from 1. NaN outside the table, since a formula may look there on the side
/// of a choice that it does not take.
double cell_of(const std::vector<double>& column, double row) {
  const bool inside = row >= 1 && row <= static_cast<double>(column.size());
  return inside && row == std::floor(row) ? column[static_cast<std::size_t>(row) - 1] : NAN;
}

}  // namespace

FileModel::FileModel(std::shared_ptr<Sources> sources, const Section& root)
    : sources_(std::move(sources)) {
  if (const auto format = root.find("format"); format && format->integer(1, 1000) > 1)
    throw InputError(format->place(), "is newer than this release reads. Upgrade fieldcast.");
  const auto name = root.find("name");
  description_.name = name ? name->text() : sources_->file.stem().string();
  description_.reference = std::filesystem::absolute(sources_->file).string();
  static_cast<void>(root.find("description"));
  if (const auto unit = root.find("time_unit")) {
    static const std::map<std::string, double> seconds{
        {"s", 1},         {"min", 60},        {"h", 3600},       {"day", 86400},
        {"week", 604800}, {"month", 2629800}, {"year", 31557600}};
    description_.seconds_per_unit =
        seconds.at(unit->choice({"s", "min", "h", "day", "week", "month", "year"}));
  }
  if (const auto horizon = root.find("horizon"))
    description_.horizon = Formula(*horizon, scope_).within(non_negative);
  if (const auto warm_up = root.find("warm_up"))
    warm_up_ = Formula(*warm_up, scope_)
                   .within({0, std::nextafter(description_.horizon.value_or(INFINITY), 0), true});

  sources_->declare_links(root);
  for (const auto& [key, setting] : entries_under(root, "tables")) read_table(key, setting);
  for (const auto& [key, setting] : entries_under(root, "parameters")) read_parameter(key, setting);
  if (const auto ensemble = root.find("ensemble")) ensemble_.read(ensemble->section());
  if (!ensemble_.posterior.empty()) sources_->depend_on(ensemble_.posterior);
}

void FileModel::read_table(const std::string& name, const Setting& setting) {
  const auto& table = sources_->table(setting, description_.seconds_per_unit);
  const auto look_up = [&table](std::span<const double> at) -> double {
    const bool inside = at[1] >= 1 && at[1] <= static_cast<double>(table.columns.size());
    return inside ? cell_of(table.columns[static_cast<std::size_t>(at[1]) - 1].values, at[0]) : NAN;
  };
  scope_.define(name, setting.place(), Symbol{nullptr, look_up, 2, true});
  scope_.define_any(name + ".rows", setting.place(), true) = static_cast<double>(table.rows);
  for (const auto& column : table.columns)
    if (!column.values.empty())
      scope_.define(
          name + "." + column.name, setting.place(),
          Symbol{nullptr, [&column](auto row) { return cell_of(column.values, row[0]); }, 1, true});
}

void FileModel::read_parameter(const std::string& name, const Setting& setting) {
  const auto [value, unit] = value_and_unit(setting);
  if (!value.is_text()) {
    input_values_.push_back(&scope_.define(name, setting.place(), true));
    description_.inputs.push_back({name, -INFINITY, INFINITY, value.number(), unit});
    return;
  }
  Formula formula(value, scope_, {namespace_of(name), name});
  const auto stream = scope_.streams.find(name);
  derived_.push_back({&scope_.define(name, setting.place(), true), std::move(formula),
                      stream == scope_.streams.end() ? nullptr : &stream->second});
}

void FileModel::add_output(const std::string& name, Formula formula, std::string unit) {
  description_.outputs.push_back({name, std::move(unit)});
  outputs_.push_back(std::move(formula));
}

void FileModel::seal(const Section& root) {
  root.reject_unknown_keys();
  if (outputs_.empty()) throw InputError(root.place(), "has no outputs. Add some.");
  description_.digest = sources_->digest();
  description_.is_random =
      !scope_.streams.empty() || !ensemble_.draws.empty() || !ensemble_.posterior.empty();
}

std::vector<std::string> FileModel::streams() const {
  std::vector<std::string> names;
  names.reserve(scope_.streams.size());
  for (const auto& entry : scope_.streams) names.push_back(entry.first);
  return names;
}

void FileModel::shift(const std::string& stream, double by) {
  if (!scope_.streams.contains(stream))
    throw InputError({description_.name, 0, "importance"}, "there is no random stream '{}'. {}",
                     stream, suggest(stream, streams()));
  scope_.streams.at(stream).shift = by;
}

double FileModel::log_weight() const {
  double sum = 0;
  for (const auto& entry : scope_.streams) sum += entry.second.log_weight;
  return sum;
}

void FileModel::begin(std::span<const double> inputs, const Randomness& randomness) {
  randomness_ = randomness;
  asked_ = 0;
  for (auto& [name, stream] : scope_.streams) stream.start(randomness, name);
  apply_inputs(inputs);
}

void FileModel::begin_as(const FileModel& original) {
  randomness_ = original.randomness_;
  asked_ = original.asked_;
  for (auto& [name, stream] : scope_.streams) stream = original.scope_.streams.at(name);
  apply_inputs(original.inputs_);
}

bool FileModel::take_inputs(std::span<const double> inputs) {
  if (std::ranges::equal(inputs, inputs_)) return false;
  apply_inputs(inputs);
  return true;
}

void FileModel::apply_inputs(std::span<const double> inputs) {
  if (inputs.size() != input_values_.size())
    throw InputError({description_.name}, "has {} inputs, but was given {}.", input_values_.size(),
                     inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!std::isfinite(inputs[i]))
      throw InputError({description_.name, 0, description_.inputs[i].name},
                       "is {}. Give a finite number.", inputs[i]);
    *input_values_[i] = inputs[i];
  }
  inputs_.assign(inputs.begin(), inputs.end());
  ++scope_.epoch;
  scope_.rounding = time_rounding;
  for (const auto& [value, formula, stream] : derived_) {
    if (stream != nullptr) {  // The member reuses its random draws when an input changes.
      stream->seek(0);
      stream->log_weight = 0;
    }
    *value = formula.within({});
  }
}

void FileModel::write_outputs(const Quality& quality, std::span<Estimate> estimates) const {
  if (estimates.size() != outputs_.size()) throw std::invalid_argument("one estimate per output");
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    const double value = quality.status == Status::refused ? NAN : outputs_[i]();
    estimates[i] = {value, std::isnan(value) ? NAN : 0.0, value, value};
  }
}

}  // namespace fieldcast::twin
