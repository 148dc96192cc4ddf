// Runs git so that it takes no locks, and ignores the variables of a hook.
#include "regtrim/Git/Git.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Process.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

Expected<std::string> askGit(StringRef Directory,
                             ArrayRef<std::string> Arguments) {
  // In a hook these name the outer repository, or the index being committed.
  std::vector<std::string> Command = {"env", "--unset=GIT_DIR",
                                      "--unset=GIT_WORK_TREE",
                                      "--unset=GIT_INDEX_FILE"};
  append_values(Command, "git", "--no-optional-locks", "-C", Directory.str());
  append_range(Command, Arguments);
  auto Result = runProcess(Command);
  if (!Result)
    return Result.takeError();
  if (!Result->Succeeded)
    return failure("{0}", StringRef(Result->Messages).trim());
  return std::move(Result->Output);
}

SmallVector<StringRef> fieldsOf(StringRef Listing) {
  SmallVector<StringRef> Fields;
  Listing.split(Fields, '\0', -1, /*KeepEmpty=*/false);
  return Fields;
}

Expected<std::string> commitNamed(StringRef WorkTree, StringRef Revision) {
  auto Commit =
      askGit(WorkTree, {"rev-parse", "--verify", "--quiet", "--end-of-options",
                        (Revision + "^{commit}").str()});
  if (Commit)
    return StringRef(*Commit).trim().str();
  const std::string Why = toString(Commit.takeError());
  return failure("git knows no commit '{0}': {1}", Revision,
                 Why.empty() ? "a shallow clone has to fetch it first" : Why);
}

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

std::string projectRoot(StringRef Start, StringRef Source) {
  if (std::string Top = workTreeAround(Start);
      !Top.empty() && isWithin(Source, Top))
    return Top;
  const std::string Top = workTreeAround(Source);
  return Top.empty() ? Start.str() : Top;
}

} // namespace regtrim
