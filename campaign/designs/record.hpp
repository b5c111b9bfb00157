#pragma once

#include <filesystem>

#include "campaign/designs/design.hpp"

namespace fieldcast::campaign {

/// A design's points, and what they are for.
struct DesignLayout {
  std::vector<Point> points;
  /// The number of leading points that must not move, as the model has been run at them.
  std::size_t settled = 0;
  std::vector<std::size_t> audit;  ///< The indices of the points held out for the audit.
};

/// The design as stored in a run folder, so that a larger or wider design can reuse its points.
struct DesignRecord {
  std::filesystem::path file;
  std::string model_digest;
  const Design& design;
  std::span<const Input> inputs;

  /// The stored points if the design is unchanged; the stored points that are still feasible, plus
  /// new ones, if it has grown; and otherwise design_points(). Stored audit points are kept.
  [[nodiscard]] DesignLayout layout(const Notify& notify) const;
  [[nodiscard]] std::vector<Point> points(const Notify& notify) const {
    return layout(notify).points;
  }
  void save(std::span<const Point> points, std::span<const std::size_t> audit = {}) const;
};

}  // namespace fieldcast::campaign
