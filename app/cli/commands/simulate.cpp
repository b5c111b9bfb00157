#include <atomic>
#include <csignal>

#include "app/cli/command.hpp"
#include "app/cli/ensemble_options.hpp"
#include "app/cli/request_options.hpp"
#include "app/trainer/trainer.hpp"
#include "core/files.hpp"
#include "twin/links/link.hpp"
#include "twin/records.hpp"
#include "twin/run.hpp"

namespace fieldcast::cli {
namespace {

std::atomic<bool> simulation_interrupted = false;

/// The first signal ends the run after its cycle, and wakes a read that waits for a stream. The
/// second one has its usual effect.
void end_cycles_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { simulation_interrupted = true; };
  action.sa_flags = SA_RESETHAND;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

std::string margin_text(const Json& figure) {
  const auto width = figure.value("half_width", Json());
  return width.is_number() && width > 0 ? fmt::format(" +/- {:.2g}", width.get<double>()) : "";
}

std::string outputs_text(const Json& result, std::string_view indent) {
  std::string text;
  const auto outputs = result.value("outputs", Json::object());
  for (const auto& item : outputs.items()) {
    const auto& output = item.value();
    if (!output.contains("mean") || !output["mean"].is_number()) continue;
    text += fmt::format("{}{} = {}", indent, item.key(),
                        with_unit(output["mean"], output.value("unit", "")));
    text += margin_text(output);
    const auto change =
        result.value("differences", Json::object()).value(item.key(), Json::object());
    if (const auto mean = change.value("mean", Json()); mean.is_number())
      text += fmt::format(" (change {:+.4g}{})", mean.get<double>(), margin_text(change));
    text += '\n';
  }
  if (result.value("status", "ok") != "ok")
    text +=
        fmt::format("{}{}: {}\n", indent, result.value("status", ""), result.value("reason", ""));
  if (result.contains("stopped"))
    text += fmt::format("{}Stopped at {:g}: {}\n", indent, result.value("as_of", 0.0),
                        result.value("stopped", ""));
  return text;
}

std::string simulation_text(const Json& result) {
  if (result.contains("job"))
    return fmt::format("Training data: {}\nSurrogate: {}\n", result.value("results", ""),
                       result.value("artifact", ""));
  auto text = outputs_text(result, "") + describe_findings(result);
  for (const auto& scenario : result.value("scenarios", Json::array()))
    text +=
        fmt::format("What if {}:\n{}", scenario.value("name", ""), outputs_text(scenario, "  "));
  if (const auto cycles = result.value("cycles", Json()); cycles.is_object())
    text +=
        fmt::format("Cycles: {} ok, {} uncertain, {} refused, {} dropped\n", cycles["ok"].dump(),
                    cycles["uncertain"].dump(), cycles["refused"].dump(), cycles["dropped"].dump());
  const auto readings = result.value("readings", Json::object());
  if (std::ranges::any_of(std::array{"skipped", "repeated", "reordered", "garbled"},
                          [&](const char* key) { return readings.value(key, 0) > 0; }))
    text += fmt::format("Readings: {} taken, {} skipped, {} repeated, {} reordered, {} garbled\n",
                        readings["taken"].dump(), readings["skipped"].dump(),
                        readings["repeated"].dump(), readings["reordered"].dump(),
                        readings["garbled"].dump());
  const auto residuals = result.value("residuals", Json::object());
  for (const auto& item : residuals.items())
    text += fmt::format("Residual of {}: bias {:.3g}, rms {:.3g}, worst {:.3g}\n", item.key(),
                        item.value().value("bias", 0.0), item.value().value("rms", 0.0),
                        item.value().value("worst", 0.0));
  if (const auto timing = result.value("timing", Json()); timing.is_object())
    text += fmt::format("Worst lag {:.3g} s; {} overruns, {} alarms\n",
                        timing["lag"].value("worst", 0.0), timing["overruns"].dump(),
                        timing["alarms"].dump());
  return text;
}

class Simulate final : public Command {
 public:
  Usage usage() override {
    auto options = request_.options();
    for (auto& option : ensemble_.options()) options.push_back(std::move(option));
    options.insert(
        options.end(),
        {{"--records", &records_,
          "Write every record to this CSV or JSON file, or to link:NAME; may be repeated", false,
          true},
         {"--provenance", &provenance_, "Write what `reproduce` needs to this JSON file"},
         {"--retrain", &retraining_, "While shadowing, retrain under this policy file"},
         {"--threads", &threads_, "Threads (default: one for each core)"},
         json_option(json_)});
    return {"simulate", "Simulate a model: predict, compare scenarios, or follow measurements",
            options};
  }

  Exit run() override {
    auto request = request_.request();
    if (auto ensemble = ensemble_.json(); !ensemble.empty())
      request["ensemble"] = std::move(ensemble);
    twin::Services services{.notify = note,
                            .threads = threads_,
                            .should_stop = [] { return simulation_interrupted.load(); },
                            .trainer = app::job_trainer(request.value("store", "")),
                            .retraining = retraining_};
    auto others = request_.files_read();
    others.push_back(retraining_);
    std::unique_ptr<twin::Sink> sink;
    for (const auto& target : records_) {
      if (const auto link = twin::link_name_in(target)) {
        request["records"].push_back(*link);
        continue;
      }
      if (sink) throw InputError({.key = "--records"}, "names two files. Leave one out.");
      check_output_file("--records", target, others);
      others.emplace_back(target);
      services.records = (sink = twin::file_sink(target)).get();
    }
    if (!provenance_.empty()) {
      check_output_file("--provenance", provenance_, others);
      services.tape = std::filesystem::path(provenance_).replace_extension("readings.jsonl");
    }
    if (request.contains("readings") || request.contains("pace")) end_cycles_on_signals();

    const auto result = twin::run(request, services);
    if (!provenance_.empty())
      write_file(
          provenance_,
          result.value("provenance", Json()).dump(2, ' ', false, Json::error_handler_t::replace));
    json_ ? print_json(result) : fmt::print("{}", simulation_text(result));
    const bool is_refused =
        result.value("status", "") == "refused" && !request.contains("readings");
    return is_refused ? Exit::refused : Exit::done;
  }

 private:
  RequestOptions request_;
  EnsembleOptions ensemble_;
  std::vector<std::string> records_;
  std::filesystem::path provenance_;
  std::filesystem::path retraining_;
  int threads_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_simulate() { return std::make_unique<Simulate>(); }

}  // namespace fieldcast::cli
