#include "regtrim/Engine/Engine.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

Error applyChanges(ArrayRef<FileChange> Changes) {
  for (const FileChange &Change : Changes) {
    auto OnDisk = readFile(Change.File);
    if (!OnDisk)
      return OnDisk.takeError();
    if (*OnDisk != Change.Before)
      return failure("'{0}' changed while regtrim ran, so nothing was written",
                     displayPath(Change.File));
    if (!sys::fs::can_write(Change.File) ||
        !sys::fs::can_write(StringRef(Change.File).rsplit('/').first + "/"))
      return failure("'{0}' is read-only, so nothing was written",
                     displayPath(Change.File));
  }
  for (const FileChange &Change : Changes)
    if (Error Failed = replaceFile(Change.File, Change.After))
      return Failed;
  return Error::success();
}

} // namespace regtrim
