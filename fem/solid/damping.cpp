#include "fem/solid/damping.hpp"

#include <numbers>

#include "core/units.hpp"

namespace fieldcast::fem {

DampingLaw::DampingLaw(const Section& model, std::span<const Input> inputs) {
  const auto setting = model.find("damping");
  if (!setting) return;
  const auto section = setting->section();
  const auto read = [&](const std::optional<Setting>& value, const Measure& measure) {
    return value ? Expression(measured(*value, measure), inputs, "", non_negative) : Expression();
  };
  if (const auto loss = section.find("loss_factor"))
    loss_factor_.emplace(measured(*loss, measures::ratio), inputs, "", Bounds{0, 1, true});
  const auto ratio = section.find("ratio");
  if (ratio && !section.find("frequencies"))
    modal_.emplace(*ratio, inputs, FrequencyCurve::Beyond::held, Bounds{0, 0.999, true});
  if (ratio && !modal_) {
    ratio_ = read(ratio, measures::ratio);
    const auto band = measured(section.at("frequencies"), measures::frequency).list(2);
    low_ = Expression(band[0], inputs, "", positive);
    high_ = Expression(band[1], inputs, "", positive);
  } else {
    mass_ = read(section.find("mass"), measures::rate);
    stiffness_ = read(section.find("stiffness"), measures::time);
  }
}

Damping DampingLaw::operator()(std::span<const double> inputs) const {
  if (!ratio_) return {mass_(inputs), stiffness_(inputs)};
  const double ratio = (*ratio_)(inputs);
  const double a = 2 * std::numbers::pi * low_(inputs);
  const double b = 2 * std::numbers::pi * high_(inputs);
  return {2 * ratio * a * b / (a + b), 2 * ratio / (a + b)};
}

void DampingLaw::require_rayleigh(std::string_view user) const {
  if (modal_ || loss_factor_)
    throw InputError(modal_ ? modal_->place() : loss_factor_->place(),
                     "{} needs Rayleigh damping. Give a `ratio` and the two `frequencies` at which "
                     "it holds, as in {{ ratio = 0.02, frequencies = [0.3, 2.2] }}.",
                     user);
}

bool DampingLaw::uses_input(std::size_t index) const {
  if ((modal_ && modal_->uses_input(index)) || (loss_factor_ && loss_factor_->uses_input(index)))
    return true;
  return ratio_ ? ratio_->uses_input(index) || low_.uses_input(index) || high_.uses_input(index)
                : mass_.uses_input(index) || stiffness_.uses_input(index);
}

std::array<std::string, 2> DampingLaw::formulas() const {
  if (!ratio_) return {mass_.text(), stiffness_.text()};
  const auto stiffness =
      fmt::format("({}) / (pi * (({}) + ({})))", ratio_->text(), low_.text(), high_.text());
  return {fmt::format("{} * 4 * pi^2 * ({}) * ({})", stiffness, low_.text(), high_.text()),
          stiffness};
}

}  // namespace fieldcast::fem
