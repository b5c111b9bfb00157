#include "rom/parametric/projection_checks.hpp"

#include "runtime/parametric/projection_solver.hpp"

namespace fieldcast::rom {
namespace {

constexpr double no_answer = std::numeric_limits<double>::quiet_NaN();

/// `numbers` are those of a projection on `size` vectors, of which the `leading` are used.
Eigen::ArrayXXd answers_of(ParametricModel model, std::size_t size, std::size_t leading,
                           const Eigen::VectorXd& numbers) {
  model.layout.size = size;
  model.leading = leading;
  const auto outputs = std::ssize(model.readings);
  // A dynamic model's error estimate uses two modes beyond those kept.
  const auto modes = static_cast<int>(model.kept == 0 ? 0 : model.kept + 2);
  Eigen::ArrayXXd answers = Eigen::ArrayXXd::Constant(
      outputs + modes, std::max<int>(1, static_cast<int>(model.layout.loads)), no_answer);
  ProjectionSolver solver(model);
  std::copy(numbers.begin(), numbers.end(), solver.numbers().begin());
  if (!solver.solve()) return answers;
  for (int load = 0; load < answers.cols(); ++load) {
    if (load > 0) solver.deflect(load);
    for (int i = 0; i < outputs; ++i)
      if (const auto answer = solver.answer(model.readings[i]))
        answers(i, load) = model.load_reach(load) * answer->value;
  }
  for (int mode = 0; mode < std::min<int>(modes, static_cast<int>(leading)); ++mode)
    answers.row(outputs + mode).setConstant(std::sqrt(solver.pencil().eigenvalues()[mode]));
  return answers;
}

}  // namespace

ProjectionChecks::ProjectionChecks(ParametricModel model, std::vector<std::vector<double>> points,
                                   std::vector<Projected> projections)
    : model_(std::move(model)), points_(std::move(points)), projections_(std::move(projections)) {
  const auto size = static_cast<std::size_t>(projections_[0].stiffness.rows());
  for (const auto& projection : projections_)
    truths_.push_back(answers_of(model_, size, size, projection.packed(size)));
}

ProjectionChecks::Errors ProjectionChecks::errors_at(std::size_t point,
                                                     const Eigen::ArrayXXd& answers) const {
  const auto& truth = truths_[point];
  Errors errors = Errors::Zero(truth.rows());
  for (int i = 0; i < truth.rows(); ++i) {
    if (truth.row(i).hasNaN()) continue;
    const double least = i < std::ssize(model_.readings) ? model_.readings[i].least_size : 0;
    const double miss = (answers.row(i) - truth.row(i)).abs().sum();
    if (miss != 0)
      errors[i] = std::isnan(miss) ? 1 : miss / std::max(truth.row(i).abs().sum(), least);
  }
  return errors;
}

ProjectionChecks::Errors ProjectionChecks::errors_at(std::size_t point, std::size_t size) const {
  return errors_at(point, answers_of(model_, size, size, projections_[point].packed(size)));
}

ProjectionChecks::Errors ProjectionChecks::errors(std::size_t size) const {
  Errors greatest = Errors::Zero(truths_[0].rows());
  for (std::size_t point = 0; point < points_.size(); ++point)
    greatest = greatest.max(errors_at(point, size));
  return greatest;
}

ProjectionChecks::Errors ProjectionChecks::errors(const ParametricModel& model,
                                                  std::size_t size) const {
  ProjectionSolver solver(model);
  Errors greatest = Errors::Zero(truths_[0].rows());
  for (std::size_t point = 0; point < points_.size(); ++point) {
    if (!solver.move_to(points_[point])) return Errors::Ones(greatest.size());
    const Eigen::VectorXd numbers =
        Eigen::VectorXd::Map(solver.numbers().data(), std::ssize(solver.numbers()));
    greatest = greatest.max(errors_at(point, answers_of(model_, model.layout.size, size, numbers)));
  }
  return greatest;
}

bool ProjectionChecks::sharp(const ParametricModel& model, double slack, double share) const {
  ProjectionSolver solver(model);
  Errors surplus = Errors::Zero(std::ssize(model.readings));
  double wide = 0;
  for (const auto& point : points_) {
    if (!solver.move_to(point) || !solver.solve()) continue;
    double widest = 0;
    for (int i = 0; i < surplus.size(); ++i) {
      const auto answer = solver.answer(model.readings[i]);
      if (!answer || answer->bound == 0) continue;
      const double size = std::max(std::abs(answer->value), model.readings[i].least_size);
      surplus[i] += answer->bound / size - slack * (answer->error / size + 1e-4 * model.tolerance);
      widest = std::max(widest, answer->bound / size);
    }
    if (widest > model.tolerance / 2) ++wide;
  }
  return (surplus <= 0).all() && wide <= share * static_cast<double>(points_.size());
}

void ProjectionChecks::change_basis(const Eigen::MatrixXd& mixture) {
  for (auto& projection : projections_) projection = projection.on(mixture);
}

std::size_t ProjectionChecks::size_for(const Errors& allowed, std::size_t least) const {
  const auto most = static_cast<std::size_t>(projections_[0].stiffness.rows());
  for (auto size = least; size < most; size += 1 + size / 40) {
    std::size_t passed = 0;
    while (passed < points_.size() && (errors_at(passed, size) <= allowed).all()) ++passed;
    if (passed == points_.size()) return size;
  }
  return most;
}

}  // namespace fieldcast::rom
