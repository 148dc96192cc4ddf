// A gate's findings as SARIF 2.1.0, whose sections the comments cite.
#include "GateWording.h"
#include "regtrim/Support/Diff.h"
#include "regtrim/Support/Json.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace regtrim {

static constexpr StringLiteral RootName = "%SRCROOT%";

/// Braces would be placeholders (3.11.5), and `[a](b)` a link (3.11.6).
static Object messageOf(StringRef Text) {
  const bool HasLink = Text.contains("](");
  std::string Escaped;
  for (const char Each : Text) {
    if (Each == '{' || Each == '}')
      Escaped += Each;
    else if (HasLink && StringRef("[]\\").contains(Each))
      Escaped += '\\';
    Escaped += Each;
  }
  return Object{{"text", asUtf8(Escaped)}};
}

static std::string uriOf(StringRef Path) {
  std::string Uri;
  for (const char Each : Path)
    if (isAlnum(Each) || StringRef("/-._~").contains(Each))
      Uri += Each;
    else
      Uri += "%" + toHex(StringRef(&Each, 1));
  return Uri;
}

static Object artifactOf(const GateReport &Gate, StringRef File) {
  return Object{{"uri", uriOf(pathInRoot(Gate, File))},
                {"uriBaseId", RootName}};
}

/// Whole lines, so that no column depends on the encoding.
static Array replacementsOf(const FileChange &Change) {
  Array Replacements;
  for (const auto &[Old, New] : differingLines(Change.Before, Change.After)) {
    const size_t Offset = Old.data() - Change.Before.data();
    Object Region{{"byteOffset", Offset}, {"byteLength", Old.size()}};
    const StringRef Above = StringRef(Change.Before).take_front(Offset);
    // Text starts after a byte-order mark, and may not end in a newline.
    if ((Old.empty() || Old.ends_with("\n")) &&
        (Offset ? Above.ends_with("\n")
                : !Change.Before.starts_with(ByteOrderMark))) {
      Region["startLine"] = Above.count('\n') + 1;
      Region["endLine"] = Above.count('\n') + 1 + Old.count('\n');
      Region["startColumn"] = 1;
      Region["endColumn"] = 1;
    }
    Replacements.push_back(
        Object{{"deletedRegion", std::move(Region)},
               {"insertedContent",
                json::isUTF8(New) ? Object{{"text", New}}
                                  : Object{{"binary", encodeBase64(New)}}}});
  }
  return Replacements;
}

/// All of the patch, because only the whole was measured.
static Object fixOf(const GateReport &Gate, const Finding &Found) {
  Array Changes;
  for (const FileChange &Each : Gate.Patch)
    Changes.push_back(Object{{"artifactLocation", artifactOf(Gate, Each.File)},
                             {"replacements", replacementsOf(Each)}});
  return Object{{"description",
                 messageOf("Recompiled, this gives " + Found.Remedy + ".")},
                {"artifactChanges", std::move(Changes)}};
}

static Object locationOf(const GateReport &Gate, const Finding &Found) {
  Object Place{{"physicalLocation",
                Object{{"artifactLocation", artifactOf(Gate, Found.Where.File)},
                       {"region", Object{{"startLine",
                                          std::max(Found.Where.Line, 1U)}}}}}};
  if (!Found.Kernel.empty())
    Place["logicalLocations"] = Array{Object{
        {"fullyQualifiedName", asUtf8(Found.Kernel)}, {"kind", "function"}}};
  return Place;
}

static Object resultOf(const GateReport &Gate, const Finding &Found) {
  Object Result{
      {"ruleId", infoOf(Found.Broken).Name},
      {"ruleIndex", static_cast<int>(Found.Broken)},
      {"level", nameOf(Found.Level)},
      {"message", messageOf(sentenceOf(Found))},
      {"locations", Array{locationOf(Gate, Found)}},
      // GitHub reads only the second. Left to itself it would hash the line,
      // and so merge the architectures and instantiations of a kernel.
      {"partialFingerprints",
       Object{{"regtrim/v1", Found.Fingerprint},
              {"primaryLocationLineHash", Found.Fingerprint + ":1"}}}};
  if (!Found.Remedy.empty())
    Result["fixes"] = Array{fixOf(Gate, Found)};
  return Result;
}

static Object invocationOf(const GateReport &Gate) {
  Array Notifications;
  for (const std::string &Each : Gate.Measured.Errors)
    Notifications.push_back(
        Object{{"level", "error"}, {"message", messageOf(Each)}});
  for (const std::string &Each : Gate.Measured.Warnings)
    Notifications.push_back(
        Object{{"level", "warning"}, {"message", messageOf(Each)}});
  // GitHub opens an alert for every result, whatever its level or suppression.
  for (const Finding &Each : Gate.Findings)
    if (!Each.counts())
      Notifications.push_back(
          Object{{"level", "note"},
                 {"message", messageOf(sentenceOf(Each))},
                 {"associatedRule", Object{{"id", infoOf(Each.Broken).Name}}},
                 {"locations", Array{locationOf(Gate, Each)}}});
  return Object{
      {"executionSuccessful", Gate.status() != GateReport::Status::Undecided},
      {"toolExecutionNotifications", std::move(Notifications)}};
}

void printSarif(const GateReport &Gate, raw_ostream &Out) {
  Array Rules, Results;
  for (const RuleInfo &Each : AllRules)
    Rules.push_back(Object{
        {"id", Each.Name},
        {"shortDescription", messageOf(Each.Summary)},
        {"fullDescription", messageOf(Each.Summary.str() + ".")},
        {"help", messageOf(Each.Summary.str() + ". See docs/ci.md.")},
        {"defaultConfiguration", Object{{"level", nameOf(Each.Default)}}}});
  for (const Finding &Each : Gate.Findings)
    if (Each.counts())
      Results.push_back(resultOf(Gate, Each));

  const std::string Root = uriOf(StringRef(Gate.Root).rtrim('/'));
  Object Run{{"tool", Object{{"driver", Object{{"name", "regtrim"},
                                               {"rules", std::move(Rules)}}}}},
             {"invocations", Array{invocationOf(Gate)}},
             {"originalUriBaseIds",
              Object{{RootName, Object{{"uri", "file://" + Root + "/"}}}}},
             {"columnKind", "unicodeCodePoints"}};
  // An empty list would say that nothing is wrong (3.14.23).
  if (!Results.empty() || Gate.Measured.Errors.empty())
    Run["results"] = std::move(Results);
  const json::Value Log =
      Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                         "cos02/schemas/sarif-schema-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{std::move(Run)}}};
  Out << formatv("{0:2}\n", Log);
}

} // namespace regtrim
