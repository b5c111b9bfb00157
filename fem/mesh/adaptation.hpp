#pragma once

#include <optional>

#include "core/model.hpp"
#include "fem/mesh/mesh.hpp"
#include "fem/mesh/size_field.hpp"

namespace fieldcast::fem {

/// Where the error of an output arises: a number for each cell, in the output's unit. Either may be
/// empty. What is left of its band beside the sum of the shares and the greatest local error, such
/// as the time step's part, is not the mesh's to reduce.
struct Indicators {
  Eigen::VectorXd shares;  ///< Errors that add up, and fall like the error's energy.
  Eigen::VectorXd local;   ///< Errors of which the greatest counts, as in reading a peak.
};

/// The errors of a model's outputs on one mesh.
struct ErrorEstimates {
  std::vector<Band> bands;
  std::vector<Indicators> indicators;  ///< One for each band.

  /// The widest band of those that are not singular, as a share of its tolerance.
  [[nodiscard]] double worst() const;
};

/// The sizes that keep the surface of a mesh as it is.
[[nodiscard]] SizeField sizes_of_surface(const Mesh& mesh);

/// The sizes for the next mesh after one that was made to `sizes`: those that should reduce the
/// errors the most for the cells that they add. Nothing if every output is either well within its
/// tolerance or singular, or if the mesh has nearly `most_nodes`.
[[nodiscard]] std::optional<SizeField> refined_sizes(const Mesh& mesh, const SizeField& sizes,
                                                     const ErrorEstimates& estimates,
                                                     int most_nodes);

}  // namespace fieldcast::fem
