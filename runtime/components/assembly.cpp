#include "runtime/components/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>

namespace fieldcast {

ComponentAssembly::ComponentAssembly(ComponentLibrary library)
    : library_(std::make_shared<const ComponentLibrary>(std::move(library))),
      box_(library_->inputs()),
      pencil_(library_->size, library_->size),
      variants_(library_->components.size()),
      values_(library_->outputs.size()) {
  sum_.stiffness.resize(packed_size(library_->size));
  sum_.mass.resize(packed_size(library_->size));
  sum_.load.resize(library_->size);
  sum_.rows.resize(library_->rows() * library_->size);
}

void ComponentAssembly::add(const Component& component, std::size_t chosen) {
  const auto& variant = component.variants.at(chosen);
  const auto& places = component.coordinates;
  const auto rows = library_->rows();
  for (std::size_t i = 0, entry = 0; i < places.size(); ++i) {
    for (std::size_t j = 0; j <= i; ++j, ++entry) {
      const auto place = packed_size(places[i]) + places[j];
      sum_.stiffness[place] += variant.stiffness[entry] + library_->shift * variant.mass[entry];
      sum_.mass[place] += variant.mass[entry];
    }
    sum_.load[places[i]] += variant.load[i];
    for (std::size_t row = 0; row < rows; ++row)
      sum_.rows[row * library_->size + places[i]] += variant.rows[row * places.size() + i];
  }
}

std::span<const double> ComponentAssembly::solve(std::span<const std::size_t> variants,
                                                 bool frequencies) {
  const auto& library = *library_;
  for (auto* part : {&sum_.stiffness, &sum_.mass, &sum_.load, &sum_.rows})
    std::fill(part->begin(), part->end(), 0);
  add(library.joints, 0);
  for (std::size_t i = 0; i < variants.size(); ++i) add(library.components.at(i), variants[i]);
  if (!pencil_.set_stiffness(sum_.stiffness.data()) ||
      (frequencies && !pencil_.find_eigenvalues(sum_.mass.data())))
    return {};
  for (std::size_t mode = 0; frequencies && mode < library.modes; ++mode)
    values_[mode] =
        std::sqrt(std::max(0.0, pencil_.eigenvalues()[library.rigid + mode] - library.shift)) /
        (2 * std::numbers::pi);

  pencil_.deflect(sum_.load);
  const double* row = sum_.rows.data();
  for (auto output = library.modes; output < values_.size(); ++output) {
    double& value = values_[output] = 0;
    for (std::size_t i = 0; i < library.row_counts[output]; ++i, row += library.size) {
      const double part = std::transform_reduce(sum_.load.begin(), sum_.load.end(), row, 0.0);
      value = i == 0 ? part : std::hypot(value, part);
    }
  }
  return values_;
}

Verdict ComponentAssembly::choose(std::span<const double> state, std::span<const double> inputs) {
  if (!state.empty() || inputs.size() != variants_.size())
    throw std::invalid_argument("The spans do not match the library's components.");
  if (const auto verdict = box_.check(inputs.data()); verdict.status != Status::ok) return verdict;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] != std::round(inputs[i]))
      return {Status::refused, Cause::outside_range, i, inputs[i]};
    variants_[i] = static_cast<std::size_t>(inputs[i]);
  }
  return {};
}

Verdict ComponentAssembly::step(std::span<double> state, std::span<const double> inputs,
                                double /*seconds*/) {
  return choose(state, inputs);
}

Verdict ComponentAssembly::read(std::span<const double> state, std::span<const double> inputs,
                                std::span<Estimate> estimates) {
  if (estimates.size() != values_.size())
    throw std::invalid_argument("The span does not match the library's outputs.");
  auto verdict = choose(state, inputs);
  if (verdict.status == Status::ok && solve(variants_, true).empty())
    verdict = {Status::refused, Cause::runs_failed};
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const double value = verdict.status == Status::ok ? values_[i] : std::nan("");
    const double sd = std::isnan(value) ? value
                                        : std::max(library_->errors[i],
                                                   library_->relative_errors[i] * std::abs(value));
    estimates[i] = estimate_of(value, sd);
  }
  return verdict;
}

std::string ComponentAssembly::reason(const Verdict& verdict) const {
  if (verdict.cause == Cause::none) return "";
  if (verdict.cause == Cause::runs_failed) return "the structure is unstable with these variants";
  const auto& component = library_->components.at(verdict.index);
  auto text =
      fmt::format("{} is {:g}, which is none of its variants:", component.name, verdict.value);
  for (std::size_t i = 0; i < component.variants.size(); ++i)
    text += fmt::format("{} {} ({})", i == 0 ? "" : ",", i, component.variants[i].name);
  return text;
}

}  // namespace fieldcast
