#include "twin/records.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/digest.hpp"
#include "core/table.hpp"
#include "twin/links/link.hpp"
#include "twin/readings.hpp"

namespace fieldcast::twin {
namespace {

/// Calls `visit(name, value)` for each field, in the order of a table's columns.
template <typename Visit>
void for_each_field(const Record& record, const Visit& visit) {
  visit("name", record.name);
  visit("value", record.value.mean);
  visit("sd", record.value.sd);
  visit("low", record.value.low);
  visit("high", record.value.high);
  visit("unit", record.unit);
  visit("as_of", record.as_of);
  visit("issued", record.issued);
  visit("mode", record.mode);
  visit("model", record.binding.model);
  visit("version", record.binding.version);
  visit("asset", record.binding.asset);
  visit("run", record.binding.run);
  visit("scenario", record.binding.scenario);
  visit("quality", to_string(record.quality));
  visit("reason", record.reason);
  visit("provenance", record.provenance);
  visit("inputs", origin_names[static_cast<int>(record.inputs)]);
}

class FileSink : public Sink {
 public:
  explicit FileSink(std::filesystem::path file) : file_(std::move(file)) {}

  void write(const Record& record) final {
    add(record);
    if (++rows_ % 4096 == 0) flush();
  }
  [[nodiscard]] std::filesystem::path file() const final { return file_; }

 protected:
  virtual void add(const Record& record) = 0;

  /// The `ending` keeps the file whole meanwhile, and is written over by the next text.
  void append(const std::string& text, std::string_view ending = "") {
    if (!stream_.is_open()) stream_.open(file_, std::ios::binary);
    stream_ << text << ending << std::flush;
    if (!ending.empty()) stream_.seekp(-std::ssize(ending), std::ios::cur);
    if (!stream_)
      throw WorkError("{}: cannot be written: {}. Check the folder and its free space.",
                      file_.string(), std::strerror(errno));
  }

  std::size_t rows_ = 0;

 private:
  std::filesystem::path file_;
  std::ofstream stream_;
};

class CsvSink final : public FileSink {
 public:
  explicit CsvSink(const std::filesystem::path& file) : FileSink(file) {
    for_each_field({}, [&](const char* name, const auto& /*value*/) { csv_.text(name); });
    csv_.end_row();
  }
  void flush() override { append(csv_.take()); }

 private:
  void add(const Record& record) override {
    for_each_field(record, [&]<typename T>(const char* /*name*/, const T& value) {
      if constexpr (std::is_arithmetic_v<T>)
        csv_.number(value);
      else
        csv_.text(value);
    });
    csv_.end_row();
  }

  TableWriter csv_;
};

class JsonSink final : public FileSink {
 public:
  JsonSink(const std::filesystem::path& file, bool is_list)
      : FileSink(file), is_list_(is_list), text_(is_list ? "[" : "") {}
  void flush() override { append(std::exchange(text_, {}), is_list_ ? "\n]\n" : ""); }

 private:
  void add(const Record& record) override {
    if (is_list_) text_ += rows_ > 0 ? ",\n" : "\n";
    text_ += as_json(record).dump(-1, ' ', false, Json::error_handler_t::replace);
    if (!is_list_) text_ += '\n';
  }

  bool is_list_;
  std::string text_;
};

}  // namespace

Json as_json(const Record& record) {
  Json::object_t fields;
  fields.reserve(20);
  for_each_field(record, [&]<typename T>(const char* name, const T& value) {
    if constexpr (std::is_floating_point_v<T>)
      fields.emplace_back(name, std::isfinite(value) ? Json(value) : Json());
    else
      fields.emplace_back(name, value);
  });
  return fields;
}

std::unique_ptr<Sink> file_sink(const std::filesystem::path& file) {
  if (is_json_file(file) || has_json_lines(file))
    return std::make_unique<JsonSink>(file, is_json_file(file));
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
    if (std::isnan(number)) number = NAN;  // NaN has many bit patterns.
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
