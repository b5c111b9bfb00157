#include <algorithm>
#include <cmath>
#include <limits>

#include "core/names.hpp"
#include "core/section.hpp"
#include "core/settings.hpp"
#include "surrogate/fit.hpp"

namespace fieldcast {
namespace {

const std::vector<std::string> type_choices{"kriging", "polynomial"};
const std::vector<std::string> trend_choices{"auto", "constant", "linear", "quadratic"};
constexpr std::size_t least_exact_limit = 100;

std::vector<std::string> kernel_choices() {
  auto kernels = kernel_names();
  kernels.insert(kernels.begin(), "auto");
  return kernels;
}

}  // namespace

void check_fit_options(const FitOptions& options) {
  const auto check = [](const char* key, const std::string& word, const auto& choices) {
    if (std::find(choices.begin(), choices.end(), word) == choices.end())
      throw InputError({.key = key}, "'{}' is unknown. {}", word, suggest(word, choices));
  };
  check("type", options.type, type_choices);
  check("kernel", options.kernel, kernel_choices());
  check("trend", options.trend, trend_choices);
  if (options.degree < 0 || (options.degree > 0 && options.type != "polynomial"))
    throw InputError({.key = "degree"}, "must be positive, and needs the type 'polynomial'.");
  if (options.exact_limit < least_exact_limit)
    throw InputError({.key = "exact_limit"}, "must be at least {}.", least_exact_limit);
  for (const auto& [name, limit] : options.spread_limits)
    if (!(limit > 0) || !std::isfinite(limit))
      throw InputError({.key = name}, "has the spread limit {}. Give a positive number.", limit);
}

FitOptions read_fit_options(const Section& study, std::span<const Output> outputs) {
  FitOptions options;
  const auto found = study.find("surrogate");
  if (!found) return options;
  const auto section = found->section();

  if (const auto type = section.find("type")) options.type = type->choice(type_choices);
  if (const auto kernel = section.find("kernel")) options.kernel = kernel->choice(kernel_choices());
  if (const auto trend = section.find("trend")) options.trend = trend->choice(trend_choices);
  if (const auto degree = section.find("degree")) {
    options.degree = static_cast<int>(degree->integer(1, 6));
    if (options.type != "polynomial")
      throw InputError(degree->place(), "is for polynomials. Add type = \"polynomial\".");
  }
  if (const auto warp = section.find("warp")) options.warp = warp->flag();
  if (const auto calibrate = section.find("calibrate")) options.calibrate = calibrate->flag();
  if (const auto limit = section.find("exact_limit"))
    options.exact_limit = limit->integer(least_exact_limit, 10'000);
  if (const auto seed = section.find("seed"))
    options.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());

  if (const auto limits = section.find("spread_limit"))
    for (const auto& [name, limit] : entries_by_output(*limits, names_of(outputs)))
      options.spread_limits[name] = limit.positive_number();
  return options;
}

}  // namespace fieldcast
