#pragma once

#include "runtime/fields.hpp"

namespace fieldcast {

/// The displacement and stress of a modal artifact. Throws InputError if it holds no fields.
[[nodiscard]] std::unique_ptr<FieldReader> make_modal_field_reader(const Artifact& artifact);

}  // namespace fieldcast
