// A worker process, which does one job and prints its updates.
#include "Wording.h"
#include "regtrim/Commands/Commands.h"
#include "regtrim/LSP/Server.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/MemoryBuffer.h"

#include <csignal>
#include <mutex>
#include <sys/prctl.h>
#include <sys/resource.h>

using namespace llvm;

namespace regtrim {
namespace {

struct Worker {
  const Job &Work;
  Options Common;
  const FixOptions &Fix;
  std::mutex OutputLock = {};

  void send(const Update &Next) {
    const std::scoped_lock Guard(OutputLock);
    outs() << encodeBase64(archive(Next)) << '\n';
    outs().flush();
  }

  Error inspect() {
    auto Found = inspectFile(
        Work.File, Common,
        {.OwnUnitsOnly = Work.Is == Job::Kind::MeasureFile,
         .Includers = Work.Includers,
         .Budget = {Fix.Wanted.MaxRegisters, Fix.Wanted.MinBlocks}});
    if (!Found)
      return Found.takeError();
    send({.Figures = describeInspection(std::move(*Found), Work.File)});
    return Error::success();
  }

  /// The file's own kernels and, for each helper that none of them runs, some
  /// that do. A helper may serve the whole project, so the files are limited.
  KernelChoice kernelsToExplain() const {
    constexpr size_t MostFiles = 4;
    std::set<std::string> Paths, Patterns;
    for (const bool TakesKernels : {true, false})
      for (const FunctionInFile &Each : Work.Functions) {
        const KernelChoice &Own = Each.Kernels;
        if (Each.IsKernel != TakesKernels)
          continue;
        Patterns.insert(Own.Patterns.begin(), Own.Patterns.end());
        if (TakesKernels)
          Paths.insert(Own.Paths.begin(), Own.Paths.end());
        else if (Paths.size() < MostFiles &&
                 none_of(Own.Paths, [&](const std::string &Path) {
                   return Paths.contains(Path);
                 }))
          Paths.insert(Own.Paths.front());
      }
    // Lambdas have no name to choose them by.
    if (Paths.empty() || Paths == std::set{Work.File})
      return {{Work.File}, Common.KernelPatterns};
    return {{Paths.begin(), Paths.end()}, {Patterns.begin(), Patterns.end()}};
  }

  Error explain() {
    const KernelChoice Chosen = kernelsToExplain();
    Common.KernelPatterns = Chosen.Patterns;
    auto Found = explainKernels(Chosen.Paths, Common);
    if (!Found)
      return Found.takeError();
    send({.Live = describePressure(*Found, Work.File)});
    return Error::success();
  }

  Error search() {
    const KernelChoice &Chosen = Work.Functions.front().Kernels;
    Common.KernelPatterns = Chosen.Patterns;
    auto Fixed = fixKernels(Chosen.Paths, Common, Fix);
    if (!Fixed)
      return Fixed.takeError();
    send({.Patch = describeSearch(*Fixed)});
    return Error::success();
  }

  Error run() {
    switch (Work.Is) {
    case Job::Kind::MeasureFile:
    case Job::Kind::MeasureProject:
      return inspect();
    case Job::Kind::Explain:
      return explain();
    case Job::Kind::Search:
      return search();
    case Job::Kind::Refactor:
      break;
    }
    return refactorFunction(Work.Functions.front(), Common, Fix,
                            [&](const Refactoring &Tried) {
                              send({.Patch = describeRefactoring(Tried)});
                            });
  }
};

/// Whatever the user is not waiting for gives way to the editor and to lenses.
void lowerPriority(Job::Kind Is) {
  const int Steps = Is == Job::Kind::MeasureFile ? 0
                    : Is < Job::Kind::Refactor   ? 5
                                                 : 10;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + Steps);
}

} // namespace

Error runWorker(const ServerOptions &How) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  auto Bytes = MemoryBuffer::getSTDIN();
  if (!Bytes)
    return errorCodeToError(Bytes.getError());
  const std::optional<Job> Work = unarchive<Job>((*Bytes)->getBuffer());
  if (!Work)
    return failure("standard input holds no job from regtrim lsp");
  lowerPriority(Work->Is);

  Worker Self = {*Work, How.Common, How.Fix};
  Self.Common.PrecompiledDirectory = Work->PrecompiledDirectory;
  Self.Common.Progress = [&](StringRef Activity) {
    Self.send({.Activity = Activity.str()});
  };
  for (const auto &[File, Text] : Work->OpenTexts)
    if (const auto Saved = expectedToOptional(readFile(File));
        Saved && *Saved != Text)
      Self.Common.Unsaved[File] = Text;
  Self.send({.Failure = toString(Self.run()), .IsLast = true});
  return Error::success();
}

} // namespace regtrim
