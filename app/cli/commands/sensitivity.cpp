#include <utility>
#include "app/cli/artifact_command.hpp"
#include "app/cli/sampling_options.hpp"
#include "surrogate/propagation.hpp"

namespace fieldcast::cli {
namespace {

std::string share_text(const Share& share) {
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", share.value, share.low, share.high);
}

/// The indices are integrals over the distributions, so these must stay where the surrogate holds.
void keep_in_box(const Predictor& predictor, std::vector<Distribution>& distributions) {
  constexpr double notable_share = 1e-3;
  for (std::size_t i = 0; i < distributions.size(); ++i) {
    const auto& input = predictor.inputs()[i];
    const auto whole =
        std::exchange(distributions[i], distributions[i].truncated(input.low, input.high));
    if (const double outside = 1 - whole.share_between(input.low, input.high);
        outside > notable_share)
      note(fmt::format("{}: {:.2g}% of {} is outside the surrogate's range, and is left out.",
                       input.name, 100 * outside, whole.text));
  }
  if (const auto refused = propagate(predictor, distributions, {.samples = 1024}).refused_share;
      refused > notable_share)
    note(fmt::format(
        "warning: {:.2g}% of the samples lie where runs failed or there are no data. The indices "
        "extrapolate there, and take the inputs to be independent.",
        100 * refused));
}

class Sensitivity final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"sensitivity", "Compute the Sobol sensitivity indices of each output",
            around(options_.options())};
  }

  Exit run() override {
    const auto artifact = load();
    const Predictor predictor(artifact);
    const auto& inputs = predictor.inputs();
    auto distributions = options_.distributions(inputs);
    keep_in_box(predictor, distributions);
    const auto indices = sobol_indices(emulator_of(artifact), distributions, options_.sampling());

    auto json = options_.describe(inputs, distributions);
    for (std::size_t k = 0; k < indices.size(); ++k) {
      const auto& output = predictor.outputs()[k].name;
      if (!json_) fmt::print("{:<22} {:<24} total\n", output, "first order");
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        const auto& [first, total] = indices[k][i];
        json["outputs"][output][inputs[i].name] = {{"first", share_record(first)},
                                                   {"total", share_record(total)}};
        if (!json_)
          fmt::print("  {:<20} {:<24} {}\n", inputs[i].name, share_text(first), share_text(total));
      }
    }
    if (json_) print_json(json);
    return Exit::done;
  }

 private:
  SamplingOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_sensitivity() { return std::make_unique<Sensitivity>(); }

}  // namespace fieldcast::cli
