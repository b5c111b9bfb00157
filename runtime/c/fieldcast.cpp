#include "runtime/c/fieldcast.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <mutex>

#include "core/version.hpp"
#include "runtime/artifact.hpp"
#include "runtime/evaluator.hpp"
#include "runtime/store.hpp"

using fieldcast::Estimate;
using fieldcast::Verdict;

static_assert(static_cast<int>(fieldcast::Status::refused) == FIELDCAST_REFUSED);

struct __attribute__((visibility("hidden"))) fieldcast_handle {
  template <typename Source>
  explicit fieldcast_handle(const Source& source) : evaluator(source) {
    for (const auto& input : evaluator.model().inputs())
      inputs.push_back(
          {input.name.c_str(), input.unit.c_str(), input.low, input.high, input.nominal});
    for (const auto& output : evaluator.model().outputs())
      outputs.push_back({output.name.c_str(), output.unit.c_str(), NAN, NAN, NAN});
  }

  static inline std::atomic<std::uint64_t> opened = 0;
  /// Identifies the handle. Unlike its address, a number is never reused.
  const std::uint64_t number = ++opened;
  fieldcast::Evaluator evaluator;
  std::span<const double> initial_state = evaluator.model().initial_state();
  std::vector<fieldcast_variable> inputs;
  std::vector<fieldcast_variable> outputs;
  std::vector<Estimate> estimates = std::vector<Estimate>(evaluator.model().outputs().size());
  std::mutex turn;
};

namespace {

using Text = std::array<char, 1024>;

thread_local Text last_error{};
thread_local Text last_reason{};
thread_local struct {
  std::uint64_t handle = 0;
  Verdict verdict;
} last_call;

const char* keep(Text& text, const char* message) {
  std::snprintf(text.data(), text.size(), "%s", message);
  return text.data();
}

template <typename Result, typename Call>
Result guarded(Result on_failure, const Call& call) noexcept {
  try {
    return call();
  } catch (const std::exception& error) {
    keep(last_error, error.what());
  }
  return on_failure;
}

const fieldcast_handle* peek(const fieldcast_model* model) {
  return reinterpret_cast<const fieldcast_handle*>(model);
}

fieldcast_handle& handle_of(const fieldcast_model* model) {
  if (model == nullptr) throw std::invalid_argument("The model is NULL. Open one first.");
  return *const_cast<fieldcast_handle*>(peek(model));
}

template <typename T>
std::span<T> array_of(T* values, std::size_t size) {
  if (values == nullptr && size > 0) throw std::invalid_argument("An array is NULL. Supply it.");
  return {values, size};
}

void hand_over(std::span<const Estimate> results, fieldcast_estimate* estimates,
               fieldcast_parts* parts) {
  auto to = array_of(estimates, results.size()).begin();
  for (const auto& [mean, sd, low, high, model, mesh] : results) {
    *to++ = {mean, sd, low, high};
    if (parts != nullptr) *parts++ = {model, mesh};
  }
}

template <typename Call>
fieldcast_status in_turn(fieldcast_model* model, const Call& call) {
  return guarded(FIELDCAST_ERROR, [&] {
    auto& handle = handle_of(model);
    const std::lock_guard lock(handle.turn);
    const Verdict verdict = call(handle);
    last_call = {handle.number, verdict};
    return static_cast<fieldcast_status>(verdict.status);
  });
}

template <typename Source>
fieldcast_model* new_model(const Source& source) {
  return reinterpret_cast<fieldcast_model*>(new fieldcast_handle(source));
}

}  // namespace

const char* fieldcast_version() { return fieldcast::version().data(); }
const char* fieldcast_error() { return last_error.data(); }

fieldcast_model* fieldcast_open(const char* artifact, const char* store) {
  return guarded<fieldcast_model*>(nullptr, [&] {
    if (artifact == nullptr) throw std::invalid_argument("The artifact is NULL. Name one.");
    return new_model(fieldcast::load_artifact(
        fieldcast::resolve_artifact(artifact, store != nullptr ? store : "")));
  });
}

fieldcast_model* fieldcast_copy(const fieldcast_model* model) {
  return guarded<fieldcast_model*>(nullptr, [&] { return new_model(handle_of(model).evaluator); });
}

void fieldcast_close(fieldcast_model* model) { delete peek(model); }

size_t fieldcast_input_count(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->inputs.size() : 0;
}
size_t fieldcast_output_count(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->outputs.size() : 0;
}
size_t fieldcast_state_size(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->initial_state.size() : 0;
}
const fieldcast_variable* fieldcast_inputs(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->inputs.data() : nullptr;
}
const fieldcast_variable* fieldcast_outputs(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->outputs.data() : nullptr;
}
const double* fieldcast_initial_state(const fieldcast_model* model) {
  return model != nullptr ? peek(model)->initial_state.data() : nullptr;
}

fieldcast_status fieldcast_predict(fieldcast_model* model, const double* inputs,
                                   fieldcast_estimate* estimates) {
  return fieldcast_predict_parts(model, inputs, estimates, nullptr);
}

fieldcast_status fieldcast_predict_parts(fieldcast_model* model, const double* inputs,
                                         fieldcast_estimate* estimates, fieldcast_parts* parts) {
  return in_turn(model, [&](fieldcast_handle& handle) {
    const auto verdict =
        handle.evaluator.predict(array_of(inputs, handle.inputs.size()), handle.estimates);
    hand_over(handle.estimates, estimates, parts);
    return verdict;
  });
}

fieldcast_status fieldcast_predict_many(const fieldcast_model* model, size_t count,
                                        const double* inputs, fieldcast_estimate* estimates,
                                        fieldcast_status* statuses, int threads) {
  return fieldcast_predict_many_parts(model, count, inputs, estimates, nullptr, statuses, threads);
}

fieldcast_status fieldcast_predict_many_parts(const fieldcast_model* model, size_t count,
                                              const double* inputs, fieldcast_estimate* estimates,
                                              fieldcast_parts* parts, fieldcast_status* statuses,
                                              int threads) {
  return guarded(FIELDCAST_ERROR, [&] {
    const auto& handle = handle_of(model);
    const auto results = array_of(statuses, count);
    std::vector<Verdict> verdicts(count);
    std::vector<Estimate> answers(count * handle.outputs.size());
    handle.evaluator.predict(array_of(inputs, count * handle.inputs.size()), answers, verdicts, 0,
                             threads);
    hand_over(answers, estimates, parts);
    auto worst = FIELDCAST_OK;
    for (std::size_t i = 0; i < count; ++i)
      worst = std::max(worst, results[i] = static_cast<fieldcast_status>(verdicts[i].status));
    return worst;
  });
}

fieldcast_status fieldcast_step(fieldcast_model* model, double* state, const double* inputs,
                                double seconds) {
  return in_turn(model, [&](fieldcast_handle& handle) {
    fieldcast::check_step_length(seconds);
    return handle.evaluator.stepper().step(array_of(state, handle.initial_state.size()),
                                           array_of(inputs, handle.inputs.size()), seconds);
  });
}

fieldcast_status fieldcast_read(fieldcast_model* model, const double* state, const double* inputs,
                                fieldcast_estimate* estimates) {
  return fieldcast_read_parts(model, state, inputs, estimates, nullptr);
}

fieldcast_status fieldcast_read_parts(fieldcast_model* model, const double* state,
                                      const double* inputs, fieldcast_estimate* estimates,
                                      fieldcast_parts* parts) {
  return in_turn(model, [&](fieldcast_handle& handle) {
    const auto verdict =
        handle.evaluator.stepper().read(array_of(state, handle.initial_state.size()),
                                        array_of(inputs, handle.inputs.size()), handle.estimates);
    hand_over(handle.estimates, estimates, parts);
    return verdict;
  });
}

const char* fieldcast_reason(const fieldcast_model* model) {
  return guarded("", [&] {
    const auto& handle = handle_of(model);
    if (last_call.handle != handle.number) return "";
    return keep(last_reason, handle.evaluator.model().reason(last_call.verdict).c_str());
  });
}
