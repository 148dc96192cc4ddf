// Measures the kernels of one file for an editor, and lists its functions.
#include "regtrim/Commands/Editor.h"

#include "regtrim/Frontend/UnitFacts.h"
#include "regtrim/Measure/Version.h"
#include "regtrim/Project/IncludeWalk.h"
#include "regtrim/Source/Comments.h"
#include "regtrim/Source/SourceText.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Parallel.h"
#include "llvm/Support/Path.h"

#include <filesystem>

using namespace llvm;

namespace regtrim {

/// The sources that include a header that no database has a command for.
static std::vector<std::string> findIncluders(const std::string &Header,
                                              const BuildEntry &Model,
                                              const Options &Common,
                                              const InspectOptions &How) {
  std::set<std::string> Candidates(How.Includers.begin(), How.Includers.end());
  std::error_code Unlisted;
  for (const auto &Entry : std::filesystem::directory_iterator(
           sys::path::parent_path(Header).str(), Unlisted))
    if (Entry.path().extension() == ".cu")
      Candidates.insert(realPath(Entry.path().string()));
  std::vector<std::string> Found;
  for (const std::string &Source : Candidates) {
    IncludeWalk Walk({Common.Unsaved});
    if (!Source.empty() && Source != Header)
      Walk.add(Model.copyFor(Source));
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
static void warmCache(const BuildEntry &Only, Services &Tools) {
  if (!Only.Problem.empty() || Only.Architectures.size() != 1)
    return;
  Unit Unscanned = Only.Source;
  Unscanned.Arch = Only.Architectures.front();
  const auto Source = expectedToOptional(Tools.Scans.scan(Unscanned));
  if (!Source)
    return;
  forEachInParallel(2, 2, [&](size_t Parses) {
    consumeError(
        Parses ? readUnit(*Tools.Clang, *Source, Tools.Results).takeError()
               : compileDeviceCode(*Source, {}, Tools.Results,
                                   {.Objects = &Tools.Artifacts})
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
    if (Token.Braces > 0 || Token.Text == "(")
      ++Depth;
    else if (Token.Braces < 0 || Token.Text == ")")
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
  for (const ProjectUnit &Each : Base.Units)
    for (const auto [Kernel, Detail] : zip(Each.Instances, Each.Details))
      if (Kernels.contains(Kernel.Kernel)) {
        Compiled.insert(Kernel.Kernel);
        // A launcher's name would choose every lambda that it is given.
        Names.insert(Detail.DefinedAt ? Detail.Where.File + ":" +
                                            std::to_string(Detail.Where.Line)
                                      : Detail.Name.Qualified);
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

static std::vector<FunctionInFile> listFunctions(const CodeBase &Base,
                                                 const std::string &File) {
  std::vector<FunctionInFile> Found;
  for (const auto &[Id, Info] : Base.Index.Functions)
    if (Info.Where.File == File && !Info.Kernels.empty())
      Found.push_back({Id, Info.Name, Info.Where.Line, 0,
                       Base.Index.Kernels.contains(Id),
                       chooseKernels(Base, Info.Kernels)});
  if (Found.empty() || !Base.Units.reads(File))
    return {};
  stable_sort(Found, [](const auto &One, const auto &Other) {
    return One.FirstLine < Other.FirstLine;
  });
  const Unit &Reader = Base.Units[Base.Units.readersOf(File).front()].Source;
  const std::string Text = expectedToOptional(Reader.read(File)).value_or("");
  const SourceText Source(File, Text, languageOfText());
  unsigned Line = 1, Offset = 0;
  for (FunctionInFile &Each : Found) {
    for (; Line < Each.FirstLine; ++Line)
      Offset = Source.nextLine(Offset);
    Each.LastLine = lastLineOf(Source, Offset, Each.FirstLine);
  }
  return Found;
}

static std::vector<Finding> findingsOf(const Report &Measured,
                                       const Config &Settings,
                                       const KernelSettings &Budget) {
  std::vector<Finding> Found =
      evaluateGate(Measured, {.Settings = Settings, .Budget = Budget}).Findings;
  erase_if(Found, [](const Finding &Each) {
    return !Each.Waiver.empty() ||
           !is_contained({Rule::Spills, Rule::Stack, Rule::Budget, Rule::Launch,
                          Rule::CompilerWarning},
                         Each.Broken);
  });
  return Found;
}

static std::string hashOf(const std::string &File, const Sources &Unsaved,
                          Scanner &Scans) {
  return Unsaved.contains(File) ? Digest().add(Unsaved.at(File)).hex()
                                : Scans.hashOf(File);
}

/// The hashes of the user's files that \p Source has read.
static FileHashes inputsOf(const Unit &Source, Scanner &Scans) {
  FileHashes Hashes;
  for (const std::string &File : Source.UserFiles)
    Hashes[File] = hashOf(File, Source.Unsaved, Scans);
  return Hashes;
}

Expected<FileInspection> inspectFile(const std::string &File,
                                     const Options &Common,
                                     const InspectOptions &How) {
  return catching([&]() -> Expected<FileInspection> {
    auto Tools = Services::create(Common);
    if (!Tools)
      return Tools.takeError();
    Request Asked = {Report::Command::Report, {File}};
    auto Plan = BuildPlan::read(Asked, Common, (*Tools)->Answers);
    if (Plan && Plan->Database.empty() && !File.ends_with(".cu"))
      if (auto Found = findIncluders(File, Plan->Entries.front(), Common, How);
          !Found.empty()) {
        Asked.Paths = std::move(Found);
        Plan = BuildPlan::read(Asked, Common, (*Tools)->Answers);
      }
    if (!Plan)
      return Plan.takeError();
    FileInspection Result;
    if (How.OwnUnitsOnly && !Plan->Database.empty())
      Result.IsWhole = !narrow(*Plan, File, How.Includers);
    Asked.Plan = &*Plan;
    if (Plan->Entries.size() == 1 && Common.Jobs > 1 &&
        !Common.CacheDirectory.empty())
      warmCache(Plan->Entries.front(), **Tools);

    auto Loaded = loadCodeBase(Asked, Common);
    if (!Loaded)
      return Loaded.takeError();
    auto Version = measureOriginal(std::move(*Loaded));
    if (!Version)
      return Version.takeError();
    const CodeBase &Base = *Version->Base;
    Result.Measured = std::move(Version->Result);
    erase_if(Result.Measured.Kernels,
             [&](const KernelReport &Each) { return Each.Where.File != File; });
    Result.Findings =
        findingsOf(Result.Measured, Base.Plan.Settings, How.Budget);
    Result.Functions = listFunctions(Base, File);
    std::set<std::string> MainFiles;
    for (const ProjectUnit &Each : Base.Units) {
      const FileHashes Read = inputsOf(Each.Source, Base.Tools->Scans);
      Result.ProjectInputs.insert(Read.begin(), Read.end());
      if (!Read.contains(File))
        continue;
      Result.Inputs.insert(Read.begin(), Read.end());
      MainFiles.insert(Each.MainFile);
    }
    // An edit to any of these may add a launch.
    for (const std::string &Other : Base.InputsOfUnread)
      Result.ProjectInputs.try_emplace(
          Other, hashOf(Other, Common.Unsaved, Base.Tools->Scans));
    Result.MainFiles = {MainFiles.begin(), MainFiles.end()};
    return Result;
  });
}

} // namespace regtrim
