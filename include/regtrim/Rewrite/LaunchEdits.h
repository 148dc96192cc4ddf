#pragma once

#include "regtrim/Passes/PassContext.h"
#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// A launch statement that can be given dynamic shared memory.
struct EditableLaunch {
  const SourceText *Source = nullptr;
  Span Statement; ///< With its semicolon.
  Span Kernel;    ///< `k<float>`
  /// The `0` that it passes for the bytes; else empty, where they would go.
  Span Bytes;
  /// The `)`, `else` or `do` of which it is the unbraced body, or null.
  const RawToken *Opener = nullptr;
  /// Where the statement of that token starts.
  unsigned OuterBegin = 0;
};

/// Refuses a kernel that shares its name, since a type or a namespace of
/// another build may send it the other's launches. Says whether it did.
bool refuseIfNamesake(Site &At);

/// Every launch of the kernel in the project. None, with a refusal, if one is
/// unknown, in another unit or not editable.
std::vector<EditableLaunch> editableLaunchesOf(Site &At);

/// Makes \p Launch ask for \p KiB, and first lets the kernel have that much.
std::vector<Edit> giveDynamicShared(const EditableLaunch &Launch, int KiB);

} // namespace regtrim
