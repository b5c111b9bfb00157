#pragma once

#include "fem/algebra/partition.hpp"
#include "fem/mesh/locator.hpp"
#include "updating/options.hpp"

namespace fieldcast::updating {

/// What some sensors read of a mesh's nodal displacements. Each sits at the body's nearest point.
class SensorRows {
 public:
  SensorRows(const fem::Mesh& mesh, std::span<const Sensor> sensors);

  /// A row for each sensor, and a column for each of `nodal`.
  [[nodiscard]] Eigen::MatrixXd read(const fem::Vectors& nodal) const;

 private:
  struct Row {
    std::vector<int> nodes;
    Eigen::VectorXd weights;
    fem::Point direction;
  };
  std::vector<Row> rows_;
};

/// Throws InputError if the sensors cannot be on this body, and names the unit that would put them
/// there. Tells of those that are only near it.
void check_sensors(const fem::Mesh& mesh, std::span<const Sensor> sensors, bool in_metres,
                   const Notify& notify);

/// Sensors along all three axes, at nodes spread over the mesh.
[[nodiscard]] std::vector<Sensor> sensors_all_over(const fem::Mesh& mesh);

}  // namespace fieldcast::updating
