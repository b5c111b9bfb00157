#pragma once

#include <filesystem>

#include "campaign/designs/design.hpp"

namespace fieldcast::campaign {

/// A run folder's memory of its design, by which a larger or wider one keeps the earlier points.
struct DesignRecord {
  std::filesystem::path file;
  std::string model_digest;
  const Design& design;
  std::span<const Input> inputs;

  /// The design's points: those on record if they are of the same design; those that still lie in
  /// the domain, and new ones, if it has grown; and otherwise design_points().
  [[nodiscard]] std::vector<Point> points(const Notify& notify) const;
  void save(std::span<const Point> points) const;
};

}  // namespace fieldcast::campaign
