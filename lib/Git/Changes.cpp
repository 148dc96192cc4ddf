#include "regtrim/Git/Changes.h"

#include "regtrim/Git/Git.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Paths.h"

using namespace llvm;

namespace regtrim {

Expected<std::set<std::string>> changedSince(StringRef Revision,
                                             StringRef Directory) {
  const std::string Root = workTreeAround(realPath(Directory));
  if (Root.empty())
    return failure("--since needs a git work tree at '{0}'", Directory);
  auto Commit = commitNamed(Root, Revision);
  if (!Commit)
    return failure("--since: {0}", toString(Commit.takeError()));

  const std::vector<std::string> Listings[] = {
      {"diff", "--name-only", "--no-renames", "-z", *Commit, "--"},
      {"ls-files", "--others", "--exclude-standard", "-z"}};
  std::set<std::string> Changed;
  for (const std::vector<std::string> &Listing : Listings) {
    auto Names = askGit(Root, Listing);
    if (!Names)
      return failure("--since: {0}", toString(Names.takeError()));
    for (const StringRef Name : fieldsOf(*Names)) {
      // A deleted file has no real path.
      const std::string Path = resolveIn(Root, Name), Real = realPath(Path);
      Changed.insert(Real.empty() ? Path : Real);
    }
  }
  return Changed;
}

} // namespace regtrim
