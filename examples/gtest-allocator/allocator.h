#pragma once

#include <algorithm>
#include <string>
#include <vector>

struct Resource {
  std::string role;
  std::string name;
  double amount;
};

// An agent's resources as a plain list, so adding one has to look at all the others.
class Agent {
 public:
  // Builds the new total one resource at a time, which makes a reservation quadratic in the roles.
  void reserve(const std::vector<Resource>& wanted) { rebuild(wanted, 1); }
  void unreserve(const std::vector<Resource>& unwanted) { rebuild(unwanted, -1); }
  size_t size() const { return resources_.size(); }

 private:
  void rebuild(const std::vector<Resource>& changed, int sign) {
    std::vector<Resource> before;
    before.swap(resources_);
    for (const Resource& each : before) add(each, 1);
    for (const Resource& each : changed) add(each, sign);
  }

  void add(const Resource& added, int sign) {
    auto same = std::find_if(resources_.begin(), resources_.end(), [&](const Resource& each) {
      return each.role == added.role && each.name == added.name;
    });
    if (same == resources_.end()) {
      resources_.push_back(added);
    } else if ((same->amount += sign * added.amount) <= 0) {
      resources_.erase(same);
    }
  }

  std::vector<Resource> resources_;
};
