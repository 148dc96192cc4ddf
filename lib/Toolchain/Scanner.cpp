// Caches the preprocessor's answers, with the state of the files they rest on.
#include "regtrim/Toolchain/Scanner.h"

#include "Preprocess.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace regtrim {

/// Raise it when the meaning of a stored scan changes.
static constexpr StringLiteral ScanLayout = "scan 3";

REGTRIM_FIELDS(Preprocessing, LanguageFlags, PreIncludes, UserIncludeDirs,
               SystemIncludeDirs, Reads, ToolDirectory, Debug, FastMath,
               Contracts)

/// A hash of all in \p Unsaved that can decide which files are read.
static std::string digestOfDirectives(const Sources &Unsaved) {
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

const Scanner::FileState &Scanner::stateOf(const std::string &Path) {
  return Files.get(Path, [&]() -> FileState {
    const auto Text = expectedToOptional(readFile(Path));
    if (!Text)
      return {};
    const auto [Folder, Name] = StringRef(Path).rsplit('/');
    return {realPath(Path), realPath(Folder) + "/" + Name.str(),
            Digest().add(*Text).hex()};
  });
}

const StringSet<> &Scanner::entriesOf(const std::string &Directory) {
  return Listings.get(Directory, [&] {
    StringSet<> Names;
    std::error_code Code;
    for (sys::fs::directory_iterator Entry(Directory, Code), End;
         Entry != End && !Code; Entry.increment(Code))
      Names.insert(sys::path::filename(Entry->path()));
    return Names;
  });
}

std::string Scanner::hashOfAlternatives(const Preprocessing &Found,
                                        const Unit &Source) {
  std::vector<std::string> Searched = Found.SystemIncludeDirs;
  append_range(Searched, map_range(Found.UserIncludeDirs, realPath));
  // The names that an #include may have used, by their first component.
  std::map<StringRef, std::vector<StringRef>> Names;
  for (const std::string &Path : Found.Reads) {
    const std::string &Place = stateOf(Path).Place;
    for (const std::string &Dir : Searched)
      if (Place.starts_with(Dir) && Place.size() > Dir.size() &&
          Place[Dir.size()] == '/') {
        const StringRef Name = StringRef(Place).drop_front(Dir.size() + 1);
        Names[Name.split('/').first].push_back(Name);
      }
  }
  std::set<std::string> Folders = {Found.UserIncludeDirs.begin(),
                                   Found.UserIncludeDirs.end()};
  for (const StringRef Path : Source.Dependencies)
    Folders.emplace(Path.rsplit('/').first);
  Digest Present;
  for (const std::string &Folder : Folders) {
    const StringSet<> &Entries = entriesOf(Folder);
    for (const auto &[First, Whole] : Names)
      if (Entries.contains(First))
        for (const StringRef Name : Whole)
          Present.add(stateOf(Folder + "/" + Name.str()).Real);
  }
  return Present.hex();
}

Unit Scanner::complete(Unit Source, const Preprocessing &Found,
                       StringRef Command, std::vector<StringRef> &System) {
  Source.LanguageFlags = Found.LanguageFlags;
  Source.PreIncludes = Found.PreIncludes;
  Source.UserIncludeDirs = Found.UserIncludeDirs;
  Source.SystemIncludeDirs = Found.SystemIncludeDirs;
  Source.ToolDirectory = Found.ToolDirectory;
  Source.Debug = Found.Debug;
  Source.FastMath = Found.FastMath;
  Source.Contracts = Found.Contracts;

  const std::string Main = realPath(Source.File);
  std::map<StringRef, StringRef> UserHashes;
  Digest Inputs, UserContents;
  Inputs.add(Command).add(flagsInEnvironment());
  System.clear();
  for (const std::string &Path : Found.Reads) {
    const FileState &File = stateOf(Path);
    if (File.Real.empty())
      continue; // A name from a #line directive.
    Inputs.add(File.Real).add(File.Hash);
    if (File.Real != Main &&
        any_of(Found.SystemIncludeDirs, [&](const std::string &Dir) {
          return File.Place.starts_with(Dir) && File.Place[Dir.size()] == '/';
        })) {
      System.push_back(File.Real);
      continue;
    }
    Source.Dependencies.push_back(Path);
    UserHashes[File.Real] = File.Hash;
  }
  for (const auto &[Real, Hash] : UserHashes) {
    Source.UserFiles.emplace(Real);
    UserContents.add(Hash);
  }
  Source.UserContents = UserContents.hex();
  Source.Fingerprint = Inputs.hex();
  return Source;
}

Expected<Unit> Scanner::scan(Unit Source) {
  if (!Unsaved.contains(realPath(Source.File))) {
    auto OnDisk = scanVersion(Source, {});
    if (none_of(make_first_range(Unsaved), [&](const std::string &File) {
          return !OnDisk || OnDisk->UserFiles.contains(File);
        }))
      return OnDisk;
    consumeError(OnDisk.takeError());
  }
  auto Result = scanVersion(std::move(Source), Unsaved);
  if (!Result)
    return Result;
  Digest Inputs;
  for (const auto &[File, Text] : Unsaved)
    if (Result->UserFiles.contains(File)) {
      Result->Unsaved[File] = Text;
      Inputs.add(File).add(Text);
    }
  Result->Fingerprint = Inputs.add(Result->Fingerprint).hex();
  return Result;
}

Expected<Unit> Scanner::scanVersion(Unit Source, const Sources &Texts) {
  const CudaCompiler &Compiler = Source.Compiler;
  const std::string Absolute = absolutePath(Source.File);
  // nvcc puts the name between double quotes and hands that to a shell.
  if (!Compiler.IsClang && Absolute.find_first_of("$`\"") != std::string::npos)
    return failure(
        "nvcc cannot compile '{0}', whose path holds $, ` or \": rename it",
        Absolute);
  std::string Command = join_items('\n', Compiler.Name, Compiler.Version,
                                   join(Source.command(), "\n"));
  for (const auto &[Name, Value] : Compiler.Environment)
    Command += formatv("\n{0}={1}", Name, Value);
  const std::string Key =
      Digest()
          .add(ScanLayout)
          .add(Command)
          .add(resolveIn(Compiler.Directory, "."))
          .add(Environment)
          .add(Texts.empty() ? "" : digestOfDirectives(Texts))
          .hex();

  // With the state of the files that it was true of.
  using StoredScan = std::pair<Preprocessing, std::string>;
  Unit Result;
  std::vector<StringRef> System;
  auto Adopt = [&](const Preprocessing &Found) {
    Result = complete(Source, Found, Command, System);
    return Result.Fingerprint + hashOfAlternatives(Found, Result);
  };
  if (const auto Stored = unarchive<StoredScan>(Results.load(Key).value_or(""));
      !Stored || Adopt(Stored->first) != Stored->second) {
    auto Found =
        Texts.empty() ? preprocess(Source) : preprocessUnsaved(Source, Texts);
    if (!Found)
      return Found.takeError();
    Found->Reads.push_back(Absolute);
    const std::string State = Adopt(*Found);
    if (Result.isUnchanged())
      Results.store(Key, archive(StoredScan{std::move(*Found), State}));
  }
  const std::scoped_lock Guard(SystemLock);
  SystemHeaders.insert_range(System);
  return Result;
}

bool Scanner::isSystemHeader(StringRef File) {
  const std::scoped_lock Guard(SystemLock);
  return SystemHeaders.contains(File);
}

} // namespace regtrim
