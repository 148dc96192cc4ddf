// Turns changes into replacements, and checks that they give the same text.
#include "regtrim/Patch/Apply.h"

#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "clang/Format/Format.h"
#include "clang/Tooling/DiagnosticsYaml.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace clang::tooling;

namespace regtrim {

static Error cannotExport(const FileChange &Change, const Twine &Why) {
  return failure("cannot export the edits to '{0}': {1}. Use --diff instead",
                 displayPath(Change.File), Why.str());
}

static Expected<Replacements> replacementsFor(const FileChange &Change) {
  if (!json::isUTF8(Change.File))
    return cannotExport(Change, "YAML cannot hold a name that is not UTF-8");
  Replacements All;
  for (const Difference &Lines : differingLines(Change.Before, Change.After)) {
    // YAML cannot hold other bytes, but can edit around them.
    for (const Difference &Part : json::isUTF8(Lines.New)
                                      ? std::vector{Lines}
                                      : differingWords(Lines.Old, Lines.New)) {
      const size_t Offset = Part.Old.data() - Change.Before.data();
      if (!json::isUTF8(Part.New))
        return cannotExport(
            Change,
            formatv("near line {0} they move text that is not UTF-8, which "
                    "YAML cannot hold",
                    StringRef(Change.Before).take_front(Offset).count('\n') +
                        1));
      if (Error Failed = All.add(
              Replacement(Change.File, Offset, Part.Old.size(), Part.New)))
        return Failed;
    }
  }
  return All;
}

/// As clang-apply-replacements does it, which drops commas that it thinks
/// stray.
static std::optional<std::string> applied(const FileChange &Change,
                                          const Replacements &All) {
  const auto Tidied =
      expectedToOptional(clang::format::cleanupAroundReplacements(
          Change.Before, All, clang::format::getNoStyle()));
  return Tidied
             ? expectedToOptional(applyAllReplacements(Change.Before, *Tidied))
             : std::nullopt;
}

Expected<std::string> exportFixes(ArrayRef<FileChange> Changes) {
  TranslationUnitDiagnostics Written;
  for (const FileChange &Change : Changes) {
    Diagnostic &Entry =
        Written.Diagnostics.emplace_back("regtrim", Diagnostic::Warning, "");
    Replacements &All = Entry.Message.Fix[Change.File];
    if (Error Failed = replacementsFor(Change).moveInto(All))
      return Failed;
    Entry.Message.Message = "part of a patch that must be applied whole";
    Entry.Message.FilePath = Change.File;
    Entry.Message.FileOffset = All.empty() ? 0 : All.begin()->getOffset();
  }
  if (!Changes.empty())
    Written.MainSourceFile = Changes.front().File;
  std::string Text;
  raw_string_ostream Stream(Text);
  yaml::Output Writer(Stream);
  Writer << Written;

  TranslationUnitDiagnostics Read;
  yaml::Input Reader(Text);
  Reader >> Read;
  Read.Diagnostics.resize(Changes.size());
  for (auto [Change, Entry] : zip(Changes, Read.Diagnostics))
    if (applied(Change, Entry.Message.Fix[Change.File]) != Change.After)
      return cannotExport(Change,
                          "clang-apply-replacements would write other text, as "
                          "it does to an empty macro argument");
  return Text;
}

} // namespace regtrim
