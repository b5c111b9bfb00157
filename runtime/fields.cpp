#include "runtime/fields.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "core/error.hpp"
#include "runtime/format/artifact_reader.hpp"
#include "runtime/heat/network_stepper.hpp"
#include "runtime/modal/modal_fields.hpp"
#include "runtime/parametric/parametric_stepper.hpp"
#include "runtime/surrogate/field_surrogate.hpp"
#include "runtime/validity/guard.hpp"

namespace fieldcast {
namespace {

std::unique_ptr<FieldReader> field_reader_of_kind(const Artifact& artifact) {
  const auto& kind = artifact.manifest.kind;
  if (kind == "modal") return make_modal_field_reader(artifact);
  if (kind == "stepping") return std::make_unique<NetworkStepper>(artifact);
  if (kind == "parametric" && artifact.arrays.contains("grid/points"))
    return make_parametric_fields(artifact);
  if (kind == "surrogate" && !artifact.manifest.fields.empty())
    return make_field_surrogate(artifact);
  return nullptr;
}

}  // namespace

bool FieldReader::can_fill(const Verdict& verdict, std::size_t field, std::span<double> mean,
                           std::span<double> sd) const {
  if (mean.size() != size_of(field) || (!sd.empty() && sd.size() != mean.size()))
    throw std::invalid_argument("The spans do not match the field's nodes and components.");
  if (verdict.status != Status::refused) return true;
  for (const auto values : {mean, sd})
    std::fill(values.begin(), values.end(), std::numeric_limits<double>::quiet_NaN());
  return false;
}

std::unique_ptr<FieldReader> make_field_reader(const Artifact& artifact) {
  try {
    if (auto reader = field_reader_of_kind(artifact))
      return with_guard(std::move(reader), artifact);
  } catch (const Json::exception& error) {
    reject_incomplete(artifact, error);
  }
  throw InputError({artifact.file},
                   "holds no fields. Run its study with [reduced] type = \"field\", \"stepping\", "
                   "\"modal\" or \"parametric\", and without `fields = false`.");
}

}  // namespace fieldcast
