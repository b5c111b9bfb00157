#include "fatigue/openfast_output.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <fstream>

#include "core/files.hpp"
#include "core/table.hpp"
#include "core/unit_names.hpp"

namespace fieldcast::fatigue {
namespace {

/// The time and the wanted channels, as a file has them.
struct Columns {
  std::vector<std::string> units;
  std::vector<std::vector<double>> values;
  std::vector<int> lines;  ///< The line of each sample, in a text file.
  double time_resolution = 0;
  std::vector<std::string> header;
};

std::string trimmed(std::string_view text, std::string_view margin) {
  text.remove_prefix(std::min(text.find_first_not_of(margin), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(margin) + 1));
}

std::string unit_in(std::string text) {
  if (text.starts_with('(') || text.starts_with('[')) text = trimmed(text, "()[] ");
  // FAST wrote the dot of a product as one byte of Latin-1.
  if (text.find("·") == std::string::npos) std::ranges::replace(text, '\xB7', ' ');
  return text;
}

/// OpenFAST repeats a channel that its input lists twice, so the first of a name serves.
std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::span<const std::string> header, const Place& file) {
  std::vector<std::size_t> columns;
  for (const auto& name : names) {
    const auto found = std::ranges::find_if(
        header, [&](const std::string& other) { return same_but_for_case(name, other); });
    if (found == header.end()) {
      const auto similar = nearest_word(name, header);
      throw InputError(file, "has no channel '{}'. {}", name,
                       similar.empty() ? "Add it to an OutList, and run OpenFAST again."
                                       : fmt::format("Did you mean '{}'?", similar));
    }
    columns.push_back(found - header.begin());
  }
  return columns;
}

bool ends_its_line(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  const int last = stream.seekg(-1, std::ios::end).get();
  return last == '\n' || last == '\r';
}

Columns read_text_output(const std::filesystem::path& file, std::span<const std::string> names) {
  TableReader table(file, names);
  const auto wanted = find_columns(names, table.columns(), {file.string()});
  if (!table.next() || table.try_number(wanted[0]))
    throw InputError({file.string(), table.place(wanted[0]).line},
                     "has no row of units below the channels' names. Add one, such as (s) (kN-m).");
  Columns columns{.values = std::vector<std::vector<double>>(names.size()),
                  .time_resolution = 1e-4,
                  .header = table.columns()};
  for (const auto column : wanted) columns.units.push_back(unit_in(table.text(column)));

  const auto last = table.columns().size() - 1;
  const auto cut_short = [&] {
    return InputError({file.string(), columns.lines.back()},
                      "is cut short. Wait for OpenFAST to finish, or delete this line. If a second "
                      "file starts here, split the two.");
  };
  // OpenFAST writes every number with as many digits, so a shorter last one is incomplete.
  std::size_t width = 0, width_above = 0;
  bool has_one_width = true;
  while (table.next()) {
    columns.lines.push_back(table.place(last).line);
    has_one_width = has_one_width && (width_above == 0 || width == width_above);
    width_above = std::exchange(width, trimmed(table.text(last), "+-").size());
    if (width == 0) throw cut_short();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (table.text(wanted[i]).starts_with("***"))
        throw InputError(table.place(wanted[i]),
                         "overflowed its format. Widen OutFmt, and run OpenFAST again.");
      columns.values[i].push_back(table.number(wanted[i]));
    }
  }
  if (has_one_width && width < width_above && !ends_its_line(file)) throw cut_short();
  return columns;
}

/// The bytes of a binary file, which are taken in order.
class ByteReader {
 public:
  explicit ByteReader(const std::filesystem::path& file)
      : place{file.string()}, bytes_(read_file(file)) {}

  [[nodiscard]] std::size_t left() const { return bytes_.size() - taken_; }

  std::string_view take(std::size_t size) {
    if (size > left())
      throw InputError(place,
                       "ends within its header, after {} bytes. Copy it again, or rerun "
                       "OpenFAST.",
                       bytes_.size());
    return std::string_view(bytes_).substr(std::exchange(taken_, taken_ + size), size);
  }

  template <typename T>
  static T item(std::string_view bytes, std::size_t index) {
    static_assert(std::endian::native == std::endian::little);
    T value;
    std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
    return value;
  }
  template <typename T>
  T next() {
    return item<T>(take(sizeof(T)), 0);
  }

  template <typename T>
  std::size_t count(std::string_view what, int least) {
    const auto value = next<T>();
    if (value < least)
      throw InputError(place, "states {} {}, so it is empty or damaged. Run OpenFAST again.", value,
                       what);
    return value;
  }

  std::vector<std::string> words(std::size_t count, std::size_t width) {
    const auto bytes = take(count * width);
    std::vector<std::string> found(count);
    for (std::size_t i = 0; i < count; ++i)
      found[i] = trimmed(bytes.substr(i * width, width), {" \0", 2});
    return found;
  }

  Place place;

 private:
  std::string bytes_;
  std::size_t taken_ = 0;
};

enum class FileId : std::int16_t { with_time = 1, without_time, uncompressed, with_name_length };

Columns read_binary_output(const std::filesystem::path& file, std::span<const std::string> names) {
  ByteReader bytes(file);
  const auto id = bytes.next<FileId>();
  if (id < FileId::with_time || id > FileId::with_name_length)
    throw InputError(bytes.place,
                     "starts with the file id {}, but OpenFAST's binary outputs have 1 to 4. If it "
                     "is text, name it .out.",
                     static_cast<int>(id));
  const bool has_times = id == FileId::with_time, is_packed = id != FileId::uncompressed;
  const auto width =
      id == FileId::with_name_length ? bytes.count<std::int16_t>("letters to a name", 1) : 10;
  const auto channels = bytes.count<std::int32_t>("channels", 1);
  const auto steps = bytes.count<std::int32_t>("time steps", 1);
  // A scale and an offset for stored times, or else the first time and the step.
  const auto time_a = bytes.next<double>(), time_b = bytes.next<double>();
  const auto scales = bytes.take(is_packed ? 4 * channels : 0);
  const auto offsets = bytes.take(scales.size());
  bytes.take(bytes.count<std::int32_t>("letters of description", 0));
  const auto header = bytes.words(channels + 1, width);
  const auto wanted = find_columns(names, header, bytes.place);
  const auto units = bytes.words(channels + 1, width);

  const std::size_t step_bytes = (has_times ? 4 : 0) + (is_packed ? 2 : 8) * channels;
  // More bytes are no fault: OpenFAST leaves the tail of a longer file that it overwrites.
  if (bytes.left() / step_bytes < steps)
    throw InputError(bytes.place,
                     "states {} time steps, but has the bytes of {:.1f}. Copy it again, or rerun "
                     "OpenFAST.",
                     steps, 1.0 * bytes.left() / step_bytes);
  const auto times = bytes.take(has_times ? 4 * steps : 0);
  const auto data = bytes.take(bytes.left());

  const auto value = [&](std::size_t step, std::size_t column) -> double {
    if (column == 0)
      return has_times ? (ByteReader::item<std::int32_t>(times, step) - time_b) / time_a
                       : time_a + time_b * step;
    const auto index = step * channels + column - 1;
    if (!is_packed) return ByteReader::item<double>(data, index);
    const double offset = ByteReader::item<float>(offsets, column - 1);
    return (ByteReader::item<std::int16_t>(data, index) - offset) /
           ByteReader::item<float>(scales, column - 1);
  };
  Columns columns{.time_resolution = has_times ? 1 / time_a : 0, .header = header};
  for (const auto column : wanted) {
    columns.units.push_back(unit_in(units[column]));
    auto& values = columns.values.emplace_back(steps);
    for (std::size_t step = 0; step < steps; ++step) values[step] = value(step, column);
  }
  return columns;
}

}  // namespace

TimeSeries read_openfast_output(const std::filesystem::path& file,
                                std::span<const std::string> names) {
  std::vector<std::string> all{"Time"};
  all.insert(all.end(), names.begin(), names.end());
  const auto columns = same_but_for_case(file.extension().string(), ".outb")
                           ? read_binary_output(file, all)
                           : read_text_output(file, all);
  const auto& times = columns.values[0];
  const auto samples = std::ssize(times);
  const auto place = [&](Eigen::Index sample, const std::string& name) {
    return Place{file.string(), columns.lines.empty() ? 0 : columns.lines[sample], name};
  };
  if (samples < 2)
    throw InputError({file.string()}, "has fewer than two time steps. Run OpenFAST for longer.");
  for (std::size_t i = 0; i < all.size(); ++i)
    for (Eigen::Index k = 0; k < samples; ++k)
      if (!std::isfinite(columns.values[i][k]))
        throw InputError(place(k, all[i]),
                         "has no finite value at time step {}. Check that the simulation was "
                         "stable, and run it again.",
                         k + 1);

  const double step = (times.back() - times[0]) / static_cast<double>(samples - 1);
  double drift = 0, jump = -1;
  Eigen::Index oddest = 1;
  for (Eigen::Index k = 1; k < samples; ++k) {
    drift = std::max(drift, std::abs(times[k] - times[0] - k * step));
    if (const double change = std::abs(times[k] - times[k - 1] - step); change > jump)
      std::tie(jump, oddest) = std::pair(change, k);
  }
  if (!(step > 0) || drift > step / 4 + columns.time_resolution)
    throw InputError(place(oddest, all[0]),
                     "goes from {:g} to {:g}, but its mean step is {:g}. Give one simulation, with "
                     "even steps and no missing rows.",
                     times[oddest - 1], times[oddest], step);
  const auto seconds = conversion_to_si(columns.units[0], measures::time);
  if (!seconds)
    throw InputError({file.string(), 0, all[0]}, "is in '{}', which is not a time. Write (s).",
                     columns.units[0]);

  TimeSeries series{(*seconds)(times[0]), (*seconds)(step), samples, {}, columns.header};
  for (std::size_t i = 1; i < all.size(); ++i)
    series.channels.push_back(
        {columns.units[i], Eigen::Map<const Eigen::ArrayXd>(columns.values[i].data(), samples)});
  return series;
}

}  // namespace fieldcast::fatigue
