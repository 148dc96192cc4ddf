// Another unit matters if it
//   - includes a named file, or one that may be edited;
//   - names a kernel in question, for it may launch that with another block;
//   - sets something for all kernels, such as the device's cache preference;
//   - is linked with a unit whose counts depend on the link; or
//   - may do any of this in a file that only its compiler can find.
#include "NeededEntries.h"

#include "regtrim/Frontend/NameUses.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

NeededEntries::NeededEntries(CodeBase &Base)
    : Base(Base),
      Walk({.Unsaved = Base.Common.Unsaved,
            .IsOwn = std::bind_front(&NeededEntries::isOwn, this)}) {}

bool NeededEntries::isOwn(const std::string &File) const {
  const BuildPlan &Plan = Base.Plan;
  return !Plan.isLibrary(File) &&
         (Plan.isNamed(File) || Plan.isGenerated(File) ||
          isWithin(File, Plan.WorkTree.empty() ? Plan.Root : Plan.WorkTree));
}

std::vector<size_t> NeededEntries::take(
    function_ref<bool(const BuildEntry &, const Reach &)> IsNeeded) {
  std::vector<size_t> Taken;
  for (const auto &[Number, Read] : Unread)
    if (IsNeeded(Base.Plan.Entries[Number], Read))
      Taken.push_back(Number);
  for (const size_t Number : Taken)
    Unread.erase(Number);
  return Taken;
}

bool NeededEntries::hasComputedInclude(const Reach &Read) const {
  return any_of(Read.Files, [&](const IncludeWalk::VisitedFile *File) {
    return any_of(File->second.Contents.Includes,
                  [](const auto &Each) { return Each.Name.empty(); }) &&
           isOwn(File->first);
  });
}

bool NeededEntries::isSystemHeader(StringRef Name) {
  // Only the compiler knows its own directories, and any unit will tell.
  for (const ProjectUnit &Each : Base.Units)
    if (!SystemDirectories && !Each.Source.SystemIncludeDirs.empty())
      SystemDirectories = Each.Source.SystemIncludeDirs;
  if (!SystemDirectories) {
    SystemDirectories.emplace();
    const auto Entry = find_if(Base.Plan.Entries, [](const BuildEntry &Each) {
      return Each.Problem.empty();
    });
    Unit Any = Entry->Source;
    Any.Arch = Entry->Architectures.front();
    if (const auto Scanned = expectedToOptional(Base.Tools->Scans.scan(Any)))
      SystemDirectories = Scanned->SystemIncludeDirs;
  }
  const auto [Known, IsNew] = SystemHeaders.try_emplace(Name);
  if (IsNew)
    Known->second = any_of(*SystemDirectories, [&](const std::string &Folder) {
      const std::string File = realPath(resolveIn(Folder, Name));
      return !File.empty() && !isOwn(File);
    });
  return Known->second;
}

/// Whether directories may reach its search path other than by its own -I.
static bool hasHiddenSearchPath(const CudaCompiler &Compiler) {
  const std::vector<std::string> &Words = Compiler.Flags.Common;
  for (const auto [Flag, Value] : zip(Words, drop_begin(Words, !Words.empty())))
    if (is_contained({"-Xcompiler", "--compiler-options"}, Flag) &&
        (StringRef(Value).contains("-I") || StringRef(Value).contains("-i")))
      return true;
  return any_of(ArrayRef<const char *>{"CPATH", "CPLUS_INCLUDE_PATH"},
                [&](const char *Name) {
                  return Compiler.Environment.contains(Name) ||
                         std::getenv(Name);
                });
}

bool NeededEntries::missesAFile(const BuildEntry &Entry, const Reach &Read) {
  auto IsMissing = [&](StringRef Name) { return !isSystemHeader(Name); };
  // One that an #if guards is for another platform, if no flag can lead to it.
  return any_of(Read.Missing, IsMissing) ||
         (hasHiddenSearchPath(Entry.Source.Compiler) &&
          any_of(Read.MissingInBranch, IsMissing));
}

std::set<std::string> NeededEntries::commonHeaders() {
  if (Base.Plan.Entries.size() <= MostReadersOfHelper)
    return {};
  std::map<StringRef, std::set<StringRef>> Readers;
  for (const BuildEntry &Each : Base.Plan.Entries)
    for (const IncludeWalk::VisitedFile *File : Walk.reachOf(Each).Files)
      Readers[File->first].insert(Each.Real);
  std::set<std::string> Common;
  for (const auto &[File, Sources] : Readers)
    if (Sources.size() > MostReadersOfHelper &&
        !is_contained(Base.Plan.NamedPaths, File))
      Common.insert(File.str());
  return Common;
}

std::vector<size_t> NeededEntries::first() {
  const BuildPlan &Plan = Base.Plan;
  const auto All = seq(Plan.Entries.size());
  // Shards must agree on the units. To leave out one file of two saves little,
  // and would hide its errors.
  if (Plan.Database.empty() || Base.Common.Part || Plan.Entries.size() <= 2)
    return {All.begin(), All.end()};

  Base.Tools->Status.announce("looking for the files that matter");
  std::vector<size_t> Taken;
  for (const auto [Number, Each] : enumerate(Plan.Entries))
    if (Plan.isNamed(Each.Real) || !Each.Problem.empty())
      Taken.push_back(Number);
    else
      Unread[Number] = Walk.reachOf(Each);
  std::vector<std::string> Named = Plan.NamedPaths;
  append_range(Named, map_range(Base.Asked.Versions, realPath));
  const bool NamesOnlySources = all_of(Plan.NamedPaths, [&](StringRef Path) {
    return is_contained(map_range(Plan.Entries, std::mem_fn(&BuildEntry::Real)),
                        Path);
  });
  append_range(Taken, take([&](const BuildEntry &Entry, const Reach &Read) {
                 return any_of(Read.Files,
                               [&](const IncludeWalk::VisitedFile *File) {
                                 return any_of(
                                     Named,
                                     std::bind_front(isWithin, File->first));
                               }) ||
                        hasComputedInclude(Read) ||
                        (!NamesOnlySources && missesAFile(Entry, Read));
               }));
  sort(Taken);
  return Taken;
}

std::vector<size_t> NeededEntries::takeUsersOf(const StringSet<> &Names) {
  StringSet<> Macros;
  for (const IncludeWalk::Visit &Each : make_second_range(Walk.Visited))
    Macros.insert_range(Each.Contents.Macros);
  std::map<const IncludeWalk::VisitedFile *, NameUses> Known;
  auto UsesIn = [&](const IncludeWalk::VisitedFile *File) -> const NameUses & {
    const auto [Entry, IsNew] = Known.try_emplace(File);
    if (!IsNew)
      return Entry->second;
    const auto &[Path, Visit] = *File;
    const Sources &Unsaved = Base.Common.Unsaved;
    const std::string Text =
        Unsaved.contains(Path)
            ? Unsaved.at(Path)
            : expectedToOptional(readFile(Path)).value_or("");
    const bool IsOwn = isOwn(Path);
    if (IsOwn || Visit.Contents.Pastes ||
        any_of(Names.keys(),
               [&](StringRef Name) { return StringRef(Text).contains(Name); }))
      Entry->second = findNameUses(Text, Names, Macros);
    // A library can add an affix to the user's name, but knows no other part.
    if (!IsOwn)
      Entry->second.Pieces = Entry->second.PiecesAtPaste;
    return Entry->second;
  };

  return take([&](const BuildEntry &Entry, const Reach &Read) {
    // Its -D flags define macros too.
    NameUses All = findNameUses(
        "#define FLAGS " + join(Entry.macroValues(), " "), Names, Macros);
    bool Pastes = false;
    for (const IncludeWalk::VisitedFile *File : Read.Files) {
      const NameUses &Own = UsesIn(File);
      All.HasWholeName |= Own.HasWholeName;
      All.Pieces.insert_range(Own.Pieces.keys());
      Pastes |= File->second.Contents.Pastes;
    }
    return All.HasWholeName ||
           (Pastes && any_of(Names.keys(), [&](StringRef Name) {
              return canPaste(Name, All.Pieces);
            }));
  });
}

std::vector<size_t> NeededEntries::next(const Interests &Wanted) {
  const bool MayMatterUnseen =
      Wanted.HasSharedKernel ||
      any_of(Wanted.Files, [&](const std::string &File) {
        return !Base.Units.isMainFile(File);
      });
  std::vector<size_t> Taken =
      take([&](const BuildEntry &Entry, const Reach &Read) {
        return (Wanted.Links && Entry.Source.Compiler.Flags.Relocatable) ||
               any_of(Read.Files,
                      [&](const IncludeWalk::VisitedFile *File) {
                        return Wanted.Files.contains(File->first);
                      }) ||
               (MayMatterUnseen && missesAFile(Entry, Read));
      });
  StringSet<> NewNames;
  for (const StringRef Name : Wanted.Names.keys())
    if (SoughtNames.insert(Name).second)
      NewNames.insert(Name);
  if (!NewNames.empty())
    append_range(Taken, takeUsersOf(NewNames));
  sort(Taken);
  return Taken;
}

std::set<std::string> NeededEntries::inputsOfTheRest() const {
  DenseSet<const IncludeWalk::VisitedFile *> Files;
  for (const Reach &Read : make_second_range(Unread))
    Files.insert_range(Read.Files);
  std::set<std::string> Paths;
  for (const IncludeWalk::VisitedFile *File : Files)
    Paths.insert(File->first);
  return Paths;
}

} // namespace regtrim
