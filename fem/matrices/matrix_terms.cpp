#include "fem/matrices/matrix_terms.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>
#include <set>
#include <utility>

namespace fieldcast::fem {
namespace {

/// Abaqus marks a support by 1e36 on the diagonal.
constexpr double support_stiffness = 1e30;

int index_among(std::span<const decks::Dof> sorted, const decks::Dof& dof) {
  const auto found = std::ranges::lower_bound(sorted, dof);
  return found != sorted.end() && *found == dof ? static_cast<int>(found - sorted.begin()) : -1;
}

bool is_plain(const decks::ExportedMatrix& matrix) {
  return matrix.entries[0].row[1] == decks::plain_row;
}

std::map<decks::Dof, double> diagonal_by_dof(const decks::ExportedMatrix& matrix) {
  std::map<decks::Dof, double> diagonal;
  for (const auto& [row, column, value] : matrix.entries)
    if (row == column) diagonal.emplace_hint(diagonal.end(), row, value);
  return diagonal;
}

/// Checks the minors of one and of two rows.
void require_positive_mass(const decks::ExportedMatrix& mass, const Setting& file) {
  auto diagonal = diagonal_by_dof(mass);
  double noise = 0;
  for (const auto& [dof, value] : diagonal) noise = std::max(noise, 1e-12 * value);
  for (const auto& [row, column, value] : mass.entries)
    if (diagonal[row] < -noise ||
        value * value > 1.001 * (diagonal[row] + noise) * (diagonal[column] + noise))
      throw InputError(file.place(),
                       "has a negative mass at the row or node {}. Check that it is a mass matrix.",
                       row[0]);
}

}  // namespace

MatrixTerms::MatrixTerms(const Section& model, std::span<const Input> inputs) {
  if (model.sections("stiffness").empty())
    throw InputError(model.place(), "has no matrix. Add stiffness = [{{ file = \"job.sti\" }}].");
  const auto promise = model.find("same_supports");
  const bool same_supports = promise && promise->flag();
  std::vector<decks::ExportedMatrix> files;
  std::set<decks::Dof> all, supported;
  for (const bool is_mass : {false, true})
    for (const auto& entry : model.sections(is_mass ? "mass" : "stiffness")) {
      const auto name = entry.find("name"), factor = entry.find("factor");
      const auto file = entry.at("file");
      entry.reject_unknown_keys();
      const auto& matrix =
          files.emplace_back(decks::read_matrix(file.file(), name ? name->text() : ""));
      terms_.push_back({is_mass, factor ? Expression(*factor, inputs) : Expression(1),
                        matrix.rounding, matrix.digest});
      if (is_plain(matrix) != is_plain(files[0]))
        throw InputError(file.place(),
                         "cannot be matched with the first matrix, since only one of them names "
                         "its nodes. Export both in one format.");
      if (is_plain(matrix) && matrix.size > 0 && files[0].size > 0 && matrix.size != files[0].size)
        throw InputError(file.place(),
                         "has {} rows, but the first matrix has {}. Export both from one model.",
                         matrix.size, files[0].size);
      if (is_mass) require_positive_mass(matrix, file);
      // A file leaves out what is supported, and another's stiffness there would set it free.
      if (!is_mass && !is_plain(matrix) && !same_supports && files.size() > 1 &&
          !std::ranges::equal(diagonal_by_dof(matrix), diagonal_by_dof(files[0]),
                              [](const auto& a, const auto& b) { return a.first == b.first; }))
        throw InputError(file.place(),
                         "has other degrees of freedom than the first matrix. Export each with all "
                         "of the model's supports, and then add same_supports = true.");
      for (const auto& [row, column, value] : matrix.entries) {
        all.insert({row, column});
        if (!is_mass && row == column && value >= support_stiffness) supported.insert(row);
      }
    }
  supported_.assign(supported.begin(), supported.end());
  std::ranges::set_difference(all, supported, std::back_inserter(dofs_));
  if (dofs_.empty()) throw InputError(model.place(), "has supports on every row. Free some.");
  for (std::size_t i = 0; i < files.size(); ++i)
    for (const auto& [row, column, value] : std::exchange(files[i].entries, {}))
      if (const int r = index_among(dofs_, row), c = index_among(dofs_, column); r >= 0 && c >= 0)
        terms_[i].lower.push_back({r, c, value});
  find_pattern();
}

void MatrixTerms::find_pattern() {
  const int count = (unknowns() + 2) / 3;
  Graph pairs;
  const auto join = [&](int a, int b) {
    pairs.items.insert(pairs.items.end(), {a, b});
    pairs.end_list();
  };
  for (int block = 0; block < count; ++block) join(block, block);
  for (const auto& term : terms_)
    for (const auto& [row, column, value] : term.lower) join(row / 3, column / 3);
  pattern_.pattern = neighbours(pairs, count, 0, count);
}

bool MatrixTerms::has_mass() const { return std::ranges::any_of(terms_, &Term::is_mass); }

int MatrixTerms::row_of(const Section& entry) const {
  constexpr std::int64_t most = std::int64_t{1} << 60;
  const auto dof =
      dofs_[0][1] == decks::plain_row
          ? decks::Dof{entry.at("row").integer(1, most), decks::plain_row}
          : decks::Dof{entry.at("node").integer(-most, most), entry.at("dof").integer(0, 6)};
  const int row = index_among(dofs_, dof);
  if (row < 0 && index_among(supported_, dof) < 0)
    throw InputError(entry.place(),
                     "is in none of the matrices, which may leave out what is supported. Name "
                     "another, such as {}.",
                     name_of(0));
  return row;
}

std::string MatrixTerms::name_of(int row) const {
  const auto [node, dof] = dofs_[row];
  return dof == decks::plain_row ? fmt::format("row {}", node)
                                 : fmt::format("node {}, dof {}", node, dof);
}

BlockMatrix MatrixTerms::sum(std::span<const double> inputs, double stiffness, double mass) const {
  BlockMatrix total = pattern_;
  total.blocks.assign(total.pattern.items.size(), Block::Zero());
  const auto at = [&](int row, int column) -> double& {
    return total.blocks[total.position(row / 3, column / 3)](row % 3, column % 3);
  };
  for (const auto& term : terms_) {
    const double factor = (term.is_mass ? mass : stiffness) * term.factor(inputs);
    if (factor == 0) continue;
    for (const auto& [row, column, value] : term.lower) {
      at(row, column) += factor * value;
      if (row != column) at(column, row) += factor * value;
    }
  }
  return total;
}

/// Equal cells are rounded alike, so their errors add up.
Eigen::VectorXd MatrixTerms::rounding(std::span<const double> inputs,
                                      const Vectors& motions) const {
  Eigen::RowVectorXd energies = Eigen::RowVectorXd::Zero(motions.cols());
  for (const auto& term : terms_) {
    if (term.is_mass) continue;
    const double share = term.rounding * std::abs(term.factor(inputs));
    for (const auto& [row, column, value] : term.lower)
      if (row == column) energies += share * std::abs(value) * motions.row(row).cwiseAbs2();
  }
  return energies;
}

CoarseSpace MatrixTerms::space() const {
  CoarseSpace space{.nodes = std::vector<int>(blocks()),
                    .rigid_motions = Vectors::Zero(3 * blocks(), 6)};
  std::iota(space.nodes.begin(), space.nodes.end(), 0);
  for (const int block : space.nodes) {
    space.parents.items.push_back(block);
    space.parents.end_list();
    for (const int other : pattern_.pattern[block]) {
      if (other > block) break;
      space.cells.items.insert(space.cells.items.end(), {block, other});
      space.cells.end_list();
    }
  }
  return space;
}

Json MatrixTerms::digests() const {
  Json all = Json::array();
  for (const auto& term : terms_) all.push_back(term.digest);
  return all;
}

}  // namespace fieldcast::fem
