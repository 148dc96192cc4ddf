// Reads and writes whole files, and resolves paths.
#include "regtrim/Support/Files.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Shutdown.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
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

std::string resolveIn(StringRef Directory, StringRef Path) {
  if (Path.starts_with("/"))
    return Path.str();
  SmallString<256> Whole(absolutePath(Directory.empty() ? "." : Directory));
  sys::path::append(Whole, Path);
  sys::path::remove_dots(Whole);
  return Whole.str().str();
}

bool isWithin(StringRef Path, StringRef Place) {
  return Path.consume_front(Place.rtrim('/')) &&
         (Path.empty() || Path.starts_with("/"));
}

StringRef commonAncestor(StringRef One, StringRef Other) {
  while (!One.empty() && !isWithin(Other, One))
    One = sys::path::parent_path(One);
  return One;
}

std::string workTreeAround(StringRef Path) {
  for (; !Path.empty(); Path = sys::path::parent_path(Path))
    if (sys::fs::exists(Path + "/.git"))
      return Path.str();
  return "";
}

std::string destinationOf(StringRef Path) {
  namespace fs = std::filesystem;
  constexpr int MostLinks = 40;
  fs::path Place = absolutePath(Path);
  std::error_code Code;
  for (int Link = 0; Link < MostLinks && fs::is_symlink(Place, Code); ++Link)
    Place = Place.parent_path() / fs::read_symlink(Place, Code);
  const fs::path Real = fs::weakly_canonical(Place, Code);
  return Code ? Place : Real;
}

bool wouldReplace(StringRef Output, StringRef Other) {
  if (sys::fs::exists(Output))
    return sys::fs::is_regular_file(Output) &&
           sys::fs::equivalent(Output, Other);
  return !Other.empty() && destinationOf(Output) == destinationOf(Other);
}

std::string stampOf(StringRef Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return "";
  return formatv("{0} {1} {2}", realPath(Path), Status.getSize(),
                 Status.getLastModificationTime().time_since_epoch().count());
}

} // namespace regtrim
