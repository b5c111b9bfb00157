#include "twin/records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

#include "core/digest.hpp"
#include "core/table.hpp"

namespace fieldcast::twin {
namespace {

class CsvSink final : public Sink {
 public:
  explicit CsvSink(std::filesystem::path file) : file_(std::move(file)) {
    for (const char* column :
         {"name", "value", "sd", "low", "high", "unit", "as_of", "issued", "mode", "model",
          "version", "asset", "run", "scenario", "quality", "reason", "provenance", "inputs"})
      csv_.text(column);
    csv_.end_row();
  }

  void write(const Record& record) override {
    const auto& [mean, sd, low, high] = record.value;
    const auto& binding = record.binding;
    csv_.text(record.name).number(mean).number(sd).number(low).number(high).text(record.unit);
    csv_.number(record.as_of).number(record.issued).text(record.mode);
    csv_.text(binding.model).number(binding.version).text(binding.asset).text(binding.run);
    csv_.text(binding.scenario).text(to_string(record.quality)).text(record.reason);
    csv_.text(record.provenance).text(origin_names[static_cast<int>(record.inputs)]).end_row();
    if (++rows_ % 4096 == 0) flush();
  }

  void flush() override {
    if (!stream_.is_open()) stream_.open(file_, std::ios::binary);
    if (!(stream_ << csv_.take() << std::flush))
      throw WorkError("{}: cannot be written: {}. Check the folder and its free space.",
                      file_.string(), std::strerror(errno));
  }

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
  TableWriter csv_;
  std::size_t rows_ = 0;
};

}  // namespace

std::unique_ptr<Sink> csv_sink(const std::filesystem::path& file) {
  return std::make_unique<CsvSink>(file);
}

void Answer::take(Simulator& simulator, const Timetable& timetable, Quality way) {
  const auto& model = simulator.description();
  instant = simulator.instant();
  if (!model.modes.empty()) mode = simulator.state().mode;
  inputs = timetable.weakest_origin();
  quality = std::move(way);
  estimates.assign(model.outputs.size(), {NAN, NAN, NAN, NAN});
  if (quality.status != Status::refused)
    keep_worse(quality, simulator.read(timetable.values(), estimates));
}

void RunningDigest::add(std::span<const double> numbers) {
  for (double number : numbers) {
    if (std::isnan(number)) number = NAN;  // It has many spellings.
    pending_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  if (pending_.size() > 1 << 16) pending_ = value();
}

std::string RunningDigest::value() const { return digest(pending_); }

Recorder::Recorder(Sink* sink, std::string asset, std::string run)
    : sink_(sink), asset_(std::move(asset)), run_(std::move(run)) {}

Record Recorder::record_of(const Description& model, const Answer& answer) const {
  return {.as_of = answer.instant,
          .issued = answer.instant,
          .mode = answer.mode,
          .binding = {model.name, model.version, asset_, run_, scenario},
          .quality = answer.quality.status,
          .reason = answer.quality.reason,
          .inputs = answer.inputs};
}

void Recorder::write(const Description& model, const Answer& answer, double issued) {
  auto record = record_of(model, answer);
  record.issued = issued;
  record.provenance = issued < answer.instant ? "forecast" : "simulated";
  for (std::size_t i = 0; i < model.outputs.size(); ++i) {
    record.name = model.outputs[i].name;
    record.unit = model.outputs[i].unit;
    record.value = answer.estimates[i];
    write(record);
  }
}

void Recorder::write(const Record& record) {
  digest_.add(std::array{record.as_of, record.value.mean, record.value.sd,
                         static_cast<double>(record.quality)});
  ++count_;
  if (sink_ != nullptr) sink_->write(record);
}

void Recorder::flush() {
  if (sink_ != nullptr) sink_->flush();
}

}  // namespace fieldcast::twin
