// Unsaved text may include any file, so the shadow tree, which holds only what
// is known to be read, will not do. Here the whole file system is behind links.
#include "PreprocessUnsaved.h"

#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Paths.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

static void addFoldersOf(StringRef File, std::set<std::string> &Folders) {
  using sys::path::parent_path;
  for (StringRef Up = parent_path(File); !Up.empty(); Up = parent_path(Up)) {
    const std::string Real = realPath(Up);
    for (StringRef Each = Real; !Each.empty(); Each = parent_path(Each))
      Folders.emplace(Each);
  }
}

/// Below \p Root, \p Folders are directories and all else in them is a link.
static Error layOut(const std::string &Root,
                    const std::set<std::string> &Folders,
                    const Sources &Unsaved) {
  for (const std::string &Folder : Folders)
    fs::create_directories(Root + Folder);
  // Links come last, so that nothing is ever written through one.
  for (const auto &[File, Text] : Unsaved)
    if (Error Failed = replaceFile(Root + File, Text))
      return Failed;
  for (const std::string &Folder : Folders) {
    std::error_code Unlisted;
    for (const auto &Entry : fs::directory_iterator(Folder, Unlisted)) {
      const std::string Path = Entry.path();
      if (Folders.contains(Path) || Unsaved.contains(Path))
        continue;
      std::error_code IsNoLink;
      const std::string Target = fs::read_symlink(Path, IsNoLink);
      fs::create_symlink(IsNoLink                  ? Path
                         : Target.starts_with("/") ? Root + Target
                                                   : Target,
                         Root + Path);
    }
  }
  return Error::success();
}

/// Redirects the same paths as the shadow tree does.
static Expected<Preprocessing> preprocessBelow(const std::string &Root,
                                               Unit Source) {
  CudaCompiler &Compiler = Source.Compiler;
  std::vector<std::string> First;
  for (const IncludeDirectory &Each :
       Compiler.Flags.includeDirectories(Compiler.Directory))
    if (!Each.IsSystem)
      append_values(First, "-I", Root + Each.Path);
  for (std::string &Header : Compiler.Flags.PreIncludes)
    if (fs::exists(Root + absolutePath(Header)))
      Header = absolutePath(Header).insert(0, Root);
  Source.File = Root + absolutePath(Source.File);
  std::vector<std::string> Command = Compiler.command(Source.Arch, First);
  append_range(Command, Source.ExtraFlags);
  Command.push_back(Source.File);
  return preprocess(Source, Command);
}

static void leave(StringRef Root, std::vector<std::string> &Paths) {
  SetVector<StringRef> Outside;
  for (StringRef Path : Paths) {
    Path.consume_front(Root);
    Outside.insert(Path);
  }
  Paths = std::vector<std::string>(Outside.begin(), Outside.end());
}

Expected<Preprocessing> preprocessUnsaved(const Unit &Source,
                                          const Sources &Unsaved) {
  std::set<std::string> Folders;
  addFoldersOf(absolutePath(Source.File), Folders);
  for (const std::string &File : make_first_range(Unsaved))
    addFoldersOf(File, Folders);
  while (true) {
    auto Scratch = ScratchDirectory::create();
    if (!Scratch)
      return Scratch.takeError();
    const std::string Root = realPath(Scratch->path("")) + "/tree";
    auto Found = catching([&]() -> Expected<Preprocessing> {
      if (Error Failed = layOut(Root, Folders, Unsaved))
        return Failed;
      return preprocessBelow(Root, Source);
    });
    if (!Found)
      return failure("{0}", join(split(toString(Found.takeError()), Root), ""));

    // `..` in a linked directory leads back to the files on disk.
    std::string Missed;
    for (const std::string &Path : Found->Reads)
      if (Unsaved.contains(realPath(Path)))
        Missed = Path;
    for (auto *Paths : {&Found->Reads, &Found->PreIncludes,
                        &Found->UserIncludeDirs, &Found->SystemIncludeDirs})
      leave(Root, *Paths);
    if (Missed.empty())
      return Found;
    const size_t Known = Folders.size();
    for (const std::string &Path : Found->Reads)
      addFoldersOf(Path, Folders);
    if (Folders.size() == Known)
      return failure("save '{0}' to have it measured: it is found by a path "
                     "that regtrim cannot redirect",
                     displayPath(realPath(Missed)));
  }
}

std::string digestOfDirectives(const Sources &Unsaved) {
  Digest Directives;
  for (const auto &[File, Text] : Unsaved) {
    Directives.add(File);
    bool Continues = false;
    // A comment or a raw string can hide a directive.
    for (const StringRef Line : split(Text, '\n')) {
      const bool IsContinued = Line.rtrim().ends_with("\\");
      if (std::exchange(Continues, IsContinued) || IsContinued ||
          Line.find_first_of("#\"") != StringRef::npos || Line.contains("/*") ||
          Line.contains("*/"))
        Directives.add(Line);
    }
  }
  return Directives.hex();
}

} // namespace regtrim
