#pragma once

#include <deque>
#include <set>

#include "twin/definition/formula.hpp"
#include "twin/definition/sources.hpp"
#include "twin/definition/state_serializer.hpp"
#include "twin/events/engine.hpp"
#include "twin/plant/behaviour.hpp"
#include "twin/plant/part.hpp"

namespace fieldcast::twin {

class Object;

/// The order of simultaneous events. Work that ends with a shift is finished, and an arrival sees
/// the room freed at the same instant.
enum Priority : std::uint8_t { finishing, stopping, arriving, measuring };

/// What all the objects of one plant share.
class Floor {
 public:
  Floor(Scope& names, Sources& files, Behaviours custom);
  Floor(const Floor&) = delete;
  Floor& operator=(const Floor&) = delete;
  ~Floor();

  [[nodiscard]] double now() const { return engine.now(); }
  /// The time that the statistics cover.
  [[nodiscard]] double elapsed() const { return now() - measured_from; }
  /// `total` per unit of that time.
  [[nodiscard]] double per_time(double total) const {
    return elapsed() > 0 ? total / elapsed() : 0;
  }

  /// Removes every part and event.
  void clear(double instant);
  Part& make_part() {
    if (spare_.front() == nullptr) add_spare_part();
    Part& part = spare_.remove_after(nullptr);
    part.id = ++parts_made;
    part.born = part.entered = now();
    for (double& attribute : part.attributes) attribute = 0;
    return part;
  }
  void scrap(Part& part) { spare_.insert_after(nullptr, part); }

  /// Where parts keep an attribute that the model sets.
  std::size_t attribute(const std::string& name);
  std::size_t attribute_to_read(const std::string& name);
  /// Throws InputError if a formula reads an attribute that nothing sets.
  void check_attributes() const;
  /// Records `place` as the first reader of the attributes added since the last call, for error
  /// messages.
  void note_reader(const Place& place) { first_readers_.resize(attributes_.size(), place); }
  /// Sets the variable, or the current part's attribute, that `name` stands for.
  [[nodiscard]] std::function<void(double)> setter(const std::string& name,
                                                   const std::string& within, const Place& place);
  /// The object that `name` means in the namespace `within`.
  [[nodiscard]] Object& find(const std::string& name, std::string within, const Place& place) const;

  /// A structural setting, such as a capacity, which may depend only on the parameters. The
  /// returned reference stays valid, and measure() updates its value.
  const double& size(const Setting& setting, const std::string& within, const Bounds& bounds,
                     bool is_whole = false);
  const double& size(double constant);
  /// Evaluates the sizes again, and returns whether any has changed.
  bool measure();

  void visit(StateSerializer& snapshot, Part& part);
  void visit(StateSerializer& snapshot, Timer& timer, std::string_view key);
  void visit(StateSerializer& snapshot, PartList& parts, std::string_view key);

  Engine engine;
  Scope& scope;
  Sources& sources;
  const Behaviours behaviours;
  std::vector<std::unique_ptr<Object>> objects;
  std::map<std::string, Object*> by_name;
  std::set<const double*> variables;

  Part* current = nullptr;  ///< What "part" means in a formula.
  double& arrival;          ///< In a source's formulas, the number of this arrival, from 1.
  double& previous_type;    ///< In a machine's set-up, the type of the part before.
  double measured_from = 0;
  std::uint64_t parts_made = 0;
  Quality quality;
  std::function<void(const Part&, const Object& from, const Object& to)> on_move;

 private:
  struct Size {
    Formula formula;
    Bounds bounds;
    bool is_whole;
    double value;
  };
  void add_spare_part();
  [[nodiscard]] Part& current_part() const;

  std::deque<Part> parts_;
  PartList spare_;
  std::vector<std::string> attributes_;
  std::vector<std::string> attributes_set_;
  std::vector<Place> first_readers_;
  std::deque<Size> sizes_;
  std::uint64_t measured_epoch_ = 0;
};

}  // namespace fieldcast::twin
