#include "decks/abaqus/element_types.hpp"

#include "decks/abaqus/cards.hpp"

namespace fieldcast::decks::abaqus {

const ElementType& element_type(std::string_view name) {
  using enum Family;
  using enum Topology;
  constexpr std::string_view reduced =
      "C3D8R elements are solved with incompatible modes, which need no hourglass control. "
      "Results differ on a coarse mesh.";
  constexpr std::string_view thin =
      "Thin-shell elements are solved with transverse shear, so thick walls are a little softer.";
  constexpr std::string_view slender =
      "B33 elements are solved with shear deformation, so stocky beams are a little softer.";
  static constexpr ElementType types[] = {
      {"C3D4 C3D4H DC3D4", solid, 4, tetrahedron4},
      {"C3D10 C3D10H C3D10M C3D10MH C3D10HS C3D10I DC3D10", solid, 10, tetrahedron10},
      {"C3D6 C3D6H DC3D6", solid, 6, wedge6},
      {"C3D15 C3D15H DC3D15", solid, 15, wedge15},
      {"C3D8 C3D8H DC3D8", solid, 8, hexahedron8},
      {"C3D8I C3D8IH", solid, 8, hexahedron8, true},
      {"C3D8R C3D8RH", solid, 8, hexahedron8, true, false, reduced},
      {"C3D20 C3D20H DC3D20", solid, 20, hexahedron20},
      {"C3D20R C3D20RH", solid, 20, hexahedron20, true},
      {"S3 S3R", shell, 3, triangle3},
      {"STRI3", shell, 3, triangle3, false, false, thin},
      {"S6", shell, 6, triangle6},
      {"STRI65", shell, 6, triangle6, false, false, thin},
      {"S4 S4R", shell, 4, quadrilateral4},
      {"S4R5", shell, 4, quadrilateral4, false, false, thin},
      {"S8 S8R", shell, 8, quadrilateral8},
      {"S8R5", shell, 8, quadrilateral8, false, false, thin},
      {"S9R5", shell, 9, quadrilateral9, false, false, thin},
      {"B31 B31R B31H", beam, 2, line2},
      {"B33 B33H", beam, 2, line2, false, false, slender},
      {"B32 B32R B32H", beam, 3, line3},
      {"T3D2 T3D2H", rod, 2, line2},
      {"T3D3 T3D3H", rod, 3, line3},
      {"SPRING1", spring, 1},
      {"SPRING2", spring, 2},
      {"SPRINGA", spring, 2, line2, false, true},
      {"DASHPOT1", dashpot, 1},
      {"DASHPOT2", dashpot, 2},
      {"DASHPOTA", dashpot, 2, line2, false, true},
      {"MASS", mass, 1},
      {"ROTARYI", rotary_inertia, 1},
      {"DCOUP3D", coupling, 1}};
  static constexpr ElementType other;
  for (const auto& type : types)
    if (is_among(name, type.names)) return type;
  return other;
}

std::span<const Face> faces_of(Topology topology) {
  static constexpr Face tetrahedron[] = {
      {0, 1, 2, -1}, {0, 3, 1, -1}, {1, 3, 2, -1}, {2, 3, 0, -1}};
  static constexpr Face wedge[] = {
      {0, 1, 2, -1}, {3, 5, 4, -1}, {0, 3, 4, 1}, {1, 4, 5, 2}, {2, 5, 3, 0}};
  static constexpr Face hexahedron[] = {{0, 1, 2, 3}, {4, 7, 6, 5}, {0, 4, 5, 1},
                                        {1, 5, 6, 2}, {2, 6, 7, 3}, {3, 7, 4, 0}};
  if (corner_count(topology) == 4) return tetrahedron;
  if (corner_count(topology) == 6) return wedge;
  return hexahedron;
}

std::span<const std::array<int, 2>> edges_of(Topology topology) {
  using Edge = std::array<int, 2>;
  static constexpr Edge tetrahedron[] = {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}};
  static constexpr Edge wedge[] = {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5},
                                   {5, 3}, {0, 3}, {1, 4}, {2, 5}};
  static constexpr Edge hexahedron[] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 5}, {5, 6},
                                        {6, 7}, {7, 4}, {0, 4}, {1, 5}, {2, 6}, {3, 7}};
  if (corner_count(topology) == 4) return tetrahedron;
  if (corner_count(topology) == 6) return wedge;
  return hexahedron;
}

}  // namespace fieldcast::decks::abaqus
