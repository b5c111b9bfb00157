#include <nlohmann/json.hpp>

#include "core/digest.hpp"
#include "fem/heat/properties.hpp"
#include "fem/heat/run.hpp"
#include "fem/mesh/cell_values.hpp"
#include "fem/mesh/geometry.hpp"
#include "fem/models.hpp"
#include "fem/session.hpp"

namespace fieldcast::fem {
namespace heat {
namespace {

/// A temperature that the body is likely to have somewhere.
double typical_temperature(const Description& description, const Mesh& mesh,
                           std::span<const double> inputs) {
  if (description.initial_temperature)
    return (*description.initial_temperature)(inputs, locals_at(mesh.points[0]));
  Range range;
  for (const auto& boundary : description.boundaries) {
    const auto& law = boundary.temperature ? boundary.temperature : boundary.ambient;
    if (!law) continue;
    const Point& point = mesh.points[boundary.selection.nodes(mesh, inputs)[0]];
    range.extend((*law)(inputs, locals_at(point)));
    // Near absolute zero radiation has no slope for Newton's method to follow.
    if (boundary.emissivity && range.high < -200) range.extend(100);
  }
  return range.span() >= 0 ? (range.low + range.high) / 2 : 20;
}

/// A request on its way to a result.
struct Job {
  std::unique_ptr<Run> run;
  std::vector<std::string> notes;
  Result result;
  std::exception_ptr error;

  /// Does a part of the work, unless an earlier part has failed.
  void carry_on(const std::function<void()>& work) {
    try {
      if (!error) work();
    } catch (const std::runtime_error& failure) {
      error = std::current_exception();
      result = {.failure = failure.what()};
    }
  }
};

/// Takes the explicit steps of runs that share their body and their held nodes.
void step_together(std::span<Job* const> jobs) {
  std::optional<kernels::Diffusion> diffusion;
  for (;;) {
    std::vector<kernels::Step> steps;
    std::vector<Job*> stepping;
    for (Job* job : jobs)
      job->carry_on([&] {
        if (const auto step = job->run->begin_explicit_step()) {
          steps.push_back(*step);
          stepping.push_back(job);
        }
      });
    if (steps.empty()) return;
    const Problem& problem = stepping[0]->run->problem();
    if (!diffusion)
      diffusion.emplace(grid_of(*problem.body, problem.loads.held()), steps.size() > 1);
    diffusion->advance(steps);
    for (Job* job : stepping) job->carry_on([&] { job->run->end_explicit_step(); });
  }
}

class HeatModel : public Model {
 public:
  HeatModel(const Study& study, MPI_Comm comm)
      : comm_(comm),
        description_(study),
        gauges_(read_gauges(study, description_)),
        geometry_(checked_geometry(study)),
        text_(study.root.at("model").canonical()) {
    if (const auto outputs = study.root.find("outputs")) text_ += outputs->canonical();
    const auto nominal = nominal_values(study.inputs);
    temperature_ = typical_temperature(description_, *geometry_.reference().mesh, nominal);
    for (const auto& material : description_.materials)
      for (const Law* law : {&material.conductivity, &material.density, &material.specific_heat})
        matrices_use_inputs_ |= law->uses_any("xyz") && law->uses_inputs();

    Job trial;
    prepare({nominal}, trial);
    // Where one point fills the vector lanes by itself, others would only crowd the caches.
    if (allows_explicit_steps(description_, *body_) && body_->subdomain.alone() &&
        !geometry_.has_shape_inputs() && !matrices_use_inputs_ &&
        !kernels::fills_lanes_alone(grid_of(*body_, {})))
      batch_size_ = kernels::lane_count;
  }

  [[nodiscard]] std::vector<Output> outputs() const override {
    std::vector<Output> result;
    for (const auto& gauge : gauges_) result.push_back(gauge.output);
    return result;
  }

  [[nodiscard]] Json provenance() const override {
    Json settings{{"analysis", description_.transient() ? "transient heat" : "steady heat"},
                  {"petsc_options", description_.petsc_options}};
    if (description_.transient()) {
      settings["stepping"] = description_.always_implicit ? "implicit" : "auto";
      settings["time_tolerance"] =
          description_.time_tolerance ? Json(*description_.time_tolerance) : Json("default");
    }
    return {
        {"solver", solver_provenance()}, {"mesh", geometry_.provenance()}, {"settings", settings}};
  }

  [[nodiscard]] std::size_t batch_size() const override { return batch_size_; }

  [[nodiscard]] Result solve(const Request& request) override {
    auto jobs = work_through({&request, 1});
    if (jobs[0].error) std::rethrow_exception(jobs[0].error);
    return jobs[0].result;
  }

  [[nodiscard]] std::vector<Result> run(std::span<const Request> requests) override {
    std::vector<Result> results;
    while (!requests.empty()) {
      const auto batch = requests.first(std::min(batch_size_, requests.size()));
      requests = requests.subspan(batch.size());
      const Stopwatch stopwatch;
      for (auto& job : work_through(batch)) {
        job.result.seconds = stopwatch.seconds() / static_cast<double>(batch.size());
        results.push_back(std::move(job.result));
      }
    }
    return results;
  }

 private:
  /// Misspelt keys are named before the time goes into a mesh, or they cause a stranger error.
  static Geometry checked_geometry(const Study& study) {
    const auto model = study.root.at("model").section();
    Geometry geometry(model, study.inputs);
    static_cast<void>(model.find("type"));
    model.reject_unknown_keys();
    return geometry;
  }

  std::shared_ptr<const Matter> matter_of(std::size_t m, std::span<const double> inputs) {
    const auto field = [&](Property property) {
      return PropertyField(description_.materials[m], property, inputs, body_->zones[m].origin,
                           temperature_);
    };
    const auto conductivity = field(Property::conductivity);
    const auto capacity = field(Property::capacity);
    const auto fixed = [](const PropertyField& f) {
      return !f.uses_inputs() && !f.varies_in_space();
    };
    matter_.resize(description_.materials.size());
    if (!matter_[m] || !fixed(conductivity) || !fixed(capacity))
      matter_[m] = std::make_shared<Matter>(Matter{conductivity.curve(), capacity.curve()});
    return matter_[m];
  }

  void prepare(const Request& request, Job& job) {
    const auto meshed = geometry_.at(request.inputs, request.fidelity.mesh);
    if (!body_ || body_->mesh != meshed.mesh || matrices_use_inputs_) {
      body_.reset();
      body_ =
          std::make_shared<Body>(description_, meshed.mesh, request.inputs, temperature_, comm_);
    }
    std::vector<std::shared_ptr<const Matter>> matter;
    for (std::size_t m = 0; m < description_.materials.size(); ++m)
      matter.push_back(matter_of(m, request.inputs));
    std::string key;
    if (!request.checkpoint.empty())
      key = digest(
          Json{text_, provenance(), request.inputs, request.fidelity.mesh, request.fidelity.time}
              .dump());
    job.notes = meshed.notes;
    job.run = std::make_unique<Run>(
        std::make_unique<Problem>(description_, request.inputs, body_, std::move(matter)), gauges_,
        request, temperature_, key);
  }

  std::vector<Job> work_through(std::span<const Request> requests) {
    std::vector<Job> jobs(requests.size());
    std::vector<Job*> waiting;
    for (std::size_t i = 0; i < jobs.size(); ++i)
      jobs[i].carry_on([&] {
        prepare(requests[i], jobs[i]);
        jobs[i].run->start();
        waiting.push_back(&jobs[i]);
      });
    for (std::span rest(waiting); !rest.empty();) {
      const Problem& first = rest[0]->run->problem();
      const auto others = std::stable_partition(rest.begin(), rest.end(), [&](const Job* job) {
        const Problem& problem = job->run->problem();
        return problem.body == first.body && problem.loads.held() == first.loads.held();
      });
      step_together({rest.begin(), others});
      rest = {others, rest.end()};
    }
    for (auto& job : jobs) {
      job.carry_on([&] {
        job.result = job.run->finish();
        job.result.notes.insert(job.result.notes.begin(), job.notes.begin(), job.notes.end());
      });
      job.run.reset();
    }
    return jobs;
  }

  MPI_Comm comm_;
  Description description_;
  std::vector<Gauge> gauges_;
  Geometry geometry_;
  std::string text_;  ///< Of the study's sections that decide the results.
  double temperature_ = 0;
  bool matrices_use_inputs_ = false;
  std::size_t batch_size_ = 1;
  /// Of the last point, for the next to share.
  std::shared_ptr<const Body> body_;
  std::vector<std::shared_ptr<const Matter>> matter_;
};

}  // namespace
}  // namespace heat

std::unique_ptr<Model> make_heat_model(const Study& study, MPI_Comm comm) {
  return std::make_unique<heat::HeatModel>(study, comm);
}

}  // namespace fieldcast::fem
