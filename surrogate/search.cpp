#include "surrogate/search.hpp"

#include <algorithm>
#include <cmath>

#include "surrogate/fit.hpp"
#include "surrogate/tuning.hpp"

namespace fieldcast {

std::vector<std::string> kernel_names() {
  std::vector<std::string> names;
  for (const bool additive : {false, true})
    for (std::size_t profile = 0; profile < profile_names.size(); ++profile)
      names.push_back(Recipe{static_cast<Profile>(profile), additive}.kernel_name());
  return names;
}

std::vector<Candidate> search_candidates(const Samples& samples, const FitOptions& options) {
  std::vector<Candidate> found;
  for (const auto profile : {Profile::matern52, Profile::gaussian}) {
    const auto plain = tune({{profile}, samples}, samples);
    for (const bool additive : {false, true})
      found.push_back(tune(
          Candidate({profile, additive, 0, options.warp, options.warp}, samples).inherit(plain),
          samples));
    found.push_back(plain);
  }
  return found;
}

}  // namespace fieldcast
