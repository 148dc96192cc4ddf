// Renames with macros, which also reach the names that other macros hold:
//
//   #define step step_copy3x
//   __global__ void step(float *data) { the rewritten body }
//   #undef step
#include "Copies.h"

#include "regtrim/Core/Draft.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::string Copies::nameOf(const KernelName &Kernel) const {
  return Kernel.Qualified + Suffix +
         Kernel.Instance.substr(Kernel.Qualified.size());
}

std::string Copies::withoutSuffix(std::string Ptx) const {
  for (const std::string &Name : OwnNames) {
    const std::string Long = Name + Suffix;
    // In a mangled name, its length comes first.
    const std::string Mangled = utostr(Long.size()) + Long;
    Ptx = join(split(Ptx, Mangled), utostr(Name.size()).append(Name));
    Ptx = join(split(Ptx, Long), Name);
  }
  return Ptx;
}

/// By function. Absent if an edit is in none that can be copied.
static std::optional<std::map<FunctionId, std::vector<Edit>>>
groupEdits(ArrayRef<Edit> Edits, const FunctionPlaces &Places) {
  std::map<FunctionId, std::vector<Edit>> Grouped;
  for (const Edit &Change : Edits) {
    const auto Owner = find_if(Places, [&](const auto &Each) {
      const FunctionPlace &Place = Each.second;
      return Place.CanBeCopied && Place.File == Change.File &&
             Place.Whole.contains(Change.Begin) &&
             Change.End <= Place.Whole.End;
    });
    if (Owner == Places.end())
      return std::nullopt;
    Grouped[Owner->first].push_back(Change);
  }
  return Grouped;
}

/// What a pass has declared beside the function \p Id, in \p Text.
static std::set<std::string> newNamesIn(StringRef Text, const FunctionId &Id,
                                        const CopySource &From) {
  std::set<std::string> Names;
  const StringRef Stem = StringRef(From.Index.Functions.at(Id).Stem).rtrim('_');
  const StringRef Old = From.Base.at(From.Places.at(Id).File);
  for (const StringRef Word : wordsIn(Text))
    if (Word.starts_with(Stem) && !Old.contains(Word))
      Names.insert(Word.str());
  return Names;
}

std::optional<Copies> copyRewrite(const CopySource &From, ArrayRef<Edit> Edits,
                                  const std::set<FunctionId> &Kernels,
                                  size_t Number) {
  auto Edited = groupEdits(Edits, From.Places);
  if (!Edited || !all_of(Kernels, [&](const FunctionId &Id) {
        return From.Places.contains(Id) && From.Places.at(Id).IsKernel;
      }))
    return std::nullopt;
  Copies Made = {.Suffix = formatv("_copy{0}x", Number)};
  std::set<FunctionId> Needed = Kernels;
  for (const FunctionId &Kernel : Kernels)
    for (const FunctionId &Id : From.Places.at(Kernel).Reaches)
      if (any_of(From.Places.at(Id).Reaches, [&](const FunctionId &Each) {
            return Edited->contains(Each);
          }))
        Needed.insert(Id);

  for (const FunctionId &Id : Needed) {
    const FunctionPlace &Place = From.Places.at(Id);
    if (!Place.CanBeCopied || !From.Index.Functions.contains(Id))
      return std::nullopt;
    std::string Text = withEdits(From.Base.at(Place.File), Place.Whole.Begin,
                                 Place.Whole.End, (*Edited)[Id]);
    std::set<std::string> Renamed = newNamesIn(Text, Id, From);
    if (Place.IsKernel)
      Renamed.insert(Place.Name);
    Made.OwnNames.insert(Renamed.begin(), Renamed.end());
    for (const FunctionId &Callee : Place.Reaches) {
      if (!Needed.contains(Callee))
        continue;
      Renamed.insert(From.Places.at(Callee).Name);
      if (Callee != Id)
        Text.insert(0, From.Places.at(Callee).Prototype);
    }
    for (const std::string &Name : Renamed)
      Text = formatv("\n#define {0} {0}{1}\n{2}\n#undef {0}\n", Name,
                     Made.Suffix, Text);
    Made.Texts[Id] = std::move(Text);
  }
  return Made;
}

Sources withCopies(const CopySource &From, ArrayRef<const Copies *> All) {
  std::vector<Draft::OwnedEdit> Edits;
  for (const auto &[Id, Place] : From.Places) {
    if (Place.File.empty())
      continue;
    std::string Text =
        Place.IsKernel
            ? Place.EmptyBody
            : From.Base.at(Place.File)
                  .substr(Place.Body.Begin, Place.Body.End - Place.Body.Begin);
    bool IsCopied = false;
    for (const Copies *Each : All)
      if (const auto Own = Each->Texts.find(Id); Own != Each->Texts.end()) {
        Text += Own->second;
        IsCopied = true;
      }
    if (Place.IsKernel || IsCopied)
      Edits.push_back(
          {Id,
           {Place.File, Place.Body.Begin, Place.Body.End, std::move(Text)}});
  }
  Draft Edited(From.Base);
  Edited.amend(std::move(Edits));
  return Edited.text();
}

} // namespace regtrim
