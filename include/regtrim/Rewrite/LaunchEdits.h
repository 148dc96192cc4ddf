// Edits the launches of a kernel to give it dynamic shared memory.
#pragma once

#include "regtrim/Analysis/FunctionView.h"
#include "regtrim/Core/ProjectIndex.h"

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
/// another build may send it the other's launches.
Legality checkNameIsUnique(const FunctionId &Kernel, const ProjectIndex &Index);

/// Puts every launch of \p Kernel in \p Into. Refuses if one is unknown, in
/// another unit or not editable.
Legality findEditableLaunches(const FunctionView &Kernel, const FunctionId &Id,
                              const ProjectIndex &Index,
                              std::vector<EditableLaunch> &Into);

/// Makes \p Launch ask for \p KiB, and first lets the kernel have that much.
std::vector<Edit> giveDynamicShared(const EditableLaunch &Launch, int KiB);

} // namespace regtrim
