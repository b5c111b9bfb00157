#pragma once

#include "fem/solid/structural_model.hpp"

namespace fieldcast::rom {

/// The study's full model, which must be of one of those `types`. `user` names the reduction.
[[nodiscard]] std::unique_ptr<fem::StructuralModel> structural_model(
    const Study& study, MPI_Comm comm, const std::vector<std::string>& types,
    std::string_view user);

/// Throws InputError unless the quantity is read at one point.
void require_point(const fem::Quantity& quantity, std::string_view user);

}  // namespace fieldcast::rom
