// Finds the shortest edit between two texts by Myers' algorithm.
#include "regtrim/Support/Diff.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

using Lines = ArrayRef<StringRef>;

/// Old lines [OldBegin, OldEnd) become new lines [NewBegin, NewEnd).
struct Change {
  size_t OldBegin, OldEnd, NewBegin, NewEnd;
};

std::vector<StringRef> splitLines(StringRef Text) {
  std::vector<StringRef> Result;
  while (!Text.empty()) {
    const size_t Length = std::min(Text.find('\n'), Text.size() - 1) + 1;
    Result.push_back(Text.take_front(Length));
    Text = Text.drop_front(Length);
  }
  return Result;
}

std::vector<StringRef> splitIntoWords(StringRef Text) {
  std::vector<StringRef> Result;
  while (!Text.empty()) {
    const StringRef Word = Text.take_while(
        [](char Letter) { return isAlnum(Letter) || !isASCII(Letter); });
    Result.push_back(Word.empty() ? Text.take_front() : Word);
    Text = Text.drop_front(Result.back().size());
  }
  return Result;
}

/// A point on a shortest edit path, found by Myers' search from both ends in
/// linear space. The inputs differ in their first and in their last lines.
std::pair<long, long> middleOfPath(Lines Old, Lines New) {
  const long N = static_cast<long>(Old.size());
  const long M = static_cast<long>(New.size());
  const long Centre = N + M + 1;
  // How far along Old each diagonal has come, from the start and from the end.
  std::vector<long> Reach[2];
  for (auto &Side : Reach)
    Side.assign((2 * Centre) + 1, -1);
  for (long Edits = 0;; ++Edits)
    for (const int Side : {0, 1})
      for (long K = -Edits; K <= Edits; K += 2) {
        std::vector<long> &Own = Reach[Side];
        const long Down = Own[Centre + K + 1];
        const long Across = Own[Centre + K - 1];
        long X = Edits == 0 ? 0 : Own[Centre + K];
        if (Down >= 0 && Down - K <= M)
          X = std::max(X, Down);
        if (Across >= 0 && Across < N)
          X = std::max(X, Across + 1);
        if (X < 0)
          continue;
        while (X < N && X - K < M &&
               (Side ? Old[N - 1 - X] == New[M - 1 - (X - K)]
                     : Old[X] == New[X - K]))
          ++X;
        Own[Centre + K] = X;
        const long Opposite = Reach[1 - Side][Centre + N - M - K];
        if (Opposite >= 0 && X + Opposite >= N)
          return Side ? std::pair(N - X, M - (X - K)) : std::pair(X, X - K);
      }
}

void findChanges(Lines Old, Lines New, Change Span, std::vector<Change> &Out) {
  auto &[OldBegin, OldEnd, NewBegin, NewEnd] = Span;
  auto BothLeft = [&] { return OldBegin < OldEnd && NewBegin < NewEnd; };
  for (; BothLeft() && Old[OldBegin] == New[NewBegin]; ++NewBegin)
    ++OldBegin;
  for (; BothLeft() && Old[OldEnd - 1] == New[NewEnd - 1]; --NewEnd)
    --OldEnd;
  if (BothLeft()) {
    const auto [X, Y] = middleOfPath(Old.slice(OldBegin, OldEnd - OldBegin),
                                     New.slice(NewBegin, NewEnd - NewBegin));
    findChanges(Old, New, {OldBegin, OldBegin + X, NewBegin, NewBegin + Y},
                Out);
    findChanges(Old, New, {OldBegin + X, OldEnd, NewBegin + Y, NewEnd}, Out);
  } else if (!Out.empty() && Out.back().OldEnd == OldBegin &&
             Out.back().NewEnd == NewBegin) {
    Out.back().OldEnd = OldEnd;
    Out.back().NewEnd = NewEnd;
  } else if (OldBegin < OldEnd || NewBegin < NewEnd) {
    Out.push_back(Span);
  }
}

std::vector<Change> changesBetween(Lines Old, Lines New) {
  std::vector<Change> Changes;
  findChanges(Old, New, {0, Old.size(), 0, New.size()}, Changes);
  return Changes;
}

std::vector<Change> changesIgnoringIndent(StringRef Old, StringRef New) {
  auto Unindented = [](StringRef Text) {
    std::vector<StringRef> All = splitLines(Text);
    for (StringRef &Line : All)
      Line = Line.ltrim();
    return All;
  };
  return changesBetween(Unindented(Old), Unindented(New));
}

std::vector<Difference> differences(StringRef OldText, StringRef NewText,
                                    std::vector<StringRef> Split(StringRef)) {
  const std::vector<StringRef> Old = Split(OldText), New = Split(NewText);
  auto Part = [](StringRef Text, Lines Pieces, size_t Begin, size_t End) {
    auto Start = [&](size_t Index) {
      return Index < Pieces.size() ? Pieces[Index].begin() : Text.end();
    };
    return StringRef(Start(Begin), Start(End) - Start(Begin));
  };
  std::vector<Difference> Result;
  for (const Change &Each : changesBetween(Old, New))
    Result.push_back({Part(OldText, Old, Each.OldBegin, Each.OldEnd),
                      Part(NewText, New, Each.NewBegin, Each.NewEnd)});
  return Result;
}

void appendLines(std::string &Out, char Mark, Lines All, size_t Begin,
                 size_t End) {
  for (const StringRef Line : All.slice(Begin, End - Begin)) {
    Out += Mark;
    Out += Line;
    if (!Line.ends_with("\n"))
      Out += "\n\\ No newline at end of file\n";
  }
}

/// A file name as git writes it in a patch.
std::string patchName(StringRef Side, StringRef Path) {
  const std::string Name = (Side + Path.ltrim('/')).str();
  if (Path.find_first_of("\"\\\t\n") == StringRef::npos)
    return Path.contains(' ') ? Name + "\t" : Name;
  std::string Quoted;
  raw_string_ostream(Quoted).write_escaped(Name);
  return '"' + Quoted + '"';
}

} // namespace

std::string unifiedDiff(StringRef Path, StringRef OldText, StringRef NewText) {
  constexpr size_t Context = 3;
  const std::vector<StringRef> Old = splitLines(OldText);
  const std::vector<StringRef> New = splitLines(NewText);
  const std::vector<Change> All = changesBetween(Old, New);
  if (All.empty())
    return "";

  std::string Out =
      "--- " + patchName("a/", Path) + "\n+++ " + patchName("b/", Path) + "\n";
  for (ArrayRef<Change> Left = All; !Left.empty();) {
    size_t Count = 1;
    while (Count < Left.size() &&
           Left[Count].OldBegin - Left[Count - 1].OldEnd <= 2 * Context)
      ++Count;
    const ArrayRef<Change> Hunk = Left.take_front(Count);
    Left = Left.drop_front(Count);

    const size_t Before = std::min(Context, Hunk.front().OldBegin);
    const size_t After = std::min(Context, Old.size() - Hunk.back().OldEnd);
    auto Range = [&](size_t Begin, size_t End) {
      const size_t Length = End - Begin + Before + After;
      return utostr(Begin - Before + (Length ? 1 : 0)) + "," + utostr(Length);
    };
    Out += "@@ -" + Range(Hunk.front().OldBegin, Hunk.back().OldEnd) + " +" +
           Range(Hunk.front().NewBegin, Hunk.back().NewEnd) + " @@\n";
    size_t Line = Hunk.front().OldBegin - Before;
    for (const Change &Each : Hunk) {
      appendLines(Out, ' ', Old, Line, Each.OldBegin);
      appendLines(Out, '-', Old, Each.OldBegin, Each.OldEnd);
      appendLines(Out, '+', New, Each.NewBegin, Each.NewEnd);
      Line = Each.OldEnd;
    }
    appendLines(Out, ' ', Old, Line, Line + After);
  }
  return Out;
}

std::string gitDiff(StringRef Path, StringRef Old, StringRef New) {
  if (Old == New)
    return "";
  auto Name = [&](StringRef Side) {
    return StringRef(patchName(Side, Path)).rtrim('\t').str();
  };
  return "diff --git " + Name("a/") + " " + Name("b/") + "\n" +
         unifiedDiff(Path, Old, New);
}

unsigned changedLines(StringRef Old, StringRef New) {
  size_t Total = 0;
  for (const Change &Each : changesIgnoringIndent(Old, New))
    Total += (Each.OldEnd - Each.OldBegin) + (Each.NewEnd - Each.NewBegin);
  return static_cast<unsigned>(Total);
}

std::vector<Difference> differingLines(StringRef Old, StringRef New) {
  return differences(Old, New, splitLines);
}

std::vector<Difference> differingWords(StringRef Old, StringRef New) {
  return differences(Old, New, splitIntoWords);
}

unsigned originalLine(StringRef Old, StringRef New, unsigned Line) {
  const size_t Index = Line - 1;
  size_t Result = Index;
  for (const Change &Each : changesIgnoringIndent(Old, New)) {
    if (Index >= Each.NewEnd)
      Result = Each.OldEnd + (Index - Each.NewEnd);
    else if (Index >= Each.NewBegin)
      Result = std::min(Each.OldBegin + (Index - Each.NewBegin),
                        std::max(Each.OldBegin + 1, Each.OldEnd) - 1);
  }
  return static_cast<unsigned>(Result + 1);
}

} // namespace regtrim
