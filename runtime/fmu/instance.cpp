#include "runtime/fmu/instance.hpp"

#ifndef _WIN32
#include <dlfcn.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/files.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/fmu/layout.hpp"
#include "runtime/format/entries.hpp"

namespace fieldcast::fmu {
namespace {

enum Slot : std::size_t { time_slot, skipped_slot, step_status_slot, first_input_slot };

/// Whether this processor has all the instruction sets that the exporter listed for tuned.so.
[[maybe_unused]] bool can_run_tuned(const Json& facts) {
  const std::set<std::string> needed = facts.at("processor_features");
  const auto present = processor_features();
  return !needed.empty() &&
         std::includes(present.begin(), present.end(), needed.begin(), needed.end());
}

[[noreturn]] void reject_reference(unsigned reference, std::string_view kind) {
  throw InputError({}, "the value reference {} is no {} of this FMU. See modelDescription.xml.",
                   reference, kind);
}

const Instance::Snapshot& snapshot_at(const void* snapshot, std::size_t size) {
  const auto* values = static_cast<const Instance::Snapshot*>(snapshot);
  if (values == nullptr || values->size() != size)
    throw InputError({}, "the FMU state is not one of this FMU. Get one from it first.");
  return *values;
}

}  // namespace

Instance::Instance(const std::filesystem::path& resources, std::string_view token, Log log)
    : log(std::move(log)) {
  const auto facts = Json::parse(read_file(resources / facts_file));
  if (facts.at("token") != token)
    throw InputError({resources.string()},
                     "belongs to another model description. Export the FMU again.");
  parent_ = facts.at("parent");
  parent_digest_ = facts.at("parent_digest");

  const auto folder = resources / artifact_folder;
#ifndef _WIN32
  if (can_run_tuned(facts))
    if (void* library = dlopen((resources / tuned_library).c_str(), RTLD_NOW | RTLD_LOCAL)) {
      library_.reset(library, dlclose);
      if (void* make = dlsym(library, "fieldcast_tuned_stepper"))
        stepper_.reset(reinterpret_cast<StepperMaker*>(make)(folder.c_str()));
    }
#endif
  if (!stepper_) stepper_ = make_stepper(load_unpacked(folder));
  estimates_.resize(stepper_->outputs().size());
  reset();
}

std::span<double> Instance::inputs() {
  return std::span(values_).subspan(first_input_slot, stepper_->inputs().size());
}

std::span<double> Instance::state() {
  return std::span(values_).subspan(first_input_slot + stepper_->inputs().size());
}

void Instance::reset() {
  values_.assign(first_input_slot, 0);
  for (const auto& input : stepper_->inputs()) values_.push_back(input.nominal);
  const auto initial = stepper_->initial_state();
  values_.insert(values_.end(), initial.begin(), initial.end());
  step_verdict_ = {};
  outputs_are_current_ = is_refusing_ = false;
}

void Instance::set_time(double seconds) { values_[time_slot] = seconds; }

void Instance::set_reals(std::span<const unsigned> references, const double* values) {
  for (const std::size_t reference : references) {
    if (reference < first_input || reference - first_input >= inputs().size())
      reject_reference(reference, "input");
    auto& input = inputs()[reference - first_input];
    outputs_are_current_ = outputs_are_current_ && input == *values;
    input = *values++;
  }
}

void Instance::get_reals(std::span<const unsigned> references, double* values) {
  const auto first_output = first_input + inputs().size();
  const auto first_part = first_output + 4 * estimates_.size();
  for (const std::size_t reference : references) {
    if (reference == time) {
      *values++ = values_[time_slot];
    } else if (reference < first_input || reference >= first_part + 2 * estimates_.size()) {
      reject_reference(reference, "real variable");
    } else if (reference < first_output) {
      *values++ = inputs()[reference - first_input];
    } else if (reference < first_part) {
      update_outputs();
      const auto& own = estimates_[(reference - first_output) / 4];
      *values++ = std::array{own.mean, own.sd, own.low, own.high}[(reference - first_output) % 4];
    } else {
      update_outputs();
      const auto& own = estimates_[(reference - first_part) / 2];
      *values++ = (reference - first_part) % 2 == 0 ? own.model : own.mesh;
    }
  }
}

void Instance::get_integers(std::span<const unsigned> references, int* values) {
  for (const auto reference : references) {
    if (reference != status) reject_reference(reference, "integer");
    update_outputs();
    *values++ = static_cast<int>(present_status());
  }
}

void Instance::get_strings(std::span<const unsigned> references, const char** values) {
  update_outputs();
  reason_ = present_reason();
  for (const auto reference : references) {
    if (reference < reason || reference > parent_digest) reject_reference(reference, "string");
    *values++ = std::array{&reason_, &parent_, &parent_digest_}[reference - reason]->c_str();
  }
}

FmiStatus Instance::step(double from, double seconds) {
  check_step_length(seconds);
  const auto verdict = stepper_->step(state(), inputs(), seconds);
  const bool refused = verdict.status == Status::refused;
  values_[time_slot] = from + seconds;
  if (!state().empty()) {
    step_verdict_ = verdict;
    values_[step_status_slot] = static_cast<int>(verdict.status);
    values_[skipped_slot] += refused ? seconds : 0;
    outputs_are_current_ = false;
  }
  if (std::exchange(is_refusing_, refused) || !refused) return done;
  log(warned, fmt::format("refused at {:g} s: {}", from, stepper_->reason(verdict)).c_str());
  return warned;
}

void Instance::update_outputs() {
  if (std::exchange(outputs_are_current_, true)) return;
  read_verdict_ = stepper_->read(state(), inputs(), estimates_);
  if (present_status() == Status::refused)
    std::fill(estimates_.begin(), estimates_.end(), no_estimate);
}

Status Instance::present_status() const {
  const auto stepped = values_[step_status_slot] > 1 ? Status::refused
                       : values_[step_status_slot] > 0 || values_[skipped_slot] > 0
                           ? Status::uncertain
                           : Status::ok;
  return std::max(read_verdict_.status, stepped);
}

std::string Instance::present_reason() const {
  if (present_status() == read_verdict_.status) return stepper_->reason(read_verdict_);
  if (present_status() == step_verdict_.status) return stepper_->reason(step_verdict_);
  if (values_[skipped_slot] == 0) return "the step that led to this state was uncertain";
  return fmt::format("the state missed {:g} s of refused steps", values_[skipped_slot]);
}

void Instance::save(void** snapshot) const {
  if (*snapshot == nullptr) *snapshot = new Snapshot;
  *static_cast<Snapshot*>(*snapshot) = values_;
}

void Instance::restore(const void* snapshot) {
  values_ = snapshot_at(snapshot, values_.size());
  step_verdict_ = {};
  outputs_are_current_ = false;
}

void Instance::serialize(const void* snapshot, void* bytes, std::size_t size) const {
  if (size < snapshot_bytes()) throw InputError({}, "a state needs {} bytes.", snapshot_bytes());
  std::memcpy(bytes, snapshot_at(snapshot, values_.size()).data(), snapshot_bytes());
}

void Instance::deserialize(const void* bytes, std::size_t size, void** snapshot) const {
  if (size != snapshot_bytes())
    throw InputError({}, "a state of this FMU has {} bytes, not {}.", snapshot_bytes(), size);
  auto values = std::make_unique<Snapshot>(values_.size());
  std::memcpy(values->data(), bytes, size);
  *snapshot = values.release();
}

}  // namespace fieldcast::fmu
