#include "fem/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/digest.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

// The file: a line with the format and the run's key, a line with the digest of the rest, and then
// each array behind its length, all as doubles.

namespace fieldcast::fem {
namespace {

constexpr std::string_view checkpoint_mark = "fieldcast checkpoint ";

}  // namespace

std::string seal(const std::string& header, std::string_view body) {
  return (header + digest(body) + '\n').append(body);
}

std::optional<std::string_view> unseal(std::string_view bytes, std::string_view header) {
  const auto end_of_digest = bytes.find('\n', header.size());
  if (!bytes.starts_with(header) || end_of_digest == bytes.npos) return std::nullopt;
  const auto body = bytes.substr(end_of_digest + 1);
  if (bytes.substr(header.size(), end_of_digest - header.size()) != digest(body))
    return std::nullopt;
  return body;
}

Checkpoint::Checkpoint(MPI_Comm comm, const Request& request, const std::string& model)
    : comm_(comm),
      path_(request.checkpoint),
      header_(fmt::format(
          "{}1 {}\n", checkpoint_mark,
          digest(fmt::format("{} {} {} {} {}", model, fmt::join(request.inputs, ","),
                             request.fidelity.mesh, request.fidelity.time, request.seed)))) {}

std::optional<Checkpoint::State> Checkpoint::load() const {
  if (path_.empty() || !std::filesystem::exists(path_)) return std::nullopt;
  const auto file = read_file(path_);
  if (!file.empty() && !file.starts_with(checkpoint_mark))
    throw InputError({path_.string()},
                     "is not a checkpoint, and would be overwritten. Name another file.");
  const auto body = unseal(file, header_);
  if (!body) return std::nullopt;

  std::vector<double> numbers(body->size() / sizeof(double));
  std::memcpy(numbers.data(), body->data(), body->size());
  State state;
  for (auto next = numbers.begin(); next < numbers.end(); next += std::ssize(state.back()) + 1)
    state.emplace_back(next + 1, next + 1 + static_cast<std::ptrdiff_t>(*next));
  return state;
}

bool Checkpoint::due() const {
  if (path_.empty()) return false;
  int late = since_saved_.seconds() > interval_ ? 1 : 0;
  MPI_Bcast(&late, 1, MPI_INT, 0, comm_);
  return late == 1;
}

void Checkpoint::save(const State& state) {
  int rank = 0;
  MPI_Comm_rank(comm_, &rank);
  if (path_.empty() || rank != 0) return;
  const Stopwatch saving;
  std::vector<double> numbers;
  for (const auto& array : state) {
    numbers.push_back(static_cast<double>(array.size()));
    numbers.insert(numbers.end(), array.begin(), array.end());
  }
  const std::string_view body(reinterpret_cast<const char*>(numbers.data()),
                              numbers.size() * sizeof(double));
  write_file(path_, seal(header_, body));
  interval_ = std::max(1.0, 100 * saving.seconds());
  since_saved_ = {};
}

}  // namespace fieldcast::fem
