#pragma once

#include <nlohmann/json.hpp>

#include "core/json.hpp"
#include "decks/freedoms.hpp"

/// The translation of a deck into the `[model]` of a study.
namespace fieldcast::decks {

/// The names of the mesh's groups for a section, and for a place that the translation lists.
[[nodiscard]] std::string section_group(int section);
[[nodiscard]] std::string place_group(int place);

/// The formula that a study binds to each of some parameters.
using Bindings = std::map<int, std::string>;

/// What the parts of a translation share: how values and places are written.
class ModelWriter {
 public:
  /// The deck must outlive it.
  ModelWriter(const Deck& deck, Bindings bindings)
      : deck(deck), freedoms(deck), bindings_(std::move(bindings)) {}

  /// A number, or a formula if it depends on a bound parameter.
  [[nodiscard]] Json value(const Value& value) const;
  [[nodiscard]] std::string formula(const Value& value) const;
  /// A number or a formula, in brackets, as a part of a longer formula.
  [[nodiscard]] static std::string bracketed(const Json& term);
  /// The same for a value that changes linearly along a line, from its first end to its second.
  [[nodiscard]] Json along(const Element& line, const Value& first, const Value& second) const;
  /// A number or a formula, times a scale that may vary in time.
  [[nodiscard]] Json scaled(const Json& size, Scale scale) const;
  /// A material's property, as a formula of T if it has a table. Otherwise it is `constant`.
  [[nodiscard]] Json property(const Material& material, const std::string& key,
                              const Value& constant) const;
  /// See polynomial_through(), for a value at each node. Only the elements' nodes count.
  [[nodiscard]] std::optional<std::string> polynomial_over_elements(
      std::span<const double> values) const;
  [[nodiscard]] static Json vector(const Triple& triple) {
    return {triple[0], triple[1], triple[2]};
  }
  /// Sets an entry's `axes`, unless they are the global ones.
  static void set_axes(Json& entry, const Axes& axes);
  [[nodiscard]] static std::string names_of(Motions motions);

  /// The name of a group of "nodes", "faces" or "elements", or of all that some nodes are
  /// "covering".
  [[nodiscard]] std::string place(const char* kind, Json items);
  [[nodiscard]] std::string node(int index);
  /// What the mesh needs to make those groups.
  [[nodiscard]] Json translation() &&;

  const Deck& deck;
  const Freedoms freedoms;
  bool numbers_nodes = false;  ///< Whether the mesh must keep the deck's index of each node.

 private:
  Bindings bindings_;
  Json places_ = Json::array();
  std::map<int, std::string> nodes_;
};

/// Gathers the places whose entries are otherwise equal. A place that comes twice gets two entries.
class SharedEntries {
 public:
  struct Shared {
    Shared(Json entry, const char* kind) : entry(std::move(entry)), kind(kind) {}
    Json entry;
    const char* kind;
    Json items = Json::array();
  };

  void add(const Json& entry, const char* kind, const Json& item);
  /// Each entry names its place under `key`.
  void append_to(Json& list, ModelWriter& writer, const char* key = "on") &&;

  std::map<std::string, Shared> all;

 private:
  std::map<std::string, int> repeats_;
};

/// Each adds its entries to a `model`. If it is `heated`, its materials follow their tables.
void write_sections(ModelWriter& writer, bool heated, Json& model);
void write_heat(ModelWriter& writer, const Case& step, Json& model);
void write_joints(ModelWriter& writer, Json& model);

/// Writes the supports that these cases share, and returns the `displacements` of each.
[[nodiscard]] std::vector<Json> write_supports(ModelWriter& writer,
                                               std::span<const Case* const> cases, Json& model);
/// Whether two cases hold the same motions, and move the same ones.
[[nodiscard]] bool have_same_supports(const Case& a, const Case& b);

/// A table with the keys of a load case.
[[nodiscard]] Json load_case_of(ModelWriter& writer, const Case& step, const Loads& loads);

}  // namespace fieldcast::decks
