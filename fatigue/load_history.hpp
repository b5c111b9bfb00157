#pragma once

#include "core/source_files.hpp"
#include "fatigue/hub.hpp"
#include "fatigue/measure.hpp"

namespace fieldcast::fatigue {

/// A study's `[model.history]`: the channels of an OpenFAST output that the study names, in SI.
class LoadHistory {
 public:
  /// `elevation` names the channel of the sea's surface, if one is used.
  LoadHistory(const Section& section, std::span<const FatigueMeasure> measures,
              const std::optional<Setting>& elevation = {});

  /// The digest of the file, by its name in the study.
  [[nodiscard]] const auto& digests() const { return sources_.digests(); }
  /// The part of the file that is counted.
  [[nodiscard]] Stretch stretch() const { return {step_ * (last_ - first_), false}; }
  [[nodiscard]] double step() const { return step_; }

  /// The value of a measure that has channels.
  [[nodiscard]] double count(const FatigueMeasure& measure, std::span<const double> inputs) const;

  /// Where the recorded loads act, if any do.
  [[nodiscard]] const std::optional<Hub>& hub() const { return hub_; }
  /// Whether those loads are the yaw bearing's, which hold the nacelle's inertia.
  [[nodiscard]] bool is_of_yaw_bearing() const;

  /// A periodic record that holds the history and then a rest of at least `settling_time`, so that
  /// the response starts from static equilibrium and the end does not reach round to the start.
  [[nodiscard]] Record padded_record(double band, int level, double settling_time) const;
  /// The rows of a response over that record which are counted.
  [[nodiscard]] Eigen::ArrayXXd counted(const Record& record, const Eigen::ArrayXXd& rows) const;

  [[nodiscard]] HubLoad load(const Record& record) const;
  /// The sea's surface, about its mean level.
  [[nodiscard]] Harmonics surface(const Record& record) const;
  /// The load with the greatest share of its variance above a `band`, and that share.
  [[nodiscard]] std::pair<std::string, double> most_above(double band) const;
  /// A band that holds almost all of every load, if one of an affordable width does.
  [[nodiscard]] double sufficient_band() const;

 private:
  void read_hub(const Section& section);
  void read_window(const Section& section, double first_time, Eigen::Index samples);
  [[nodiscard]] Eigen::ArrayXd padded(const Record& record, const Eigen::ArrayXd& values) const;

  SourceFiles sources_;
  Place place_;
  std::map<std::string, Eigen::ArrayXd> channels_;
  double step_ = 0;
  Eigen::Index first_ = 0;  ///< The first and last samples that are counted.
  Eigen::Index last_ = 0;
  std::optional<Hub> hub_;
  std::array<std::string, 6> loads_;  ///< The channel of each of the hub's loads, or nothing.
  std::string elevation_;
};

}  // namespace fieldcast::fatigue
