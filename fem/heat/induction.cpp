#include "fem/heat/induction.hpp"

#include <numbers>
#include <numeric>

#include "fem/mesh/cell_values.hpp"

namespace fieldcast::fem::heat {
namespace {

constexpr double depths_per_octave = 3;

/// The fraction of the path from `a` to `b` that lies between `start` and `end`.
double share_within(double a, double b, double start, double end) {
  if (a == b) return a >= start && a <= end ? 1 : 0;
  return (std::clamp(b, start, end) - std::clamp(a, start, end)) / (b - a);
}

CoilRow read_coil_row(const Section& section, const LoadContext& context) {
  CoilRow result{
      Expression(measured(section.at("start"), measures::length), context.inputs),
      Expression(measured(section.at("length"), measures::length), context.inputs, "", positive)};
  if (const auto gap = section.find("gap"))
    result.gap = Expression(measured(*gap, measures::length), context.inputs, "", non_negative);
  if (const auto count = section.find("count"))
    result.count = static_cast<int>(count->integer(1, 1000));
  static_cast<void>(section.at("power"));
  result.power = *context.law(section, "power", measures::power, "", non_negative);
  return result;
}

}  // namespace

Inductor::Inductor(const Section& section, const LoadContext& context)
    : surface(section, context.inputs) {
  if (const auto given = section.find("axis")) axis = given->choice({"x", "y", "z"})[0] - 'x';
  frequency = Expression(measured(section.at("frequency"), measures::frequency), context.inputs, "",
                         positive);
  resistivity = Law(measured(section.at("resistivity"), measures::resistivity), context.inputs, "T",
                    positive);
  if (const auto given = section.find("permeability"))
    permeability = Law(*given, context.inputs, "T", positive);
  if (const auto given = section.find("efficiency"))
    efficiency = Expression(measured(*given, measures::ratio), context.inputs, "", {1e-6, 1, true});
  travel = context.law(section, "travel", measures::length, "").value_or(Law());
  // Permeability has the dimension of force per ampere squared.
  vacuum_permeability *= UnitSystem::of(section).per_si(measures::force);
  for (const auto& item : section.at("coils").list())
    rows.push_back(read_coil_row(item.section(), context));
}

std::unique_ptr<LoadTerm> read_inductor(const Section& section, const LoadContext& context) {
  return std::make_unique<Inductor>(section, context);
}

std::vector<const Law*> Inductor::laws() const {
  std::vector<const Law*> given(rows.size() + 1, &travel);
  std::ranges::transform(rows, given.begin(), [](const CoilRow& row) { return &row.power; });
  return given;
}

void Inductor::add_effects(std::size_t input, Effects& effects) const {
  const auto add = [&](Effect effect, const auto&... values) {
    effects.add_if((values.uses_input(input) || ...), effect);
  };
  add(Effect::load, frequency, resistivity, permeability, efficiency);
  add(Effect::load_place, surface, travel);
  for (const auto& row : rows) {
    add(Effect::load, row.power);
    add(Effect::load_place, row.start, row.length, row.gap);
  }
}

std::unique_ptr<DiscreteLoad> Inductor::bind(const MeshedBody& body,
                                             std::span<const double> inputs) const {
  return std::make_unique<Induction>(*this, body, inputs);
}

double depth_level(const Inductor& inductor, std::span<const double> inputs, double temperature) {
  const Locals locals{.T = temperature};
  const double depth =
      std::sqrt(inductor.resistivity(inputs, locals) /
                (std::numbers::pi * inductor.frequency(inputs) * inductor.vacuum_permeability *
                 inductor.permeability(inputs, locals)));
  return depths_per_octave * std::log2(depth);
}

Induction::Induction(const Inductor& inductor, const MeshedBody& body,
                     std::span<const double> inputs)
    : inductor_(inductor), body_(body), extrusion_(*body.extrusion), inputs_(inputs) {
  const Mesh& mesh = *body.mesh;
  const auto faces = inductor.surface.whole_faces(mesh, inputs);
  Cells wall;
  std::vector<double> areas(extrusion_.column_count());
  CellValues values;
  for (int f = 0; f < faces.size(); ++f) {
    values.map(faces[f], mesh.points);
    if (std::abs(values.normal(0)[extrusion_.axis]) > 0.5) continue;
    wall.add(faces[f]);
    for (int a = 0; a < faces[f].element.size(); ++a)
      areas[extrusion_.column_of(faces[f].nodes[a])] +=
          values.shapes().col(a).dot(values.weights());
  }
  if (wall.empty())
    throw InputError(inductor.surface.place(),
                     "has no face along the bar. Name the surface that the coils surround.");
  const double total = std::reduce(areas.begin(), areas.end());
  const int planes = extrusion_.plane_count();
  for (int column = 0; column < body.subdomain.owned() / planes; ++column)
    if (const double area = areas[body.subdomain.global(column * planes) / planes]; area != 0)
      rim_.emplace_back(column, area / total);
  skin_ = std::make_unique<SkinEffect>(mesh, extrusion_, wall);
  lay_out_coils();
  couple_planes();
  begin_step(0, 0);
}

void Induction::lay_out_coils() {
  std::vector<double> edges;
  for (const auto& given : inductor_.rows) {
    const double length = given.length(inputs_);
    auto& row = rows_.emplace_back(
        Row{{}, &given.power, inductor_.efficiency(inputs_) / (given.count * length)});
    for (int i = 0; i < given.count; ++i) {
      const double start = given.start(inputs_) + i * (length + given.gap(inputs_));
      row.coils.push_back({start, start + length});
      edges.insert(edges.end(), {start, start + length});
    }
  }
  std::ranges::sort(edges);
  // The time steps need not resolve a narrow gap between two coils.
  double longest = 0;
  for (std::size_t i = 1; i < edges.size(); ++i)
    longest = std::max(longest, edges[i] - edges[i - 1]);
  for (std::size_t i = 1; i < edges.size(); ++i)
    if (const double length = edges[i] - edges[i - 1]; length > 0.01 * longest)
      shortest_ = std::min(shortest_, length);
}

/// The mass matrix of the line along the bar, lumped as the body's is.
void Induction::couple_planes() {
  constexpr std::array<std::array<double, 3>, 3> quadratic{{{4, 2, -1}, {2, 16, 2}, {-1, 2, 4}}};
  const auto& planes = extrusion_.planes;
  const int last = extrusion_.plane_count() - 1;
  if (body_.lumped()) {
    for (int p = 0; p <= last; ++p)
      couplings_.push_back(
          {p, p, (planes[std::min(p + 1, last)] - planes[std::max(p - 1, 0)]) / 2});
    return;
  }
  for (int p = 0; p + 2 <= last; p += 2)
    for (int a = 0; a < 3; ++a)
      for (int b = 0; b < 3; ++b)
        couplings_.push_back({p + a, p + b, quadratic[a][b] * (planes[p + 2] - planes[p]) / 30});
}

void Induction::schedule(StepSchedule& schedule, std::span<const Point> probes) const {
  std::vector<double> seen;
  for (const auto& probe : probes) {
    const double along = probe[extrusion_.axis];
    if (std::ranges::count(seen, along) > 0) continue;
    seen.push_back(along);
    schedule.watch([&](double time) {
      const double place = along + travel(time);
      double edges_passed = 0;
      for (const auto& row : rows_)
        for (const auto& coil : row.coils)
          edges_passed += (place > coil.start) + (place > coil.end);
      return edges_passed;
    });
  }
}

double Induction::limit_step(double time, double step, double share) const {
  const auto moved = [&] {
    const double middle = travel(time + step / 2);
    return std::abs(middle - travel(time + step * 1e-3)) +
           std::abs(travel(time + step * (1 - 1e-3)) - middle);
  };
  for (int tries = 0; tries < 40 && moved() > share * shortest_; ++tries) step *= 0.8;
  return step;
}

void Induction::begin_step(double time, double step) {
  constexpr int parts = 4;
  const auto& planes = extrusion_.planes;
  power_.assign(planes.size(), 0);
  for (int part = 0; part < parts; ++part) {
    const auto time_at = [&](double share) { return time + (part + share) * step / parts; };
    const double from = travel(time_at(1e-9));
    const double to = travel(time_at(1 - 1e-9));
    for (const auto& row : rows_) {
      const double power = (*row.power)(inputs_, {.t = time_at(0.5)}) * row.per_length / parts;
      for (const auto& [start, end] : row.coils) {
        if (planes.back() + std::max(from, to) < start || planes[0] + std::min(from, to) > end)
          continue;
        for (std::size_t p = 0; p < planes.size(); ++p)
          power_[p] += power * share_within(planes[p] + from, planes[p] + to, start, end);
      }
    }
  }
}

const double* Induction::shares(int level) {
  if (!shares_.contains(level))
    shares_[level] = skin_->shares(std::exp2(level / depths_per_octave));
  return shares_[level].data() + body_.subdomain.global_start() / extrusion_.plane_count();
}

double Induction::add(double /*time*/, std::span<const double> temperature, std::span<double> load,
                      std::vector<double>* /*slopes*/, Range& drivers) {
  drivers.high = infinity;
  const int planes = extrusion_.plane_count();
  std::vector<double> rim_temperature(planes);
  for (const auto& [column, share] : rim_)
    for (int p = 0; p < planes; ++p) rim_temperature[p] += share * temperature[column * planes + p];
  body_.subdomain.sum_in_place(rim_temperature);

  // Each plane's power, divided between the two tabulated skin depths nearest to its own.
  std::map<int, std::vector<double>> powers;
  for (const auto& [from, to, length] : couplings_) {
    if (power_[from] == 0) continue;
    const double place = depth_level(inductor_, inputs_, rim_temperature[from]);
    const int below = static_cast<int>(std::floor(place));
    for (const int level : {below, below + 1})
      powers.try_emplace(level, planes).first->second[to] +=
          power_[from] * length * (1 - std::abs(place - level));
  }
  const int columns = body_.subdomain.owned() / planes;
  std::vector<std::pair<const double*, const double*>> layers;
  double total = 0;
  for (const auto& [level, power] : powers) {
    const double* share = layers.emplace_back(shares(level), power.data()).first;
    total += std::reduce(share, share + columns) * std::reduce(power.begin(), power.end());
  }
  for (int column = 0; column < columns; ++column)
    for (const auto& [share, power] : layers)
      Eigen::Map<Eigen::VectorXd>(&load[column * planes], planes) +=
          share[column] * Eigen::Map<const Eigen::VectorXd>(power, planes);
  return total;
}

}  // namespace fieldcast::fem::heat
