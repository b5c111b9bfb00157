#include <algorithm>

#include "decks/nastran/loads.hpp"

namespace fieldcast::decks::nastran {
namespace {

/// The corners of a solid's faces, anticlockwise from outside.
std::span<const Face> outward_faces(int corners) {
  static constexpr std::array<Face, 4> tetrahedron{
      {{0, 2, 1, -1}, {0, 1, 3, -1}, {1, 2, 3, -1}, {2, 0, 3, -1}}};
  static constexpr std::array<Face, 5> wedge{
      {{0, 2, 1, -1}, {3, 4, 5, -1}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}};
  static constexpr std::array<Face, 6> hexahedron{
      {{0, 3, 2, 1}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}};
  if (corners == 4) return tetrahedron;
  if (corners == 6) return wedge;
  return hexahedron;
}

/// The face that a PLOAD4 names, starting at its G1.
Face loaded_face(const Reader& reader, const Card& card, const Element& element) {
  const auto nodes = reader.deck.nodes_of(element);
  const int corners = corner_count(element.topology);
  const auto named = [&](int field) {
    return card.integer(field, 0) == 0 ? -1 : reader.node(card, field);
  };
  const int first = named(7), second = named(8);
  for (auto face : outward_faces(corners)) {
    for (int& corner : face) corner = corner < 0 ? -1 : nodes[corner];
    const auto end = face.begin() + (face[3] < 0 ? 3 : 4);
    const auto start = std::find(face.begin(), end, first);
    if (start == end) continue;
    std::rotate(face.begin(), start, end);
    // The second is off a tetrahedron's face, and across the diagonal of a quadrilateral.
    if (corners == 4
            ? std::ranges::count(nodes.first(4), second) > std::count(face.begin(), end, second)
        : face[3] < 0 ? second < 0
                      : face[2] == second)
      return face;
  }
  card.fail(
      fmt::format("names no face of the element {}. Correct its last two fields.", card.text(2)));
}

/// Of a PLOAD2 or a PLOAD4.
void read_pressure(Reader& reader, const Card& card, Loading& loading) {
  const bool plain = card.name() == "PLOAD2";
  if (!plain && card.word(13) == "LINE")
    return loading.objections.push_back(objection_to(card, "on an edge"));
  std::vector<int> elements;
  if (!plain && card.word(7) == "THRU") {
    const Id first = card.integer(2), final = card.integer(8);
    const auto found = reader.elements.within({std::min(first, final), std::max(first, final)});
    reader.spend(found.size(), card.where());
    for (const auto& pair : found) elements.push_back(pair.second);
  } else {
    elements = reader.listed(reader.elements, card, plain ? 3 : 2, plain ? card.last() : 2);
  }
  for (const int index : elements) {
    const auto& element = reader.deck.elements[index];
    const int dimension = dimension_of(element.topology);
    if (dimension == 1 || (dimension == 3 && (plain || card.word(7) == "THRU"))) {
      if (elements.size() > 1) continue;
      card.fail("names an element that is not a shell. Correct the element's id.");
    }
    Pressure pressure{{-1, -1, -1, -1}};
    if (dimension == 3)
      pressure.face = loaded_face(reader, card, element);
    else
      std::ranges::copy(reader.deck.nodes_of(element).first(corner_count(element.topology)),
                        pressure.face.begin());
    const int corners = pressure.face[3] < 0 ? 3 : 4;
    if (!plain && card.any(10, 12)) {
      Triple centre{};
      for (int i = 0; i < corners; ++i)
        centre = centre + 1.0 / corners * reader.place(pressure.face[i]);
      const auto& system = reader.system(card, 9);
      pressure.direction = normalized(along(system.axes_at(centre), card.triple(10)));
      if (system.kind != 'R')
        reader.note("A PLOAD4 in curved coordinates keeps the direction at each face's centre.");
    }
    // On a shell, Nastran's pressure acts along the normal.
    const double sign = dimension == 2 && !pressure.direction ? -1 : 1;
    for (int i = 0; i < corners; ++i)
      pressure.at_corners[i] = sign * (plain ? card.real(2) : card.real(3 + i, card.real(3)));
    loading.loads.pressures.push_back(std::move(pressure));
  }
}

/// A PLOAD's points need not be those of an element, so Nastran makes forces of it.
void read_pload(const Reader& reader, const Card& card, Loads& loads) {
  const int count = card.integer(6, 0) == 0 ? 3 : 4;
  for (int first = 0; first < (count == 3 ? 1 : 4); ++first) {
    std::array<int, 3> nodes{};
    for (int i = 0; i < 3; ++i) nodes[i] = reader.node(card, 3 + (first + i) % count);
    const Triple twice_area = cross(reader.place(nodes[1]) - reader.place(nodes[0]),
                                    reader.place(nodes[2]) - reader.place(nodes[0]));
    // The four triangles of a quadrilateral cover it twice.
    for (const int node : nodes)
      loads.nodal.push_back({node, card.real(2) / (count == 3 ? 6 : 12) * twice_area});
  }
}

void read_pload1(Reader& reader, const Card& card, Loading& loading) {
  const auto found = reader.beam_axes.find(reader.elements.find(card.integer(2)));
  if (found == reader.beam_axes.end()) card.fail(2, "the id of a CBAR or a CBEAM");
  const auto& [axes, length] = found->second;
  const auto type = card.word(3), scale = card.word(4);
  if (type.starts_with('M')) return loading.objections.push_back(objection_to(card, "of a moment"));
  if (!is_among(type, "FX FY FZ FXE FYE FZE")) card.fail(3, "a type such as FZ or FYE");
  if (!is_among(scale, "LE FR LEPR FRPR")) card.fail(4, "LE, FR, LEPR or FRPR");
  const double whole = scale.starts_with("FR") ? 1 : length;
  if (std::abs(card.real(5)) > 1e-4 * whole || std::abs(card.real(7) - whole) > 1e-4 * whole)
    return loading.objections.push_back(objection_to(card, "on a point or a part of an element"));
  Triple direction = (type.size() == 3 ? axes : global_axes)[type[1] - 'X'];
  if (scale.ends_with("PR") && type.size() == 2)
    direction = norm(cross(direction, axes[0])) * direction;
  loading.loads.lines.push_back(
      {found->first, {card.real(6) * direction, card.real(8) * direction}});
}

/// Of the three kinds of FORCE and MOMENT.
Triple nodal_vector(const Reader& reader, const Card& card, int node) {
  const auto chord = [&](int field) {
    return reader.place(reader.node(card, field + 1)) - reader.place(reader.node(card, field));
  };
  const char kind = card.name().back();
  if (kind != '1' && kind != '2')
    return card.real(4) * along(reader.system(card, 3).axes_at(reader.place(node)), card.triple(5));
  const Triple direction = kind == '1' ? chord(4) : cross(chord(4), chord(6));
  if (norm(direction) == 0) card.fail("has points that give no direction. Choose others.");
  return card.real(3) * normalized(direction);
}

void read_rforce(Reader& reader, const Card& card, Loading& loading) {
  if (card.real(9) != 0) loading.objections.push_back(objection_to(card, "with an acceleration"));
  const Triple axis = along(reader.system(card, 3).axes, card.triple(5));
  if (card.real(4) == 0 || norm(axis) == 0) return;
  if (loading.loads.spin) loading.objections.push_back(objection_to(card, "beside another"));
  loading.loads.spin = {card.integer(2, 0) == 0 ? Triple{} : reader.place(reader.node(card, 2)),
                        normalized(axis), norm(axis) * reader.parameter(card, 4, "A")};
}

}  // namespace

void read_load(Reader& reader, const Card& card, Loading& loading, std::vector<Token>& magnitudes) {
  const auto name = card.name();
  auto& loads = loading.loads;
  const auto scales_with = [&](std::initializer_list<int> fields) {
    for (const int field : fields)
      if (card.real(field) != 0) magnitudes.push_back(card.token(field));
  };
  if (is_among(name, "FORCE FORCE1 FORCE2 MOMENT MOMENT1 MOMENT2")) {
    NodalLoad load{reader.node(card, 2)};
    (name[0] == 'F' ? load.force : load.moment) = nodal_vector(reader, card, load.node);
    loads.nodal.push_back(std::move(load));
    scales_with({is_among(name, "FORCE MOMENT") ? 4 : 3});
  } else if (name == "PLOAD4") {
    read_pressure(reader, card, loading);
    scales_with({3, 4, 5, 6});
  } else if (name == "PLOAD2") {
    read_pressure(reader, card, loading);
    scales_with({2});
  } else if (name == "PLOAD") {
    read_pload(reader, card, loads);
    scales_with({2});
  } else if (name == "PLOAD1") {
    read_pload1(reader, card, loading);
    scales_with({6, 8});
  } else if (name == "GRAV") {
    loads.gravity.push_back({card.real(3) * along(reader.system(card, 2).axes, card.triple(4))});
    scales_with({3});
  } else if (name == "RFORCE") {
    read_rforce(reader, card, loading);
  } else if (name == "SLOAD") {
    for (const int field : {2, 4, 6}) {
      if (card.blank(field)) continue;
      const auto term = reader.term(reader.node(card, field), 0, card.real(field + 1));
      loads.nodal.push_back({term.node, term.translation});
    }
    scales_with({3, 5, 7});
  } else if (name == "DAREA") {
    for (const int field : {2, 5}) {
      if (card.blank(field)) continue;
      const auto term = reader.term(card, field, card.real(field + 2));
      loads.nodal.push_back({term.node, term.translation, term.rotation});
    }
    scales_with({4, 7});
  } else if (name == "SPCD") {
    read_held_motions(reader, card, loading.enforced);
    scales_with({4, 7});
  } else {
    loading.objections.push_back(objection_to(card));
  }
}

}  // namespace fieldcast::decks::nastran
