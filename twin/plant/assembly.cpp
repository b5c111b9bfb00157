#include "twin/plant/machine.hpp"

namespace fieldcast::twin {

void Assembly::read(const Section& section) {
  Machine::read(section);
  is_selective_ = true;
  for (const Object* from : predecessors) bins_.push_back({from, &floor_.size(1)});
  const auto takes = section.find("takes");
  if (!takes) return;
  for (const auto& [key, number] : takes->section().entries()) {
    const auto& from = floor_.find(key, namespace_of(name), number.place());
    if (std::ranges::count(predecessors, &from) == 0)
      throw InputError(number.place(), "'{}' is not linked to this assembly. Link it.", from.name);
    bin_of(from).wanted = &floor_.size(number, namespace_of(name), {1, 1e6, true}, true);
  }
}

void Assembly::clear() {
  Machine::clear();
  for (auto& bin : bins_) bin = {bin.from, bin.wanted};
}

void Assembly::visit(StateSerializer& snapshot) {
  Machine::visit(snapshot);
  snapshot.child("gathered", [&](StateSerializer& inner) {
    for (auto& bin : bins_) {
      floor_.visit(inner, bin.parts, bin.from->name);
      if (!snapshot.is_loading()) continue;
      bin.count = static_cast<double>(bin.parts.size());
      restore_count(count() + static_cast<std::int64_t>(bin.count));
    }
    if (snapshot.is_loading() && is_complete())
      throw InputError(inner.place(), "is a whole kit. Put it on a server as one part.");
  });
}

Assembly::Bin& Assembly::bin_of(const Object& from) {
  return *std::ranges::find(bins_, &from, &Bin::from);
}

bool Assembly::is_complete() const {
  return std::ranges::all_of(bins_, [](const Bin& bin) { return bin.count >= *bin.wanted; });
}

bool Assembly::wants(Part& /*part*/, Object& from) {
  const auto& bin = bin_of(from);
  return bin.count < *bin.wanted;
}

void Assembly::arrive(Part& part, Object& from) {
  bin_of(from).parts.push_back(part);
  ++bin_of(from).count;
  if (!is_complete()) return;
  Part& main = bins_[0].parts.remove_after(nullptr);
  for (auto& bin : bins_) {
    while (bin.parts.front() != nullptr) discard(bin.parts.remove_after(nullptr));
    bin.count = 0;
  }
  Machine::arrive(main, from);
  wake_upstream();
}

}  // namespace fieldcast::twin
