#pragma once

// The public interface for a user's own model, installed as <fieldcast/plugin.hpp>. It needs only
// C++17 and MPI. Derive a class from Solver, name it in FIELDCAST_PLUGIN, and build a shared
// library: see docs/plugins.md.
//
// MPI, PETSc and SLEPc are already running when the library is loaded. Do not start or stop them.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fieldcast::plugin {

/// Incremented with every change to the types in this file.
inline constexpr int interface_version = 1;

/// The study's [model.settings], to be read in the solver's constructor. A missing key, a wrong
/// type and a key that the constructor never asks for are reported to the user with their line.
class Settings {
 public:
  virtual ~Settings() = default;

  [[nodiscard]] virtual bool has(const std::string& key) = 0;
  [[nodiscard]] virtual double number(const std::string& key) = 0;
  [[nodiscard]] virtual std::vector<double> numbers(const std::string& key) = 0;
  [[nodiscard]] virtual int integer(const std::string& key, int least, int most) = 0;
  [[nodiscard]] virtual bool flag(const std::string& key) = 0;
  [[nodiscard]] virtual std::string text(const std::string& key) = 0;
  /// The absolute path of an existing file. Results become stale when its contents change.
  [[nodiscard]] virtual std::string file(const std::string& key) = 0;
};

/// One rank's part of a saved solve.
struct SavedState {
  double time = 0;
  std::vector<double> values;
};

/// Lets a long solve survive a kill or a time limit. due() and save() are collective.
class Checkpoint {
 public:
  virtual ~Checkpoint() = default;

  /// What this rank last saved for the same library, settings, case and number of ranks. It is
  /// empty on all ranks or on none.
  [[nodiscard]] virtual const std::optional<SavedState>& saved() const = 0;
  /// Whether the study's `checkpoint_interval` has passed since the last save.
  [[nodiscard]] virtual bool due() const = 0;
  virtual void save(const SavedState& state) = 0;
};

/// What to solve. It is the same on every rank.
struct Case {
  std::map<std::string, double> inputs;  ///< A value for each name in Solver::inputs().
  /// Zero is the study's own mesh. Each level up should halve the cell size, and each level down
  /// double it. Throw for a level that does not exist.
  int mesh_level = 0;
  int time_level = 0;  ///< Likewise for the time step.
  std::uint64_t seed = 0;
  bool wants_errors = false;  ///< If false, Solution::errors is not read.
  std::string vtu_file;       ///< Unless it is empty, where to write the fields for ParaView.
};

struct Solution {
  /// A finite value for each name in Solver::outputs(), the same on every rank.
  std::map<std::string, double> outputs;
  /// The discretisation error, in space and time together, of each output that the solver can
  /// estimate itself. fieldcast estimates the others by solving again at other levels.
  std::map<std::string, double> errors;
  std::int64_t unknowns = 0;  ///< Summed over the ranks.
  double cell_size = 0;       ///< A typical cell's diameter.
  /// The step that Case::time_level sets, or zero if the solver is steady or its step follows
  /// Case::mesh_level. It must be set, so that the error in time is never left out by mistake.
  double time_step = std::numeric_limits<double>::quiet_NaN();
};

/// The unit of each quantity, by the quantity's name. It is "" for a pure number.
using Quantities = std::map<std::string, std::string>;

/// A user's model. Its constructor takes (MPI_Comm, Settings&), and it must communicate only on
/// that communicator. Every rank makes one solver, which then solves many cases.
class Solver {
 public:
  virtual ~Solver() = default;

  [[nodiscard]] virtual Quantities inputs() const = 0;
  [[nodiscard]] virtual Quantities outputs() const = 0;
  /// Collective. The solution must not depend on earlier cases. Any exception fails this case only.
  [[nodiscard]] virtual Solution solve(const Case& task, Checkpoint& checkpoint) = 0;
};

/// What a library tells fieldcast as it is loaded. The sizes reveal another MPI or C++ library.
struct Entry {
  Solver* (*make)(MPI_Comm, Settings&) = nullptr;
  int version = interface_version;  ///< It keeps this place in every version.
  std::size_t communicator_size = sizeof(MPI_Comm);
  std::size_t case_size = sizeof(Case);
};

}  // namespace fieldcast::plugin

extern "C" [[gnu::visibility("default")]] const fieldcast::plugin::Entry* fieldcast_plugin();

/// Makes a class derived from Solver the model of this library. Write it once, outside namespaces.
#define FIELDCAST_PLUGIN(SolverClass)                                                            \
  const fieldcast::plugin::Entry* fieldcast_plugin() {                                           \
    static const fieldcast::plugin::Entry entry{                                                 \
        [](MPI_Comm comm, fieldcast::plugin::Settings& settings) -> fieldcast::plugin::Solver* { \
          return new SolverClass(comm, settings);                                                \
        }};                                                                                      \
    return &entry;                                                                               \
  }
