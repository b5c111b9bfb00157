#include "fatigue/measure.hpp"

#include <numbers>

#include "core/units.hpp"

namespace fieldcast::fatigue {

FatigueMeasure::FatigueMeasure(std::string name, const Section& section,
                               std::span<const Input> inputs)
    : output_{std::move(name), "N m"},
      quantity_(section.at("quantity")
                    .choice({"damage", "equivalent_moment", "moment_sd", "peak_moment"})),
      channels_(section.find("channels")) {
  if (!channels_) {
    level_place_ = section.at("level").place();
    level_ = measured(section.at("level"), measures::length).number();
  } else if (const auto level = section.find("level")) {
    throw InputError(level->place(), "has no effect on a recorded moment. Remove it, or channels.");
  }
  const bool has_one_axis = channels_ && !channels_->is_list();
  if (const auto azimuth = section.find("azimuth")) {
    if (has_one_axis)
      throw InputError(azimuth->place(),
                       "needs the moments about both x and y. List two channels, or remove it.");
    azimuth_.emplace(measured(*azimuth, measures::angle), inputs);
  } else if (has_one_axis) {
    azimuth_.emplace(0.0);
  }
  if (quantity_ == "equivalent_moment") {
    if (const auto slope = section.find("slope")) slope_ = slope->positive_number();
    if (const auto cycles = section.find("cycles")) cycles_ = cycles->positive_number();
  }
  if (quantity_ != "damage") return;
  output_.unit = "";
  curve_.emplace(section.at("curve"));
  diameter_ = Expression(measured(section.at("diameter"), measures::length), inputs, "", positive);
  wall_ = Expression(measured(section.at("wall"), measures::length), inputs, "", positive);
  concentration_ = Expression(section.at("stress_concentration"), inputs, "", positive);
  if (const auto exponent = section.find("thickness_exponent"))
    thickness_exponent_ = Expression(*exponent, inputs, "", {0, 1, true});
  static_cast<void>(stress_per_moment(nominal_values(inputs)));
}

double FatigueMeasure::stress_per_moment(std::span<const double> inputs) const {
  constexpr double reference_wall = 0.025;
  const double outer = diameter_(inputs);
  const double wall = wall_(inputs);
  if (2 * wall > outer)
    throw InputError(wall_.place(), "is {:g} m, more than half the diameter. Give it in metres.",
                     wall);
  const double modulus =
      std::numbers::pi / 32 * (std::pow(outer, 4) - std::pow(outer - 2 * wall, 4)) / outer;
  return concentration_(inputs) *
         std::pow(std::max(1.0, wall / reference_wall), thickness_exponent_(inputs)) / modulus;
}

double FatigueMeasure::of(const Eigen::ArrayXd& moment, const Stretch& stretch,
                          std::span<const double> inputs) const {
  if (quantity_ == "peak_moment") return moment.abs().maxCoeff();
  if (quantity_ == "moment_sd") return std::sqrt((moment - moment.mean()).square().mean());
  const std::span history(moment.data(), moment.size());
  const auto cycles = stretch.periodic ? periodic_rainflow(history) : rainflow(history);
  return curve_ ? miner_sum(cycles, *curve_, stress_per_moment(inputs))
                : equivalent_range(cycles, slope_, cycles_.value_or(stretch.duration));
}

double FatigueMeasure::operator()(const Eigen::ArrayX2d& moments, const Stretch& stretch,
                                  std::span<const double> inputs) const {
  const auto towards = [&](double degrees) {
    const double angle = degrees * std::numbers::pi / 180;
    return of(std::cos(angle) * moments.col(0) + std::sin(angle) * moments.col(1), stretch, inputs);
  };
  if (azimuth_) return towards((*azimuth_)(inputs));
  double worst = 0;
  for (int degrees = 0; degrees < 180; degrees += 5) worst = std::max(worst, towards(degrees));
  return worst;
}

double FatigueMeasure::pooled(const Eigen::ArrayXd& values) const {
  const double greatest = values.maxCoeff();
  if (quantity_ != "equivalent_moment" || greatest == 0) return values.mean();
  return greatest * std::pow((values / greatest).pow(slope_).mean(), 1 / slope_);
}

std::vector<FatigueMeasure> read_measures(const Study& study) {
  std::vector<FatigueMeasure> measures;
  if (const auto outputs = study.root.find("outputs"))
    for (const auto& [name, setting] : outputs->section().entries())
      measures.emplace_back(name, setting.section(), study.inputs);
  return measures;
}

std::vector<Output> outputs_of(std::span<const FatigueMeasure> measures) {
  std::vector<Output> outputs;
  outputs.reserve(measures.size());
  for (const auto& measure : measures) outputs.push_back(measure.output());
  return outputs;
}

}  // namespace fieldcast::fatigue
