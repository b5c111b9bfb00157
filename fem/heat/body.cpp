#include "fem/heat/body.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "fem/heat/induction.hpp"
#include "fem/heat/properties.hpp"
#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

std::optional<Extrusion> extrusion_of(const Description& description, const Mesh& mesh) {
  const auto inductors = description.terms_of<Inductor>();
  if (inductors.empty())
    return mesh.order == 1 && description.transient() ? find_extrusion(mesh, {}) : std::nullopt;
  auto extrusion = find_extrusion(mesh, inductors[0]->axis);
  for (const auto* inductor : inductors)
    if (!extrusion || extrusion->axis != inductor->axis)
      throw InputError(inductor->place,
                       "needs a straight bar whose mesh is one cross-section repeated along {}. "
                       "Set 'axis', or make the bar with Extrude {{...}} {{ ...; Layers{{n}}; }}.",
                       "xyz"[inductor->axis]);
  return extrusion;
}

/// The couplings within a cell. A linear cell that was swept straight along the extrusion is
/// integrated at its two ends. It then couples only nodes that share a plane or a column, which
/// leaves 11 of a hexahedral mesh's 27 entries in each row, at the same order of accuracy.
class CellStencil {
 public:
  CellStencil(const MeshedBody& body, const Cell& cell) : size_(cell.element.size()) {
    if (!body.extrusion || !body.lumped() || cell.element.shape == Shape::tetrahedron) return;
    std::array<int, 8> column{};
    for (int a = 0; a < size_; ++a) {
      const int position = body.extrusion->position[cell.nodes[a]];
      column[a] = position / body.extrusion->plane_count();
      plane_[a] = position % body.extrusion->plane_count();
    }
    int pairs = 0;
    for (int a = 0; a < size_; ++a)
      for (int b = 0; b < size_; ++b)
        if (a != b && column[a] == column[b]) {
          partner_[a] = b;
          pairs += plane_[a] == plane_[0] ? 1 : 0;
        }
    swept_ = 2 * pairs == size_ &&
             std::count(plane_.begin(), plane_.begin() + size_, plane_[partner_[0]]) == pairs;
  }

  [[nodiscard]] bool joins(int a, int b) const {
    return !swept_ || plane_[a] == plane_[b] || partner_[a] == b;
  }

  /// Moves each diagonal coupling to the edges around it. The rows still sum to zero.
  void straighten(RowMatrix& matrix) const {
    for (int a = 0; swept_ && a < size_; ++a)
      for (int b = 0; b < size_; ++b) {
        if (joins(a, b)) continue;
        const double weight = (matrix(a, b) + matrix(partner_[a], partner_[b])) / 2;
        matrix(a, partner_[a]) += weight;
        matrix(a, partner_[b]) += weight;
        matrix(a, a) += matrix(a, b) - 2 * weight;
      }
  }

 private:
  int size_;
  bool swept_ = false;
  std::array<int, 8> plane_{};
  std::array<int, 8> partner_{};  ///< The other node of the same column.
};

/// Finds the block's nodes and its sparsity pattern.
void lay_out(MaterialBlock& block, const MeshedBody& body, std::span<const int> cells) {
  const Mesh& mesh = *body.mesh;
  const auto& subdomain = body.subdomain;
  std::vector<int> first(subdomain.size() + 1);
  for (const int c : cells)
    for (const int node : mesh.cells[c].nodes) ++first[subdomain.local(node)];
  for (int node = 0; node < subdomain.size(); ++node)
    if (first[node] > 0) block.nodes.push_back(node);
  std::partial_sum(first.begin(), first.end(), first.begin());
  struct Neighbours {
    int cell;
    std::uint32_t joined;  // A bit for each of the cell's nodes.
  };
  std::vector<Neighbours> around(first.back());
  for (const int c : cells) {
    const Cell cell = mesh.cells[c];
    const CellStencil couplings(body, cell);
    for (int a = 0; a < cell.element.size(); ++a) {
      auto& entry = around[--first[subdomain.local(cell.nodes[a])]] = {c, 0};
      for (int b = 0; b < cell.element.size(); ++b) entry.joined |= couplings.joins(a, b) << b;
    }
  }

  std::vector<int> seen_in_row(subdomain.size(), -1);
  block.starts = {0};
  for (int row = 0; row < subdomain.owned(); ++row) {
    for (int i = first[row]; i < first[row + 1]; ++i) {
      const auto nodes = mesh.cells[around[i].cell].nodes;
      for (auto left = around[i].joined; left != 0; left &= left - 1) {
        const int column = subdomain.local(nodes[std::countr_zero(left)]);
        if (std::exchange(seen_in_row[column], row) != row) block.columns.push_back(column);
      }
    }
    std::sort(block.columns.begin() + block.starts.back(), block.columns.end());
    block.starts.push_back(static_cast<int>(block.columns.size()));
  }
}

void weigh(const CellValues& values, const PropertyField& field, Eigen::VectorXd& weights) {
  weights = values.weights();
  if (!field.varies_in_space()) return;
  for (int q = 0; q < values.size(); ++q) weights[q] *= field.factor_at(values.position(q));
}

/// The sum of w b b' over the rows b of `basis`, of which each weight has `rows_each`.
template <int fixed_size>
void weighted_products(const double* basis, const Eigen::VectorXd& weights, int rows_each, int size,
                       RowMatrix& result) {
  constexpr int most_nodes = std::max(fixed_size, 27 * (fixed_size == Eigen::Dynamic));
  using Row = Eigen::Matrix<double, 1, fixed_size, Eigen::RowMajor, 1, most_nodes>;
  result.resize(size, size);
  for (int a = 0; a < size; ++a) {
    Row sum = Row::Zero(size);
    const double* row = basis;
    for (const double weight : weights)
      for (int i = 0; i < rows_each; ++i, row += size)
        sum += weight * row[a] * Eigen::Map<const Row>(row, size);
    result.row(a) = sum;
  }
}

void products(const RowMatrix& basis, const Eigen::VectorXd& weights, int size, RowMatrix& result) {
  const auto chosen = size == 8    ? weighted_products<8>
                      : size == 10 ? weighted_products<10>
                      : size == 27 ? weighted_products<27>
                                   : weighted_products<Eigen::Dynamic>;
  chosen(basis.data(), weights, static_cast<int>(basis.cols()) / size, size, result);
}

void assemble(MaterialBlock& block, const MeshedBody& body, std::span<const int> cells,
              const PropertyField& conductivity, const PropertyField& capacity, bool with_mass) {
  const auto& subdomain = body.subdomain;
  block.conduction.resize(block.columns.size());
  block.mass.resize(with_mass ? block.columns.size() : 0);
  block.volumes.resize(subdomain.owned());
  CellValues values;
  Eigen::VectorXd weights;
  RowMatrix conduction;
  RowMatrix mass;
  std::vector<std::pair<int, int>> nodes;  // Local numbers, rising, and places in the cell.
  for (const int c : cells) {
    const Cell cell = body.mesh->cells[c];
    const int size = cell.element.size();
    values.map(cell, body.mesh->points);
    weigh(values, conductivity, weights);
    products(values.gradients(), weights, size, conduction);
    const CellStencil couplings(body, cell);
    couplings.straighten(conduction);
    weigh(values, capacity, weights);
    if (with_mass) products(values.shapes(), weights, size, mass);

    nodes.clear();
    for (int a = 0; a < size; ++a) nodes.emplace_back(subdomain.local(cell.nodes[a]), a);
    std::ranges::sort(nodes);
    for (const auto& [row, a] : nodes) {
      if (row >= subdomain.owned()) break;
      block.volumes[row] += values.shapes().col(a).dot(weights);
      int entry = block.starts[row];
      for (const auto& [column, b] : nodes) {
        if (!couplings.joins(a, b)) continue;
        while (block.columns[entry] != column) ++entry;
        block.conduction[entry] += conduction(a, b);
        if (with_mass) block.mass[entry] += mass(a, b);
      }
    }
  }
}

/// With a `coarse` body, the blocks keep its origins, so that both bodies can use the same
/// MaterialCurves.
void add_blocks(MeshedBody& body, const Description& description, std::span<const double> inputs,
                double temperature, const MeshedBody* coarse) {
  const Mesh& mesh = *body.mesh;
  const auto material_of = description.materials_of_cells(mesh);
  body.subdomain.together([&] {
    for (int m = 0; m < std::ssize(description.materials); ++m) {
      std::vector<int> cells;
      for (int c = 0; c < mesh.cells.size(); ++c)
        if (material_of[c] == m && body.subdomain.owns_any(mesh.cells[c].nodes)) cells.push_back(c);
      const int first = std::ranges::find(material_of, m) - material_of.begin();
      auto& block = body.blocks.emplace_back();
      block.origin = coarse != nullptr
                         ? coarse->blocks[m].origin
                         : centre_of(mesh.cells[first % mesh.cells.size()], mesh.points);
      lay_out(block, body, cells);
      const auto field = [&](Property property) {
        return PropertyField(description.materials[m], property, inputs, block.origin, temperature);
      };
      assemble(block, body, cells, field(Property::conductivity), field(Property::capacity),
               description.transient() && !body.lumped());
    }
  });
}

}  // namespace

MeshedBody::MeshedBody(const Description& description, std::shared_ptr<const Mesh> whole_mesh,
                       std::span<const double> inputs, double temperature, MPI_Comm comm)
    : mesh(std::move(whole_mesh)),
      extrusion(extrusion_of(description, *mesh)),
      subdomain(*mesh, extrusion, description.remote_couplings(*mesh), comm) {
  add_blocks(*this, description, inputs, temperature, nullptr);
}

MeshedBody::MeshedBody(const Description& description, const MeshedBody& coarse,
                       std::span<const double> inputs, double temperature)
    : nested(std::make_unique<NestedMesh>(coarse.mesh)),
      mesh(nested->mesh()),
      extrusion(extrusion_of(description, *mesh)),
      subdomain(*mesh, extrusion, description.remote_couplings(*mesh), coarse.subdomain.comm()) {
  add_blocks(*this, description, inputs, temperature, &coarse);
}

}  // namespace fieldcast::fem::heat
