// Keeps a draft's edits as hunks against the original text.
#include "regtrim/Core/Draft.h"

#include "regtrim/Core/CapGuard.h"
#include "regtrim/Support/Diff.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regtrim {

static long growth(const Edit &Change) {
  return static_cast<long>(Change.Text.size()) - (Change.End - Change.Begin);
}

template <typename Range>
static std::string applyAll(StringRef Base, size_t Begin, size_t End,
                            const Range &Edits) {
  std::string Text;
  for (const Edit &Change : Edits) {
    Text += Base.slice(Begin, Change.Begin);
    Text += Change.Text;
    Begin = Change.End;
  }
  return Text += Base.slice(Begin, End);
}

std::string withEdits(StringRef Text, size_t Begin, size_t End,
                      ArrayRef<Edit> Edits) {
  return applyAll(Text, Begin, End, Edits);
}

static std::string render(StringRef Base, size_t Begin, size_t End,
                          ArrayRef<Draft::OwnedEdit> Hunks) {
  return applyAll(Base, Begin, End,
                  map_range(Hunks, std::mem_fn(&Draft::OwnedEdit::Change)));
}

void Draft::amend(std::vector<OwnedEdit> Edits) {
  // From the back, so that the offsets still to be applied stay valid.
  stable_sort(Edits, [](const OwnedEdit &A, const OwnedEdit &B) {
    return std::pair(A.Change.Begin, A.Change.End) <
           std::pair(B.Change.Begin, B.Change.End);
  });
  for (const OwnedEdit &Next : reverse(Edits))
    amendOne(Next);
}

void Draft::amendOne(const OwnedEdit &Next) {
  const Edit &Change = Next.Change;
  assert(Change.Begin <= Change.End && "an edit replaces a range");
  std::vector<OwnedEdit> &InFile = Hunks[Change.File];

  // Find the hunks [First, Last) that the edit overlaps.
  long Shift = 0;
  size_t First = 0;
  for (; First < InFile.size(); ++First) {
    const Edit &Hunk = InFile[First].Change;
    if (Hunk.End + Shift + growth(Hunk) > Change.Begin)
      break;
    Shift += growth(Hunk);
  }
  long ShiftAfter = Shift;
  size_t Last = First;
  for (; Last < InFile.size() &&
         InFile[Last].Change.Begin + ShiftAfter < Change.End;
       ++Last)
    ShiftAfter += growth(InFile[Last].Change);

  long Begin = Change.Begin - Shift;
  long End = Change.End - ShiftAfter;
  if (First < Last) {
    Begin = std::min<long>(Begin, InFile[First].Change.Begin);
    End = std::max<long>(End, InFile[Last - 1].Change.End);
  }
  std::string Text = render(Base->at(Change.File), Begin, End,
                            ArrayRef(InFile).slice(First, Last - First));
  Text.replace(Change.Begin - (Begin + Shift), Change.End - Change.Begin,
               Change.Text);
  const auto Gap = InFile.erase(InFile.begin() + static_cast<long>(First),
                                InFile.begin() + static_cast<long>(Last));
  InFile.insert(Gap, {Next.Owner,
                      {Change.File, static_cast<unsigned>(Begin),
                       static_cast<unsigned>(End), std::move(Text)}});
}

void Draft::adopt(const Draft &Other, const FunctionId &Function) {
  assert(Base == Other.Base && "offsets must refer to the same text");
  for (const auto &[File, Theirs] : Other.Hunks)
    for (const OwnedEdit &Hunk : Theirs) {
      if (Hunk.Owner != Function)
        continue;
      std::vector<OwnedEdit> &InFile = Hunks[File];
      const auto After = partition_point(InFile, [&](const OwnedEdit &Mine) {
        return Mine.Change.End <= Hunk.Change.Begin;
      });
      InFile.insert(After, Hunk);
    }
}

Sources Draft::text() const {
  Sources Changed;
  for (const auto &[File, InFile] : Hunks) {
    const std::string &Original = Base->at(File);
    std::string Text = render(Original, 0, Original.size(), InFile);
    if (Text != Original)
      Changed[File] = std::move(Text);
  }
  return Changed;
}

Sources Draft::finishedText() const {
  Sources Changed = text();
  for (auto &[File, Text] : Changed)
    Text = mergeGuards(Base->at(File), Text);
  return Changed;
}

std::vector<Edit> Draft::edits() const {
  std::vector<Edit> All;
  for (const std::vector<OwnedEdit> &InFile : make_second_range(Hunks))
    for (const OwnedEdit &Hunk : InFile)
      All.push_back(Hunk.Change);
  return All;
}

unsigned Draft::changedLines() const {
  unsigned Total = 0;
  for (const auto &[File, Text] : finishedText())
    Total += regtrim::changedLines(Base->at(File), Text);
  return Total;
}

Sources withEdits(const Sources &Texts,
                  const std::map<FunctionId, Candidate> &Chosen) {
  std::vector<Draft::OwnedEdit> Edits;
  for (const auto &[Id, Change] : Chosen)
    for (const Edit &Each : Change.Edits)
      Edits.push_back({Id, Each});
  Draft Edited(Texts);
  Edited.amend(std::move(Edits));
  Sources All = Edited.finishedText();
  All.insert(Texts.begin(), Texts.end());
  return All;
}

} // namespace regtrim
