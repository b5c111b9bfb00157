#pragma once

#include <mpi.h>

#include <memory>
#include <optional>
#include <string>

#include "app/worker/reducer.hpp"
#include "core/model.hpp"

namespace fieldcast::app {

/// One rank's model, behind the JSON orders that a WorkerPool gives:
///   {"open": {file, text, reference, ranges}}  ->  {outputs, provenance, batch_size}
///   {"solve": request}                 ->  {"results": [result]}
///   {"run": [request, ...]}            ->  {"results": [result, ...]}
///   {"update": {measured, ...}}        ->  the record of update_modes()
///   {"grid": mesh level}               ->  {points, connectivity, ends, types}
/// or, for a reduced model, {"open_reduction": as "open"} and then {"reduce": ...}: see Reducer.
/// or, for a study that may be unfinished, {"open_study": as "open"} and then {"survey": a file for
/// ParaView or ""}: see fem::survey_mesh().
/// An order that cannot be carried out gets {"error": message, "bad_input": flag}.
class Service {
 public:
  explicit Service(MPI_Comm comm) : comm_(comm) {}

  [[nodiscard]] std::string answer(const std::string& order);

 private:
  [[nodiscard]] Json open(const Json& study);
  [[nodiscard]] Json open_study(const Json& study);
  [[nodiscard]] Json open_reduction(const Json& study);
  [[nodiscard]] Json solve(const Json& request);
  [[nodiscard]] Json run(const Json& requests);
  [[nodiscard]] Json grid(int level) const;

  MPI_Comm comm_;
  std::optional<Study> opened_;
  std::unique_ptr<Model> model_;
  std::unique_ptr<Reducer> reducer_;
};

}  // namespace fieldcast::app
