// Builds a unit's command, for the files on disk or for an overlay.
#include "regtrim/Toolchain/Unit.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

std::vector<std::string> parseDependencies(StringRef Rule) {
  std::vector<std::string> Files(1);
  for (StringRef Rest = Rule.split(": ").second; !Rest.empty();) {
    if (Rest.consume_front("\\\n") || Rest.consume_front("\n") ||
        Rest.consume_front(" ")) {
      if (!Files.back().empty())
        Files.emplace_back();
      continue;
    }
    if (Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
        Rest.starts_with("$$"))
      Rest = Rest.drop_front();
    const StringRef Plain = Rest.take_front(Rest.find_first_of("\\\n $", 1));
    Files.back() += Plain;
    Rest = Rest.drop_front(Plain.size());
  }
  erase(Files, "");
  return Files;
}

Unit Unit::withFlags(ArrayRef<std::string> Flags) const {
  Unit Changed = *this;
  append_range(Changed.ExtraFlags, Compiler.translate(Flags));
  Changed.Fingerprint = Digest().add(Fingerprint).add(join(Flags, "\n")).hex();
  return Changed;
}

std::vector<std::string> Unit::command() const {
  std::vector<std::string> Command = Compiler.command(Arch);
  append_range(Command, ExtraFlags);
  Command.push_back(File.starts_with("-") ? absolutePath(File) : File);
  return Command;
}

Expected<std::vector<std::string>>
Unit::commandWith(Sources Edited, const std::string &Root) const {
  Edited = readFrom(std::move(Edited));
  Edited.insert(Unsaved.begin(), Unsaved.end());
  if (Edited.empty())
    return command();
  Overlay Tree(Root, asFileEdits(Edited), Overlay::Layout::AddedFiles);
  for (const std::string &Each : Dependencies)
    Tree.addFile(Each);
  if (Error Failed = Tree.write())
    return Failed;
  std::vector<IncludeDirectory> Searched(UserIncludeDirs.size());
  for (const auto [Folder, Path] : zip(Searched, UserIncludeDirs))
    Folder.Path = Path;
  return redirectedTo(Tree, Searched).command();
}

Unit Unit::redirectedTo(const Overlay &Tree,
                        ArrayRef<IncludeDirectory> Searched) const {
  Unit Moved = *this;
  CompileFlags &Flags = Moved.Compiler.Flags;
  Flags.Common.clear();
  for (const IncludeDirectory &Folder : Searched)
    append_values(Flags.Common, Folder.IsSystem ? "-isystem" : "-I",
                  Tree.inside(Folder.Path));
  append_range(Flags.Common, Compiler.Flags.Common);
  for (std::string &Header : Flags.PreIncludes)
    if (const std::string Path = resolveIn(Compiler.Directory, Header);
        Tree.covers(Path))
      Header = Tree.inside(Path);
  Moved.File = Tree.inside(absolutePath(File));
  return Moved;
}

std::string Unit::findOwnHeader(StringRef Name, StringRef Includer) const {
  const bool IsQuoted = Name.consume_front("\"");
  if (IsLibrary(Includer.str()) ||
      !(IsQuoted ? Name.consume_back("\"")
                 : Name.consume_front("<") && Name.consume_back(">")))
    return "";
  SmallVector<StringRef> Searched(UserIncludeDirs.begin(),
                                  UserIncludeDirs.end());
  if (IsQuoted)
    Searched.insert(Searched.begin(), sys::path::parent_path(Includer));
  for (const StringRef Folder : Searched)
    if (const std::string Path = resolveIn(Folder, Name);
        sys::fs::is_regular_file(Path)) {
      const std::string Real = realPath(Path);
      return IsLibrary(Real) ? "" : Real;
    }
  return "";
}

Expected<std::string> Unit::read(const std::string &Path) const {
  const auto Found = Unsaved.find(Path);
  return Found == Unsaved.end() ? readFile(Path) : Found->second;
}

bool Unit::isUnchanged() const {
  Digest Now;
  for (const std::string &Path : UserFiles)
    Now.add(
        Digest().add(expectedToOptional(readFile(Path)).value_or("")).hex());
  return Now.hex() == UserContents;
}

} // namespace regtrim
