#include "fem/heat/implicit.hpp"
#include "fem/heat/integrals.hpp"
#include "fem/heat/problem_factory.hpp"
#include "tests/heat/studies.hpp"

namespace fieldcast::test {
namespace {

namespace heat = fem::heat;

/// Draws a flux from the face x = 1 that equals the temperature of a sensor on the face x = 0.
class SensorLoad final : public heat::DiscreteLoad {
 public:
  explicit SensorLoad(const heat::MeshedBody& body) {
    const fem::Mesh& mesh = *body.mesh;
    const auto at_end = [&](int node) { return mesh.points[node].x() > 1 - 1e-9; };
    fem::Cells end;
    for (int f = 0; f < mesh.surface.size(); ++f)
      if (std::ranges::all_of(mesh.surface[f].nodes, at_end)) end.add(mesh.surface[f]);
    areas_ = heat::shape_integrals(end, body);
    while (mesh.points[body.subdomain.mesh_node(sensor_)].x() > 1e-9) ++sensor_;
  }

  [[nodiscard]] Traits traits() const override { return {.linear = true, .collective = false}; }
  [[nodiscard]] heat::NodePairs couplings() const override {
    heat::NodePairs entries;
    entries.reserve(areas_.size());
    for (const auto& entry : areas_) entries.emplace_back(entry.first, sensor_);
    return entries;
  }
  double add(double /*time*/, std::span<const double> temperature, std::span<double> load,
             std::vector<double>* slopes, heat::Range& drivers) override {
    drivers = heat::unbounded;
    double total = 0;
    for (const auto& [node, area] : areas_) {
      load[node] -= area * temperature[sensor_];
      total -= area * temperature[sensor_];
      if (slopes != nullptr) slopes->push_back(area);
    }
    return total;
  }

 private:
  heat::NodeWeights areas_;
  int sensor_ = 0;
};

struct SensorTerm final : heat::LoadTerm {
  [[nodiscard]] std::vector<const heat::Law*> laws() const override { return {}; }
  [[nodiscard]] std::unique_ptr<heat::DiscreteLoad> bind(
      const heat::MeshedBody& body, std::span<const double> /*inputs*/) const override {
    return std::make_unique<SensorLoad>(body);
  }
};

/// The flux is 100 - T(0) = T(0), so T = 50 (1 - x). A linear problem gets one Newton iteration,
/// which is exact only with the term's Jacobian entries.
TEST(HeatLoadTerms, ANewTermMayCoupleNodesThatShareNoCell) {
  const StudyFolder folder(heat_study(R"(
    parameters = { cells = 1 }
    materials = [{ conductivity = 1 }]
    boundaries = [{ on = "x0", ambient = 100, convection = 1 }])"));
  heat::ProblemFactory factory(folder.study, MPI_COMM_SELF);
  const auto plain = factory.pose({}, factory.geometry.reference());
  auto description = factory.description;
  description.terms.push_back(std::make_shared<SensorTerm>());
  heat::Problem problem(description, {}, plain->body, plain->curves);
  heat::State state{.temperature = problem.initial_temperatures(20), .range = {20, 20}};
  heat::solve_steady(problem, state);
  EXPECT_NEAR(state.range.high, 50, 1e-6);
  EXPECT_NEAR(state.range.low, 0, 1e-6);
  EXPECT_NEAR(state.flows[1], -50, 1e-6);
}

}  // namespace
}  // namespace fieldcast::test
