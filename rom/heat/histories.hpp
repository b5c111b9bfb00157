#pragma once

#include <filesystem>
#include <functional>

#include "core/model.hpp"
#include "fem/heat/problem_factory.hpp"
#include "rom/variable_survey.hpp"
#include "runtime/validity/constraint.hpp"

namespace fieldcast::rom {

/// A run of the full heat model under inputs that jump from one leg of it to the next. Its
/// temperatures stay in a file.
struct History {
  static constexpr int frames_per_leg = 3;

  enum class Kind {
    /// Most legs stay near the nominal inputs or, in every fourth history, near its design point.
    /// The others go anywhere in the ranges.
    wandering,
    /// The inputs are held from the start, mostly at a corner or where a formula peaks, through
    /// legs that grow from very short to long. Then they jump to another such point.
    held
  };

  struct Leg {
    std::vector<double> inputs;
    double seconds = 0;
    std::vector<double> outputs;  ///< At its end.
  };

  /// `frame` counts from 1 within the leg. The temperatures are in the order of the body's own
  /// nodes. Returning false ends the visit.
  using Visitor =
      std::function<bool(const Leg& leg, int frame, std::span<const float> temperatures)>;
  void visit(const Visitor& visitor) const;

  std::filesystem::path file;
  std::size_t nodes = 0;
  std::vector<Leg> legs;
  fem::heat::Range temperatures;
  fem::heat::Range timely;  ///< The temperatures within about the study's duration.
  std::string failure;      ///< Why it ended early, if it did.
};

/// How to draw histories.
struct Driving {
  std::vector<Input> inputs;
  VariableSurvey survey;
  std::vector<std::size_t> driven;  ///< The inputs that vary in time.
  std::vector<Constraint> constraints;
};

/// Runs and saves a history for the design point of that `index`.
void run_history(fem::heat::ProblemFactory& bench, const Driving& driving, History::Kind kind,
                 const Request& point, std::size_t index, const std::filesystem::path& file);

/// Nothing if it has not been run to its end.
[[nodiscard]] std::optional<History> load_history(const std::filesystem::path& file);

}  // namespace fieldcast::rom
