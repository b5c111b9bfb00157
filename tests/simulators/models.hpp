#pragma once

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/files.hpp"
#include "tests/support/support.hpp"
#include "twin/ensemble/ensemble.hpp"
#include "twin/equations/lumped.hpp"
#include "twin/plant/plant.hpp"

namespace fieldcast::test {

using Values = std::map<std::string, double>;

[[nodiscard]] std::unique_ptr<twin::Lumped> equations(const std::string& text,
                                                      const std::filesystem::path& folder = {});
[[nodiscard]] std::unique_ptr<twin::Plant> plant(const std::string& text,
                                                 twin::Behaviours behaviours = {},
                                                 const std::filesystem::path& folder = {});
[[nodiscard]] std::unique_ptr<twin::Simulator> example(const std::string& name);

[[nodiscard]] twin::Scenario scenario_with(const Values& inputs);
[[nodiscard]] Json ensemble(const twin::Simulator& model, const std::string& options,
                            const Values& inputs = {}, int threads = 1);
/// Requires the mean to lie within four standard errors of `exact`, and those to be small.
void expect_mean(const Json& result, const std::string& output, double exact);

/// One run, stepped by hand.
class Drive {
 public:
  explicit Drive(std::unique_ptr<twin::Simulator> simulator, const Values& changes = {},
                 const twin::Solver& solver = {});
  /// Goes on from where `original` is.
  Drive(const Drive& original);

  Drive& set(const std::string& input, double value);
  Drive& to(double instant);
  /// An output now.
  double operator[](const std::string& name);
  [[nodiscard]] Json findings() const;

  std::unique_ptr<twin::Simulator> model;
  std::vector<double> inputs;
  twin::Quality quality;
};

/// Saves the surrogate of `formula` over the inputs' box, from runs on a Sobol sequence.
void save_surrogate(const std::filesystem::path& file, const std::vector<Input>& inputs,
                    const std::string& output, int runs,
                    const std::function<double(std::span<const double>)>& formula);

}  // namespace fieldcast::test
