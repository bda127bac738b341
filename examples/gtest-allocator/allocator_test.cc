#include "allocator.h"

#include <gtest/gtest.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace {

using Clock = std::chrono::steady_clock;

constexpr int kOperations = 20;

std::vector<Resource> reservationFor(const std::string& role) {
  return {{role, "cpus", 1}, {role, "mem", 128}, {role, "disk", 256}, {role, "ports", 10}};
}

// As in Mesos, the unit depends on the value.
std::string spelled(Clock::duration duration) {
  double value = std::chrono::duration<double, std::nano>(duration).count();
  const char* units[] = {"ns", "us", "ms", "secs"};
  int unit = 0;
  for (; value >= 1000 && unit < 3; unit++) value /= 1000;
  std::ostringstream text;
  text << std::setprecision(9) << value << units[unit];
  return text.str();
}

void print(const char* operation, Clock::duration total) {
  std::cout << kOperations << " " << operation << " operations took " << spelled(total) << ", each takes "
            << spelled(total / kOperations) << std::endl;
}

class AllocatorBenchmark : public testing::TestWithParam<int> {};

TEST_P(AllocatorBenchmark, Update) {
  const int roles = GetParam();
  std::vector<Resource> held;
  for (int role = 0; role < roles; role++) {
    for (const Resource& each : reservationFor("role" + std::to_string(1000 + role))) held.push_back(each);
  }
  Agent agent;
  agent.reserve(held);
  std::cout << "Agent resource object count: " << agent.size() << " (" << roles
            << " roles, 1 reservations per role, 1 ranges per port resource)" << std::endl;

  const std::vector<Resource> extra = reservationFor("newcomer");
  Clock::duration reserving{}, unreserving{};
  for (int done = 0; done < kOperations; done++) {
    const auto start = Clock::now();
    agent.reserve(extra);
    const auto middle = Clock::now();
    agent.unreserve(extra);
    unreserving += Clock::now() - middle;
    reserving += middle - start;
  }
  ASSERT_EQ(agent.size(), held.size());
  print("RESERVE", reserving);
  print("UNRESERVE", unreserving);
}

INSTANTIATE_TEST_SUITE_P(Roles, AllocatorBenchmark, testing::Values(50, 100, 200));

}  // namespace
