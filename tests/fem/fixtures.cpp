#include "tests/fem/fixtures.hpp"

#include "fem/session.hpp"

namespace fieldcast::test {
namespace {

class SolverEnvironment : public testing::Environment {
  void SetUp() override {
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    MPI_Init(nullptr, nullptr);
    session_.emplace(MPI_COMM_WORLD);
  }
  void TearDown() override {
    session_.reset();
    MPI_Finalize();
  }
  std::optional<fem::Session> session_;
};

[[maybe_unused]] const auto* const environment =
    testing::AddGlobalTestEnvironment(new SolverEnvironment);

Study write_study(const Scratch& folder, const std::string& study, const std::string& geometry) {
  folder.write("part.geo", geometry + "\n");
  return Study(folder.write("study.toml", study));
}

}  // namespace

const char* const block_geo = R"(
  DefineConstant[a = 1, b = 1, c = 1, cells = 0, nx = 2, ny = 2, nz = 2];
  Point(1) = {0, 0, 0};
  If (cells == 0)
    l[] = Extrude {a, 0, 0} { Point{1}; };
    s[] = Extrude {0, b, 0} { Curve{l[1]}; };
    Extrude {0, 0, c} { Surface{s[1]}; }
  Else
    l[] = Extrude {a, 0, 0} { Point{1}; Layers{nx}; };
    If (cells == 1)
      Extrude {0, b, 0} { Curve{l[1]}; Layers{ny}; Recombine; }
    ElseIf (cells != 3)
      Extrude {0, b, 0} { Curve{l[1]}; Layers{ny}; }
    Else
      s[] = Extrude {0, b / 2, 0} { Curve{l[1]}; Layers{ny / 2}; Recombine; };
      Extrude {0, b / 2, 0} { Curve{s[0]}; Layers{ny / 2}; }
    EndIf
    If (cells == 4)
      Extrude {0, 0, c} { Surface{:}; Layers{nz}; }
    Else
      Extrude {0, 0, c} { Surface{:}; Layers{nz}; Recombine; }
    EndIf
  EndIf
  e = 1e-6;
  Physical Surface("x0") = Surface In BoundingBox{-e, -e, -e, e, b + e, c + e};
  Physical Surface("x1") = Surface In BoundingBox{a - e, -e, -e, a + e, b + e, c + e};
  Physical Surface("y0") = Surface In BoundingBox{-e, -e, -e, a + e, e, c + e};
  Physical Surface("y1") = Surface In BoundingBox{-e, b - e, -e, a + e, b + e, c + e};
  Physical Surface("z0") = Surface In BoundingBox{-e, -e, -e, a + e, b + e, e};
  Physical Surface("z1") = Surface In BoundingBox{-e, -e, c - e, a + e, b + e, c + e};
  Physical Volume("block") = Volume{:};
)";

StudyFolder::StudyFolder(const std::string& study, const std::string& geometry)
    : study(write_study(folder, study, geometry)) {}

std::unique_ptr<Model> make_model(ModelMaker make, const Study& study) {
  auto model = make(study, MPI_COMM_WORLD);
  static_cast<void>(study.root.at("model").section().find("type"));
  for (const auto* section : {"design", "surrogate", "convergence", "reduced"})
    static_cast<void>(study.root.find(section));
  study.root.reject_unknown_keys();
  return model;
}

Solved solve(Model& model, const Request& request) {
  Solved solved{model.solve(request)};
  const auto outputs = model.outputs();
  for (std::size_t i = 0; i < outputs.size(); ++i)
    solved.named[outputs[i].name] = solved.outputs.at(i);
  return solved;
}

Solved solve(ModelMaker make, const Study& study, Fidelity fidelity) {
  return solve(*make_model(make, study), {nominal_values(study.inputs), fidelity});
}

}  // namespace fieldcast::test
