// Caches what a tool prints for questions such as --version.
#pragma once

#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Memo.h"
#include "regtrim/Support/Process.h"

namespace regtrim {

/// What tools say of themselves and of their flags, asked once and then kept
/// for as long as the tool's file and the environment stay the same.
class ToolAnswers {
public:
  explicit ToolAnswers(const Cache &Results) : Results(Results) {}

  /// An answer that depends on the machine's GPU lasts only for the run, since
  /// several machines may share a cache.
  enum class Lasts : char { AcrossRuns, ThisRun };

  llvm::Expected<ProcessResult> ask(llvm::ArrayRef<std::string> Command,
                                    llvm::StringRef Directory = "",
                                    Lasts Valid = Lasts::AcrossRuns);

private:
  struct Answer {
    ProcessResult Result;
    std::string Failure;
  };
  const Cache &Results;
  Memo<Answer> Known;
};

/// The variables through which flags reach a compiler past its command.
std::string flagsInEnvironment();
/// Those, and the ones that decide which tools and headers it finds.
std::string toolEnvironment();

} // namespace regtrim
