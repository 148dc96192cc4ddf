// Reads and writes regtrim-baseline.json. It has one key on a line and no
// totals, so that git merges changes to different kernels, neighbours included.
#include "regtrim/Gate/Baseline.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Json.h"
#include "llvm/Support/Regex.h"

#include <filesystem>

using namespace llvm;
namespace fs = std::filesystem;

namespace regtrim {

static constexpr StringLiteral FormatName = "regtrim-baseline";
static constexpr int LatestVersion = 1;
static constexpr std::pair<StringLiteral, int KeyFigures::*> Numbers[] = {
    {"registers", &KeyFigures::Registers},
    {"spill_bytes", &KeyFigures::SpillBytes},
    {"stack_bytes", &KeyFigures::StackBytes},
    {"shared", &KeyFigures::Shared},
    {"warps", &KeyFigures::Warps},
    {"max_warps", &KeyFigures::MaxWarps},
    {"block_size", &KeyFigures::Threads}};

static std::string storedPath(const fs::path &Path, StringRef Root) {
  return Path.is_absolute() ? Path.lexically_relative(Root.str()) : Path;
}

static void putRecord(json::OStream &Out, const KernelRecord &Kernel,
                      bool NeedsObject) {
  putText(Out, "name", Kernel.Name);
  putText(Out, "parameters", Kernel.Parameters);
  if (!Kernel.Identity.Label.empty())
    putText(Out, "label", Kernel.Identity.Label);
  if (!Kernel.Identity.Body.empty())
    putText(Out, "body", Kernel.Identity.Body);
  putText(Out, "file", Kernel.File);
  if (NeedsObject && !Kernel.Object.empty())
    putText(Out, "object", Kernel.Object);
  putText(Out, "arch", Kernel.Arch);
  for (const auto &[Key, Field] : Numbers)
    Out.attribute(Key, Kernel.Used.*Field);
  if (Kernel.Used.Provisional)
    Out.attribute("provisional", true);
  if (!Kernel.Messages.empty())
    putTexts(Out, "compiler_messages", Kernel.Messages);
  Out.attribute("block_size_known", Kernel.Used.ThreadsKnown);
}

std::string printBaseline(Baseline Stored, StringRef Root) {
  auto KeyOf = [](const KernelRecord &Each) {
    return std::tuple(Each.File, Each.Name, Each.Parameters, Each.Arch);
  };
  std::map<decltype(KeyOf({})), unsigned> Builds;
  for (KernelRecord &Each : Stored.Kernels) {
    Each.File = storedPath(Each.File, Root);
    Each.Object = storedPath(Each.Object, Root);
    ++Builds[KeyOf(Each)];
  }
  sort(Stored.Kernels);

  std::string Text;
  raw_string_ostream Stream(Text);
  json::OStream Out(Stream, /*IndentSize=*/2);
  Out.object([&] {
    Out.attribute("format", FormatName);
    Out.attribute("version", LatestVersion);
    Out.attribute("compilers", json::Array(Stored.Compilers));
    Out.attributeArray("kernels", [&] {
      for (const KernelRecord &Each : Stored.Kernels)
        Out.object([&] { putRecord(Out, Each, Builds[KeyOf(Each)] > 1); });
    });
  });
  return Text + "\n";
}

// NOLINTNEXTLINE(readability-identifier-naming): llvm::json looks for it.
static bool fromJSON(const json::Value &Entry, KernelRecord &Into,
                     json::Path At) {
  json::ObjectMapper Keys(Entry, At);
  if (!Keys || !Keys.map("name", Into.Name) ||
      !Keys.map("parameters", Into.Parameters) ||
      !Keys.map("file", Into.File) || !Keys.map("arch", Into.Arch) ||
      !Keys.mapOptional("label", Into.Identity.Label) ||
      !Keys.mapOptional("body", Into.Identity.Body) ||
      !Keys.mapOptional("object", Into.Object) ||
      !Keys.mapOptional("provisional", Into.Used.Provisional) ||
      !Keys.mapOptional("compiler_messages", Into.Messages) ||
      !Keys.map("block_size_known", Into.Used.ThreadsKnown))
    return false;
  for (const auto &[Key, Field] : Numbers) {
    int64_t Value = 0;
    if (!Keys.map(Key, Value))
      return false;
    if (Value < 0 || !std::in_range<int>(Value)) {
      At.field(Key).report("number out of range");
      return false;
    }
    Into.Used.*Field = Value;
  }
  return true;
}

Expected<Baseline> parseBaseline(StringRef Text, StringRef Name,
                                 StringRef Root) {
  if (Text.contains("\n<<<<<<< "))
    return failure("'{0}' has a merge conflict: --update-baseline writes it "
                   "anew",
                   Name);
  auto Document = parseJson(Text);
  if (!Document)
    return failure("the baseline '{0}' is not JSON: {1}", Name,
                   toString(Document.takeError()));
  const json::Object *Top = Document->getAsObject();
  const int64_t Version = Top ? Top->getInteger("version").value_or(0) : 0;
  if (Version < 1 || Top->getString("format") != FormatName)
    return failure("'{0}' is not a baseline that check --update-baseline wrote",
                   Name);
  if (Version > LatestVersion)
    return failure("the baseline '{0}' is of version {1}, which needs a later "
                   "regtrim; this one reads version {2}",
                   Name, Version, LatestVersion);

  Baseline Result;
  std::vector<std::string> Compilers;
  json::Path::Root Problem("baseline");
  if (json::ObjectMapper Keys(*Document, Problem);
      !Keys.map("compilers", Compilers) || !Keys.map("kernels", Result.Kernels))
    return failure("'{0}' is damaged: {1}", Name, toString(Problem.getError()));
  if (Compilers.empty() || Result.Kernels.empty())
    return failure("'{0}' is damaged: it lists no {1}", Name,
                   Compilers.empty() ? "compiler" : "kernels");
  Result.Compilers = {Compilers.begin(), Compilers.end()};
  for (KernelRecord &Each : Result.Kernels)
    Each.File = (fs::path(Root.str()) / Each.File).lexically_normal();
  return Result;
}

bool isBaseline(StringRef Text) {
  return withoutByteOrderMark(Text).ltrim().starts_with("{") &&
         Regex(R"("format"[[:space:]]*:[[:space:]]*")" + FormatName.str() + '"')
             .match(Text);
}

bool isDamagedBaseline(StringRef Text) {
  return Text.trim().empty() ||
         (Text.contains(("\"" + FormatName + "\"").str()) &&
          !Regex(R"("version"[[:space:]]*:[[:space:]]*([2-9]|1[0-9]))")
               .match(Text));
}

} // namespace regtrim
