// The shards of a check only measure. `merge` judges the whole.
#include "CheckTerms.h"
#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Json.h"
#include "regtrim/Support/Paths.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(KernelSettings, MaxRegisters, MinBlocks, BlockSize)
REGTRIM_FIELDS(Scope, Files, KernelPatterns, Architectures, OmitsFiles,
               OnlyChanged)
REGTRIM_FIELDS(CheckTerms, BaselineFile, SettingsFile, Source, Budget, Run,
               Updates)

/// Lets shards run in checkouts of their own.
static void mapPaths(CheckTerms &Terms,
                     function_ref<std::string(StringRef)> Map) {
  for (std::string *Path :
       {&Terms.BaselineFile, &Terms.SettingsFile, &Terms.Source})
    if (!Path->empty())
      *Path = Map(*Path);
  for (const auto &[File, Far] : std::exchange(Terms.Run.Files, {}))
    Terms.Run.Files[Map(File)] = Far;
}

std::string encodeTerms(CheckTerms Terms) {
  mapPaths(Terms, [Here = realPath(".")](StringRef Path) {
    return Path == Here ? "." : displayPath(Path);
  });
  return encodeBase64(archive(Terms));
}

/// Empty for the shard of another command.
static std::string termsIn(const std::string &File) {
  const std::string Text = expectedToOptional(readFile(File)).value_or("");
  const auto Document = expectedToOptional(parseJson(Text));
  const json::Object *Top = Document ? Document->getAsObject() : nullptr;
  return Top ? Top->getString(TermsKey).value_or("").str() : "";
}

static Expected<CheckResult> judgeShards(StringRef Encoded, Report Merged) {
  std::vector<char> Bytes;
  std::optional<CheckTerms> Terms;
  if (!errorToBool(decodeBase64(Encoded, Bytes)))
    Terms = unarchive<CheckTerms>({Bytes.data(), Bytes.size()});
  if (!Terms)
    return failure(
        "the shards are damaged, or from another version of regtrim");
  mapPaths(*Terms, [Here = realPath(".")](StringRef Path) {
    return resolveIn(Here, Path);
  });
  if (Merged.Kernels.empty() && Merged.Errors.empty() &&
      !Terms->Run.OnlyChanged)
    return failure("no shard has found a kernel");

  GatePolicy Wanted = {
      .File = Terms->BaselineFile, .Budget = Terms->Budget, .Run = Terms->Run};
  if (!Terms->SettingsFile.empty()) {
    auto Text = readFile(Terms->SettingsFile);
    if (!Text)
      return Text.takeError();
    if (Error Failed =
            parseConfig(*Text, Terms->SettingsFile).moveInto(Wanted.Settings))
      return Failed;
  }
  if (Error Failed =
          readBaseline(*Terms, Merged.Warnings).moveInto(Wanted.Earlier))
    return Failed;
  return conclude(std::move(Merged), Wanted, *Terms);
}

Expected<std::optional<CheckResult>> checkShards(ArrayRef<std::string> Files,
                                                 const Report &Merged) {
  const std::string Encoded = termsIn(Files.front());
  for (const std::string &File : Files.drop_front())
    if (termsIn(File) != Encoded)
      return failure("'{0}' and '{1}' are not shards of one check: their "
                     "commands, baselines or budgets differ",
                     Files.front(), File);
  if (Encoded.empty())
    return std::nullopt;
  return catching([&] { return judgeShards(Encoded, Merged); });
}

} // namespace regtrim
