// Puts many rewrites in one text, each in copies of the functions that it
// needs.
#pragma once

#include "FunctionPlaces.h"

namespace regtrim {

/// One rewrite of some kernels, as copies.
struct Copies {
  size_t Number = 0; ///< Tells these copies from others.
  std::set<FunctionId> Functions = {};
  std::vector<Edit> Insertions = {};
  /// The names that get the suffix, but for those of helpers.
  std::set<std::string> OwnNames = {};

  /// Ends each name that the copies declare.
  std::string suffix() const;
  /// The type of the parameter of the host's lambda in which a launch is
  /// copied. It shows in the symbol of the kernel, and changes none of its
  /// code.
  std::string markOfLaunch() const;
  /// Gives OwnNames in \p Ptx their usual spelling.
  std::string withoutSuffix(std::string Ptx) const;
};

struct CopySource {
  const Sources &Base;
  const FunctionPlaces &Places;
  const ProjectIndex &Index;
};

/// Copies \p Kernels, and the functions through which they reach \p Edits.
/// Absent if one of those cannot be copied, or an edit is outside them.
std::optional<Copies> copyRewrite(const CopySource &From,
                                  llvm::ArrayRef<Edit> Edits,
                                  const std::set<FunctionId> &Kernels,
                                  size_t Number);

/// The files that hold \p All. The kernels as written get empty bodies, so that
/// no time is spent on them.
Sources withCopies(const CopySource &From, llvm::ArrayRef<const Copies *> All);

} // namespace regtrim
