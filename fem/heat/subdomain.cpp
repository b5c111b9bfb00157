#include "fem/heat/subdomain.hpp"

#include "fem/algebra/halo.hpp"

namespace fieldcast::fem::heat {

Subdomain::Subdomain(const Mesh& mesh, const std::optional<Extrusion>& extrusion,
                     std::span<const std::pair<int, int>> remote_couplings, MPI_Comm comm)
    : Communicator(comm), local_(mesh.points.size(), -1) {
  const auto position = [&](int node) { return extrusion ? extrusion->position[node] : node; };
  std::vector<int> node_at(local_.size());
  for (int node = 0; node < total(); ++node) node_at[position(node)] = node;

  const int column = extrusion ? extrusion->plane_count() : 1;
  const Partition columns(comm, total() / column);
  first_ = columns.first() * column;
  owned_ = columns.owned() * column;
  const auto add = [&](int place) {
    local_[node_at[place]] = size();
    mesh_node_.push_back(node_at[place]);
  };
  for (int i = 0; i < owned_; ++i) add(first_ + i);

  std::vector<int> ghosts;
  for (int c = 0; !alone() && c < mesh.cells.size(); ++c)
    if (owns_any(mesh.cells[c].nodes))
      for (const int node : mesh.cells[c].nodes)
        if (!owns(node)) ghosts.push_back(position(node));
  for (const auto& [one, other] : remote_couplings)
    if (owns(one) != owns(other)) ghosts.push_back(position(owns(one) ? other : one));
  halo_ = std::make_unique<Halo>(*this, owned_, std::move(ghosts));
  for (const int place : halo_->nodes()) add(place);
}

Subdomain::~Subdomain() = default;

bool Subdomain::owns_any(std::span<const int> nodes) const {
  return std::ranges::any_of(nodes, [&](int node) { return owns(node); });
}

int Subdomain::global(int local) const {
  return local < owned_ ? first_ + local : halo_->nodes()[local - owned_];
}

void Subdomain::update_ghosts(double* values) const { halo_->fetch(values, values + owned_); }

Range Subdomain::merge(const Range& range) const { return {-max(-range.low), max(range.high)}; }

std::vector<double> Subdomain::gather(std::span<const double> values) const {
  std::vector<double> whole(local_.size());
  for (int i = 0; i < owned_; ++i) whole[mesh_node_[i]] = values[i];
  sum_in_place(whole);
  return whole;
}

std::vector<double> Subdomain::local_values(std::span<const double> whole) const {
  std::vector<double> values(mesh_node_.size());
  for (int i = 0; i < size(); ++i) values[i] = whole[mesh_node_[i]];
  return values;
}

}  // namespace fieldcast::fem::heat
