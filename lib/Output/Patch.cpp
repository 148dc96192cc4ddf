// The changes to all files as one patch.
#include "regtrim/Output/Output.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

/// Such as a scratch folder, or a project below a home directory that is in
/// git.
static bool isIgnoredByGit(const std::string &Folder) {
  const auto Answer = expectedToOptional(
      runProcess({"git", "-C", Folder, "check-ignore", "--quiet", Folder}));
  return Answer && Answer->Succeeded;
}

std::string patchRoot(ArrayRef<FileChange> Changes) {
  auto HoldsAll = [&](StringRef Folder) {
    return all_of(Changes, [&](const FileChange &Each) {
      return Each.File.starts_with((Folder.rtrim('/') + "/").str());
    });
  };
  std::string Here = realPath(".");
  if (Changes.empty())
    return Here;
  // The files may be in a submodule of this work tree.
  if (std::string Top = workTreeAround(Here);
      !Top.empty() && HoldsAll(Top) && (Top == Here || !isIgnoredByGit(Here)))
    return Top;
  if (HoldsAll(Here))
    return Here;
  StringRef Shared = Changes.front().File;
  while (!HoldsAll(Shared))
    Shared = sys::path::parent_path(Shared);
  const std::string Top = workTreeAround(Shared);
  return Top.empty() ? Shared.str() : Top;
}

std::string patchText(ArrayRef<FileChange> Changes, StringRef Root) {
  const auto Diff = workTreeAround(Root) == Root ? gitDiff : unifiedDiff;
  std::string Text;
  for (const FileChange &Each : Changes)
    Text += Diff(std::filesystem::path(Each.File)
                     .lexically_relative(Root.str())
                     .string(),
                 Each.Before, Each.After);
  return Text;
}

void printPatch(ArrayRef<FileChange> Changes, raw_ostream &Out) {
  Out << patchText(Changes, patchRoot(Changes));
}

} // namespace regtrim
