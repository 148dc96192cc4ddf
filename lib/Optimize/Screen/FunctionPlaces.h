// Where the device functions of a unit stand in its text, and what each calls.
#pragma once

#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/Frontend/Parser.h"
#include "regtrim/Source/SourceText.h"

namespace regtrim {

struct FunctionPlace {
  enum class Copy : char {
    Impossible,
    Renamed,
    /// It is the call operator of a function object that a launcher runs.
    AsNamedMember,
    /// It is a lambda that a launcher runs.
    WithItsLaunch,
    /// It is a lambda in device code.
    WithItsFunction
  } How = Copy::Impossible;
  std::string File;
  /// What a copy is called, but for its suffix. A lambda has no name.
  std::string Name;
  Span Whole; ///< The text that a copy is made from.
  Span Body;
  /// Where a pass may declare something for it.
  unsigned FileScope = 0;
  /// Puts Name in the place of `operator()`.
  std::optional<Edit> NewName;
  /// Takes the place of a kernel's body, and keeps its macro definitions.
  std::string EmptyBody;
  /// Its head as a prototype, if callers may come before it.
  std::string Prototype;
  /// Declares it a second time, if it is a member defined outside its class.
  std::optional<Edit> InClass;
  /// The functions of the user's that it runs, itself included.
  std::set<FunctionId> Reaches;
};
using FunctionPlaces = std::map<FunctionId, FunctionPlace>;

/// For \p Source with \p Texts in place of its files. Empty if the parse fails.
FunctionPlaces findPlaces(Parser &Clang, const Unit &Source,
                          const Sources &Texts, const ProjectIndex &Index);

} // namespace regtrim
