#pragma once

#include <filesystem>

#include "campaign/designs/design.hpp"

namespace fieldcast::campaign {

/// A design's points, and what they are for.
struct Layout {
  std::vector<Point> points;
  /// How many of them, from the first, stay where they are: this model has been run at those.
  std::size_t settled = 0;
  std::vector<std::size_t> audit;  ///< The indices of those that are set aside for the audit.
};

/// A run folder's memory of its design, by which a larger or wider one keeps the earlier points.
struct DesignRecord {
  std::filesystem::path file;
  std::string model_digest;
  const Design& design;
  std::span<const Input> inputs;

  /// The design's points: those on record if they are of the same design; those that still lie in
  /// the domain, and new ones, if it has grown; and otherwise design_points().
  /// Its audit is that on record, among the settled points.
  [[nodiscard]] Layout layout(const Notify& notify) const;
  [[nodiscard]] std::vector<Point> points(const Notify& notify) const {
    return layout(notify).points;
  }
  void save(std::span<const Point> points, std::span<const std::size_t> audit = {}) const;
};

}  // namespace fieldcast::campaign
