#include "twin/events/log.hpp"

#include <cmath>

#include "core/table.hpp"

namespace fieldcast::twin {

EventLog read_event_log(const std::filesystem::path& file) {
  const std::vector<std::string> names{"time", "object", "event"};
  TableReader table(file, names);
  const auto time = table.column("time");
  const auto object = table.column("object");
  const auto event = table.column("event");
  EventLog log;
  while (table.next()) {
    log.push_back({table.number(time), table.text(object), table.text(event)});
    if (!std::isfinite(log.back().time) || log.back().time < 0)
      throw InputError(table.place(time), "is '{}'. Give each event a time of zero or more.",
                       table.text(time));
  }
  return log;
}

std::string event_table(const EventLog& log) {
  TableWriter table;
  table.text("time").text("object").text("event").end_row();
  for (const auto& entry : log)
    table.number(entry.time).text(entry.object).text(entry.event).end_row();
  return table.take();
}

}  // namespace fieldcast::twin
