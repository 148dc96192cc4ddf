// Parses a case, and asks the passes about it as `fix` would.
#include "PassTesting.h"

#include "regtrim/Core/Draft.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Optimize/Proposer.h"
#include "regtrim/Passes/Pin.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <fstream>

using namespace llvm;

namespace regtrim {

/// One for all tests, so that the CUDA headers are read once.
static Parser &sharedParser() {
  static Parser Clang(REGTRIM_TEST_RESOURCES);
  return Clang;
}

std::string withWork(StringRef Code) {
  return join(split(Code, '$'),
              "out[i] += in[i] * in[i + 1] + in[i + 2] * in[i + 3] "
              "+ in[i + 4] * in[i + 5] + in[i + 6];");
}

std::string kernel(const std::string &Body, const std::string &Before) {
  return withWork(Before +
                  "\n__global__ void k(const float *in, float *out, int n) {\n"
                  "  const int i = threadIdx.x;\n" +
                  Body + "\n}\nint main() { k<<<1, 64>>>(0, 0, 0); }\n");
}

namespace {

/// The files of one case.
struct TestProgram {
  std::vector<Unit> Units;
  Sources Texts;
  std::string File, Header;

  TestProgram(StringRef Code, const CaseOptions &With) {
    // One for all cases, as its name is part of the command.
    static const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
    auto Write = [&](StringRef Name, StringRef Text) {
      std::ofstream(Folder.path(Name)) << Text.str();
      return realPath(Folder.path(Name));
    };
    EXPECT_FALSE(sys::fs::create_directory(Folder.path("system")));
    Write("system/library.h", With.SystemHeader);
    Header = Write("header.cuh", With.Header);
    Texts[Header] = With.Header;
    auto AddUnit = [&](StringRef Name, StringRef Text) {
      Unit &Source = Units.emplace_back();
      Source.File = Source.Name = Write(Name, Text);
      Source.Arch = Architecture::named("sm_90");
      Source.Compiler.Version = REGTRIM_TEST_CUDA_VERSION;
      Source.Compiler.Flags.Relocatable = With.Relocatable;
      Source.UserFiles = {Source.File, Header};
      Source.SystemIncludeDirs = {Folder.path("system")};
      for (const StringRef Each : split(REGTRIM_TEST_INCLUDE_DIRS, ':'))
        Source.SystemIncludeDirs.push_back(Each.str());
      if (!With.Macro.empty())
        Source.LanguageFlags = {"-D", With.Macro.str()};
      Texts[Source.File] = Text;
    };
    AddUnit("k.cu", Code);
    File = Units.front().File;
    if (!With.OtherUnit.empty())
      AddUnit("other.cu", With.OtherUnit);
  }

  void parse(const Unit &Source, function_ref<void(const ParsedUnit &)> Use) {
    Error Failed = sharedParser().parse(
        Source, Side::Device, Texts, [&](const ParsedUnit &Parsed) {
          for (const ParseError &Each : Parsed.Errors)
            ADD_FAILURE() << Each.Message << " in\n" << Texts.at(Source.File);
          Use(Parsed);
        });
    EXPECT_EQ(toString(std::move(Failed)), "");
  }

  ProjectIndex index(const CaseOptions &With) {
    std::vector<UnitSummary> Summaries;
    for (const Unit &Source : Units)
      parse(Source, [&](const ParsedUnit &Parsed) {
        Summaries.push_back(summariseUnit(Parsed, With.Relocatable));
      });
    std::optional<BlockSize> Stated;
    if (With.BlockSize)
      Stated = {BlockSize::Source::Option, With.BlockSize, "from --block-size"};
    return buildIndex(Summaries,
                      With.IsPartOfProgram ? UnitCoverage::IfMain
                                           : UnitCoverage::Database,
                      [&](const KernelName &) { return Stated; });
  }
};

} // namespace

void viewKernel(StringRef Code, function_ref<void(const FunctionView &)> Use,
                const CaseOptions &With) {
  TestProgram Program(Code, With);
  Program.parse(Program.Units.front(), [&](const ParsedUnit &Parsed) {
    CallGraph Calls(Parsed.Text);
    for (const auto *Each : definitionsIn(Parsed, Within::UserFiles))
      if (Each->getNameAsString() == "k")
        return Use(FunctionView(*Each, Parsed.Text, Calls, {}));
    ADD_FAILURE() << "nothing is called k";
  });
}

static SumFusions pinsFor(const Proposals &Labelled, StringRef Letters) {
  SumFusions Pins;
  for (const auto &Offers : make_second_range(Labelled.Candidates))
    for (const Candidate &Offer : Offers)
      for (StringRef Rest : split(Offer.Edits.back().Text, "REGTRIM_SUM("))
        if (uint64_t Label = 0;
            !Rest.consumeInteger(10, Label) && !Letters.empty()) {
          if (const size_t Term = StringRef("NLR").find(Letters.front());
              Term != StringRef::npos)
            Pins[Label] = static_cast<FusedTerm>(Term);
          Letters = Letters.drop_front();
        }
  return Pins;
}

Rewritten rewrite(StringRef Step, StringRef Code, const CaseOptions &With) {
  TestProgram Program(Code, With);
  ProjectIndex Index = Program.index(With);
  EXPECT_FALSE(Index.Kernels.empty()) << "only what a kernel runs is edited";
  TargetFacts Target = {
      .Architectures = {{.Macro = 900, .MaxThreads = 2048, .MaxBlocks = 32}},
      .ArchMacros = {900},
      .CompilerSettings = {"defined(__NVCC__)"},
      .CudaVersion = Program.Units.front().Compiler.versionNumber(),
      .FastMath = With.FastMath,
      .SeparateOrDebug = With.Relocatable,
      .Style = With.Style};
  Target.Style.Headers = {Program.Header};
  if (With.AlsoSm86) {
    Target.Architectures.push_back(
        {.Macro = 860, .MaxThreads = 1536, .MaxBlocks = 16});
    Target.ArchMacros.insert(860);
  }
  for (const FunctionId &Id : make_first_range(Index.Kernels))
    Target.Kernels[Id] = {.Registers = With.Registers,
                          .Budget = With.Budget,
                          .SpareShared = 32 << 10};
  std::set<FunctionId> Functions;
  for (const FunctionId &Id : make_first_range(Index.Functions))
    Functions.insert(Id);

  const auto [Pass, Variant] = Step.split('=');
  const ParsableSources Files = {
      .Clang = sharedParser(),
      .Units = Program.Units,
      .Texts = Program.Texts,
      .Index = Index,
      .HasOwnHostSide = [](const Unit &) { return true; },
      .Warn = [](const std::string &Why) { ADD_FAILURE() << Why; },
      .Announce = [](const std::string &) {}};
  const bool Pins = Pass == PinSums.Name;
  if (Pins)
    Target.Pins = pinsFor(
        Proposer(Files, Functions, LabelSums, Target).propose({}), With.Pins);
  Proposer Passes = Pins ? Proposer(Files, Functions, PinSums, Target)
                         : Proposer(Files, Functions, Pass.str(), Target);
  const Proposals Offers = Passes.propose({});
  std::map<FunctionId, Candidate> Chosen;
  for (const auto &[Id, Candidates] : Offers.Candidates)
    for (const Candidate &Each : Candidates)
      if (Each.Id.Pass == Pass &&
          (Variant.empty() ? Each.IsDefault : Each.Id.Variant == Variant))
        Chosen.emplace(Id, Each);
  std::vector<Refusal> Refusals = Passes.confirm({}, Chosen);
  for (const std::vector<Refusal> &Own : make_second_range(Offers.Refusals))
    append_range(Refusals, Own);

  const Sources Now = withEdits(Program.Texts, Chosen);
  Rewritten Result = {.Text = Now.at(Program.File) + Now.at(Program.Header),
                      .Changed = Now != Program.Texts};
  SmallVector<StringRef> Words;
  SplitString(Result.Text, Words);
  Result.Code = join(Words, " ");
  if (!Chosen.empty())
    Result.Summary = Chosen.begin()->second.Summary;
  for (const Refusal &Each : Refusals)
    if (Each.Pass == Pass)
      Result.Refusals.emplace_back(Each.Where.Line, Each.Reason);
  return Result;
}

/// \p Text as a regular expression in which only `...` is special.
static std::string patternOf(StringRef Text) {
  return join(map_range(split(Text, "..."), Regex::escape), ".*");
}

void expectAsMarked(StringRef Step, StringRef Code, const CaseOptions &With) {
  constexpr StringRef Refused = " // refused: ", Becomes = " // becomes: ";
  auto Unmarked = [&](StringRef Line) {
    return Line.substr(0, std::min(Line.find(Refused), Line.find(Becomes)));
  };
  SmallVector<StringRef> Lines, NewLines;
  Code.split(Lines, '\n');
  const Rewritten Result =
      rewrite(Step, join(map_range(Lines, Unmarked), "\n"), With);
  SCOPED_TRACE(testing::PrintToString(Result));
  EXPECT_EQ(Result.Changed, Code.contains(Becomes));

  StringRef(Result.Text).split(NewLines, '\n');
  ArrayRef<StringRef> Rest = NewLines;
  for (const auto [Index, Line] : enumerate(Lines)) {
    for (const StringRef Mark : drop_begin(split(Line, Refused))) {
      const Regex Reason(patternOf(Unmarked(Mark)));
      EXPECT_TRUE(any_of(Result.Refusals,
                         [&](const auto &Each) {
                           return Each.first == Index + 1 &&
                                  Reason.match(Each.second);
                         }))
          << "no such refusal: " << Line.str();
    }
    const StringRef New = Unmarked(Line.split(Becomes).second);
    const Regex Wanted("^ *" + patternOf(New) + "$");
    Rest = Rest.drop_until([&](StringRef Each) {
      return New.empty() ? Each == Unmarked(Line) : Wanted.match(Each);
    });
    ASSERT_FALSE(Rest.empty()) << "not as expected: " << Line.str();
    Rest.consume_front();
  }
}

void expectRewrite(StringRef Step, StringRef Before, StringRef After) {
  EXPECT_EQ(rewrite(Step, Before).Text, After.str());
  EXPECT_THAT(rewrite(Step, After), IsUnchanged());
}

} // namespace regtrim
