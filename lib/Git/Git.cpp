#include "regtrim/Git/Git.h"

#include "regtrim/Support/Error.h"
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

} // namespace regtrim
