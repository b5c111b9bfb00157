#include "fem/solid/reduced/affine_decomposition.hpp"

#include <algorithm>
#include <utility>

#include "fem/algebra/basis.hpp"
#include "fem/solid/elements/elements.hpp"
#include "fem/solid/weights.hpp"

namespace fieldcast::fem {

bool has_plain_stresses(const Structure& structure) {
  return structure.members.empty() &&
         std::ranges::none_of(structure.materials,
                              [](const auto& each) { return each.orthotropy.has_value(); });
}

std::vector<std::string> member_moduli(const Structure& structure) {
  std::vector<std::string> factors;
  for (const auto& entry : structure.members)
    for (const auto& part : entry.set->parts())
      if (!part.stiffness.empty()) factors.push_back(part.stiffness);
  return factors;
}

bool has_incompatible_modes(const Structure& structure) {
  const Mesh& mesh = *structure.geometry.reference().mesh;
  for (int c = 0; structure.from_deck && c < mesh.solid_count; ++c)
    if (mesh.cells[c].element.variant == Variant::incompatible) return true;
  return false;
}

std::vector<ElasticPart> elastic_parts(Material material, const Structure& structure) {
  if (material.orthotropy) return {{"1", material}};
  const auto modulus = take_factor(material.youngs_modulus);
  if (!only_scales(material.poisson_ratio) || has_incompatible_modes(structure))
    return {{modulus, material}};

  // The stiffness is linear in the shear modulus, and in the fully integrated and B-bar parts of
  // Lamé's first constant. So any Poisson's ratio is a combination of 0, 1/4 and 0.49.
  constexpr double rubber = 0.49;
  const auto lame_over_shear = [](double ratio) { return 2 * ratio / (1 - 2 * ratio); };
  const double most = lame_over_shear(most_plain_ratio);
  const auto ratio = material.poisson_ratio.text();
  const auto lame = fmt::format("2 * ({0}) / (1 - 2 * ({0}))", ratio);
  const auto excess =
      fmt::format("max({} - {}, 0) / {}", lame, most, lame_over_shear(rubber) - most);
  const auto plain = fmt::format("(min({0}, {1}) - {1} * {2})", lame, most, excess);
  const auto relieved = fmt::format("{0} * (1 - 2 * ({1})) / (1 + ({1})) * {2}", excess, ratio,
                                    (1 + rubber) / (1 - 2 * rubber));
  const auto part = [&](double unit, const std::string& share, const std::string& strain) {
    material.poisson_ratio = Expression(unit);
    return ElasticPart{fmt::format("({}) * {} / (1 + ({})) * {}", modulus, 1 + unit, ratio, share),
                       material, strain};
  };
  return {part(0, fmt::format("(1 - {} - {})", excess, plain), "1 - " + relieved),
          part(0.25, plain, ""), part(rubber, excess, relieved)};
}

std::vector<int> reshaping_inputs(const Structure& structure, bool prestressed) {
  const auto has_solids_and_shells = [&] {
    const Mesh& mesh = *structure.geometry.reference().mesh;
    return mesh.solid_count > 0 && mesh.shell_count > 0;
  };
  const bool ties_solids = !structure.ties.empty() && has_solids_and_shells();
  std::vector<int> found;
  for (int input = 0; input < std::ssize(structure.inputs); ++input) {
    const auto uneven = [&](const Expression& property) {
      return varies_unevenly(property, input);
    };
    bool reshapes = prestressed || structure.geometry.uses_input(input);
    for (const auto& material : structure.materials)
      reshapes = reshapes || std::ranges::any_of(material.elastic_constants(), uneven) ||
                 uneven(material.density.value_or(Expression())) ||
                 (material.orthotropy && material.elasticity_uses(input)) ||
                 (material.poisson_ratio.uses_input(input) && has_incompatible_modes(structure));
    for (const auto& surface_term : structure.surface_terms)
      reshapes = reshapes || surface_term.on().uses_input(input) ||
                 std::ranges::any_of(surface_term.densities(), uneven);
    for (const auto& entry : structure.members)
      reshapes = reshapes || entry.set->is_reshaped_by(input);
    // A tie weighs a solid's motion across the thickness of a shell.
    for (const auto& entry : structure.members)
      reshapes = reshapes ||
                 (ties_solids && std::ranges::any_of(entry.set->dimensions, [&](const auto& size) {
                    return size.uses_input(input);
                  }));
    for (const auto& tie : structure.ties) reshapes = reshapes || tie.uses_input(input);
    for (const auto& constraint : structure.constraints)
      reshapes = reshapes || constraint.uses_input(input);
    for (const auto& support : structure.supports)
      reshapes = reshapes || support.where.uses_input(input) || support.axes.uses_input(input);
    for (const auto& attachment : structure.attachments)
      reshapes = reshapes || attachment.is_moved_by(input);
    if (reshapes) found.push_back(input);
  }
  return found;
}

AffineDecomposition::AffineDecomposition(const Solid& solid, bool with_mass) : solid_(solid) {
  for (int index = 0; index < std::ssize(solid.materials) && solid.mesh.solid_count > 0; ++index)
    add_material(index, with_mass);
  for (int index = 0; index < std::ssize(solid.structure.members); ++index)
    add_members(index, with_mass);
  if (with_mass)
    for_each_weight_term(solid, [&](const std::string& factor, const Vectors& weights) {
      const auto term = term_for(Kind::mass, factor);
      terms_[term].own_mass += mass_of(weights, solid);
    });
  for (const auto& surface_term : solid.structure.surface_terms)
    if (with_mass || surface_term.kind() == SurfaceTerm::Kind::foundation)
      add_surface_term(surface_term);
  const auto add = [&](const Attachment::Placed& placed, const SparseColumns& loads) {
    const auto first = std::ssize(body_parts_);
    for (const auto& [is_mass, factor, matrix] : placed.source->parts(solid.inputs)) {
      if (is_mass && !with_mass) continue;
      const auto term = term_for(is_mass ? Kind::mass : Kind::stiffness, factor);
      const auto known =
          std::ranges::find(body_parts_.begin() + first, body_parts_.end(), term, &BodyPart::term);
      if (known != body_parts_.end())
        known->matrix += matrix;
      else
        body_parts_.push_back({term, loads, matrix});
    }
  };
  for (const auto& body : solid.unknowns.bodies())
    for (const auto& placed : body.attachments)
      add(placed, body.loads_at(placed.spread.centroid()));
  for (const auto& joint : solid.unknowns.joints()) {
    add(joint, joint.loads);
    if (!joint.holding.isZero(0))
      body_parts_.push_back(
          {term_for(Kind::stiffness, "1"), joint.loads, joint.centred(joint.holding)});
  }
}

AffineDecomposition::AffineDecomposition(const System& system, bool with_mass)
    : solid_(system.solid()) {
  std::vector<CellPart> parts{{term_for(Kind::stiffness, "1"), &system.matrices()}};
  if (with_mass) {
    parts.push_back({term_for(Kind::mass, "1"), &system.matrices()});
    terms_.back().own_mass = own_mass(solid_);
  }
  cell_groups_.push_back({std::move(parts), {{0, 3 * solid_.partition.owned()}}});
}

void AffineDecomposition::add_group(std::vector<CellPart> parts) {
  constexpr int widest_gap = 24;
  const Vectors noise = solid_.partition.noise(1);
  Vectors touched = Vectors::Zero(noise.rows(), 1);
  Vectors product;
  for (const auto& part : parts) {
    multiply(part, noise, product);
    touched += product.cwiseAbs();
  }
  auto& runs = cell_groups_.emplace_back(CellGroup{std::move(parts)}).rows;
  for (Eigen::Index row = 0; row < touched.rows(); ++row) {
    if (touched(row, 0) == 0) continue;
    if (runs.empty() || runs.back().first + runs.back().second + widest_gap < row)
      runs.emplace_back(row, 0);
    runs.back().second = row + 1 - runs.back().first;
  }
}

std::size_t AffineDecomposition::term_for(Kind kind, const std::string& factor) {
  for (std::size_t i = 0; i < terms_.size(); ++i)
    if (terms_[i].kind == kind && terms_[i].factor.text() == factor) return i;
  const auto& structure = solid_.structure;
  terms_.push_back({kind, Expression(factor, structure.inputs, structure.section.place())});
  return terms_.size() - 1;
}

void AffineDecomposition::add_material(int index, bool with_mass) {
  std::vector<CellPart> parts;
  for (auto& [factor, unit, strain_factor] :
       elastic_parts(solid_.structure.materials[index], solid_.structure)) {
    const auto density = with_mass ? take_factor(*unit.density) : "";
    Elements elements(solid_, &unit);
    const auto& matrices = owned_.emplace_back(
        solid_,
        [&](int c) { return c < solid_.mesh.solid_count && solid_.material_of_cell[c] == index; },
        elements, with_mass);
    parts.push_back({term_for(Kind::stiffness, factor), &matrices});
    if (std::exchange(with_mass, false))
      parts.push_back({term_for(Kind::mass, density), &matrices});
  }
  add_group(std::move(parts));
}

void AffineDecomposition::add_members(int index, bool with_mass) {
  std::vector<CellPart> parts;
  for (const auto& part : solid_.structure.members[index].set->parts()) {
    const bool has_mass = with_mass && !part.mass.empty();
    if (part.stiffness.empty() && !has_mass) continue;
    Elements elements(solid_, nullptr, &part);
    const auto& matrices = owned_.emplace_back(
        solid_,
        [&](int c) { return c >= solid_.mesh.solid_count && solid_.layout().set_of(c) == index; },
        elements, has_mass);
    if (!part.stiffness.empty())
      parts.push_back({term_for(Kind::stiffness, part.stiffness), &matrices});
    if (has_mass) parts.push_back({term_for(Kind::mass, part.mass), &matrices});
  }
  add_group(std::move(parts));
}

void AffineDecomposition::add_surface_term(const SurfaceTerm& surface_term) {
  std::vector<CellPart> parts;
  const auto kind =
      surface_term.kind() == SurfaceTerm::Kind::foundation ? Kind::stiffness : Kind::mass;
  for (const std::size_t direction : {0, 1}) {
    std::array<Expression, 2> densities;
    densities.at(direction) = surface_term.densities().at(direction);
    const auto factor = take_factor(densities.at(direction));
    parts.push_back(
        {term_for(kind, factor), &owned_.emplace_back(solid_, surface_term.with(densities))});
  }
  add_group(std::move(parts));
}

void AffineDecomposition::multiply(const CellPart& part, const Vectors& x, Vectors& result) const {
  if (terms_[part.term].kind == Kind::mass)
    part.matrices->mass().multiply(x, result);
  else
    part.matrices->stiffness().multiply(x, result);
}

Vectors AffineDecomposition::multiply(Kind kind, std::span<const double> inputs,
                                      const Vectors& x) const {
  std::vector<double> factors;
  factors.reserve(terms_.size());
  for (const auto& term : terms_) factors.push_back(term.kind == kind ? term.factor(inputs) : 0);
  return multiply(factors, x);
}

Vectors AffineDecomposition::multiply(std::size_t term, const Vectors& x) const {
  std::vector<double> factors(terms_.size());
  factors[term] = 1;
  return multiply(factors, x);
}

Vectors AffineDecomposition::multiply(std::span<const double> factors, const Vectors& x) const {
  Vectors sum = Vectors::Zero(x.rows(), x.cols());
  Vectors product;
  for (const auto& [parts, runs] : cell_groups_)
    for (const auto& part : parts) {
      if (factors[part.term] == 0) continue;
      multiply(part, x, product);
      for (const auto& [first, rows] : runs)
        sum.middleRows(first, rows) += factors[part.term] * product.middleRows(first, rows);
    }
  const auto& partition = solid_.partition;
  for (const auto& part : body_parts_) {
    if (factors[part.term] == 0) continue;
    part.loads.add_to(sum, factors[part.term] * part.matrix * part.loads.products(x, partition),
                      partition);
  }
  return sum;
}

void AffineDecomposition::project(const View& vectors, int tests,
                                  std::vector<Eigen::MatrixXd>& projected) const {
  constexpr Eigen::Index most_at_once = 16;
  projected.resize(terms_.size());
  const Eigen::Index size = vectors.cols() - tests;
  Eigen::Index done = std::min(projected[0].cols(), size);
  for (auto& matrix : projected)
    matrix.conservativeResizeLike(Eigen::MatrixXd::Zero(tests + size, size));

  Vectors product;
  Vectors products;
  Vectors block;
  while (done < size) {
    const auto width = std::min(most_at_once, size - done);
    const View left = vectors.leftCols(tests + done + width);
    const Vectors right = padded(left.rightCols(width));
    const auto columns_of = [&](std::size_t term) {
      return projected[term].block(0, done, left.cols(), width);
    };
    // Reading the basis takes most of the time, so the parts on the same cells share one pass.
    for (const auto& [parts, runs] : cell_groups_) {
      products.resize(right.rows(), std::ssize(parts) * width);
      for (Eigen::Index i = 0; const auto& part : parts) {
        multiply(part, right, product);
        for (const auto& [first, rows] : runs)
          products.block(first, i * width, rows, width) = product.block(first, 0, rows, width);
        ++i;
      }
      Vectors sums = Vectors::Zero(left.cols(), products.cols());
      for (const auto& [first, rows] : runs) {
        inner_products(left.middleRows(first, rows), products.middleRows(first, rows), block);
        sums += block;
      }
      sums = solid_.partition.sum(sums);
      for (Eigen::Index i = 0; const auto& part : parts)
        columns_of(part.term) += sums.middleCols(width * i++, width);
    }
    for (const auto& part : body_parts_) {
      const Eigen::MatrixXd rows = part.loads.products(left, solid_.partition);
      columns_of(part.term) += rows.transpose() * (part.matrix * rows.rightCols(width));
    }
    for (auto& matrix : projected)
      matrix.block(tests + done, 0, width, done) =
          matrix.block(tests, done, done, width).transpose();
    done += width;
  }
}

}  // namespace fieldcast::fem
