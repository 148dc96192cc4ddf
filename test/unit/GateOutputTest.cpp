#include "regtrim/Output/GateOutput.h"
#include "GateSamples.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using namespace regtrim::samples;
using testing::HasSubstr;
using testing::Not;

namespace {

constexpr const char *Name = "k<'|', '%', &f, \"s\", T{1}>";
constexpr const char *File = "/p/a b,c:%0A#.cu";

GateReport awkward() {
  GateReport Gate =
      evaluateGate(reportOf({{Name, 64, 4, 0, File}}),
                   policyOf({{Name, 40, 0, 0, File}},
                            R"(check: {waivers: [{kernel: k, rules: spills,
                                reason: "[a](b) `c`\n::error::@d"}]})"));
  Gate.Root = "/p";
  return Gate;
}

std::string render(void (*Print)(const GateReport &, raw_ostream &),
                   const GateReport &Gate) {
  std::string Text;
  raw_string_ostream Out(Text);
  Print(Gate, Out);
  return Text;
}

/// Follows keys, taking the first item of each list on the way.
const json::Value &at(const json::Value &From, ArrayRef<StringRef> Keys) {
  if (Keys.empty())
    return From; // NOLINT(bugprone-return-const-ref-from-parameter)
  if (const json::Array *List = From.getAsArray())
    return at(List->front(), Keys);
  return at(*From.getAsObject()->get(Keys.front()), Keys.drop_front());
}

TEST(GateOutput, TextHasOneLineForEachFinding) {
  const std::string Text = render(printGateText, awkward());
  EXPECT_THAT(Text, testing::StartsWith(
                        std::string(File) + ":3: error: '" + Name +
                        "' on sm_90: occupancy fell from 75% to 50% (40 -> 64 "
                        "registers, blocks of 128) [occupancy]\n"));
  EXPECT_EQ(StringRef(Text).count('\n'), 3U);
}

TEST(GateOutput, GitHubEscapesItsSeparators) {
  const std::string Text = render(printGitHub, awkward());
  EXPECT_THAT(Text, testing::StartsWith(
                        "::error file=a b%2Cc%3A%250A#.cu,line=3,title=regtrim "
                        "occupancy::'k<'|', '%25', &f"));
  EXPECT_THAT(Text, HasSubstr("\n::notice file="));
  EXPECT_THAT(Text, HasSubstr("`c`%0A::error::@d\n"));
}

TEST(GateOutput, MarkdownKeepsItsColumns) {
  GateReport Gate = awkward();
  Gate.Patch = {{"/p/a.cu", "// ```\n", "// ````\n"}};
  const std::string Text = render(printMarkdown, Gate);
  const auto [Table, Patch] = StringRef(Text).split("\n`````diff\n");
  EXPECT_EQ(Table.count('|'), 4 * 7U);
  EXPECT_EQ(Table.find_first_of("<>`[]@"), StringRef::npos) << Text;
  EXPECT_THAT(Text, HasSubstr("k&#60;'&#124;', '%', &#38;f, \"s\", T{1}&#62;"));
  EXPECT_TRUE(Patch.ends_with("+// ````\n`````\n"));
}

TEST(GateOutput, JsonFormatsKeepTheText) {
  const GateReport Gate = awkward();
  const auto Own = cantFail(json::parse(render(printGateJson, Gate)));
  EXPECT_EQ(at(Own, {"status"}), "failed");
  EXPECT_EQ(at(Own, {"findings", "kernel"}), Name);
  EXPECT_EQ(at(Own, {"kernels", "baseline", "registers"}), 40);

  const auto Quality = cantFail(json::parse(render(printGitLab, Gate)));
  EXPECT_THAT(at(Quality, {"description"}).getAsString()->str(),
              HasSubstr(Name));
  EXPECT_EQ(at(Quality, {"location", "path"}), "a b,c:%0A#.cu");
  EXPECT_EQ(at(Quality, {"severity"}), "major");

  const std::string Text = render(printSarif, Gate);
  EXPECT_THAT(Text, HasSubstr("\"a%20b%2Cc%3A%250A%23.cu\""));
  EXPECT_THAT(Text, HasSubstr("T{{1}}"));
  EXPECT_THAT(Text, HasSubstr(R"(waived: \\[a\\](b))"));
}

TEST(GateOutput, SarifFixGivesThePatchedBytes) {
  GateReport Gate = awkward();
  Gate.Findings[0].Remedy = "40 registers";
  Gate.Patch = {
      {"/p/a.cu", "\xEF\xBB\xBFone\r\n\xC3\xA9\r\nold\r\nend\r\nlast",
       "\xEF\xBB\xBFzero\r\n\xC3\xA9\r\n\xE9\r\nend\r\nmore\r\nlast;"}};
  const auto Log = cantFail(json::parse(render(printSarif, Gate)));
  std::string Text = Gate.Patch[0].Before;
  for (const json::Value &Each :
       reverse(*at(Log, {"runs", "results", "fixes", "artifactChanges",
                         "replacements"})
                    .getAsArray())) {
    const json::Object &New = *at(Each, {"insertedContent"}).getAsObject();
    std::vector<char> Bytes;
    cantFail(decodeBase64(New.getString("binary").value_or(""), Bytes));
    Text.replace(
        *at(Each, {"deletedRegion", "byteOffset"}).getAsInteger(),
        *at(Each, {"deletedRegion", "byteLength"}).getAsInteger(),
        New.getString("text").value_or(StringRef(Bytes.data(), Bytes.size())));
  }
  EXPECT_EQ(Text, Gate.Patch[0].After);
}

TEST(GateOutput, SarifOpensOneAlertForEachArchitectureAndNoneForNotes) {
  const GateReport Gate = evaluateGate(
      reportOf({{.Name = "k", .Stack = 8, .Arch = "sm_80"},
                {.Name = "k", .Stack = 8},
                {.Name = "waived", .Stack = 8}}),
      policyOf({{.Name = "k", .Arch = "sm_80"}, {.Name = "k"}},
               "check: {waivers: [{kernel: waived, reason: accepted}]}"));
  const std::string Text = render(printSarif, Gate);
  const json::Value Document = cantFail(json::parse(Text));
  const json::Object &Run =
      *Document.getAsObject()->getArray("runs")->front().getAsObject();
  std::set<StringRef> Hashes;
  for (const json::Value &Each : *Run.getArray("results"))
    Hashes.insert(*Each.getAsObject()
                       ->getObject("partialFingerprints")
                       ->getString("primaryLocationLineHash"));
  EXPECT_EQ(Run.getArray("results")->size(), 2U);
  EXPECT_EQ(Hashes.size(), 2U);
  EXPECT_THAT(Text, HasSubstr("waived: accepted"));
}

TEST(GateOutput, NoFormatShowsAFailureAsClean) {
  GateReport Gate = {.Root = "/p"};
  Gate.Measured.Errors = {"a.cu does not compile"};
  for (const auto Print :
       {printGateJson, printSarif, printGitHub, printGitLab, printMarkdown})
    EXPECT_THAT(render(Print, Gate), HasSubstr("a.cu does not compile"));
  EXPECT_THAT(render(printSarif, Gate), Not(HasSubstr("\"results\"")));
}

} // namespace
