#include "PassTesting.h"

#include "regtrim/Core/Draft.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Indexer.h"
#include "llvm/ADT/StringExtras.h"

#include <filesystem>
#include <fstream>

using namespace llvm;

namespace regtrim {

/// One for all tests, so that the CUDA headers are read once.
static Parser &sharedParser() {
  static Parser Clang(REGTRIM_TEST_RESOURCES);
  return Clang;
}

static const ScratchDirectory &systemFolder() {
  static const ScratchDirectory Folder = cantFail(ScratchDirectory::create());
  return Folder;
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

TestSource::TestSource(StringRef Code, StringRef SystemHeader)
    : Folder(cantFail(ScratchDirectory::create())) {
  std::ofstream(Folder.path("k.cu")) << Code.str();
  std::ofstream(systemFolder().path("library.h")) << SystemHeader.str();
  Source.File = Source.Name = realPath(Folder.path("k.cu"));
  Source.Arch = Architecture::named("sm_90");
  Source.Compiler.Version = REGTRIM_TEST_CUDA_VERSION;
  Source.UserFiles = {Source.File};
  Source.SystemIncludeDirs = {systemFolder().path("")};
  for (const StringRef Each : split(REGTRIM_TEST_INCLUDE_DIRS, ':'))
    Source.SystemIncludeDirs.push_back(Each.str());
  Texts[Source.File] = Code;
}

void TestSource::parse(const Sources &Edited,
                       function_ref<void(const ParsedUnit &)> Use) {
  Error Failed = sharedParser().parse(
      Source, Side::Device, Edited, [&](const ParsedUnit &Parsed) {
        for (const ParseError &Each : Parsed.Errors)
          ADD_FAILURE() << Each.Message << " in\n" << Edited.at(Source.File);
        Use(Parsed);
      });
  EXPECT_EQ(toString(std::move(Failed)), "");
}

void TestSource::view(function_ref<void(const FunctionView &)> Use,
                      StringRef OtherCode) {
  parse(OtherCode.empty() ? Texts : Sources{{Source.File, OtherCode.str()}},
        [&](const ParsedUnit &Parsed) {
          CallGraph Calls(Parsed.Text);
          for (const auto *Each : definitionsIn(Parsed, Within::UserFiles))
            if (Each->getNameAsString() == "k")
              return Use(FunctionView(*Each, Parsed.Text, Calls, {}));
          ADD_FAILURE() << "nothing is called k";
        });
}

TestSource::Rewritten TestSource::rewrite(StringRef Step) {
  ProjectIndex Index;
  parse(Texts, [&](const ParsedUnit &Parsed) {
    Index = buildIndex(summariseUnit(Parsed, /*Relocatable=*/false),
                       Coverage::Database,
                       [](const KernelName &) { return std::nullopt; });
  });
  TargetFacts Target = {.CudaVersion = Source.Compiler.versionNumber()};
  Target.Architectures = {{.Macro = 900, .MaxThreads = 2048, .MaxBlocks = 32}};
  for (const FunctionId &Id : make_first_range(Index.Kernels))
    Target.Kernels[Id].SpareShared = 32 << 10;
  std::set<FunctionId> Functions;
  for (const FunctionId &Id : make_first_range(Index.Functions))
    Functions.insert(Id);

  const auto [Pass, Variant] = Step.split('=');
  Proposer Passes({.Clang = sharedParser(),
                   .Units = Source,
                   .Texts = Texts,
                   .Index = Index,
                   .HasOwnHostSide = [](const Unit &) { return true; },
                   .Warn = [](const std::string &Why) { ADD_FAILURE() << Why; },
                   .Announce = [](const std::string &) {}},
                  Functions, Pass.str(), Target);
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

  const Sources Now = withEdits(Texts, Chosen);
  Rewritten Result = {.Changed = Now != Texts};
  SmallVector<StringRef> Words;
  SplitString(Now.at(Source.File), Words);
  Result.Code = join(Words, " ");
  for (const Refusal &Each : Refusals)
    if (Each.Pass == Pass)
      Result.Refusals.push_back(Each.Reason);
  return Result;
}

} // namespace regtrim
