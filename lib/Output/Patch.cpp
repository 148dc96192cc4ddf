#include "regtrim/Output/Output.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

std::string patchRoot(ArrayRef<FileChange> Changes) {
  auto HoldsAll = [&](StringRef Folder) {
    return all_of(Changes, [&](const FileChange &Each) {
      return Each.File.starts_with((Folder.rtrim('/') + "/").str());
    });
  };
  if (std::string Here = realPath("."); HoldsAll(Here))
    return Here;
  StringRef Shared = Changes.front().File;
  while (!HoldsAll(Shared))
    Shared = sys::path::parent_path(Shared);
  const std::string Top = workTreeAround(Shared);
  return Top.empty() ? Shared.str() : Top;
}

void printPatch(ArrayRef<FileChange> Changes, raw_ostream &Out) {
  const size_t Prefix = patchRoot(Changes).size();
  for (const FileChange &Each : Changes)
    Out << unifiedDiff(Each.File.substr(Prefix), Each.Before, Each.After);
}

} // namespace regtrim
