// `merge` joins the reports of the shards of one job. The shards of a check
// only measure, so it also judges their kernels.
#include "CheckTerms.h"
#include "Shards.h"
#include "regtrim/Commands/Commands.h"
#include "regtrim/Measure/Combine.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Json.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace regtrim {

Expected<Report> mergeShards(ArrayRef<std::string> Files) {
  assert(!Files.empty() && "the command line requires a shard");
  std::vector<Report> Parts;
  std::map<unsigned, StringRef> Seen;
  for (const std::string &File : Files) {
    if (Error Failed = readShard(File).moveInto(Parts.emplace_back()))
      return Failed;
    const ShardResult &First = *Parts.front().Part, &Own = *Parts.back().Part;
    if (Own.Job != First.Job || Own.Which.Count != First.Which.Count)
      return failure("'{0}' and '{1}' are not shards of one job: their "
                     "commands, options, sources or compilers differ",
                     Files.front(), File);
    if (const auto [Earlier, IsNew] = Seen.emplace(Own.Which.Index, File);
        !IsNew)
      return failure("'{0}' and '{1}' are both shard {2}", Earlier->second,
                     File, Own.Which.Index + 1);
  }
  const Report &First = Parts.front();
  for (const unsigned Index : seq(First.Part->Which.Count))
    if (!Seen.contains(Index))
      return failure("shard {0} of {1} is missing", Index + 1,
                     First.Part->Which.Count);
  Report Heading = {First.Kind, First.Compiler, First.ArchSource,
                    First.Database};
  return combine(std::move(Heading), std::move(Parts));
}

/// Empty for the shard of another command.
static std::string termsIn(const std::string &File) {
  const std::string Text = expectedToOptional(readFile(File)).value_or("");
  const auto Document = expectedToOptional(parseJson(Text));
  const json::Object *Top = Document ? Document->getAsObject() : nullptr;
  return Top ? Top->getString(TermsKey).value_or("").str() : "";
}

static Expected<CheckResult> judgeShards(StringRef Encoded, Report Merged) {
  const std::optional<CheckTerms> Terms = decodeTerms(Encoded);
  if (!Terms)
    return failure(
        "the shards are damaged, or from another version of regtrim");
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
  return judgeOrUpdate(std::move(Merged), Wanted, *Terms);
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
