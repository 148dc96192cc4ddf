// Proposing edits to the files of a project.
#pragma once

#include "regtrim/Measure/UnitSet.h"
#include "regtrim/Optimize/Proposer.h"

namespace regtrim {

inline ParsableSources sourcesOf(Project &Files) {
  return {.Clang = Files.Clang,
          .Units = Files.Units,
          .Texts = Files.Texts,
          .Index = Files.Index,
          .Jobs = Files.Common.Jobs,
          .HasOwnHostSide =
              std::bind_front(&Project::isFirstOfItsCommand, &Files),
          .Warn = std::bind_front(&Project::warn, &Files),
          .Announce = std::bind_front(&Project::announce, &Files)};
}

/// For those who ask once.
inline Proposals proposeEverywhere(Project &Files, const Sources &Edited,
                                   const std::set<FunctionId> &Functions,
                                   llvm::ArrayRef<std::string> Passes,
                                   const TargetFacts &Target) {
  return Proposer(sourcesOf(Files), Functions, Passes, Target).propose(Edited);
}

} // namespace regtrim
