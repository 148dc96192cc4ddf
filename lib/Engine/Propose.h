#pragma once

#include "Project.h"

namespace regtrim {

/// Runs \p Passes on \p Functions, in the project's files with \p Edited in
/// their place. A candidate survives only if every instantiation, architecture
/// and unit that sees the function, and its host side, yields the same edits.
Proposals proposeEverywhere(Project &Files, const Sources &Edited,
                            const std::set<FunctionId> &Functions,
                            llvm::ArrayRef<std::string> Passes,
                            const TargetFacts &Target);

} // namespace regtrim
