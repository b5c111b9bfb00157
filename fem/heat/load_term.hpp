#pragma once

#include <memory>
#include <optional>

#include "core/section.hpp"
#include "core/units.hpp"
#include "fem/effects.hpp"
#include "fem/heat/range.hpp"
#include "fem/heat/step_schedule.hpp"
#include "fem/mesh/mesh.hpp"

/// To add a type of load, derive from LoadTerm and DiscreteLoad in a new file, and list its reader
/// in the table in load_term.cpp.
namespace fieldcast::fem::heat {

struct MeshedBody;

using NodePairs = std::vector<std::pair<int, int>>;

inline constexpr Bounds physical_temperature{.low = absolute_zero, .inclusive = true};

/// A load term on one mesh at one design point. Nodes have the Subdomain's local numbers.
class DiscreteLoad {
 public:
  /// What the solvers may assume about the load. The defaults are safe for any load.
  struct Traits {
    bool uses_time = true;  ///< Whether it changes within a step at a fixed temperature.
    bool uses_temperature = true;
    bool linear = false;          ///< Whether it is linear in temperature, with exact slopes.
    bool symmetric = false;       ///< Whether its slopes are symmetric positive semi-definite.
    bool slopes_use_time = true;  ///< Matters only for a linear load.
    bool collective = true;  ///< Whether add() communicates. If so, it throws on all ranks or none.
  };

  virtual ~DiscreteLoad() = default;

  [[nodiscard]] virtual Traits traits() const = 0;
  /// The row and column of each Jacobian entry, in the order in which add() gives the slopes.
  /// Repeated entries add up. On a lumped body every row must be an owned node.
  [[nodiscard]] virtual NodePairs couplings() const { return {}; }
  /// Sets the flag of each owned node that may be loaded.
  virtual void mark_loaded(std::vector<bool>& loaded) const { loaded.assign(loaded.size(), true); }

  /// Adds to the `load` of the owned nodes, and returns the sum of what it added. Appends
  /// -d(load)/dT to `slopes`, if given. Extends `drivers` to the temperatures towards which it
  /// drives the body: infinity, for a heat source.
  virtual double add(double time, std::span<const double> temperature, std::span<double> load,
                     std::vector<double>* slopes, Range& drivers) = 0;

  /// Adds the events that the term's laws do not show. `probes` are the points at which outputs are
  /// read.
  virtual void schedule(StepSchedule& /*schedule*/, std::span<const Point> /*probes*/) const {}
  /// Shortens a step until a moving load travels at most `share` of its shortest feature.
  [[nodiscard]] virtual double limit_step(double /*time*/, double step, double /*share*/) const {
    return step;
  }
  virtual void begin_step(double /*time*/, double /*step*/) {}
};

/// One `[[model.KEY]]` entry through which heat enters or leaves, independent of any mesh.
class LoadTerm {
 public:
  /// A prescribed flux or power density, with the faces or cells on which it acts.
  struct Supply {
    const Law* law;
    Cells cells;
  };

  virtual ~LoadTerm() = default;

  /// The laws that set the load. They are scanned for events in time and jumps with temperature.
  [[nodiscard]] virtual std::vector<const Law*> laws() const = 0;
  /// Adds the parts of the model that an input changes through this term.
  virtual void add_effects(std::size_t input, Effects& effects) const;
  /// At most `count` points at which to sample the laws that depend on position.
  [[nodiscard]] virtual std::vector<Point> sample_points(const Mesh& mesh,
                                                         std::span<const double> inputs,
                                                         int count) const;
  /// Null for a Dirichlet condition. The term, the body and the inputs must outlive the result.
  /// Collective.
  [[nodiscard]] virtual std::unique_ptr<DiscreteLoad> bind(
      const MeshedBody& body, std::span<const double> inputs) const = 0;

  /// The pairs of mesh nodes that the term may couple, at any inputs, though they share no cell.
  /// Each becomes a ghost on the other's rank.
  [[nodiscard]] virtual NodePairs remote_couplings(const Mesh& /*mesh*/) const { return {}; }
  /// The mesh nodes that it ties to a given temperature, so that a steady solution is unique.
  /// Sorted.
  [[nodiscard]] virtual std::vector<int> anchored_nodes(const Mesh& /*mesh*/,
                                                        std::span<const double> /*inputs*/) const {
    return {};
  }
  /// The temperature that a Dirichlet condition prescribes at its anchored_nodes(), or null.
  [[nodiscard]] virtual const Law* dirichlet_law() const { return nullptr; }
  /// Its supply, if that depends on position and so may be too narrow for the mesh.
  [[nodiscard]] virtual std::optional<Supply> nonuniform_supply(
      const Mesh& /*mesh*/, std::span<const double> /*inputs*/) const {
    return {};
  }
  /// The fraction of the supplied energy that enters the body.
  [[nodiscard]] virtual double efficiency_at(std::span<const double> /*inputs*/) const { return 1; }

  std::string name;  ///< Empty unless the study gives one.
  Place place;
};

/// What the readers of load terms need to know of the study.
struct LoadContext {
  /// Reads an optional law of `locals`, and also of time in a transient model.
  [[nodiscard]] std::optional<Law> law(const Section& section, std::string_view key,
                                       const Measure& measure, const std::string& locals,
                                       Bounds bounds = {}) const;

  std::span<const Input> inputs;
  bool transient;
};

/// Reads the entries of every registered type, type by type.
[[nodiscard]] std::vector<std::shared_ptr<const LoadTerm>> read_load_terms(
    const Section& model, const LoadContext& context);

}  // namespace fieldcast::fem::heat
