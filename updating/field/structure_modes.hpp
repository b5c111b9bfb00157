#pragma once

#include <mpi.h>

#include <memory>

#include "updating/measurements/measured_modes.hpp"
#include "updating/modes/modal_source.hpp"

namespace fieldcast {
class Model;
}

namespace fieldcast::updating {

/// The modes of a `modal` or `dynamic` model, through its reduced basis. Throws InputError for any
/// other model, and for sensors that are not on its body. The model and the measurements must
/// outlive it. All its calls are collective on `comm`.
[[nodiscard]] std::unique_ptr<ModalSource> structure_modes(const Model& model,
                                                           const MeasuredModes& measured,
                                                           MPI_Comm comm, const Notify& notify);

}  // namespace fieldcast::updating
