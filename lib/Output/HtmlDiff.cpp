// Lines up the old and the new lines of a patch in two columns.
#include "ExplainWording.h"
#include "ReportJson.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"

using namespace llvm;

namespace regtrim {
namespace {

enum LineIs : char { Kept, Changed };

/// One version of the file, read from top to bottom.
struct Column {
  StringRef Text;
  std::vector<StringRef> Lines = linesOf(Text);
  size_t Next = 0;

  /// How many lines from Next on begin before \p End.
  size_t linesBefore(const char *End) const {
    return partition_point(Lines,
                           [&](StringRef Each) { return Each.data() < End; }) -
           Lines.begin() - Next;
  }

  /// The lines of \p Part that are not yet taken.
  ArrayRef<StringRef> rest(StringRef Part) const {
    return ArrayRef(Lines).slice(Next, linesBefore(Part.end()));
  }

  /// Takes the next line. \p Marked are parts of it, in order.
  json::Value take(LineIs State, ArrayRef<StringRef> Marked = {}) {
    const StringRef Line = Lines[Next++];
    json::Array Parts;
    const char *Done = Line.begin();
    for (const StringRef Each : Marked) {
      Parts.push_back(asUtf8(StringRef(Done, Each.begin() - Done)));
      Parts.push_back(asUtf8(Each));
      Done = Each.end();
    }
    Parts.push_back(asUtf8(StringRef(Done, Line.end() - Done)));
    return json::Object{{"line", Next},
                        {"changed", State == Changed},
                        {"parts", std::move(Parts)}};
  }
};

json::Value rowOf(json::Value Old, json::Value New) {
  return json::Object{{"old", std::move(Old)}, {"new", std::move(New)}};
}

/// Whether \p Longer is \p Line with text inserted at one place.
bool extends(StringRef Longer, StringRef Line) {
  const size_t Common = std::ranges::mismatch(Line, Longer).in1 - Line.begin();
  return !Line.empty() && Longer.size() > Line.size() &&
         Longer.ends_with(Line.drop_front(Common));
}

/// Whether the first of \p Lines has no counterpart in \p Others. So a line
/// that is only indented, or only gains an annotation, stays beside itself.
bool startsWithExtra(ArrayRef<StringRef> Lines, ArrayRef<StringRef> Others) {
  if (Others.empty() || Lines.size() <= Others.size())
    return Others.empty();
  const auto Window = Lines.drop_back(Others.size() - 1);
  const StringRef Wanted = Others.front().trim();
  const auto *Same =
      find_if(Window, [&](StringRef Each) { return Each.trim() == Wanted; });
  if (Same == Window.end())
    Same = find_if(
        Window, [&](StringRef Each) { return extends(Each.trim(), Wanted); });
  return Same != Window.begin() && Same != Window.end();
}

/// Marks the words that differ, unless the lines have little in common.
json::Value changedRow(Column &Old, Column &New) {
  const StringRef Before = Old.Lines[Old.Next], After = New.Lines[New.Next];
  std::vector<StringRef> Removed, Added;
  size_t Shared = Before.size();
  for (const Difference &Each : differingWords(Before, After)) {
    Removed.push_back(Each.Old);
    Added.push_back(Each.New);
    Shared -= Each.Old.size();
  }
  if (2 * Shared < Before.size())
    Removed = Added = {};
  return rowOf(Old.take(Changed, Removed), New.take(Changed, Added));
}

} // namespace

json::Value sideBySide(const FileChange &Change) {
  constexpr size_t Context = 3;
  Column Old = {Change.Before}, New = {Change.After};
  json::Array Hunks, Rows;
  auto Keep = [&](size_t Count) {
    for (; Count; --Count)
      Rows.push_back(rowOf(Old.take(Kept), New.take(Kept)));
  };
  for (const Difference &Each : differingLines(Change.Before, Change.After)) {
    const size_t Same = Old.linesBefore(Each.Old.begin());
    const size_t Trailing = Rows.empty() ? 0 : std::min(Same, Context);
    const size_t Leading = std::min(Same - Trailing, Context);
    Keep(Trailing);
    if (const size_t Skipped = Same - Trailing - Leading) {
      Old.Next += Skipped;
      New.Next += Skipped;
      if (!Rows.empty())
        Hunks.push_back(std::exchange(Rows, {}));
    }
    Keep(Leading);
    for (;;) {
      const auto Removed = Old.rest(Each.Old), Added = New.rest(Each.New);
      if (Removed.empty() && Added.empty())
        break;
      Rows.push_back(
          startsWithExtra(Removed, Added)   ? rowOf(Old.take(Changed), nullptr)
          : startsWithExtra(Added, Removed) ? rowOf(nullptr, New.take(Changed))
                                            : changedRow(Old, New));
    }
  }
  Keep(std::min(Old.Lines.size() - Old.Next, Context));
  Hunks.push_back(std::move(Rows));
  return json::Object{{"file", asUtf8(displayPath(Change.File))},
                      {"hunks", std::move(Hunks)}};
}

} // namespace regtrim
