#include "fem/checkpoint.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/units.hpp"

// The file: a line with the format and the run's key, a line with the digest of the rest, and then
// CBOR. The key covers the solver's revision, so another release never reads the CBOR.

namespace fieldcast::fem {
namespace {

constexpr std::string_view checkpoint_mark = "fieldcast checkpoint ";

/// The payload of a checkpoint file, or nothing if its header differs or its digest is wrong.
std::optional<std::string_view> unseal(std::string_view bytes, std::string_view header) {
  const auto end_of_digest = bytes.find('\n', header.size());
  if (!bytes.starts_with(header) || end_of_digest == bytes.npos) return std::nullopt;
  const auto body = bytes.substr(end_of_digest + 1);
  if (bytes.substr(header.size(), end_of_digest - header.size()) != digest(body))
    return std::nullopt;
  return body;
}

}  // namespace

double read_checkpoint_interval(const Section& model) {
  const auto setting = model.find("checkpoint_interval");
  return setting ? measured(*setting, measures::time).positive_number() : 60;
}

Checkpoint::Checkpoint(const Communicator& team, const Request& request, std::string_view model,
                       double interval)
    : team_(team),
      path_(request.checkpoint),
      header_(fmt::format(
          "{}1 {}\n", checkpoint_mark,
          digest(fmt::format("{} {} {} {} {}", model, fmt::join(request.inputs, ","),
                             request.fidelity.mesh, request.fidelity.time, request.seed)))),
      interval_(interval) {}

std::optional<nlohmann::json> Checkpoint::load() {
  // If only some ranks see the file, all of them must fail, or their collective calls would hang.
  if (path_.empty() || team_.max(exists(path_) ? 1 : 0) == 0) return std::nullopt;
  std::string bytes;
  team_.together([&] { bytes = read_file(path_); });
  if (bytes.empty()) return std::nullopt;
  if (!bytes.starts_with(checkpoint_mark))
    throw InputError({path_.string()},
                     "is not a checkpoint, and would be overwritten. Name another file.");
  const auto body = unseal(bytes, header_);
  if (!body) {
    notes_.emplace_back("The checkpoint is damaged or of another run, so this one began anew.");
    return std::nullopt;
  }
  auto saved = nlohmann::json::from_cbor(*body);
  notes_.push_back(fmt::format("Resumed at t = {:g} s.", saved.at("time").get<double>()));
  return std::make_optional(std::move(saved.at("state")));
}

bool Checkpoint::due() const {
  return !path_.empty() && team_.max(since_saved_.seconds()) >= interval_;
}

void Checkpoint::save(double time, const std::function<nlohmann::json()>& state) {
  if (path_.empty()) return;
  team_.on_first_rank([&] {
    nlohmann::json saved{{"time", time}};
    saved["state"] = state();
    std::string body;
    nlohmann::json::to_cbor(saved, body);
    write_file(path_, header_ + digest(body) + '\n' + body);
  });
  since_saved_ = {};
}

void Checkpoint::remove() const {
  if (!path_.empty()) team_.on_first_rank([&] { std::filesystem::remove(path_); });
}

}  // namespace fieldcast::fem
