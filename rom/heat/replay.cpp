#include "rom/heat/replay.hpp"

#include <utility>
#include "runtime/heat/network_stepper.hpp"
#include "surrogate/dense.hpp"
#include "surrogate/pod.hpp"

namespace fieldcast::rom {
namespace {

/// A frame, with a row for each column and a column for each plane.
dense::Matrix by_columns(std::span<const float> temperatures, Eigen::Index columns) {
  return Eigen::Map<const Eigen::MatrixXf>(temperatures.data(), std::ssize(temperatures) / columns,
                                           columns)
      .transpose()
      .cast<double>();
}

/// Steps the reduced model through a history, and calls compare(segment, frame, temperatures,
/// state) at each frame. Where the inputs are constant over several segments, it also goes from the
/// last jump to each segment's end in one call, which takes different time steps. Returns false if
/// the model refuses a step.
template <typename Compare>
bool replay(NetworkStepper& stepper, const History& history, const Compare& compare) {
  std::vector<double> state(stepper.initial_state().begin(), stepper.initial_state().end());
  std::vector<double> at_jump, inputs;
  double held_for = 0;
  bool followed = true;
  history.visit([&](const History::Segment& segment, int frame,
                    std::span<const float> temperatures) {
    const auto reach = [&](std::vector<double>& from, double seconds) {
      followed = followed && stepper.step(from, segment.inputs, seconds).status != Status::refused;
      if (followed) compare(segment, frame, temperatures, from);
    };
    if (std::exchange(inputs, segment.inputs) != segment.inputs) {
      at_jump = state;
      held_for = 0;
    }
    reach(state, segment.seconds / History::frames_per_segment);
    if (frame == History::frames_per_segment && (held_for += segment.seconds) > segment.seconds) {
      auto leaping = at_jump;
      reach(leaping, held_for);
    }
    return followed;
  });
  return followed;
}

/// The errors of a model's field, in the order of the body's own nodes.
class FieldErrors {
 public:
  explicit FieldErrors(const Artifact& artifact)
      : stepper(artifact),
        mesh_node_(artifact.arrays.at("nodes/mesh_node").values),
        field_(mesh_node_.size()),
        errors_(std::ssize(field_)) {}

  const Eigen::ArrayXd& at(const History::Segment& segment, std::span<const float> temperatures,
                           std::span<const double> state) {
    stepper.read_field(0, state, segment.inputs, field_, {});
    for (std::size_t node = 0; node < field_.size(); ++node)
      errors_[node] =
          std::abs(field_[static_cast<std::size_t>(mesh_node_[node])] - temperatures[node]);
    return errors_;
  }

  NetworkStepper stepper;

 private:
  const std::vector<double>& mesh_node_;
  std::vector<double> field_;
  Eigen::ArrayXd errors_;
};

}  // namespace

Eigen::MatrixXd column_features(std::span<const History> histories,
                                const fem::heat::Problem& nominal, int columns) {
  fem::heat::Range range;
  for (const auto& history : histories) range.extend(history.temperatures);
  range.high += 1;
  const int planes = nominal.subdomain().size() / columns;
  StreamedPod pod(columns, 24, 1e-5 * std::sqrt(columns));
  for (const auto& history : histories)
    history.visit([&](const History::Segment&, int, std::span<const float> temperatures) {
      // Enthalpy shows a front, where the heat capacity peaks, that temperature would hide.
      dense::Matrix enthalpies(columns, planes);
      for (std::size_t m = 0; m < nominal.curves.size(); ++m) {
        const auto& capacity = nominal.curves[m]->capacity;
        const double low = capacity(range.low).integral, high = capacity(range.high).integral;
        for (const int node : nominal.body->blocks[m].nodes)
          enthalpies(node / planes, node % planes) =
              (capacity(temperatures[node]).integral - low) / (high - low);
      }
      // Neighbouring planes are nearly equal, so a few suffice.
      for (int plane = 0; plane < planes; plane += 1 + planes / 8) {
        enthalpies.col(plane).array() -= enthalpies.col(plane).mean();
        pod.add({enthalpies.col(plane).data(), static_cast<std::size_t>(columns)});
      }
      return true;
    });
  const auto basis = pod.basis();
  const auto count = std::ssize(basis.strengths);
  return Eigen::Map<const dense::Matrix>(basis.modes.data(), columns, count) *
         Eigen::Map<const dense::Vector>(basis.strengths.data(), count).asDiagonal();
}

Eigen::MatrixXd fit_readout(const Artifact& artifact, std::span<const History> histories,
                            const Eigen::MatrixXd& readout, double tolerance) {
  NetworkStepper stepper(artifact);
  const auto aggregates = readout.cols();
  dense::Matrix squares = dense::Matrix::Zero(aggregates, aggregates);
  dense::Matrix products = dense::Matrix::Zero(aggregates, readout.rows());
  double samples = 1;
  for (const auto& history : histories)
    replay(stepper, history,
           [&](const auto&, int, std::span<const float> temperatures, const auto&) {
             const auto values = stepper.aggregate_temperatures();
             dense::Matrix own = Eigen::Map<const dense::Matrix>(values.data(), aggregates,
                                                                 std::ssize(values) / aggregates);
             const dense::Matrix missed =
                 by_columns(temperatures, readout.rows()) - dense::product(readout, own);
             own.rowwise() -= own.colwise().mean().eval();
             dense::add_square(squares, own, 1);
             products += dense::product(own, missed.transpose());
             samples += static_cast<double>(own.cols());
           });
  squares.diagonal().array() += samples * std::pow(0.05 * tolerance, 2);
  if (!dense::cholesky(squares)) return readout;
  dense::solve_factorised(squares, products);
  products.rowwise() -= products.colwise().mean().eval();
  return readout + products.transpose();
}

ReplayErrors measure_errors(const Artifact& artifact, std::span<const History> histories) {
  FieldErrors field(artifact);
  auto& stepper = field.stepper;
  ReplayErrors errors;
  errors.outputs.resize(stepper.outputs().size());
  std::vector<Estimate> estimates(errors.outputs.size());
  for (const auto& history : histories) {
    double& largest = errors.largest.emplace_back();
    const auto compare = [&](const History::Segment& segment, int frame,
                             std::span<const float> temperatures, std::span<const double> state) {
      const auto& own = field.at(segment, temperatures, state);
      largest = std::max(largest, own.maxCoeff());
      errors.field.push_back({stepper.field_indicators(), std::sqrt(own.square().mean())});
      if (frame < History::frames_per_segment) return;
      stepper.read(state, segment.inputs, estimates);
      for (std::size_t i = 0; i < estimates.size(); ++i) {
        const double value = estimates[i].mean;
        errors.outputs[i].push_back(
            {stepper.output_indicators(i, value), std::abs(value - segment.outputs[i])});
      }
    };
    // A refusal counts as an error of the whole temperature range.
    if (!replay(stepper, history, compare))
      largest = std::max(largest, history.temperatures.span());
  }
  return errors;
}

std::vector<double> column_shares(const Artifact& artifact, std::span<const History> histories,
                                  const ErrorIndicators::Weights& spread) {
  constexpr double margin = 1.3, worst_score = 3.5;
  FieldErrors field(artifact);
  const auto columns = std::ssize(artifact.arrays.at("nodes/sd").values);
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(columns), largest = squares;
  double frames = 1e-300;
  for (const auto& history : histories)
    replay(field.stepper, history,
           [&](const auto& segment, int, auto temperatures, const auto& state) {
             const auto& errors = field.at(segment, temperatures, state);
             const Eigen::ArrayXXd scores =
                 errors.reshaped(errors.size() / columns, columns) /
                 std::sqrt(field.stepper.field_indicators().variance(spread) + 1e-100);
             squares += scores.square().colwise().mean().transpose();
             largest = largest.max(scores.colwise().maxCoeff().transpose());
             ++frames;
           });
  const Eigen::ArrayXd shares = (margin * (squares / frames).sqrt()).max(largest / worst_score);
  return {shares.begin(), shares.end()};
}

}  // namespace fieldcast::rom
