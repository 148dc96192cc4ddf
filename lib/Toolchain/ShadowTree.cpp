#include "ShadowTree.h"

#include "regtrim/Support/Error.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static Error mirrorFiles(const Unit &Source, const Sources &Edited,
                         const ScratchDirectory &Scratch,
                         const std::string &Root) {
  // One copy of each text, so that #pragma once sees one file.
  std::map<std::string, std::string> Copies;
  for (const auto &[File, Text] : Edited) {
    std::string Copy = Scratch.path("edited-" + utostr(Copies.size()));
    if (Error Failed = replaceFile(Copy, Text))
      return Failed;
    Copies[File] = std::move(Copy);
  }
  for (const std::string &Spelled : Source.Dependencies) {
    const std::string Real = realPath(Spelled);
    const std::string Mirror = Root + Spelled;
    std::error_code Code =
        sys::fs::create_directories(sys::path::parent_path(Mirror));
    if (!Code && !sys::fs::exists(Mirror))
      Code = sys::fs::create_link(Copies.contains(Real) ? Copies[Real] : Real,
                                  Mirror);
    if (Code)
      return failure("cannot create '{0}': {1}", Mirror, Code.message());
  }
  return Error::success();
}

Expected<std::vector<std::string>>
commandForEditedUnit(const Unit &Source, const Sources &Edited,
                     const ScratchDirectory &Scratch) {
  std::string File = Source.File;
  CudaCompiler Redirected = Source.Compiler;
  std::vector<std::string> SearchFirst;
  Sources Texts = Edited;
  Texts.insert(Source.Unsaved.begin(), Source.Unsaved.end());
  if (!Texts.empty()) {
    const std::string Root = Scratch.path("tree");
    if (Error Failed = mirrorFiles(Source, Texts, Scratch, Root))
      return Failed;
    File = Root + absolutePath(File);
    for (const std::string &Dir : Source.UserIncludeDirs)
      append_values(SearchFirst, "-I", Root + Dir);
    for (std::string &Header : Redirected.Flags.PreIncludes)
      if (sys::fs::exists(Root + absolutePath(Header)))
        Header = absolutePath(Header).insert(0, Root);
  }
  std::vector<std::string> Command =
      Redirected.command(Source.Arch, SearchFirst);
  append_range(Command, Source.ExtraFlags);
  Command.push_back(File.starts_with("-") ? absolutePath(File) : File);
  return Command;
}

} // namespace regtrim
