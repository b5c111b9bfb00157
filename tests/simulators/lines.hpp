#pragma once

#include "tests/simulators/models.hpp"

namespace fieldcast::test {

/// A source, a machine and a sink, with changes.
inline std::string line_with(const std::string& changes) {
  auto model = Json::parse(R"({
    "objects": {"In": {"class": "Source"}, "M": {"class": "Machine", "time": 1}, "Out": {"class": "Sink"}},
    "links": [["In", "M", "Out"]]})");
  model.merge_patch(Json::parse(changes));
  return model.dump();
}

inline Json statistics_at(double horizon, const std::string& changes) {
  return Drive(plant(line_with(changes))).to(horizon).findings()["objects"];
}

}  // namespace fieldcast::test
