#include "Changes.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Paths.h"
#include "regtrim/Support/Process.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

static Expected<ProcessResult> git(StringRef Directory,
                                   ArrayRef<std::string> Arguments) {
  std::vector<std::string> Command = {"git", "--no-optional-locks", "-C",
                                      Directory.str()};
  append_range(Command, Arguments);
  return runProcess(Command);
}

Expected<std::set<std::string>> changedSince(StringRef Revision,
                                             StringRef Directory) {
  auto Top = git(Directory, {"rev-parse", "--show-toplevel"});
  if (!Top)
    return Top.takeError();
  if (!Top->Succeeded)
    return failure("--since needs a git work tree at '{0}': {1}", Directory,
                   StringRef(Top->Messages).trim());
  const StringRef Root = StringRef(Top->Output).rtrim('\n');
  auto Commit = git(Root, {"rev-parse", "--verify", "--quiet",
                           (Revision + "^{commit}").str()});
  if (!Commit)
    return Commit.takeError();
  if (!Commit->Succeeded || Revision.starts_with("-"))
    return failure("--since: git knows no commit '{0}'", Revision);

  const std::vector<std::string> Listings[] = {
      {"diff", "--name-only", "--no-renames", "-z",
       StringRef(Commit->Output).trim().str(), "--"},
      {"ls-files", "--others", "--exclude-standard", "-z"}};
  std::set<std::string> Changed;
  for (const std::vector<std::string> &Listing : Listings) {
    auto Names = git(Root, Listing);
    if (!Names)
      return Names.takeError();
    if (!Names->Succeeded)
      return failure("--since: {0}", StringRef(Names->Messages).trim());
    for (const StringRef Name : split(Names->Output, '\0'))
      if (!Name.empty()) {
        // A deleted file has no real path.
        const std::string Path = resolveIn(Root, Name), Real = realPath(Path);
        Changed.insert(Real.empty() ? Path : Real);
      }
  }
  return Changed;
}

} // namespace regtrim
