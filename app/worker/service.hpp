#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <string>

#include "app/worker/catalogue.hpp"

namespace fieldcast::fem {
struct Structure;
}

namespace fieldcast::app {

/// Carries out a WorkerPool's JSON orders on one rank. The first order opens the study:
///   {"open": {file, text, reference, ranges}}  ->  {outputs, provenance, batch_size}
///     {"solve": request} or {"run": [request, ...]}  ->  {"results": [result, ...]}
///     {"update": {measured, samples, seed}}  ->  the record of a model update from measured modes
///     {"grid": mesh level}  ->  {points, connectivity, ends, types}
///     {"tower_modes": order} or {"superelement": order}  ->  see rom/openfast/exports.hpp
///   {"open_reduction": as "open"}  ->  {provenance, batch_size, outline, needs_design}
///     {"training": design}  ->  {requests, model_digest}, for "run" orders to the training model
///     {"reduce": {folder, design, runs, artifact, results}}  ->  {points}; writes the last two
///       files. `runs` are keys in the folder's journal.
///   {"open_study": as "open"}, for a study that may be unfinished
///     {"survey": a file for ParaView or ""}  ->  see fem::survey_mesh()
/// An order that cannot be carried out gets {"error": message, "bad_input": flag}.
class Service {
 public:
  explicit Service(MPI_Comm comm) : comm_(comm) { MPI_Comm_rank(comm, &rank_); }

  [[nodiscard]] std::string answer(const std::string& order);

 private:
  [[nodiscard]] Json open(const Json& study);
  [[nodiscard]] Json open_study(const Json& study);
  [[nodiscard]] Json open_reduction(const Json& study);
  [[nodiscard]] Json solve(const Json& request);
  [[nodiscard]] Json run(const Json& requests);
  [[nodiscard]] Json training(const Json& design);
  [[nodiscard]] Json reduce(const Json& order);
  [[nodiscard]] Json update(const Json& order);
  [[nodiscard]] Json grid(int level) const;
  /// Throws InputError unless the model is modal.
  [[nodiscard]] const fem::Structure& modal_structure() const;
  [[nodiscard]] Notify notifier() const;

  MPI_Comm comm_;
  int rank_ = 0;
  std::optional<Study> study_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<rom::Reduction> reduction_;
};

}  // namespace fieldcast::app
