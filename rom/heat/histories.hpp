#pragma once

#include <functional>

#include "core/model.hpp"
#include "fem/heat/problem_factory.hpp"
#include "rom/reduction.hpp"
#include "rom/variable_survey.hpp"
#include "runtime/validity/constraint.hpp"

namespace fieldcast::rom {

/// A run of the full heat model under piecewise-constant inputs, as a series of load segments. Its
/// temperature snapshots stay on disk.
struct History {
  static constexpr int frames_per_segment = 3;

  /// The `run` is one of make_history_model(), and must outlive this. A failed one has no segments.
  explicit History(const TrainingRun& run);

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

  const TrainingRun* source;
  std::size_t nodes = 0;
  std::vector<Segment> segments;
  fem::heat::Range temperatures;
  fem::heat::Range in_duration;  ///< The range reached within about the study's duration.
};

/// What the load histories are sampled from.
struct Excitation {
  std::vector<Input> inputs;
  VariableSurvey survey;
  std::vector<std::size_t> driven;  ///< The inputs that vary in time.
  std::vector<Constraint> constraints;
};

/// Each design point has a history of random steps, and then one of step responses.
inline constexpr std::size_t histories_per_point = 2;

/// The requests for the histories of a design. Each one's number follows its point's inputs.
[[nodiscard]] std::vector<Request> history_requests(std::span<const Request> design);

/// The model that answers those requests. The factory and the excitation must outlive it.
[[nodiscard]] std::unique_ptr<Model> make_history_model(fem::heat::ProblemFactory& factory,
                                                        const Excitation& excitation,
                                                        Json provenance);

}  // namespace fieldcast::rom
