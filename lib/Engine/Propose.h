#pragma once

#include "Project.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Support/Memo.h"

namespace regtrim {

/// Runs some passes on some functions of a project. A candidate survives only
/// if every instantiation, architecture and unit that sees the function, and
/// its host side, yields the same edits.
class Proposer {
public:
  /// \p Files and \p Target must outlive this, and stay as they are.
  Proposer(Project &Files, std::set<FunctionId> Functions,
           llvm::ArrayRef<std::string> Passes, const TargetFacts &Target);

  /// For the project's files with \p Edited in their place, on any number of
  /// threads. A unit is parsed once for each state of the files that it reads.
  Proposals propose(const Sources &Edited);

private:
  using PassKey = std::pair<FunctionId, std::string>;
  /// Variables that a pass must leave alone because some view refused them.
  using Distrust = std::map<PassKey, NameSet>;

  /// What one parse of one unit says.
  struct Ballot {
    std::vector<std::pair<PassKey, PassResult>> Votes;
    std::map<FunctionId, std::string> WhollyExempt;
    std::set<FunctionId> Bounded;
    /// Whether each variable of a function was a number, and const.
    std::set<std::tuple<FunctionId, std::string, bool, bool>> KindsOfType;
  };
  struct Voter;
  struct Tally;

  bool sees(const Unit &Source, Side Pass, const FunctionId &Id) const;
  const Ballot &ballotOf(const Unit &Source, Side Pass, const Sources &Texts,
                         const Distrust &Distrusted);
  Tally poll(const Sources &Texts, const Distrust &Distrusted, unsigned Jobs);

  Project &Files;
  const std::set<FunctionId> Functions;
  std::vector<Pass> Passes;
  const TargetFacts &Target;
  Memo<Ballot> Ballots;
};

/// For those who ask once.
inline Proposals proposeEverywhere(Project &Files, const Sources &Edited,
                                   const std::set<FunctionId> &Functions,
                                   llvm::ArrayRef<std::string> Passes,
                                   const TargetFacts &Target) {
  return Proposer(Files, Functions, Passes, Target).propose(Edited);
}

} // namespace regtrim
