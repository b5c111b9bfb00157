#include <nlohmann/json.hpp>

#include "core/stopwatch.hpp"
#include "fem/field_model.hpp"
#include "fem/heat/problem_factory.hpp"
#include "fem/heat/simulation.hpp"
#include "fem/models.hpp"

namespace fieldcast::fem {
namespace heat {
namespace {

/// One request of a batch, with its simulation and its result or failure.
struct BatchItem {
  std::unique_ptr<Simulation> run;
  std::vector<std::string> notes;
  Result result;
  std::exception_ptr error;

  /// Does a part of the work, unless an earlier part has failed.
  void attempt(const std::function<void()>& work) {
    try {
      if (!error) work();
    } catch (const std::runtime_error& failure) {
      error = std::current_exception();
      result = {.failure = failure.what()};
    }
  }
};

/// Takes the explicit steps of runs that share their body and their Dirichlet nodes.
void step_together(std::span<BatchItem* const> jobs) {
  std::optional<kernels::Diffusion> diffusion;
  for (;;) {
    std::vector<kernels::Step> steps(jobs.size());
    std::vector<BatchItem*> stepping;
    std::vector<const Loads*> loads;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      jobs[i]->attempt([&] {
        const auto step = jobs[i]->run->begin_explicit_step();
        if (!step) return;
        steps[i] = *step;
        stepping.push_back(jobs[i]);
        loads.push_back(&jobs[i]->run->problem().loads);
      });
    if (stepping.empty()) return;
    if (!diffusion)
      diffusion.emplace(grid_of(*stepping[0]->run->problem().body, loads), stepping.size() > 1);
    diffusion->advance(steps);
    for (BatchItem* job : stepping) job->attempt([&] { job->run->end_explicit_step(); });
  }
}

class HeatModel : public FieldModel {
 public:
  [[nodiscard]] const Geometry& geometry() const override { return factory_.geometry; }

  HeatModel(const Study& study, MPI_Comm comm)
      : factory_(study, comm), text_(study.root.at("model").canonical()) {
    if (const auto outputs = study.root.find("outputs")) text_ += outputs->canonical();
    BatchItem trial;
    prepare({nominal_values(study.inputs)}, trial);
    const MeshedBody& body = *trial.run->problem().body;
    // Batching only wastes cache where one design point already fills the SIMD lanes.
    if (allows_explicit_steps(factory_.description, body) && body.subdomain.alone() &&
        factory_.points_share_a_body() && !kernels::fills_lanes_alone(grid_of(body, {})))
      batch_size_ = kernels::lane_count;
  }

  [[nodiscard]] std::vector<Output> outputs() const override { return factory_.outputs(); }

  [[nodiscard]] Json provenance() const override { return factory_.provenance(); }

  [[nodiscard]] std::size_t batch_size() const override { return batch_size_; }

  [[nodiscard]] Result solve(const Request& request) override {
    auto jobs = solve_batch({&request, 1});
    if (jobs[0].error) std::rethrow_exception(jobs[0].error);
    return jobs[0].result;
  }

  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override {
    std::vector<Result> results;
    while (!requests.empty()) {
      const auto batch = requests.first(std::min(batch_size_, requests.size()));
      requests = requests.subspan(batch.size());
      const Stopwatch stopwatch;
      for (auto& job : solve_batch(batch)) {
        job.result.seconds = stopwatch.seconds() / static_cast<double>(batch.size());
        results.push_back(std::move(job.result));
      }
    }
    return results;
  }

 private:
  void prepare(const Request& request, BatchItem& job) {
    const auto meshed = factory_.geometry.at(request.inputs, request.fidelity.mesh);
    // The provenance hashes the whole mesh, so it is computed only for a checkpoint.
    const auto model = request.checkpoint.empty() ? "" : text_ + provenance().dump();
    job.notes = meshed.notes;
    job.run = std::make_unique<Simulation>(factory_.pose(request.inputs, meshed), factory_.monitors,
                                           request, factory_.temperature, model);
  }

  /// If error estimation fails, the outputs are still reported, but not as `ok`.
  void add_errors(const Request& request, const Simulation& run, Result& result) {
    try {
      result.errors = factory_.errors(run.problem(), run.history(), request.fidelity);
    } catch (const std::runtime_error& error) {
      for (const double output : result.outputs)
        result.errors.push_back({.half_width = 1 + std::abs(output)});
      result.notes.push_back(fmt::format(
          "The errors are unknown, since the mesh could not be checked: {}", error.what()));
    }
  }

  std::vector<BatchItem> solve_batch(std::span<const Request> requests) {
    std::vector<BatchItem> jobs(requests.size());
    std::vector<BatchItem*> waiting;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      jobs[i].attempt([&] {
        prepare(requests[i], jobs[i]);
        jobs[i].run->start();
        waiting.push_back(&jobs[i]);
      });
    for (std::span rest(waiting); !rest.empty();) {
      const Problem& first = rest[0]->run->problem();
      const auto others =
          std::stable_partition(rest.begin(), rest.end(), [&](const BatchItem* job) {
            const Problem& problem = job->run->problem();
            return problem.body == first.body &&
                   problem.loads.dirichlet_nodes() == first.loads.dirichlet_nodes();
          });
      step_together({rest.begin(), others});
      rest = {others, rest.end()};
    }
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      BatchItem& job = jobs[i];
      job.attempt([&] {
        job.result = job.run->finish();
        job.result.notes.insert(job.result.notes.begin(), job.notes.begin(), job.notes.end());
        if (requests[i].estimate_errors) add_errors(requests[i], *job.run, job.result);
      });
      job.run.reset();
    }
    return jobs;
  }

  ProblemFactory factory_;
  std::string text_;  ///< The canonical text of the sections that decide the results.
  std::size_t batch_size_ = 1;
};

}  // namespace
}  // namespace heat

std::unique_ptr<Model> make_heat_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<heat::HeatModel>(study, comm);
}

}  // namespace fieldcast::fem
