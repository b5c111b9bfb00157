#include "core/model.hpp"

#include <stdexcept>

#include "core/stopwatch.hpp"

namespace fieldcast {

std::vector<Result> Model::run(std::span<const Request> requests) {
  std::vector<Result> results;
  for (const auto& request : requests) {
    const Stopwatch stopwatch;
    try {
      results.push_back(solve_or_fail(request));
    } catch (const std::runtime_error& error) {
      results.push_back({.failure = error.what()});
    }
    results.back().seconds = stopwatch.seconds();
  }
  return results;
}

}  // namespace fieldcast
