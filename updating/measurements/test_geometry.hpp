#pragma once

#include <map>
#include <optional>

#include "updating/measurements/universal_file.hpp"
#include "updating/options.hpp"

namespace fieldcast::updating {

/// The nodes, coordinate systems and unit of a universal file: datasets 15, 2411, 18, 2420 and 164.
class TestGeometry {
 public:
  /// Passes over a dataset of any other type.
  void add(Dataset& dataset);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] bool has(int node) const { return nodes_.contains(node); }

  /// The sensor for one `component` of a node's motion. `unit`, in metres, overrides the file's.
  [[nodiscard]] Sensor sensor(int node, int component, std::optional<double> unit) const;

 private:
  enum Kind { cartesian, cylindrical, spherical };
  struct Node {
    int definition = 0;  ///< The coordinate system of its position; the next is that of its motion.
    int displacement = 0;
    Triple coordinates{};
    Place place;
  };
  struct System {
    int kind = cartesian;
    int reference = 0;
    std::array<Triple, 3> points{};  ///< The origin, one on +x and one in the +xz plane.
    Place place;
  };
  struct Frame;

  void add_matrix_systems(Dataset& dataset);
  /// `depth` counts the systems that have referred to this one.
  [[nodiscard]] Frame frame(int system, const Place& user, std::size_t depth = 0) const;

  std::map<int, Node> nodes_;
  std::map<int, System> systems_;
  double unit_ = 1;
};

}  // namespace fieldcast::updating
