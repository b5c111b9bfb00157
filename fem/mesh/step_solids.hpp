#pragma once

#include <string>

namespace fieldcast::fem {

/// The solids of a STEP file touch without sharing faces, and have no groups. This glues those that
/// are open in Gmsh, and makes each a region under its number in the file and under its name.
/// What two solids share goes to the earlier. Returns a sentence that names any such, or nothing.
[[nodiscard]] std::string glue_solids();

}  // namespace fieldcast::fem
