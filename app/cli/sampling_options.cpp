#include "app/cli/sampling_options.hpp"

#include "app/cli/options.hpp"
#include "core/error.hpp"

namespace fieldcast::cli {

std::vector<Option> SamplingOptions::options() {
  return {

      assignment_option(
          "--set", assignments_,
          "An input's value or distribution, as NAME=2.5 or 'NAME=normal(2.5, 0.1)'; also uniform, "
          "loguniform, lognormal, triangular and weibull (default: even over its range)"),
      {"--samples", &samples_, fmt::format("Quasi-random samples (default: {})", samples_)},
      {"--seed", &seed_, "Seeds the samples (default: 1)"}};
}

std::vector<Distribution> SamplingOptions::distributions(std::span<const Input> inputs) const {
  const auto assigned = assigned_texts(assignments_, names_of(inputs));
  std::vector<Distribution> distributions;
  for (std::size_t i = 0; i < inputs.size(); ++i)
    distributions.push_back(
        assigned[i] ? parse_distribution(*assigned[i], {.key = "--set " + inputs[i].name})
                    : over_range(inputs[i]));
  return distributions;
}

Sampling SamplingOptions::sampling() const {
  constexpr int fewest = 64;
  constexpr int most = 1 << 22;
  within("--samples", samples_, fewest, most);
  return {static_cast<std::size_t>(samples_), static_cast<std::uint64_t>(seed_)};
}

Json SamplingOptions::describe(std::span<const Input> inputs,
                               std::span<const Distribution> distributions) const {
  Json json{{"samples", samples_}, {"seed", seed_}};
  for (std::size_t i = 0; i < inputs.size(); ++i)
    json["inputs"][inputs[i].name] = distributions[i].text;
  return json;
}

Json share_record(const Share& share) {
  return {{"value", share.value}, {"low", share.low}, {"high", share.high}};
}

}  // namespace fieldcast::cli
