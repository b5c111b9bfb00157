#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "app/cli/artifact_command.hpp"
#include "app/cli/gauges.hpp"
#include "core/expression.hpp"
#include "runtime/modal/gauge_placement.hpp"

namespace fieldcast::cli {
namespace {

/// Rounds to a multiple of `unit`, so that 1e-16 prints as zero.
std::array<double, 3> tidied(std::array<double, 3> vector, double unit) {
  for (double& value : vector) value = std::round(value / unit) / std::round(1 / unit) + 0.0;
  return vector;
}

class PlaceGauges final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"place", "Choose gauge positions for virtual sensing with a modal model",
            around({{"--gauges", &count_, "How many to place", true},
                    {"--quantity", &quantity_, "What they read: strain (default) or displacement"},
                    {"--where", &where_, "A condition on x, y and z that their places must meet"},
                    {"--noise", &noise_, "The standard deviation of their readings"},
                    assignment_option("--fitted", fitted_, "An output that is measured already")})};
  }

  Exit run() override {
    const auto artifact = load();
    const auto system = read_modal_system(artifact);
    const auto placement = place_gauges(system, ModalFields(artifact), placement_options(system));
    if (placement.gauges.empty())
      throw InputError(
          {.key = "--where"},
          "leaves no free node on the surface. Widen it; lengths are in the study's unit.");
    if (std::ssize(placement.gauges) < count_)
      note(fmt::format("warning: there are only {} places for a gauge.", placement.gauges.size()));

    Json json{{"noise", placement.noise}, {"gauges", Json::array()}};
    auto text = fmt::format(
        "# For the study's [outputs]. Beside each: the expected error of the stress field, with\n"
        "# the gauges up to it and a noise of {:.2g}.\n",
        placement.noise);
    for (const auto& gauge : placement.gauges) {
      const auto at = tidied(gauge.position, 1e-9);
      const auto direction = tidied(gauge.direction, 1e-4);
      const bool strain = quantity_ == "strain";
      const auto quantity =
          strain ? quantity_
                 : quantity_ + '_' + "xyz"[std::ranges::max_element(direction) - direction.begin()];
      json["gauges"].push_back({{"quantity", quantity},
                                {"at", at},
                                {"direction", direction},
                                {"remaining_error", gauge.remaining_error}});
      text +=
          fmt::format("gauge_{} = {{ quantity = \"{}\", at = [{}]{} }}  # {:.3g}%\n",
                      json["gauges"].size(), quantity, fmt::join(at, ", "),
                      strain ? fmt::format(", direction = [{}]", fmt::join(direction, ", ")) : "",
                      100 * gauge.remaining_error);
    }
    print_either(json, text);
    return Exit::done;
  }

 private:
  [[nodiscard]] PlacementOptions placement_options(const ModalSystem& system) const {
    constexpr int most_gauges = 200;
    within("--gauges", count_, 1, most_gauges);
    if (quantity_ != "strain" && quantity_ != "displacement")
      throw InputError({.key = "--quantity"}, "is '{}'. Give strain or displacement.", quantity_);
    const auto possible = gauge_outputs(system);
    const auto names = output_names(system, possible);
    std::vector<std::size_t> fitted;
    for (const auto& name : fitted_) {
      const auto found = std::ranges::find(names, name);
      if (found == names.end())
        throw InputError({.key = "--fitted"}, "'{}' is not a gauge of this model. {}", name,
                         suggest(name, names));
      fitted.push_back(possible[found - names.begin()]);
    }
    PlacementOptions options{static_cast<std::size_t>(count_), quantity_ == "strain",
                             noise_ ? above_zero("--noise", *noise_) : 0,
                             usual_gauges(system, fitted)};
    if (where_.empty()) return options;
    const std::vector<Input> axes{
        {.name = "x", .nominal = 1}, {.name = "y", .nominal = 1}, {.name = "z", .nominal = 1}};
    options.allowed = [condition = Expression(where_, axes, {.key = "--where"})](
                          const auto& point) { return condition(point) != 0; };
    return options;
  }

  int count_ = 0;
  std::string quantity_ = "strain";
  std::string where_;
  std::optional<double> noise_;
  std::vector<std::string> fitted_;
};

}  // namespace

std::unique_ptr<Command> make_place() { return std::make_unique<PlaceGauges>(); }

}  // namespace fieldcast::cli
