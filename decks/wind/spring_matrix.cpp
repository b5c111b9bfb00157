#include "decks/wind/spring_matrix.hpp"

namespace fieldcast::decks::wind {

SpringMatrix::SpringMatrix(Sources& sources, const std::string& name, std::string_view where,
                           std::span<const Entry> entries)
    : where_(where) {
  std::array<std::array<double, 6>, 6> matrix{};
  std::array<const Entry*, 6> diagonal{};
  std::vector<Token> tokens;
  for (const auto& entry : entries) {
    matrix[entry.row][entry.column] = matrix[entry.column][entry.row] = entry.token.number;
    if (entry.row == entry.column) diagonal[entry.row] = &entry;
    if (entry.token.number != 0) tokens.push_back(entry.token);
  }
  if (tokens.empty()) return;
  const Value factor = sources.parameter(name + " stiffness", 1, tokens);

  // Exported matrices have round-off in place of zeros.
  const auto stated = matrix;
  const auto is_negligible = [&](int i, int j) {
    return std::abs(matrix[i][j]) <= 1e-8 * std::sqrt(std::abs(stated[i][i] * stated[j][j]));
  };
  Motions coupled;
  for (int i = 0; i < 6; ++i)
    for (int j = 0; j < 6; ++j)
      if (i != j && !is_negligible(i, j)) coupled.set(i);

  // Each pivot of L D Lᵀ is a spring along its column of L.
  for (int i = 0; i < 6; ++i) {
    const double pivot = is_negligible(i, i) ? 0 : matrix[i][i];
    Direction direction{{}, pivot};
    for (int j = i; j < 6; ++j) {
      if (is_negligible(i, j)) continue;
      if (pivot <= 0)
        throw InputError(sources.place(where),
                         "gives {} a negative stiffness in some direction. Check the signs and "
                         "sizes of its terms.",
                         name);
      direction.weights[j] = matrix[i][j] / pivot;
    }
    if (pivot == 0) continue;
    for (int j = i; j < 6; ++j)
      for (int k = i; k < 6; ++k)
        matrix[j][k] -= pivot * direction.weights[j] * direction.weights[k];
    if (!coupled[i])
      direction.stiffness =
          sources.parameter(fmt::format("{} {}", name, diagonal[i]->name), diagonal[i]->token);
    direction.stiffness = factor * direction.stiffness;
    directions_.push_back(direction);
  }
}

void SpringMatrix::add_to(Deck& deck, int node, int other, const Axes& axes) const {
  for (const auto& [weights, stiffness] : directions_) {
    const Triple translation = along(axes, {weights[0], weights[1], weights[2]});
    const Triple rotation = along(axes, {weights[3], weights[4], weights[5]});
    ScalarSpring spring{{{node, translation, rotation}}, stiffness, 0, where_};
    if (other >= 0) spring.terms.push_back({other, -1 * translation, -1 * rotation});
    deck.springs.push_back(std::move(spring));
  }
}

}  // namespace fieldcast::decks::wind
