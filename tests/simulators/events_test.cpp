#include <cmath>
#include <set>

#include "core/random.hpp"
#include "tests/support/support.hpp"
#include "twin/ensemble/statistics.hpp"
#include "twin/events/queue.hpp"

namespace fieldcast::twin {
namespace {

using test::error_of;
using testing::ElementsAre;
using testing::HasSubstr;

struct Bell {
  void ring() { rung->push_back(number); }
  std::vector<int>* rung;
  int number;
};

TEST(Engine, KeepsTheOrderOfASortedSetThroughAnySchedulingAndCancelling) {
  for (const int count : {5, 300, 20'000})
    for (const double grain : {0.0, 0.25, 100.0}) {  // Coarser times make more ties.
      Engine engine;
      RandomStream random(count, "order");
      std::vector<int> rung;
      std::deque<Bell> bells;
      std::vector<Timer*> timers;
      using Key = std::tuple<double, int, int, int>;  // Time, priority, sequence, bell.
      std::set<Key> expected;
      std::vector<Key> keys(count);
      timers.reserve(count);
      for (int i = 0; i < count; ++i)
        timers.push_back(
            &engine.add_timer<&Bell::ring>(bells.emplace_back(Bell{&rung, i}), "", "", i % 3));
      for (int turn = 0; turn < 8 * count + 1000; ++turn) {
        const auto i = static_cast<int>(random.below(count));
        const double action = random.uniform();
        const bool is_filling = turn / (2 * count) % 2 == 0;
        if (action < (is_filling ? 0.8 : 0.2)) {
          double time = engine.now() + std::exp(4 * random.normal());
          if (grain > 0) time = grain * std::ceil(time / grain);
          expected.erase(keys[i]);
          expected.insert(
              keys[i] = {is_before(engine.now(), time) ? time : engine.now(), i % 3, turn, i});
          engine.schedule_at(*timers[i], time);
        } else if (action > 0.9) {
          expected.erase(keys[i]);
          engine.cancel(*timers[i]);
        } else if (engine.step()) {
          // Times that differ only by rounding become the earliest of them.
          const double first = std::get<0>(*expected.begin());
          for (auto later = expected.upper_bound({first, 3, 0, 0});
               later != expected.end() && !is_before(first, std::get<0>(*later));) {
            auto& key = keys[std::get<3>(*later)];
            later = expected.erase(later);
            std::get<0>(key) = first;
            expected.insert(key);
          }
          ASSERT_EQ(rung.back(), std::get<3>(*expected.begin()));
          ASSERT_EQ(engine.now(), std::get<0>(*expected.begin()));
          expected.erase(expected.begin());
        }
        ASSERT_EQ(engine.pending(), expected.size());
      }
    }
}

Process ticker(Simulation& simulation, double gap, std::vector<double>& times) {
  for (;;) {
    co_await delay(gap);
    times.push_back(simulation.now());
  }
}

TEST(Engine, IncludesTheHorizonAndCanAdvanceInTicks) {
  for (const double tick : {0.0, 0.5}) {
    Simulation simulation;
    simulation.set_increment(tick);
    std::vector<double> times;
    simulation.spawn("ticker", ticker(simulation, 0.75, times));
    simulation.run(3);
    EXPECT_EQ(times, (tick == 0 ? std::vector{0.75, 1.5, 2.25, 3.0} : std::vector{1.0, 2.0, 3.0}));
  }
}

TEST(Engine, NamesTheProcessThatStopsOrReversesTheClock) {
  const auto failure = [](double gap) {
    Simulation simulation;
    std::vector<double> times;
    simulation.spawn("spinner", ticker(simulation, gap, times));
    return error_of([&] { simulation.run(1); });
  };
  EXPECT_THAT(failure(0),
              testing::AllOf(HasSubstr("the clock has stopped"), HasSubstr("'spinner'")));
  EXPECT_THAT(failure(1e-200), HasSubstr("the clock has stopped"));
  EXPECT_THAT(failure(-1), HasSubstr("must be zero or more"));
}

Process getter(Queue<int>& queue, double timeout, std::vector<int>& got) {
  const auto item = co_await queue.get(timeout);
  got.push_back(item.value_or(-1));
  co_await delay(100);
}

Process putter(Queue<int>& queue, double wait, int item) {
  co_await delay(wait);
  co_await queue.put(item);
}

TEST(Process, ThatTimedOutDoesNotSwallowALaterItem) {
  for (const double arrival : {1.0, 2.0}) {  // Even at the very instant of the timeout.
    Simulation simulation;
    Queue<int> queue("queue");
    std::vector<int> got;
    simulation.spawn("hasty", getter(queue, 1, got));
    simulation.spawn("patient", getter(queue, never, got));
    simulation.spawn("putter", putter(queue, arrival, 7));
    simulation.run();
    EXPECT_THAT(got, ElementsAre(-1, 7));
  }
}

Process pool_user(Pool& pool, int priority, std::vector<std::string>& story, std::string name) {
  const auto taken = co_await pool.take(never, priority);
  if (taken != Wake::done) {
    story.push_back(name + " gave up");
    co_return;
  }
  const auto worked = co_await delay(10);
  story.push_back(name + (worked == Wake::done ? " finished" : " was stopped"));
  pool.give_back();
}

TEST(Process, SurvivesAnInterruptInAnyState) {
  Simulation simulation;
  Pool pool("pool", 1);
  std::vector<std::string> story;
  const auto user = [&](const char* name, int priority) {
    return simulation.spawn(name, pool_user(pool, priority, story, name));
  };
  const auto a = user("a", 0);
  const auto b = user("b", 0);
  const auto c = user("c", 0);
  user("d", 0);
  user("urgent", -1);
  simulation.run(1);
  EXPECT_TRUE(b.interrupt());  // While it waits, and twice.
  EXPECT_TRUE(b.interrupt());
  EXPECT_TRUE(a.interrupt());  // While it works.
  while (story.size() < 3) simulation.step();
  EXPECT_TRUE(c.interrupt());  // After it was given the unit, but before it has woken.
  const auto late = user("late", 0);
  EXPECT_FALSE(b.interrupt());  // Finished, and its record may be another's by now.
  simulation.run();
  EXPECT_THAT(story, ElementsAre("b gave up", "a was stopped", "urgent finished", "c was stopped",
                                 "d finished", "late finished"));
  EXPECT_FALSE(late.alive());
  EXPECT_EQ(pool.free(), 1);
  EXPECT_THAT(error_of([&] { pool.give_back(); }), HasSubstr("without being taken"));
}

Process joiner(Simulation& simulation, ProcessHandle other, double& when) {
  co_await other.finished();
  when = simulation.now();
}

TEST(Process, WaitsForRoomAndForAnotherToFinish) {
  Simulation simulation;
  Queue<int> hatch("hatch", 0);
  std::vector<int> got;
  double when = 0;
  simulation.spawn("joiner",
                   joiner(simulation, simulation.spawn("putter", putter(hatch, 1, 7)), when));
  simulation.spawn("clock", getter(hatch, 0, got));
  simulation.run(5);
  simulation.spawn("getter", getter(hatch, never, got));
  simulation.run();
  EXPECT_EQ(when, 5);
  EXPECT_THAT(got, ElementsAre(-1, 7));
}

Process grabber(Pool& first, Pool& second) {
  co_await first.take();
  co_await delay(1);
  co_await second.take();
}

TEST(Process, DeadlockEndsTheRunWithItsCause) {
  Simulation simulation;
  Pool crane("crane", 1);
  Pool truck("truck", 1);
  simulation.spawn("loader", grabber(crane, truck));
  simulation.spawn("hauler", grabber(truck, crane));
  EXPECT_THAT(error_of([&] { simulation.run(100); }),
              HasSubstr("deadlock at time 1: 'loader' waits for a unit of 'truck', 'hauler' waits "
                        "for a unit of 'crane'"));
}

struct SingleQueue {
  explicit SingleQueue(std::uint64_t seed) : gaps(seed, "gaps"), services(seed, "services") {
    simulation.spawn("arrivals", arrive());
    simulation.spawn("server", serve(), Simulation::Role::server);
  }
  Process arrive() {
    for (;;) {
      co_await delay(-2 * std::log(gaps.uniform()));
      co_await queue.put(simulation.now());
    }
  }
  Process serve() {
    for (;; ++served) {
      const auto arrived = co_await queue.get();
      co_await delay(-std::log(services.uniform()));
      total += simulation.now() - *arrived;
    }
  }

  Simulation simulation;
  Queue<double> queue{"queue"};
  RandomStream gaps;
  RandomStream services;
  double total = 0;
  int served = 0;
};

TEST(Process, ModelsAQueueWithItsExactTimeInSystem) {
  std::vector<double> times;
  for (int seed = 0; seed < 20; ++seed) {
    SingleQueue model(seed);
    model.simulation.run(40'000);
    times.push_back(model.total / model.served);
  }
  const auto [mean, width] = OutputSample{times}.mean();
  EXPECT_NEAR(mean, 2, 4 * width / 2.093);
}

TEST(Process, GoesOnAlikeWhetherPausedCopiedOrReplayed) {
  SingleQueue whole(1);
  EventLog log;
  whole.simulation.record(&log);
  whole.simulation.run(500);

  SingleQueue paused(1);
  paused.simulation.run(123.4);
  paused.simulation.step();
  SingleQueue copy(1);
  copy.simulation.catch_up(paused.simulation);
  EXPECT_EQ(copy.total, paused.total);
  SingleQueue replayed(2);
  replayed.simulation.replay(log);
  for (auto* model : {&paused, &copy, &replayed}) {
    model->simulation.run(500);
    EXPECT_EQ(model->total, whole.total);
  }
  EXPECT_THAT(error_of([&] { SingleQueue(3).simulation.catch_up(whole.simulation); }),
              HasSubstr("another course"));
}

}  // namespace
}  // namespace fieldcast::twin
