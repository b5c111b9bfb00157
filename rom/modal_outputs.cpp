#include "rom/modal_outputs.hpp"

#include <algorithm>

#include "fem/solid/stress.hpp"
#include "runtime/reduced.hpp"

namespace fieldcast::rom {
namespace {

using fem::Quantity;

/// Rows of (node, outward normal, Young's modulus, Poisson's ratio). Held nodes and those between
/// materials are left out, as their stresses are not to be trusted.
std::vector<double> gauge_sites(const fem::Solid& solid) {
  const auto& mesh = solid.mesh;
  constexpr int none = -1;
  constexpr int several = -2;
  std::vector<int> material(mesh.points.size(), none);
  for (int c = 0; c < mesh.cells.size(); ++c) {
    const int own = solid.material_of_cell[c];
    for (const int node : mesh.cells[c].nodes)
      material[node] = material[node] == none || material[node] == own ? own : several;
  }
  std::vector<fem::Point> normals(mesh.points.size(), fem::Point::Zero());
  for (int f = 0; f < mesh.surface.size(); ++f) {
    const auto face = mesh.surface[f];
    for (int a = 0; a < face.element.size(); ++a) {
      const auto slopes = face.element.at(face.element.nodes[a]).gradients;
      const auto tangent = [&](int axis) {
        return fem::interpolate(face, slopes.row(axis).transpose(), mesh.points);
      };
      normals[face.nodes[a]] += tangent(0).cross(tangent(1)).normalized();
    }
  }
  std::vector<double> sites;
  for (int node = 0; node < mesh.node_count(); ++node) {
    if (normals[node].isZero(0) || material[node] < 0 || solid.unknowns.plain(node) < 0) continue;
    const auto& law = solid.structure.materials[material[node]];
    const auto place = fem::locals_at(mesh.points[node]);
    const fem::Point normal = normals[node].normalized();
    sites.insert(sites.end(),
                 {static_cast<double>(node), normal.x(), normal.y(), normal.z(),
                  law.youngs_modulus(solid.inputs, place), law.poisson_ratio(solid.inputs, place)});
  }
  return sites;
}

}  // namespace

ModalOutputs::ModalOutputs(std::span<const Quantity> quantities, const Section& reduced) {
  for (const auto& quantity : quantities) {
    if (quantity.at && !quantity.section.find("over_time")) {
      outputs_.push_back(quantity.output);
      sources_.emplace_back(quantity, 0);
    } else {
      notes_.push_back(fmt::format(
          "The output {} is left out: a modal model gives values at one point and one instant.",
          quantity.output.name));
    }
  }
  if (outputs_.empty())
    throw InputError(reduced.place(),
                     "a modal model needs an output with `at` and without `over_time`. Add one.");
  if (const auto names = reduced.find("velocities")) add_rates(*names, 1);
  if (const auto names = reduced.find("accelerations")) add_rates(*names, 2);
}

void ModalOutputs::add_rates(const Setting& names, int derivative) {
  std::vector<std::string> displacements;
  for (const auto& [quantity, order] : sources_)
    if (order == 0 && quantity.kind == Quantity::Kind::displacement)
      displacements.push_back(quantity.output.name);
  for (const auto& entry : names.list()) {
    const auto name = entry.choice(displacements);
    const Output rate{name + (derivative == 1 ? "_velocity" : "_acceleration"),
                      derivative == 1 ? "m/s" : "m/s^2"};
    if (std::ranges::count(outputs_, rate.name, &Output::name) > 0)
      throw InputError(entry.place(), "there is an output {} already. Rename one.", rate.name);
    const auto source = std::ranges::find(outputs_, name, &Output::name) - outputs_.begin();
    sources_.emplace_back(Quantity(sources_[source].first), derivative);
    outputs_.push_back(rate);
  }
}

std::vector<Sensor> ModalOutputs::sensors(const fem::Solid& solid,
                                          const fem::Vectors& nodal) const {
  std::vector<Sensor> sensors;
  sensors.reserve(sources_.size());
  for (const auto& [quantity, derivative] : sources_)
    sensors.push_back({sensor_rows(quantity, solid, nodal), derivative});
  return sensors;
}

std::size_t sensor_row_count(const Quantity& quantity) {
  if (quantity.component != Quantity::magnitude) return 1;
  return quantity.kind == Quantity::Kind::stress ? 6 : 3;
}

std::vector<double> sensor_rows(const Quantity& quantity, const fem::Solid& solid,
                                const fem::Vectors& nodal) {
  const bool length = quantity.component == Quantity::magnitude;
  const bool stress = quantity.kind == Quantity::Kind::stress;
  std::vector<Quantity> parts(sensor_row_count(quantity), quantity);
  for (int i = 0; length && i < std::ssize(parts); ++i) parts[i].component = i;
  const auto gauges = fem::make_gauges(parts, solid);
  fem::Vectors rows(gauges.size(), nodal.cols());
  for (int shape = 0; shape < nodal.cols(); ++shape) {
    const fem::Vectors displacements = nodal.col(shape);
    for (int i = 0; i < rows.rows(); ++i) rows(i, shape) = gauges[i](displacements);
  }
  if (length && stress) {  // Von Mises' stress is the length of these.
    const fem::Vectors direct = rows.topRows(3);
    for (int i = 0; i < 3; ++i)
      rows.row(i) = (direct.row(i) - direct.row((i + 1) % 3)) / std::sqrt(2);
    rows.bottomRows(3) *= std::sqrt(3);
  }
  return {rows.data(), rows.data() + rows.size()};
}

void add_modal_fields(Artifact& artifact, const fem::Solid& solid, const fem::Vectors& nodal) {
  const auto shapes = static_cast<std::size_t>(nodal.cols());
  const auto nodes = solid.mesh.points.size();
  auto& displacements = artifact.arrays["fields/displacement"] = {{shapes, nodes, 3}};
  auto& stresses = artifact.arrays["fields/stress"] = {{shapes, nodes, 6}};
  for (int shape = 0; shape < nodal.cols(); ++shape) {
    const fem::Vectors moved = nodal.col(shape);
    const auto stress = fem::nodal_stresses(solid, moved);
    displacements.values.insert(displacements.values.end(), moved.data(),
                                moved.data() + moved.size());
    stresses.values.insert(stresses.values.end(), stress.data(), stress.data() + stress.size());
  }
  auto sites = gauge_sites(solid);
  artifact.arrays["fields/sites"] = {{sites.size() / 6, 6}, std::move(sites)};
  add_grid(artifact, fem::grid_of(solid.mesh));
}

}  // namespace fieldcast::rom
