#include "decks/freedoms.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>

namespace fieldcast::decks {
namespace {

Eigen::Vector3d as_vector(const Triple& triple) { return Eigen::Vector3d(triple.data()); }
Triple as_triple(const Eigen::Vector3d& vector) { return {vector[0], vector[1], vector[2]}; }

Term motion_of(const Deck& deck, int node, int motion) {
  const Triple& axis = deck.axes_of(node)[motion % 3];
  return motion < 3 ? Term{node, axis} : Term{node, {}, axis};
}

/// The same motion, as a rigid arm passes it on to another `node`.
Term carried_to(const Deck& deck, const Term& term, int node) {
  const Triple arm = deck.nodes[term.node].place - deck.nodes[node].place;
  return {node, term.translation, term.rotation + cross(arm, term.translation)};
}

/// What each spring or damper of a bushing feels of each of its nodes.
std::vector<Term> terms_of(const Deck& deck, const Bushing& bushing) {
  std::vector<Term> terms;
  for (const int node : {bushing.node, bushing.other})
    for (int motion = 0; motion < 6 && node >= 0; ++motion) {
      if (bushing.stiffness[motion].is_zero() && bushing.damping[motion].is_zero()) continue;
      const Triple& axis = bushing.axes[motion % 3];
      const Triple arm = deck.nodes[bushing.node].place - deck.nodes[node].place + bushing.offset;
      const Triple turn = cross(arm, axis);
      terms.push_back(motion >= 3
                          ? Term{node, {}, axis}
                          : Term{node, axis, norm(turn) > 1e-7 * norm(arm) ? turn : Triple{}});
    }
  return terms;
}

}  // namespace

Freedoms::Freedoms(const Deck& deck)
    : deck_(deck),
      kinds_(deck.nodes.size()),
      extra_(deck.nodes.size()),
      equations_(deck.equations) {
  for (const auto& element : deck.elements) {
    const auto own = deck.sections[element.section].kind;
    const Kind kind = own == Section::Kind::rod     ? Kind::rod
                      : own == Section::Kind::solid ? Kind::solid
                                                    : Kind::bending;
    for (const int node : deck.nodes_of(element)) kinds_[node] = std::max(kinds_[node], kind);
  }
  const auto add_terms = [&](std::span<const Term> terms) {
    for (const auto& term : terms) add_reference(term.node, norm(term.rotation) > 0);
  };
  std::ranges::for_each(deck.equations, add_terms);
  for (const auto& bushing : deck.bushings) add_terms(terms_of(deck, bushing));
  for (const auto& mass : deck.masses)
    add_reference(mass.node, norm(mass.offset) > 0 || mass.inertia != PointMass().inertia);
  for (const auto& link : deck.rigid_links) {
    add_reference(link.reference, true);
    for (const int node : link.nodes)
      add_reference(node, !is_in_element(node) && (link.motions >> 3).any());
  }
  for (const auto& link : deck.distributing_links) {
    add_reference(link.reference, (link.motions >> 3).any());
    for (const auto& weighted : link.nodes) add_reference(weighted.node, false);
  }

  for (const auto& link : deck.rigid_links)
    if (!is_whole(link)) std::ranges::move(equations_of(link), std::back_inserter(equations_));
  for (const auto& link : deck.distributing_links)
    if (!link.nodes.empty()) add_equations(link);
}

void Freedoms::add_reference(int node, bool must_rotate) {
  kinds_[node] = std::max(kinds_[node], Kind::joint);
  if (must_rotate && kinds_[node] != Kind::bending) extra_[node] = true;
}

std::vector<int> Freedoms::free_nodes() const {
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(kinds_); ++node)
    if (kinds_[node] == Kind::joint) nodes.push_back(node);
  return nodes;
}

std::vector<int> Freedoms::reference_nodes() const {
  std::vector<int> nodes;
  for (int node = 0; node < std::ssize(extra_); ++node)
    if (extra_[node]) nodes.push_back(node);
  return nodes;
}

bool Freedoms::is_whole(const RigidLink& link) const {
  return link.motions.all() ||
         ((link.motions & Motions(0b111)) == 0b111 &&
          std::ranges::none_of(link.nodes, [&](int node) { return rotates(node); }));
}

std::vector<std::vector<Term>> Freedoms::equations_of(const RigidLink& link) const {
  std::vector<std::vector<Term>> equations;
  for (const int node : link.nodes)
    for (int motion = 0; motion < (rotates(node) ? 6 : 3); ++motion) {
      if (!link.motions[motion] || node == link.reference) continue;
      const Term own = motion_of(deck_, node, motion);
      equations.push_back({own, carried_to(deck_, {node, -1 * own.translation, -1 * own.rotation},
                                           link.reference)});
    }
  return equations;
}

/// A rotation is weighted by the displacement that it gives at the nodes' mean distance.
void Freedoms::add_equations(const DistributingLink& link) {
  using Vector6 = Eigen::Matrix<double, 6, 1>;
  double reach = 0;
  for (const auto& weighted : link.nodes)
    reach += norm(deck_.nodes[weighted.node].place - deck_.nodes[link.reference].place) /
             static_cast<double>(link.nodes.size());
  if (reach == 0) reach = 1;
  const auto row_of = [&](const Term& term) -> Vector6 {
    const Term carried = carried_to(deck_, term, link.reference);
    return (Vector6() << as_vector(carried.translation), as_vector(carried.rotation) / reach)
        .finished();
  };
  const auto for_each_motion = [&](const DistributingLink::Weighted& weighted, const auto& visit) {
    for (int motion = 0; motion < (rotates(weighted.node) ? 6 : 3); ++motion)
      if (weighted.motions[motion])
        visit(motion_of(deck_, weighted.node, motion),
              weighted.weight * (motion < 3 ? 1 : reach * reach));
  };
  Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(6, 6);
  for (const auto& weighted : link.nodes)
    for_each_motion(weighted, [&](const Term& term, double weight) {
      normal += weight * row_of(term) * row_of(term).transpose();
    });
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(normal);
  const Eigen::ArrayXd sizes = spectrum.eigenvalues();
  const Eigen::VectorXd inverses =
      (sizes.abs() > 1e-12 * sizes.abs().maxCoeff()).select(1 / sizes, 0);

  for (int motion = 0; motion < 6; ++motion) {
    if (!link.motions[motion]) continue;
    std::vector equation{motion_of(deck_, link.reference, motion)};
    const Vector6 wanted = row_of(equation[0]);
    const Eigen::VectorXd fit = spectrum.eigenvectors() *
                                inverses.cwiseProduct(spectrum.eigenvectors().transpose() * wanted);
    if (!((normal * fit - wanted).norm() < 1e-4 * wanted.norm()))
      throw InputError(
          deck_.sources.place(link.where),
          "the nodes of this coupling do not determine motion {} of its reference. Add "
          "nodes that are not in line, or couple fewer motions.",
          motion + 1);
    for (const auto& weighted : link.nodes) {
      Term sum{weighted.node};
      for_each_motion(weighted, [&](const Term& term, double weight) {
        const double share = weight * fit.dot(row_of(term));
        sum.translation = sum.translation - share * term.translation;
        sum.rotation = sum.rotation - share * term.rotation;
      });
      equation.push_back(sum);
    }
    equations_.push_back(std::move(equation));
  }
}

std::vector<Freedoms::Slack> Freedoms::slack(std::span<const Support> supports) const {
  std::map<std::pair<int, bool>, Eigen::Matrix3d> felt;  // By node, and whether it is a rotation.
  for (int node = 0; node < std::ssize(kinds_); ++node) {
    if (is_used(node) && kinds_[node] <= Kind::rod) felt[{node, false}].setZero();
    if (extra_[node]) felt[{node, true}].setZero();
  }
  const auto feel = [&](const Term& term) {
    for (const bool turning : {false, true})
      if (const auto found = felt.find({term.node, turning}); found != felt.end()) {
        const auto direction = as_vector(normalized(turning ? term.rotation : term.translation));
        found->second += direction * direction.transpose();
      }
  };
  for (const auto& element : deck_.elements)
    if (const auto nodes = deck_.nodes_of(element);
        deck_.sections[element.section].kind == Section::Kind::rod)
      for (const int node : nodes)
        feel({node, deck_.nodes[nodes[1]].place - deck_.nodes[nodes[0]].place});
  for (const auto& bushing : deck_.bushings) std::ranges::for_each(terms_of(deck_, bushing), feel);
  for (const auto& equation : equations_) std::ranges::for_each(equation, feel);
  for (const auto& link : deck_.rigid_links)
    for (const auto& equation : equations_of(link)) std::ranges::for_each(equation, feel);
  for (const auto& link : deck_.distributing_links)
    for (int motion = 0; motion < 6; ++motion)
      if (link.motions[motion]) feel(motion_of(deck_, link.reference, motion));
  for (const auto& support : supports) feel(motion_of(deck_, support.node, support.motion));

  std::vector<Slack> found;
  for (const auto& [key, gram] : felt) {
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(gram);
    const auto count =
        static_cast<int>((spectrum.eigenvalues().array() <= 1e-8 * gram.trace()).count());
    const auto axis = [&](int i) { return as_triple(spectrum.eigenvectors().col(i)); };
    if (count > 0) found.push_back({key.first, key.second, axes_from(axis(0), axis(1)), count});
  }
  return found;
}

}  // namespace fieldcast::decks
