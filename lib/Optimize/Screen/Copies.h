// Puts many rewrites in one text, each in renamed copies of the functions that
// it needs.
#pragma once

#include "FunctionPlaces.h"
#include "regtrim/Core/ProjectIndex.h"
#include "regtrim/MachineCode/Symbol.h"

namespace regtrim {

/// One rewrite of some kernels, as copies.
struct Copies {
  std::string Suffix; ///< Ends each name that the copies declare.
  /// Each goes after the function that it is made from.
  std::map<FunctionId, std::string> Texts;
  /// The names that get the suffix, but for those of helpers.
  std::set<std::string> OwnNames;

  /// What the copy of \p Kernel is called.
  std::string nameOf(const KernelName &Kernel) const;
  /// Gives OwnNames in \p Ptx their usual spelling.
  std::string withoutSuffix(std::string Ptx) const;
};

struct CopySource {
  const Sources &Base;
  const FunctionPlaces &Places;
  const ProjectIndex &Index;
};

/// Copies \p Kernels, and the functions through which they reach \p Edits.
/// Absent if one of those cannot be copied, or an edit is outside them. \p
/// Number tells these copies from others.
std::optional<Copies> copyRewrite(const CopySource &From,
                                  llvm::ArrayRef<Edit> Edits,
                                  const std::set<FunctionId> &Kernels,
                                  size_t Number);

/// The files that hold \p All. The kernels as written get empty bodies, so that
/// no time is spent on them.
Sources withCopies(const CopySource &From, llvm::ArrayRef<const Copies *> All);

} // namespace regtrim
