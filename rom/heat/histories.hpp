#pragma once

#include <filesystem>
#include <functional>

#include "core/model.hpp"
#include "fem/heat/problem_factory.hpp"
#include "rom/variable_survey.hpp"
#include "runtime/validity/constraint.hpp"

namespace fieldcast::rom {

/// A run of the full heat model under piecewise-constant inputs, as a series of load segments. Its
/// temperature snapshots stay in a file.
struct History {
  static constexpr int frames_per_segment = 3;

  struct Segment {
    std::vector<double> inputs;
    double seconds = 0;
    std::vector<double> outputs;  ///< The values at the end of the segment.
  };

  /// `frame` counts from 1 within the segment. The temperatures are in the order of the body's own
  /// nodes. Returning false ends the visit.
  using Visitor =
      std::function<bool(const Segment& segment, int frame, std::span<const float> temperatures)>;
  void visit(const Visitor& visitor) const;

  std::filesystem::path file;
  std::size_t nodes = 0;
  std::vector<Segment> segments;
  fem::heat::Range temperatures;
  fem::heat::Range in_duration;  ///< The range reached within about the study's duration.
  std::string failure;           ///< Why it ended early, if it did.
};

/// What the load histories are sampled from.
struct Excitation {
  std::vector<Input> inputs;
  VariableSurvey survey;
  std::vector<std::size_t> driven;  ///< The inputs that vary in time.
  std::vector<Constraint> constraints;
};

/// Runs and saves a history of random steps for the design point of that `index`. Most segments
/// stay near the nominal inputs (in every fourth history, near the design point); the rest go
/// anywhere.
void run_random_steps(fem::heat::ProblemFactory& factory, const Excitation& excitation,
                      const Request& point, std::size_t index, const std::filesystem::path& file);

/// Runs and saves two step responses, mostly to corners of the ranges or peaks of formulas. The
/// inputs are held through segments that grow geometrically.
void run_step_responses(fem::heat::ProblemFactory& factory, const Excitation& excitation,
                        const Request& point, std::size_t index, const std::filesystem::path& file);

/// Returns nothing if the history's files are missing or incomplete.
[[nodiscard]] std::optional<History> load_history(const std::filesystem::path& file);

}  // namespace fieldcast::rom
