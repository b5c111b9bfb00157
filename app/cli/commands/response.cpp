#include <cmath>
#include <numbers>

#include "app/cli/artifact_command.hpp"
#include "core/table.hpp"
#include "runtime/modal/virtual_sensor.hpp"

namespace fieldcast::cli {
namespace {

class FrequencyResponse final : public ArtifactCommand {
 public:
  Usage usage() override {
    return {"response", "Print the frequency response of a modal model as CSV",
            around({{"--frequency", &single_, "One frequency, in Hz"},
                    {"--from", &from_, "The lowest frequency of a sweep (default: 0)"},
                    {"--to", &to_, "The highest (default: the top of the model's band)"},
                    {"--points", &points_, "Frequencies in the sweep (default: 201)"}})};
  }

  Exit run() override {
    const auto artifact = load();
    const auto system = read_modal_system(artifact);
    const auto frequencies = frequencies_for(system);
    Json json{
        {"status", "ok"}, {"reason", refusal(system, frequencies)}, {"band", {0.0, system.band}}};
    if (const std::string reason = json["reason"]; !reason.empty()) {
      json["status"] = "refused";
      if (json_) print_json(json);
      note("refused: " + reason);
      return Exit::refused;
    }
    if (const auto doubt = doubt_about(artifact); !doubt.empty())
      json.update({{"status", "uncertain"}, {"reason", doubt}});
    json["frequencies"] = frequencies;
    TableWriter csv;
    for (const auto* name : {"output", "input", "frequency", "magnitude", "phase", "error"})
      csv.text(name);
    csv.end_row();
    for (std::size_t output = 0; output < system.outputs.size(); ++output) {
      const auto& name = system.outputs[output].name;
      if (!system.linear(output))
        note(
            fmt::format("{} is a vector magnitude, which is not linear in the loads, so it has no "
                        "frequency response.",
                        name));
      for (std::size_t input = 0; input < system.drives().size() && system.linear(output);
           ++input) {
        const auto& load = system.drives()[input].name;
        for (const double hertz : frequencies) {
          const auto [value, error] = system.response(output, input, hertz);
          const double phase = std::arg(value) * 180 / std::numbers::pi;
          if (json_) {
            auto& entry = json["outputs"][name][load];
            entry["magnitude"].push_back(std::abs(value));
            entry["phase"].push_back(phase);
            entry["error"].push_back(error);
          } else {
            csv.text(name).text(load).number(hertz);
            csv.number(std::abs(value)).number(phase).number(error).end_row();
          }
        }
      }
    }
    print_either(json, csv.take());
    return Exit::done;
  }

 private:
  static bool free_body(const ModalSystem& system) { return system.modes.eigenvalues()[0] == 0; }

  [[nodiscard]] std::vector<double> frequencies_for(const ModalSystem& system) const {
    constexpr int most_points = 100'000;
    if (single_ && (from_ || to_ || points_))
      throw InputError({.key = "--frequency"},
                       "goes with none of --from, --to and --points. Leave it or them out.");
    const int points = single_ ? 1 : within("--points", points_.value_or(201), 1, most_points);
    const double high = single_.value_or(to_.value_or(std::max(system.band, from_.value_or(0))));
    const double low = single_.value_or(from_.value_or(free_body(system) ? high / points : 0));
    if (!(low >= 0 && low <= high) || std::isinf(high))
      throw InputError(
          {}, "the frequencies run from {} to {} Hz. Give ones that rise, from 0 or above.", low,
          high);
    std::vector<double> frequencies(points, low);
    for (int i = 1; i < points; ++i) frequencies[i] = std::lerp(low, high, i / (points - 1.0));
    return frequencies;
  }

  static std::string refusal(const ModalSystem& system, std::span<const double> frequencies) {
    if (frequencies.back() > system.band)
      return fmt::format(
          "{:g} Hz is above the model's band, which ends at {:.9g} Hz. Build it with a higher "
          "reduced.band.",
          frequencies.back(), system.band);
    if (frequencies.front() == 0 && free_body(system))
      return "a free body has no steady response at 0 Hz. Start above it.";
    return "";
  }

  std::optional<double> single_;
  std::optional<double> from_;
  std::optional<double> to_;
  std::optional<int> points_;
};

}  // namespace

std::unique_ptr<Command> make_response() { return std::make_unique<FrequencyResponse>(); }

}  // namespace fieldcast::cli
