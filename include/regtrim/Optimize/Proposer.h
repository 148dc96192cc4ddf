// Asks the passes for edits to some functions, and checks the chosen ones on
// the reparsed text. It needs Clang, but no compiler.
#pragma once

#include "regtrim/Frontend/Parser.h"
#include "regtrim/Passes/Passes.h"
#include "regtrim/Rewrite/EditCheck.h"
#include "regtrim/Support/Memo.h"

namespace regtrim {

/// All that it refers to must outlive the proposer, and stay as it is.
struct ParsableSources {
  Parser &Clang;
  llvm::ArrayRef<Unit> Units;
  const Sources &Texts; ///< Of the user's files.
  /// Gains the reasons for which comments exempt whole functions.
  ProjectIndex &Index;
  unsigned Jobs = 1;
  /// False for a unit whose host side is that of an earlier one.
  std::function<bool(const Unit &)> HasOwnHostSide;
  std::function<void(std::string)> Warn, Announce;
};

/// A candidate survives only if every instantiation, architecture and unit that
/// sees the function, and its host side, yields the same edits. Safe to use
/// from several threads.
class Proposer {
public:
  /// \p Target must outlive this, and stay as it is.
  Proposer(ParsableSources Files, std::set<FunctionId> Functions,
           llvm::ArrayRef<std::string> Passes, const TargetFacts &Target);
  /// For a pass that is not in the table.
  Proposer(ParsableSources Files, std::set<FunctionId> Functions,
           const Pass &Only, const TargetFacts &Target)
      : Files(std::move(Files)), Functions(std::move(Functions)), Passes{Only},
        Target(Target) {}

  /// For the files with \p Edited in their place. A unit is parsed once for
  /// each state of the files that it reads.
  Proposals propose(const Sources &Edited);

  /// Asks only the device side of the units with the numbers \p Few, so some
  /// candidates may not be legal.
  Proposals proposeIn(const std::set<size_t> &Few, const Sources &Edited);

  /// The same, less what the other views object to in the text \p Start, which
  /// \p Edited was made from.
  Proposals proposeRoughly(const std::set<size_t> &Few, const Sources &Start,
                           const Sources &Edited);

  /// \p Chosen holds offers for \p Edited. Each that fails the check of edits
  /// is replaced by one that leaves some variables alone and passes, or else
  /// dropped. Returns why, with the lines of the unedited files.
  std::vector<Refusal> confirm(const Sources &Edited,
                               std::map<FunctionId, Candidate> &Chosen);

private:
  using PassKey = std::pair<FunctionId, std::string>;
  /// The variables that a pass must leave alone in a function.
  using ExcludedVariables = std::map<PassKey, NameSet>;
  using Meanings = std::map<FunctionId, std::vector<Meaning>>;
  using Objections = std::map<FunctionId, std::vector<Objection>>;
  /// One side of one unit.
  struct View {
    const Unit *Source = nullptr;
    Side Pass = Side::Device;
  };

  /// What the passes make of one view.
  struct ViewResult {
    std::vector<std::pair<PassKey, PassResult>> ByPass;
    std::map<FunctionId, std::string> WhollyExempt;
    std::set<FunctionId> Bounded;
    /// Whether each variable of a function was a number, and const.
    std::set<std::tuple<FunctionId, std::string, bool, bool>> KindsOfType;
    /// By instantiation. Only with no variable excluded.
    Meanings Bodies;
  };
  struct ViewReader;
  struct MergedResults;

  bool sees(View From, const FunctionId &Id) const;
  std::vector<View> views() const;
  std::vector<View> deviceViewsOf(const std::set<size_t> &Few) const;
  Sources withUnedited(Sources Edited) const;
  /// Calls \p Visit on each instantiation of each of \p Wanted.
  llvm::Error forEachDefinition(
      View From, const Sources &Texts, const std::set<FunctionId> &Wanted,
      llvm::function_ref<void(const FunctionId &, const clang::FunctionDecl &,
                              const ParsedUnit &, CallGraph &)>
          Visit) const;
  const ViewResult &resultOf(View From, const Sources &Texts,
                             const ExcludedVariables &Excluded);
  MergedResults ask(llvm::ArrayRef<View> Views, const Sources &Texts,
                    const ExcludedVariables &Excluded);
  /// Adds to \p Excluded the variables that the views dispute.
  Proposals proposeWithout(llvm::ArrayRef<View> Views, const Sources &Edited,
                           ExcludedVariables &Excluded);
  Objections check(const Sources &Texts,
                   const std::map<FunctionId, Candidate> &Chosen);

  const ParsableSources Files;
  const std::set<FunctionId> Functions;
  std::vector<Pass> Passes;
  const TargetFacts &Target;
  Memo<ViewResult> ResultsOfViews;
};

} // namespace regtrim
