// Reads the includes and the names of a file without parsing it.
#pragma once

#include "llvm/ADT/StringSet.h"

#include <map>
#include <string>
#include <vector>

namespace regtrim {

/// What the tokens of a file tell without a parse. Every branch of an #if
/// counts as taken, so it errs towards seeing too much.
struct FileScan {
  struct Include {
    std::string Name; ///< Empty if a macro gives it.
    unsigned Line = 0;
    bool IsInBranch = false; ///< Of an #if that is no include guard.
  };
  std::vector<Include> Includes;
  std::vector<std::string> Macros; ///< Those that it defines.
  bool Pastes =
      false; ///< It has `##`, or calls a system header's macro that does.
  /// The first line, outside CudaOnly, of each of the names asked for.
  std::map<std::string, unsigned> Mentions;
  /// The first and last lines of what `#ifdef __CUDACC__` or its like guards.
  std::vector<std::pair<unsigned, unsigned>> CudaOnly;

  bool isCudaOnly(unsigned Line) const;
};

FileScan scanFile(const std::string &Text, const llvm::StringSet<> &Names);

} // namespace regtrim
