// `record` runs the user's program with the recorder loaded.
#include "regtrim/Commands/Commands.h"
#include "regtrim/Core/KernelPatterns.h"
#include "regtrim/MachineCode/Symbol.h"
#include "regtrim/Measure/ReplayTools.h"
#include "regtrim/Support/Child.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/StringExtras.h"

#include <unistd.h>

using namespace llvm;

namespace regtrim {

static RecordReport summarise(const Manifest &Contents,
                              const std::string &Directory, int ExitStatus) {
  RecordReport Result = {
      Directory, Contents.Device,  Contents.StoredBytes, ExitStatus,
      {},        Contents.Warnings};
  for (const RecordedKernel &Each : Contents.Kernels)
    Result.Kernels.push_back({demangleKernel(Each.Symbol).Instance, Each.Symbol,
                              Contents.shareOf(Each), 1e-3 * Each.Nanoseconds,
                              Each.LaunchCount, Each.LargestBlock,
                              Each.Registers, Each.Launches.size(),
                              Each.Launches.empty() ? Each.Obstacle : ""});
  return Result;
}

Expected<RecordReport> recordProgram(ArrayRef<std::string> Command,
                                     const Options &Common,
                                     const RecordOptions &Record) {
  return catching([&]() -> Expected<RecordReport> {
    // Before anything is written.
    if (Error Failed = describeGpu(Common).takeError())
      return Failed;
    // On the recording's own file system, so that its data is moved and not
    // copied.
    auto Parts = ScratchDirectory::createIn(Record.Directory);
    if (!Parts)
      return Parts.takeError();
    const RecorderSettings Settings = {Parts->path(""), Record.CuptiPath,
                                       Common.KernelPatterns, Record.LeastShare,
                                       Record.MostBytes};
    auto Environment = recorderEnvironment(Settings, Common);
    if (!Environment)
      return Environment.takeError();

    // A run that is cut short still leaves what was captured.
    Interruptions Requests;
    auto Program = Child::start(
        Command, {.Environment = *Environment,
                  .Output = Record.DivertsOutput ? STDERR_FILENO : -1});
    if (!Program)
      return Program.takeError();
    bool WasInterrupted = false;
    for (bool HasEnded = false; !HasEnded;) {
      HasEnded = Program->poll().has_value();
      const int Signal = Requests.take();
      WasInterrupted |= Signal != 0;
      // The terminal sends its own signals to the program too.
      if (!HasEnded && (Signal == SIGTERM || Signal == SIGHUP))
        Program->signal(Signal);
    }

    const int Status = *Program->poll();
    const Manifest Contents = assembleRecording(Settings, Record.Directory);
    if (Contents.Kernels.empty() && !Status)
      return failure("nothing was recorded: {0}",
                     Contents.Warnings.empty()
                         ? "the program launched no kernel"
                         : join(Contents.Warnings, "; "));
    RecordReport Result = summarise(Contents, Record.Directory, Status);
    Result.WasInterrupted = WasInterrupted;
    if (!Settings.KernelPatterns.empty() &&
        none_of(Contents.Kernels, [&](const RecordedKernel &Each) {
          return Settings.selects(Each.Symbol);
        })) {
      std::set<std::string> Ran;
      for (const RecordedKernel &Each : Contents.Kernels)
        Ran.insert(demangleKernel(Each.Symbol).Bare);
      const std::string Why = "no kernel that ran matches " +
                              describeMiss({Settings.KernelPatterns.begin(),
                                            Settings.KernelPatterns.end()},
                                           Ran);
      if (!Status)
        return failure("{0}", Why);
      Result.Warnings.push_back(Why);
    }
    return Result;
  });
}

} // namespace regtrim
