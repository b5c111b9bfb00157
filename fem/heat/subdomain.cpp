#include "fem/heat/subdomain.hpp"

#include <petscsf.h>

#include <numeric>

#include "fem/algebra/petsc.hpp"

namespace fieldcast::fem::heat {

struct Subdomain::Halo : Owned<PetscSF, PetscSFDestroy> {};

Subdomain::Subdomain(const Mesh& mesh, const std::optional<Extrusion>& extrusion, MPI_Comm comm)
    : comm_(comm), local_(mesh.points.size(), -1), halo_(std::make_unique<Halo>()) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &ranks_);
  const auto position = [&](int node) { return extrusion ? extrusion->position[node] : node; };
  std::vector<int> node_at(local_.size());
  for (int node = 0; node < total(); ++node) node_at[position(node)] = node;

  const int column = extrusion ? extrusion->plane_count() : 1;
  const auto start = [&](std::int64_t rank) { return total() / column * rank / ranks_ * column; };
  first_ = static_cast<int>(start(rank_));
  owned_ = static_cast<int>(start(rank_ + 1)) - first_;
  const auto add = [&](int place) {
    local_[node_at[place]] = size();
    mesh_node_.push_back(node_at[place]);
  };
  for (int i = 0; i < owned_; ++i) add(first_ + i);
  if (alone()) return;

  for (int c = 0; c < mesh.cells.size(); ++c)
    if (owns_any(mesh.cells[c].nodes))
      for (const int node : mesh.cells[c].nodes)
        if (!owns(node)) ghosts_.push_back(position(node));
  ghosts_ = distinct(std::move(ghosts_));
  for (const int place : ghosts_) add(place);

  Owned<PetscLayout, PetscLayoutDestroy> layout;
  check(PetscLayoutCreateFromSizes(comm, owned_, total(), 1, layout.out()));
  check(PetscSFCreate(comm, halo_->out()));
  check(PetscSFSetGraphLayout(*halo_, layout, size() - owned_, nullptr, PETSC_COPY_VALUES,
                              ghosts_.data()));
}

Subdomain::~Subdomain() = default;

bool Subdomain::owns_any(std::span<const int> nodes) const {
  return std::ranges::any_of(nodes, [&](int node) { return owns(node); });
}

int Subdomain::global(int local) const {
  return local < owned_ ? first_ + local : ghosts_[local - owned_];
}

void Subdomain::share(double* values) const {
  if (alone()) return;
  check(PetscSFBcastBegin(*halo_, MPI_DOUBLE, values, values + owned_, MPI_REPLACE));
  check(PetscSFBcastEnd(*halo_, MPI_DOUBLE, values, values + owned_, MPI_REPLACE));
}

void Subdomain::sum(std::span<double> values) const {
  if (alone()) return;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                comm_);
}

double Subdomain::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Subdomain::max(double value) const {
  if (!alone()) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, comm_);
  return value;
}

Range Subdomain::merge(const Range& range) const { return {-max(-range.low), max(range.high)}; }

std::vector<double> Subdomain::gather(std::span<const double> values) const {
  std::vector<double> whole(local_.size());
  for (int i = 0; i < owned_; ++i) whole[mesh_node_[i]] = values[i];
  sum(whole);
  return whole;
}

std::vector<double> Subdomain::pick(std::span<const double> whole) const {
  std::vector<double> values(mesh_node_.size());
  for (int i = 0; i < size(); ++i) values[i] = whole[mesh_node_[i]];
  return values;
}

void Subdomain::together(const std::function<void()>& work) const {
  if (alone()) return work();
  std::string message;  // Its first letter tells bad input from failed work.
  try {
    work();
  } catch (const InputError& error) {
    message = std::string("i") + error.what();
  } catch (const std::runtime_error& error) {
    message = std::string("w") + error.what();
  }
  const int teller = static_cast<int>(max(message.empty() ? -1 : rank_));
  if (teller < 0) return;
  int length = static_cast<int>(message.size());
  MPI_Bcast(&length, 1, MPI_INT, teller, comm_);
  message.resize(length);
  MPI_Bcast(message.data(), length, MPI_CHAR, teller, comm_);
  if (message[0] == 'i') throw InputError({}, "{}", message.substr(1));
  throw WorkError("{}", message.substr(1));
}

void Subdomain::on_first_rank(const std::function<void()>& work) const {
  together([&] {
    if (rank_ == 0) work();
  });
}

}  // namespace fieldcast::fem::heat
