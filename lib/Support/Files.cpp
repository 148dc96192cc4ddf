#include "regtrim/Support/Files.h"

#include "Workspace.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

Expected<std::string> readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFileAsStream(Path);
  if (!Buffer)
    return failure("cannot read '{0}': {1}", Path, Buffer.getError().message());
  return (*Buffer)->getBuffer().str();
}

Error replaceFile(StringRef Path, StringRef Text) {
  const Uninterrupted Step;
  Error Failed = writeToOutput(Path, [&](raw_ostream &Out) {
    Out << Text;
    return Error::success();
  });
  if (Failed)
    return failure("cannot write {0}", toString(std::move(Failed)));
  return Error::success();
}

std::string absolutePath(StringRef Path) {
  return std::filesystem::absolute(Path.str()).string();
}

std::string realPath(StringRef Path) {
  SmallString<256> Real;
  return sys::fs::real_path(Path, Real) ? std::string() : Real.str().str();
}

std::string displayPath(StringRef RealPath) {
  RealPath.consume_front(realPath(".") + "/");
  return RealPath.str();
}

Expected<ScratchDirectory> ScratchDirectory::create() {
  const Uninterrupted Step;
  auto Parent = workspace();
  if (!Parent)
    return Parent.takeError();
  std::string Root = *Parent + "/XXXXXX";
  if (!mkdtemp(Root.data()))
    return failure("cannot create a temporary directory: {0}",
                   errnoAsErrorCode().message());
  return ScratchDirectory(Root);
}

Expected<ScratchDirectory> ScratchDirectory::createIn(StringRef Parent) {
  std::string Root = absolutePath(Parent) + "/.regtrim-XXXXXX";
  std::error_code Code = sys::fs::create_directories(Parent);
  if (!Code && !mkdtemp(Root.data()))
    Code = errnoAsErrorCode();
  if (Code)
    return failure("cannot write in '{0}': {1}", Parent, Code.message());
  return ScratchDirectory(Root);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code Ignored;
  if (!Root.empty())
    std::filesystem::remove_all(Root, Ignored);
}

std::string ScratchDirectory::path(StringRef Name) const {
  return (Root + "/" + Name).str();
}

} // namespace regtrim
