#include "rom/heat/replay.hpp"

#include "runtime/network_stepper.hpp"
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

/// Calls compare(leg, frame, temperatures, state) once the model has stepped to each frame. False
/// if it refused on the way.
template <typename Compare>
bool replay(NetworkStepper& stepper, const History& history, const Compare& compare) {
  std::vector<double> state(stepper.initial_state().begin(), stepper.initial_state().end());
  bool followed = true;
  history.visit([&](const History::Leg& leg, int frame, std::span<const float> temperatures) {
    followed = stepper.step(state, leg.inputs, leg.seconds / History::frames_per_leg).status !=
               Status::refused;
    if (followed) compare(leg, frame, temperatures, state);
    return followed;
  });
  return followed;
}

}  // namespace

Eigen::MatrixXd column_features(std::span<const History> histories,
                                const fem::heat::Problem& nominal, int columns) {
  fem::heat::Range range;
  for (const auto& history : histories) range.extend(history.temperatures);
  range.high += 1;
  const int planes = nominal.subdomain().size() / columns;
  StreamedPod pod(columns, 24, 1e-5 * std::sqrt(columns));
  for (const auto& history : histories)
    history.visit([&](const History::Leg&, int, std::span<const float> temperatures) {
      // Enthalpy shows a front, where the heat capacity peaks, that temperature would hide.
      dense::Matrix enthalpies(columns, planes);
      for (std::size_t m = 0; m < nominal.matter.size(); ++m) {
        const auto& capacity = nominal.matter[m]->capacity;
        const double low = capacity(range.low).integral, high = capacity(range.high).integral;
        for (const int node : nominal.body->zones[m].nodes)
          enthalpies(node / planes, node % planes) =
              (capacity(temperatures[node]).integral - low) / (high - low);
      }
      // Neighbouring planes are much alike.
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

Eigen::MatrixXd learn_readout(const Artifact& artifact, std::span<const History> histories,
                              const Eigen::MatrixXd& readout, double tolerance) {
  NetworkStepper stepper(artifact);
  const auto lumps = readout.cols();
  dense::Matrix squares = dense::Matrix::Zero(lumps, lumps);
  dense::Matrix products = dense::Matrix::Zero(lumps, readout.rows());
  double samples = 1;
  for (const auto& history : histories)
    replay(stepper, history,
           [&](const auto&, int, std::span<const float> temperatures, const auto&) {
             const auto values = stepper.lump_temperatures();
             dense::Matrix own =
                 Eigen::Map<const dense::Matrix>(values.data(), lumps, std::ssize(values) / lumps);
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
  NetworkStepper stepper(artifact);
  const auto& mesh_node = artifact.arrays.at("nodes/mesh_node").values;
  const auto columns = artifact.arrays.at("nodes/sd").values.size();
  const auto planes = mesh_node.size() / columns;
  ReplayErrors errors{.columns = std::vector<double>(columns)};
  errors.outputs.resize(stepper.outputs().size());
  std::vector<double> field(mesh_node.size());
  std::vector<Estimate> estimates(errors.outputs.size());
  double samples = 0;
  for (const auto& history : histories) {
    double& largest = errors.largest.emplace_back();
    const auto compare = [&](const History::Leg& leg, int frame,
                             std::span<const float> temperatures, std::span<const double> state) {
      stepper.read_field(0, state, leg.inputs, field, {});
      for (std::size_t node = 0; node < field.size(); ++node) {
        const double error = field[static_cast<std::size_t>(mesh_node[node])] - temperatures[node];
        largest = std::max(largest, std::abs(error));
        errors.columns[node / planes] += error * error;
      }
      samples += static_cast<double>(planes);
      if (frame < History::frames_per_leg) return;
      stepper.read(state, leg.inputs, estimates);
      for (std::size_t i = 0; i < estimates.size(); ++i)
        errors.outputs[i].push_back(std::abs(estimates[i].mean - leg.outputs[i]));
    };
    // To refuse what the full model can do is to be wrong by everything.
    if (!replay(stepper, history, compare))
      largest = std::max(largest, history.temperatures.span());
  }
  for (double& column : errors.columns) column = std::sqrt(column / std::max(samples, 1.0));
  return errors;
}

}  // namespace fieldcast::rom
