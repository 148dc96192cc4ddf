// Keys each answer on the command, the tool's file and the environment.
#include "regtrim/Toolchain/ToolAnswers.h"

#include "regtrim/Support/Archive.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/CompileFlags.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(ProcessResult, Succeeded, Output, Messages, Seconds)

static std::string valuesOf(ArrayRef<const char *> Variables) {
  std::string Values;
  for (const char *Name : Variables)
    if (const char *Value = std::getenv(Name))
      Values += formatv("{0}={1}\n", Name, Value);
  return Values;
}

std::string flagsInEnvironment() {
  return valuesOf({"NVCC_CCBIN", "PTXAS_FLAGS", "CCC_OVERRIDE_OPTIONS"});
}

std::string toolEnvironment() {
  std::string Values =
      flagsInEnvironment() +
      valuesOf({"PATH", "CPATH", "CPLUS_INCLUDE_PATH", "CUDA_ROOT", "CUDA_HOME",
                "CUDA_PATH", "NVCC_WRAPPER_DEFAULT_COMPILER"});
  // A wrapper, or Clang, stays the same when the toolkit behind it changes.
  for (const char *Tool : {"nvcc", "ptxas", "gcc"})
    if (const auto Path = sys::findProgramByName(Tool))
      Values += stampOf(*Path);
  return Values;
}

Expected<ProcessResult> ToolAnswers::ask(ArrayRef<std::string> Command,
                                         StringRef Directory, Lasts Valid) {
  const Cache Store = Valid == Lasts::AcrossRuns ? Results : Cache("");
  Digest Question;
  for (const std::string &Word : Command)
    Question.add(Word);
  const std::string Asked = Question.add(Directory).hex();
  const Answer &Found = Known.get(Asked, [&]() -> Answer {
    const std::string Key = Digest()
                                .add(Asked)
                                .add(stampOf(Command.front()))
                                .add(toolEnvironment())
                                .hex();
    if (auto Stored = unarchive<ProcessResult>(Store.load(Key).value_or("")))
      return {std::move(*Stored), ""};
    auto Result = runProcess(Command, Directory, 0, compilerEnvironment());
    if (!Result)
      return {{}, toString(Result.takeError())};
    if (Result->Succeeded)
      Store.store(Key, archive(*Result));
    return {std::move(*Result), ""};
  });
  if (!Found.Failure.empty())
    return failure("{0}", Found.Failure);
  return Found.Result;
}

} // namespace regtrim
