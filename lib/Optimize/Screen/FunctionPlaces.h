// Where the device functions of a unit stand in its text, and what each calls.
#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Source/SourceText.h"

namespace regtrim {

struct FunctionPlace {
  std::string File, Name;
  /// From where a pass may declare something for it, to its closing brace.
  Span Whole;
  Span Body;
  std::string EmptyBody; ///< It keeps the body's macro definitions.
  /// Its head as a prototype, if callers may come before it.
  std::string Prototype;
  bool IsKernel = false;
  /// A copy under another name would be called, and compiled, as it is.
  bool CanBeCopied = false;
  /// The functions of the user's that it runs, itself included.
  std::set<FunctionId> Reaches;
};
using FunctionPlaces = std::map<FunctionId, FunctionPlace>;

/// For \p Source with \p Texts in place of its files. Empty if the parse fails.
FunctionPlaces findPlaces(Parser &Clang, const Unit &Source,
                          const Sources &Texts);

} // namespace regtrim
