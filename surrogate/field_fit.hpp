#pragma once

#include <functional>
#include <optional>

#include "core/error.hpp"
#include "core/grid.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast {

inline constexpr std::size_t fewest_field_runs = 5;

/// A `[reduced]` table of the type "field".
struct FieldOptions {
  std::vector<std::string> names;  ///< The fields to fit; empty for all.
  std::optional<std::size_t> modes;
  /// Without `modes`: the share of a field's variation, as a root mean square, to leave out.
  double tolerance = 1e-3;
  Place place;
};

/// Empty unless the study has a `[reduced]` table of the type "field".
[[nodiscard]] std::optional<FieldOptions> read_field_options(const Section& study);

/// Loads the fields of a run that succeeded, by its index in TrainingData::runs.
using FieldSource = std::function<std::vector<Field>(std::size_t run)>;

/// Adds the runs' fields to their surrogate, with errors measured on runs that were held out. One
/// run is in memory at a time. `grid` is the mesh at the nominal inputs; runs on another are left
/// out. Throws InputError if the model gives no such fields.
void fit_fields(Fit& fit, const TrainingData& data, const FieldSource& source, const Grid& grid,
                const FieldOptions& options, const FitOptions& fit_options = {});

}  // namespace fieldcast
