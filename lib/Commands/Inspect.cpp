#include "regtrim/Commands/Editor.h"

#include "regtrim/Measure/Version.h"
#include "regtrim/Project/IncludeWalk.h"
#include "regtrim/Source/Comments.h"
#include "regtrim/Source/SourceText.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

/// The sources that include a header that no database has a command for.
static std::vector<std::string> findIncluders(const std::string &Header,
                                              const BuildEntry &Model,
                                              const Options &Common,
                                              const SurveyOptions &How) {
  std::set<std::string> Candidates(How.Includers.begin(), How.Includers.end());
  std::error_code Unlisted;
  for (const auto &Entry : std::filesystem::directory_iterator(
           sys::path::parent_path(Header).str(), Unlisted))
    if (Entry.path().extension() == ".cu")
      Candidates.insert(realPath(Entry.path().string()));
  std::vector<std::string> Found;
  for (const std::string &Source : Candidates) {
    IncludeWalk Walk({}, /*AsHost=*/false,
                     [](const std::string &) { return false; });
    Walk.Unsaved = Common.Unsaved;
    if (!Source.empty() && Source != Header)
      Walk.add(BuildPlan::borrow(Source, Model));
    if (Walk.Visited.contains(Header))
      Found.push_back(Source);
  }
  return Found;
}

/// Returns whether any unit was left out.
static bool narrow(BuildPlan &Plan, const std::string &File,
                   ArrayRef<std::string> Includers) {
  auto IsFar = [&](const BuildEntry &Each) {
    return Each.Real != File && !is_contained(Includers, Each.Real);
  };
  if (all_of(Plan.Entries, IsFar) || none_of(Plan.Entries, IsFar))
    return false;
  erase_if(Plan.Entries, IsFar);
  Plan.HostEntries.clear();
  return true;
}

/// A code base parses, then compiles. For one file each takes about as long, so
/// they are done side by side here, and it finds the results in the cache.
static void warmCache(const BuildEntry &Only, const Options &Common,
                      const Cache &Results) {
  if (!Only.Problem.empty() || Only.Architectures.size() != 1)
    return;
  Unit Seed = Only.Seed;
  Seed.Arch = Only.Architectures.front();
  const auto Source =
      expectedToOptional(Scanner(Results, Common.Unsaved).scan(Seed));
  const auto Objects = expectedToOptional(ScratchDirectory::create());
  if (!Source || !Objects)
    return;
  Parser Clang(Common.ResourceDirectory, Common.PrecompiledDirectory);
  forEachInParallel(2, 2, [&](size_t Parses) {
    consumeError(
        Parses ? readUnit(Clang, *Source, Results).takeError()
               : compileDeviceCode(*Source, {}, Results, {.Objects = &*Objects})
                     .takeError());
  });
}

/// The line of the brace that ends the function named on \p FirstLine.
static unsigned lastLineOf(const SourceText &Source, size_t LineStart,
                           unsigned FirstLine) {
  int Depth = 0;
  for (const RawToken &Token :
       Source.tokens({static_cast<unsigned>(LineStart),
                      static_cast<unsigned>(Source.text().size())})) {
    if (Token.Text == "{" || Token.Text == "(")
      ++Depth;
    else if (Token.Text == "}" || Token.Text == ")")
      Depth = std::max(Depth - 1, 0);
    if (Token.Text == "}" && !Depth)
      return FirstLine + Source.text().slice(LineStart, Token.End).count('\n');
  }
  return FirstLine + Source.text().substr(LineStart).count('\n');
}

static KernelChoice chooseKernels(const CodeBase &Base,
                                  const std::set<FunctionId> &Kernels) {
  std::set<std::string> Files, Names;
  std::set<FunctionId> Compiled;
  for (const CodeBase::Member &Each : Base.Members)
    for (const auto [Kernel, Facts] : zip(Each.Instances, Each.Details))
      if (Kernels.contains(Kernel.Kernel)) {
        Compiled.insert(Kernel.Kernel);
        Names.insert(Facts.Name.Qualified);
      }
  for (const FunctionId &Id : Kernels) {
    const FunctionInfo &Info = Base.Index.Functions.at(Id);
    Files.insert(Info.Where.File);
    if (!Compiled.contains(Id))
      Names.insert(Info.Name.substr(Info.Name.rfind(':') + 1));
  }
  return {Base.Plan.Database.empty()
              ? Base.Asked.Paths
              : std::vector<std::string>(Files.begin(), Files.end()),
          {Names.begin(), Names.end()}};
}

static std::vector<SurveyedFunction> listFunctions(const CodeBase &Base,
                                                   const std::string &File) {
  std::vector<SurveyedFunction> Found;
  for (const auto &[Id, Info] : Base.Index.Functions)
    if (Info.Where.File == File && !Info.Kernels.empty())
      Found.push_back({Id, Info.Name, Info.Where.Line, 0, Info.IsKernel,
                       chooseKernels(Base, Info.Kernels)});
  if (Found.empty() || !Base.Readers.contains(File))
    return {};
  stable_sort(Found, [](const auto &One, const auto &Other) {
    return One.FirstLine < Other.FirstLine;
  });
  const Unit &Reader = Base.Members[Base.Readers.at(File).front()].Source;
  const std::string Text = expectedToOptional(Reader.read(File)).value_or("");
  const SourceText Source(File, Text, languageOfText());
  unsigned Line = 1, Offset = 0;
  for (SurveyedFunction &Each : Found) {
    for (; Line < Each.FirstLine; ++Line)
      Offset = Source.nextLine(Offset);
    Each.LastLine = lastLineOf(Source, Offset, Each.FirstLine);
  }
  return Found;
}

static std::vector<Finding> findFaults(const Report &Measured,
                                       const Config &Settings,
                                       const KernelSettings &Budget) {
  std::vector<Finding> Found =
      evaluateGate(Measured, {.Settings = Settings, .Budget = Budget}).Findings;
  erase_if(Found, [](const Finding &Each) {
    return !Each.Waiver.empty() || !is_contained({Rule::Spills, Rule::Stack,
                                                  Rule::Budget, Rule::Launch},
                                                 Each.Broken);
  });
  return Found;
}

static Expected<Survey> survey(const std::string &File, const Options &Common,
                               const SurveyOptions &How) {
  const Cache Results(Common.CacheDirectory);
  ToolAnswers Tools(Results);
  Request Asked = {Report::Command::Report, {File}};
  auto Plan = BuildPlan::read(Asked, Common, Tools);
  if (Plan && Plan->Database.empty() && !File.ends_with(".cu"))
    if (auto Found = findIncluders(File, Plan->Entries.front(), Common, How);
        !Found.empty()) {
      Asked.Paths = std::move(Found);
      Plan = BuildPlan::read(Asked, Common, Tools);
    }
  if (!Plan)
    return Plan.takeError();
  Survey Result;
  if (How.Glances && !Plan->Database.empty())
    Result.IsWhole = !narrow(*Plan, File, How.Includers);
  Asked.Plan = &*Plan;
  if (Plan->Entries.size() == 1 && Common.Jobs > 1 &&
      !Common.CacheDirectory.empty())
    warmCache(Plan->Entries.front(), Common, Results);

  auto Loaded = CodeBase::load(Asked, Common);
  if (!Loaded)
    return Loaded.takeError();
  auto Version = measureLoaded(std::move(*Loaded), true);
  if (!Version)
    return Version.takeError();
  const CodeBase &Base = *Version->Base;
  Result.Measured = std::move(Version->Result);
  erase_if(Result.Measured.Kernels,
           [&](const KernelReport &Each) { return Each.Where.File != File; });
  Result.Findings = findFaults(Result.Measured, Base.Plan.Settings, How.Budget);
  Result.Functions = listFunctions(Base, File);
  std::set<std::string> MainFiles;
  for (const auto [Number, Each] : enumerate(Base.Members)) {
    const FileHashes Read = Base.inputsOf(Number);
    Result.ProjectInputs.insert(Read.begin(), Read.end());
    if (!Read.contains(File))
      continue;
    Result.Inputs.insert(Read.begin(), Read.end());
    MainFiles.insert(Base.Plan.Entries[Each.EntryNumber].Real);
  }
  Result.MainFiles = {MainFiles.begin(), MainFiles.end()};
  return Result;
}

Expected<Survey> surveyFile(const std::string &File, const Options &Common,
                            const SurveyOptions &How) {
  return catching([&] { return survey(File, Common, How); });
}

} // namespace regtrim
