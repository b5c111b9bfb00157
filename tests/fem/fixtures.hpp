#pragma once

#include <map>

#include "core/study.hpp"
#include "fem/models.hpp"
#include "tests/support/support.hpp"

namespace fieldcast::test {

/// A block from the origin to (a, b, c), with the physical surfaces "x0", "x1", "y0" and so on.
/// `cells` chooses free tetrahedra (0) or, in nx by ny by nz divisions, hexahedra (1), prisms (2),
/// hexahedra beside prisms (3) or tetrahedra (4).
extern const char* const block_geo;

/// A study and its geometry, "part.geo", in a folder of their own.
class StudyFolder {
 public:
  explicit StudyFolder(const std::string& study, const std::string& geometry = block_geo);

  Scratch folder;
  Study study;
};

using ModelMaker = std::unique_ptr<Model> (*)(const Study&, MPI_Comm);

/// A result whose outputs can be asked for by name.
struct Solved : Result {
  std::map<std::string, double> named;
  double operator[](const std::string& name) const { return named.at(name); }
};

/// Makes the model on all ranks of the test and checks that the study has no unknown key.
[[nodiscard]] std::unique_ptr<Model> make_model(ModelMaker make, const Study& study);
Solved solve(Model& model, const Request& request);
/// One run at the nominal inputs.
Solved solve(ModelMaker make, const Study& study, Fidelity fidelity = {});

}  // namespace fieldcast::test
