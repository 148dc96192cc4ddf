#pragma once

#include <string>

namespace regtrim {

/// What `doctor` found of one thing that regtrim uses.
struct Checkup {
  std::string Name;
  /// The features that need it. Empty if all do.
  std::string NeededFor;
  std::string Remedy; ///< How to get it.
  bool Works = false;
  std::string Detail = {}; ///< What was found, or what is wrong.
};

} // namespace regtrim
