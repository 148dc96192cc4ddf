// Takes from clang-format only the changes that are safe and in new lines.
#include "regtrim/Patch/Style.h"

#include "regtrim/Source/Comments.h"
#include "regtrim/Source/Exemptions.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "clang/Format/Format.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using clang::format::FormatStyle;
namespace tooling = clang::tooling;

namespace regtrim {

/// Only clang-format's own program reads .clang-format-ignore. Here `*` also
/// matches `/`, which errs towards leaving a file alone.
static bool isIgnored(StringRef File) {
  for (StringRef Up = sys::path::parent_path(File); !Up.empty();
       Up = sys::path::parent_path(Up)) {
    const auto List =
        expectedToOptional(readFile((Up + "/.clang-format-ignore").str()));
    if (!List)
      continue;
    return any_of(split(*List, '\n'), [&](StringRef Pattern) {
      Pattern = Pattern.trim();
      if (Pattern.empty() || Pattern.starts_with("#"))
        return false;
      const bool IsNegated = Pattern.consume_front("!");
      Pattern = Pattern.ltrim();
      Pattern.consume_front("./");
      const StringRef Name = Pattern.starts_with("/")
                                 ? File
                                 : File.drop_front(Up.size()).ltrim('/');
      // `**/` also stands for no directory at all.
      const std::string Flat = join(split(Pattern, "**/"), "");
      return IsNegated !=
             (matchesGlob(Pattern, Name) || matchesGlob(Flat, Name));
    });
  }
  return false;
}

/// The style that clang-format would use on \p File, less the options that
/// change more than white space. It is disabled where there is none.
static Expected<FormatStyle> layoutStyleFor(StringRef File) {
  if (isIgnored(File))
    return clang::format::getNoStyle();
  // Whatever its name, the file is C++. Its style may be for a later release.
  auto Style = clang::format::getStyle(
      "file", (File + ".cpp").str(), "none", "", nullptr,
      /*AllowUnknownOptions=*/true, [](const SMDiagnostic &, void *) {});
  if (!Style)
    return Style;
  Style->LineEnding = FormatStyle::LE_DeriveLF;
  // The passes know their own work by its comments and strings.
  Style->ReflowComments = FormatStyle::RCS_Never;
  Style->BreakStringLiterals = false;
  Style->RawStringFormats.clear();
  Style->FixNamespaceComments = false;
  Style->SortUsingDeclarations = FormatStyle::SUD_Never;
  Style->QualifierAlignment = FormatStyle::QAS_Leave;
  Style->InsertBraces = Style->RemoveBracesLLVM = false;
  Style->RemoveSemicolon = Style->InsertNewlineAtEOF = false;
  Style->RemoveParentheses = FormatStyle::RPS_Leave;
  Style->EnumTrailingComma = FormatStyle::ETC_Leave;
  Style->IntegerLiteralSeparator = {};
  Style->NumericLiteralCase = {};
  return Style;
}

namespace {

/// The tokens, with those of a directive in its place.
std::vector<RawToken> flatTokens(const SourceText &Source) {
  std::vector<RawToken> Flat;
  for (const RawToken &Token : Source.tokens())
    append_range(Flat, Token.isDirective() ? ArrayRef(Token.Parts) : Token);
  return Flat;
}

/// Tells which macros may make a string of their arguments, spaces and all.
class Stringifiers {
public:
  explicit Stringifiers(const Sources &Texts) : Texts(Texts) {}

  bool includes(const RawToken &Name) {
    if (!std::exchange(IsRead, true))
      readDefinitions();
    StringSet<> Seen;
    return Name.isWord() && usesStringifying(Name.Text, Seen);
  }

private:
  void readDefinitions() {
    for (const std::string &Text : make_second_range(Texts)) {
      const SourceText Source("", Text, languageOfText());
      for (const RawToken &Line : Source.tokens())
        if (Line.Is == Directive::Define && Line.Parts.size() > 1)
          append_range(Bodies[Line.Parts[1].Text], drop_begin(Line.Parts, 2));
    }
  }

  bool usesStringifying(StringRef Name, StringSet<> &Seen) const {
    const auto Found = Bodies.find(Name);
    // One from a system header is known only by its capitals.
    if (Found == Bodies.end())
      return Name == "assert" || (Name.size() > 2 && Name.upper() == Name &&
                                  !Name.starts_with("__"));
    const std::vector<RawToken> &Body = Found->second;
    return Seen.insert(Name).second && any_of(Body, [&](const RawToken &Token) {
             const bool MayBeCall =
                 &Token == &Body.back() || (&Token)[1].Text == "(";
             return Token.Text == "#" ||
                    (Token.isWord() &&
                     (MayBeCall || Bodies.contains(Token.Text)) &&
                     usesStringifying(Token.Text, Seen));
           });
  }

  const Sources &Texts;
  bool IsRead = false;
  StringMap<std::vector<RawToken>> Bodies;
};

/// The text whose white space is not the formatter's to change.
std::vector<Span> fixedText(const std::string &Text, Stringifiers &Macros) {
  std::vector<Span> Fixed = commentsIn(Text);
  const Exemptions Exempt(Text);
  append_range(Fixed, Exempt.parts());
  const std::vector<RawToken> Tokens =
      flatTokens(SourceText("", Text, languageOfText()));
  for (const auto [Index, Token] : enumerate(Tokens))
    if (Index + 1 < Tokens.size() && Tokens[Index + 1].Text == "(" &&
        Macros.includes(Token))
      Fixed.push_back(
          {Token.Begin,
           leadingCall(ArrayRef(Tokens).drop_front(Index)).back().End});
  return Fixed;
}

/// Without the ends that it leaves as they are, such as the break before a line
/// that it indents.
Edit narrowed(const tooling::Replacement &Change, StringRef Text) {
  StringRef Old = Text.substr(Change.getOffset(), Change.getLength());
  StringRef New = Change.getReplacementText();
  while (!Old.empty() && New.consume_front(Old.take_front()))
    Old = Old.drop_front();
  while (!Old.empty() && New.consume_back(Old.take_back()))
    Old = Old.drop_back();
  return {"", static_cast<unsigned>(Old.begin() - Text.begin()),
          static_cast<unsigned>(Old.end() - Text.begin()), New.str()};
}

/// The lines of \p After that \p Before has too, in statements that \p Style
/// would lay out otherwise. An edit may indent them, and their author has
/// chosen the rest.
std::vector<Span> handLaidLines(const std::string &File, StringRef Before,
                                StringRef After, const FormatStyle &Style) {
  const std::string Text = Before.str();
  const SourceText Source("", Text, languageOfText());
  auto EndsStatement = [](const RawToken &Token) {
    return Token.isDirective() || is_contained({";", "{", "}"}, Token.Text);
  };
  StringSet<> Lines;
  for (const tooling::Replacement &Each : clang::format::reformat(
           Style, Before, tooling::Range(0, Before.size()), File)) {
    const auto Earlier = Source.tokens({0, Each.getOffset()});
    const auto Later = Source.tokens().drop_front(Earlier.size());
    const auto Head = find_if(reverse(Earlier), EndsStatement).base();
    const auto *Tail = find_if(Later, EndsStatement);
    if (Tail == Later.end() || Head == Tail)
      continue;
    for (const StringRef Line :
         split(Source.text({Source.lineStart(Head->Begin),
                            Source.nextLine(Tail->Begin)}),
               '\n'))
      Lines.insert(Line.trim());
  }
  Lines.erase("");
  std::vector<Span> Found;
  for (const StringRef Line : split(After, '\n'))
    if (const auto Begin = static_cast<unsigned>(Line.data() - After.data());
        Lines.contains(Line.trim()))
      Found.push_back(
          {Begin - (Begin > 0), Begin + static_cast<unsigned>(Line.size())});
  return Found;
}

bool hasSameTokens(const std::string &Before, const std::string &After) {
  const SourceText Old("", Before, languageOfText());
  const SourceText New("", After, languageOfText());
  return llvm::equal(Old.tokens(), New.tokens(),
                     [](const RawToken &A, const RawToken &B) {
                       return A.Is == B.Is && A.Parts.size() == B.Parts.size();
                     }) &&
         llvm::equal(flatTokens(Old), flatTokens(New),
                     [](const RawToken &A, const RawToken &B) {
                       return A.Text == B.Text;
                     });
}

/// A line number in the code, as `assert` puts there, changes no figure. But a
/// build that is kept for replay was chosen for its very instructions.
bool measuresTheSame(const Figures &A, const Figures &B) {
  auto Counts = [](const Resources &Used) {
    return std::tie(Used.Registers, Used.SpillStores, Used.SpillLoads,
                    Used.Stack, Used.Shared, Used.CalleeSpillStores,
                    Used.CalleeSpillLoads, Used.CalleeStack, Used.CodeBytes);
  };
  return Counts(A.Used) == Counts(B.Used) &&
         (A.Used.CubinPath.empty() || A.Used.CodeHash == B.Used.CodeHash);
}

Expected<std::string> formatFile(const std::string &File, StringRef Before,
                                 const std::string &After,
                                 Stringifiers &Macros) {
  auto Style = layoutStyleFor(File);
  if (!Style)
    return Style.takeError();
  if (Style->DisableFormat)
    return After;
  // Each stops short of its last line break, so that none joins an old line.
  std::vector<tooling::Range> NewLines;
  for (const Difference &Lines : differingLines(Before, After))
    if (const StringRef Text = Lines.New.rtrim("\r\n"); !Text.empty())
      NewLines.emplace_back(Text.data() - After.data(), Text.size());
  if (NewLines.empty())
    return After;

  // clang-format reaches beyond the lines that it is given.
  std::vector<Span> Fixed = fixedText(After, Macros);
  append_range(Fixed, handLaidLines(File, Before, After, *Style));
  std::string Result = After;
  const tooling::Replacements Changes =
      clang::format::reformat(*Style, After, NewLines, File);
  for (const tooling::Replacement &Each : reverse(Changes)) {
    const Edit Change = narrowed(Each, After);
    const tooling::Range Old(Change.Begin, Change.End - Change.Begin);
    if (any_of(NewLines,
               [&](tooling::Range Lines) { return Lines.contains(Old); }) &&
        none_of(Fixed, [&](Span Part) {
          return Part.overlaps({Change.Begin, Change.End});
        }))
      Result.replace(Change.Begin, Old.getLength(), Change.Text);
  }
  if (!hasSameTokens(After, Result) || Exemptions(After).disturbedBy(Result))
    return failure("its style would change more than the layout of new lines");
  return Result;
}

} // namespace

std::set<std::string>
followStyle(const Sources &Original, Sources &Current, Outcome &Measured,
            function_ref<Outcome(const Sources &)> Measure) {
  std::set<std::string> Warnings;
  auto Warn = [&](StringRef File, const std::string &Why) {
    Warnings.insert(formatv("the new text in '{0}' is not formatted: {1}",
                            displayPath(File), StringRef(Why).trim()));
  };
  Stringifiers Macros(Original);
  Sources Formatted;
  for (const auto &[File, Text] : Current) {
    if (Text == Original.at(File))
      continue;
    auto Result = formatFile(File, Original.at(File), Text, Macros);
    if (!Result)
      Warn(File, toString(Result.takeError()));
    else if (*Result != Text)
      Formatted[File] = std::move(*Result);
  }
  if (Formatted.empty())
    return Warnings;

  Outcome Result = Measure(Formatted);
  if (!Result.Builds || Result.Warnings > Measured.Warnings ||
      !llvm::equal(Measured.Kernels, Result.Kernels, measuresTheSame)) {
    for (const std::string &File : make_first_range(Formatted))
      Warn(File, "that would change what the compiler makes of it");
    return Warnings;
  }
  for (auto &[File, Text] : Formatted)
    Current[File] = std::move(Text);
  Measured = std::move(Result);
  return Warnings;
}

} // namespace regtrim
