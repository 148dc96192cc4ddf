// Finds a project's settings, and matches their patterns to files and kernels.
#include "regtrim/Core/Config.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

/// Whether \p Globs, one for each component, match the start of \p Names.
static bool matchesStart(ArrayRef<StringRef> Globs, ArrayRef<StringRef> Names) {
  if (Globs.empty() || Names.empty())
    return Globs.empty();
  if (Globs.front() == "**")
    return matchesStart(Globs.drop_front(), Names) ||
           matchesStart(Globs, Names.drop_front()) || Globs.size() == 1;
  return matchesGlob(Globs.front(), Names.front()) &&
         matchesStart(Globs.drop_front(), Names.drop_front());
}

static SmallVector<StringRef> componentsOf(StringRef Path) {
  SmallVector<StringRef> Names;
  SplitString(Path, Names, "/");
  return Names;
}

/// The path as it is spelled, and with its links followed.
static std::array<std::string, 2> namesOf(const fs::path &Path) {
  std::error_code Failed;
  const fs::path Real = fs::weakly_canonical(Path, Failed);
  return {Path.lexically_normal(), Failed ? Path.lexically_normal() : Real};
}

static bool covers(fs::path Base, ArrayRef<StringRef> Globs,
                   ArrayRef<std::string> Paths) {
  // The plain start of a pattern may go through `..` or a link.
  for (; !Globs.empty() && Globs[0].find_first_of("*?[\\") == StringRef::npos;
       Globs = Globs.drop_front())
    Base /= Globs.front().str();
  for (const std::string &Start : namesOf(Base))
    for (const std::string &Path : Paths) {
      const auto Above = componentsOf(Start), Names = componentsOf(Path);
      if (ArrayRef(Names).take_front(Above.size()).equals(Above) &&
          matchesStart(Globs, ArrayRef(Names).drop_front(Above.size())))
        return true;
    }
  return false;
}

bool Config::excludes(StringRef Path) const {
  if (Excluded.empty() || Path.empty())
    return false;
  const fs::path Root = fs::path(File).parent_path();
  const auto Paths = namesOf(absolutePath(Path));
  return any_of(Excluded, [&](StringRef Pattern) {
    const SmallVector<StringRef> Globs = componentsOf(Pattern);
    // As in .gitignore, a bare name matches at any depth.
    return covers(Root, Globs, Paths) ||
           (Globs.size() == 1 && covers(Root, {"**", Globs.front()}, Paths));
  });
}

KernelSettings Config::settingsFor(ArrayRef<std::string> Names) const {
  KernelSettings Result;
  for (const KernelRule &Rule : Kernels) {
    if (none_of(Names, std::bind_front(matchesGlob, Rule.Pattern)))
      continue;
    for (const auto Setting :
         {&KernelSettings::MaxRegisters, &KernelSettings::MinBlocks,
          &KernelSettings::BlockSize})
      if (Rule.Settings.*Setting)
        Result.*Setting = Rule.Settings.*Setting;
  }
  return Result;
}

bool Waiver::covers(Rule Broken, ArrayRef<std::string> Names) const {
  const bool Applies = Rules.empty()
                           ? Broken != Rule::Launch && Broken != Rule::Undecided
                           : is_contained(Rules, Broken);
  // A name copied from a report may hold brackets, which a glob would misread.
  return Applies && any_of(Names, [&](StringRef Name) {
           return Name == Pattern || matchesGlob(Pattern, Name);
         });
}

Severity CheckSettings::severityOf(Rule Id) const {
  const auto Found = Severities.find(Id);
  return Found == Severities.end() ? infoOf(Id).Default : Found->second;
}

Expected<Config> findConfig(StringRef Path, ArrayRef<StringRef> KnownPasses) {
  std::error_code Ignored;
  fs::path Start = absolutePath(Path.empty() ? "." : Path);
  // A link to a file belongs to the project that holds the link.
  if (!fs::is_directory(Start, Ignored))
    Start = Start.parent_path();
  for (fs::path Up = namesOf(Start).back();; Up = Up.parent_path()) {
    const std::string File = Up / ConfigFileName.str();
    if (fs::exists(fs::symlink_status(File, Ignored))) {
      auto Text = readFile(File);
      if (!Text)
        return Text.takeError();
      return parseConfig(*Text, File, KnownPasses);
    }
    if (!Up.has_relative_path())
      return Config();
  }
}

} // namespace regtrim
