// Reads the `regtrim: off`, `on` and `ignore` comments of a file.
#include "regtrim/Source/Exemptions.h"

#include "TokenStatements.h"
#include "regtrim/Source/Comments.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef Tool = "regtrim";
constexpr StringRef Commands[] = {"off", "on", "ignore"};

struct Request {
  StringRef Command;
  std::string Mistake;
};

/// Absent for a comment that is not addressed to regtrim.
std::optional<Request> readRequest(StringRef Comment) {
  Comment = Comment.ltrim("/*!< \t\r\n").rtrim("/* \t\r\n");
  const StringRef Name = Comment.take_while(isAlpha);
  StringRef Rest = Comment.drop_front(Name.size()).ltrim();
  const bool HasColon = Rest.consume_front(":");
  Rest = HasColon ? Rest.ltrim() : Rest.ltrim("-_= \t");
  const StringRef Word = Rest.take_while([](char Letter) {
    return isAlnum(Letter) || Letter == '-' || Letter == '_';
  });
  const bool IsKnown = is_contained(Commands, Word);
  if (Name == Tool && HasColon)
    return IsKnown ? Request{Word}
                   : Request{"", ("'regtrim: " + Word + "' means nothing: " +
                                  suggestionFor(Word, Commands))
                                     .str()};
  if (Name.edit_distance_insensitive(Tool) <= 2 && (HasColon || Rest == Word) &&
      is_contained(Commands, Word.lower()))
    return Request{
        "", "this comment must be spelled 'regtrim: " + Word.lower() + "'"};
  return std::nullopt;
}

Span joined(Span A, Span B) {
  return {std::min(A.Begin, B.Begin), std::max(A.End, B.End)};
}

/// The comment with all that it trails, or else with what it precedes.
std::optional<Span> ignoredBy(Span Comment, const SourceText &Source) {
  const ArrayRef<RawToken> All = Source.tokens();
  const unsigned Line = Source.lineStart(Comment.Begin);
  Span Covered = Comment;
  bool FoundCode = false;
  auto Cover = [&](const RawToken &Token) {
    Covered = joined(Covered, statementAround(All, Token));
    FoundCode = true;
  };
  const RawToken *Next = partition_point(
      All, [&](const RawToken &Token) { return Token.End <= Line; });
  for (; Next != All.end() && Next->Begin < Source.nextLine(Comment.End - 1);
       ++Next)
    Cover(*Next);
  // Each branch of an #if may have its own version of what follows.
  for (int Depth = 0; Next != All.end() && (!FoundCode || Depth > 0); ++Next) {
    Depth += Next->ifNesting();
    if (!FoundCode && Next->Text == "}")
      break;
    if (!Next->isDirective())
      Cover(*Next);
  }
  return FoundCode ? std::optional(Covered) : std::nullopt;
}

} // namespace

Exemptions::Exemptions(const std::string &Text) : Text(Text) {
  std::optional<SourceText> Source;
  const Span Whole = {0, static_cast<unsigned>(Text.size())};
  std::vector<size_t> Open;
  for (const Span Comment : commentsIn(Text)) {
    const auto Asked =
        readRequest(StringRef(Text).slice(Comment.Begin, Comment.End));
    if (!Asked)
      continue;
    if (!Source)
      Source.emplace("", Text, languageOfText());
    const unsigned Line = Source->locate(Comment.Begin).Line;
    auto Lines = [&](Span Code) {
      return Span{Source->lineStart(Code.Begin),
                  Source->nextLine(Code.End - 1)};
    };
    auto AddMistake = [&](const std::string &Why) {
      Parts.push_back({Whole, Line, Why, /*IsMistake=*/true});
    };
    if (Asked->Command == "off") {
      Open.push_back(Parts.size());
      Parts.push_back({Lines({Comment.Begin, Whole.End}), Line,
                       "a 'regtrim: off' comment covers it"});
    } else if (Asked->Command == "on") {
      if (!Open.empty()) {
        Parts[Open.back()].End = Lines(Comment).End;
        Open.pop_back();
      }
    } else if (!Asked->Mistake.empty()) {
      AddMistake(Asked->Mistake);
    } else if (const auto Code = ignoredBy(Comment, *Source)) {
      Parts.push_back(
          {Lines(*Code), Line, "a 'regtrim: ignore' comment covers it"});
    } else {
      AddMistake("no statement or function follows 'regtrim: ignore'");
    }
  }
}

const Exemptions::Part *Exemptions::covering(Span Code) const {
  const auto Found =
      find_if(Parts, [&](const Part &Each) { return Each.contains(Code); });
  return Found == Parts.end() ? nullptr : &*Found;
}

const Exemptions::Part *
Exemptions::disturbedBy(const std::string &Changed) const {
  if (Parts.empty())
    return nullptr;
  for (const Difference &Lines : differingLines(Text, Changed)) {
    const auto Begin = static_cast<unsigned>(Lines.Old.data() - Text.data());
    const Span Old = {Begin, Begin + static_cast<unsigned>(Lines.Old.size())};
    for (const Part &Each : Parts)
      if (Each.overlaps(Old))
        return &Each;
  }
  // A line beside a part can still join its statement, as a pragma does.
  const Exemptions After(Changed);
  for (const auto [Index, Each] : enumerate(Parts))
    if (After.Parts.size() != Parts.size() ||
        Text.slice(Each.Begin, Each.End) !=
            After.Text.slice(After.Parts[Index].Begin, After.Parts[Index].End))
      return &Each;
  return nullptr;
}

} // namespace regtrim
