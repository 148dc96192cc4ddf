#include "StyleFile.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using clang::format::FormatStyle;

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

Expected<FormatStyle> layoutStyleFor(StringRef File) {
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

} // namespace regtrim
