// Renames with macros, which also reach the names that other macros hold:
//
//   #define step step_copy3x
//   __global__ void step(float *data) { the rewritten body }
//   #undef step
//
// A lambda has no name, so its launch is repeated:
//
//   [&](char (*)[1003]) { parallel_for(n, the rewritten lambda); }(nullptr);
#include "Copies.h"

#include "regtrim/Core/Draft.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::string Copies::suffix() const { return formatv("_copy{0}x", Number); }

std::string Copies::markOfLaunch() const {
  constexpr size_t FirstLength = 1000;
  return formatv("char (*) [{0}]", FirstLength + Number);
}

std::string Copies::withoutSuffix(std::string Ptx) const {
  for (const std::string &Name : OwnNames) {
    const std::string Long = Name + suffix();
    // In a mangled name, its length comes first.
    const std::string Mangled = utostr(Long.size()) + Long;
    Ptx = join(split(Ptx, Mangled), utostr(Name.size()).append(Name));
    Ptx = join(split(Ptx, Long), Name);
  }
  return Ptx;
}

namespace {

using Copy = FunctionPlace::Copy;
using Names = std::set<std::string>;

bool hasOwnCopy(const FunctionPlace &Place) {
  return Place.How != Copy::Impossible && Place.How != Copy::WithItsFunction;
}

struct SortedEdits {
  std::map<FunctionId, std::vector<Edit>> Inside;
  /// What is declared above the class or the function that holds one of those.
  std::vector<Edit> Declarations;
};

/// Absent if an edit belongs to no function that can be copied.
std::optional<SortedEdits> sortEdits(ArrayRef<Edit> Edits,
                                     const FunctionPlaces &Places) {
  SortedEdits Sorted;
  for (const Edit &Change : Edits) {
    auto OwnerBy = [&](function_ref<bool(const FunctionPlace &)> Owns) {
      return find_if(Places, [&](const auto &Each) {
        return hasOwnCopy(Each.second) && Each.second.File == Change.File &&
               Owns(Each.second);
      });
    };
    const auto Owner = OwnerBy([&](const FunctionPlace &Place) {
      return Place.Whole.contains(Change.Begin) &&
             Change.End <= Place.Body.End &&
             (Place.How != Copy::WithItsLaunch ||
              Place.Body.contains(Change.Begin));
    });
    if (Owner != Places.end())
      Sorted.Inside[Owner->first].push_back(Change);
    else if (OwnerBy([&](const FunctionPlace &Place) {
               return Change.Begin == Place.FileScope &&
                      Change.End == Place.FileScope;
             }) != Places.end())
      Sorted.Declarations.push_back(Change);
    else
      return std::nullopt;
  }
  return Sorted;
}

/// What passes have declared beside the functions that they edit.
Names newNamesIn(ArrayRef<Edit> Edits, const CopySource &From) {
  std::vector<StringRef> Stems;
  for (const FunctionId &Id : make_first_range(From.Places))
    if (From.Index.Functions.contains(Id))
      Stems.push_back(StringRef(From.Index.Functions.at(Id).Stem).rtrim('_'));
  Names Found;
  for (const Edit &Each : Edits)
    for (const StringRef Word : wordsIn(Each.Text))
      if (any_of(Stems,
                 [&](StringRef Stem) { return Word.starts_with(Stem); }) &&
          !StringRef(From.Base.at(Each.File)).contains(Word))
        Found.insert(Word.str());
  return Found;
}

std::set<FunctionId> functionsToCopy(const std::set<FunctionId> &Kernels,
                                     const SortedEdits &Sorted,
                                     const FunctionPlaces &Places) {
  std::set<FunctionId> Reached, Needed = Kernels;
  for (const FunctionId &Kernel : Kernels)
    Reached.insert(Places.at(Kernel).Reaches.begin(),
                   Places.at(Kernel).Reaches.end());
  Names Renamed;
  for (const FunctionId &Id : Reached)
    if (const FunctionPlace &Place = Places.at(Id);
        Place.How != Copy::WithItsFunction &&
        any_of(Place.Reaches, [&](const FunctionId &Each) {
          return Sorted.Inside.contains(Each);
        })) {
      Needed.insert(Id);
      Renamed.insert(Place.Name);
    }
  // A macro renames the calls of every overload.
  Renamed.erase("");
  for (const FunctionId &Id : Reached)
    if (Renamed.contains(Places.at(Id).Name))
      Needed.insert(Id);
  return Needed;
}

void insertRenamed(Edit Insertion, const Names &Renamed, Copies &Into) {
  for (const std::string &Name : Renamed)
    Insertion.Text = formatv("\n#define {0} {0}{1}\n{2}\n#undef {0}\n", Name,
                             Into.suffix(), Insertion.Text);
  Into.Insertions.push_back(std::move(Insertion));
}

void copyFunction(const FunctionPlace &Place, std::vector<Edit> Edits,
                  Names Renamed, const CopySource &From, Copies &Into) {
  if (Place.NewName)
    Edits.insert(upper_bound(Edits, *Place.NewName), *Place.NewName);
  std::string Text = withEdits(From.Base.at(Place.File), Place.Whole.Begin,
                               Place.Whole.End, Edits);
  if (Place.How == Copy::WithItsLaunch)
    Text =
        formatv("\n[&]({0}) {{\n{1}\n}(nullptr);\n", Into.markOfLaunch(), Text);
  for (const FunctionId &Id : Place.Reaches) {
    const FunctionPlace &Callee = From.Places.at(Id);
    if (!Into.Functions.contains(Id) || Callee.Name.empty())
      continue;
    Renamed.insert(Callee.Name);
    if (&Callee != &Place && !Callee.Prototype.empty())
      insertRenamed(
          {Place.File, Place.FileScope, Place.FileScope, Callee.Prototype},
          {Callee.Name}, Into);
  }
  if (Place.InClass)
    insertRenamed(*Place.InClass, {Place.Name}, Into);
  insertRenamed({Place.File, Place.Whole.End, Place.Whole.End, std::move(Text)},
                Renamed, Into);
}

} // namespace

std::optional<Copies> copyRewrite(const CopySource &From, ArrayRef<Edit> Edits,
                                  const std::set<FunctionId> &Kernels,
                                  size_t Number) {
  auto IsKnown = [&](const FunctionId &Id) {
    return From.Places.contains(Id) && From.Index.Functions.contains(Id);
  };
  std::optional<SortedEdits> Sorted = sortEdits(Edits, From.Places);
  if (!Sorted || !all_of(Kernels, IsKnown))
    return std::nullopt;
  Copies Made = {Number, functionsToCopy(Kernels, *Sorted, From.Places)};
  const Names New = newNamesIn(Edits, From);
  Made.OwnNames = New;
  for (const Edit &Each : Sorted->Declarations)
    insertRenamed(Each, New, Made);
  for (const FunctionId &Id : Made.Functions) {
    const FunctionPlace &Place = From.Places.at(Id);
    // A macro cannot rename the call of an operator.
    if (!hasOwnCopy(Place) ||
        (Place.How != Copy::Renamed && !Kernels.contains(Id)))
      return std::nullopt;
    if (Kernels.contains(Id) && Place.How == Copy::Renamed)
      Made.OwnNames.insert(Place.Name);
    copyFunction(Place, Sorted->Inside[Id], New, From, Made);
  }
  return Made;
}

Sources withCopies(const CopySource &From, ArrayRef<const Copies *> All) {
  std::map<std::string, std::vector<Edit>> ByFile;
  for (const auto &[Id, Place] : From.Places)
    // A copy of another kernel may call it as it is written.
    if (!Place.EmptyBody.empty() &&
        From.Index.Functions.at(Id).Kernels.size() == 1)
      ByFile[Place.File].push_back(
          {Place.File, Place.Body.Begin, Place.Body.End, Place.EmptyBody});
  for (const Copies *Each : All)
    for (const Edit &Insertion : Each->Insertions)
      ByFile[Insertion.File].push_back(Insertion);
  Sources Edited;
  for (auto &[File, Edits] : ByFile) {
    stable_sort(Edits,
                [](const Edit &A, const Edit &B) { return A.Begin < B.Begin; });
    // A kernel may launch a lambda of its own, whose text then goes with it.
    unsigned Reached = 0;
    erase_if(Edits, [&](const Edit &Each) {
      const bool IsGone = Each.Begin < Reached;
      Reached = std::max(Reached, Each.End);
      return IsGone;
    });
    const std::string &Text = From.Base.at(File);
    Edited[File] = withEdits(Text, 0, Text.size(), Edits);
  }
  return Edited;
}

} // namespace regtrim
